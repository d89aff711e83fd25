package interp

import (
	"math"
	"slices"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"pgregory.net/rapid"
)

// element reads one element the slow and obvious way.
func (t *tensor) element(position int) uint32 {
	if t.deferred() {
		return t.operation.apply(t.operands[0].element(position), t.operands[1].element(position), 0)
	}
	at := t.offset
	for axis, extent := range slices.Backward(t.shape) {
		at += position % extent * t.strides[axis]
		position /= extent
	}
	return t.words[at]
}

// drawView gives a view of the shape with any order of axes, gaps and broadcasts.
func drawView(t *rapid.T, shape ir.Shape) *tensor {
	view := &tensor{shape: shape, strides: make([]int, len(shape)), offset: rapid.IntRange(0, 2).Draw(t, "offset")}
	axes := make([]int, len(shape))
	for i := range axes {
		axes[i] = len(shape) - 1 - i
	}
	stride := 1
	for _, axis := range rapid.Permutation(axes).Draw(t, "axes") {
		if gap := rapid.IntRange(0, 2).Draw(t, "gap"); gap < 2 {
			view.strides[axis] = stride
			stride *= shape[axis] + gap
		}
	}
	for i := range view.offset + stride {
		view.words = append(view.words, uint32(i))
	}
	return view
}

func TestScanAndReshapeKeepRowMajorOrder(t *testing.T) {
	m := &machine{ctx: t.Context(), Options: Options{MaxSteps: math.MaxInt64}}
	rapid.Check(t, func(t *rapid.T) {
		shape := ir.Shape(rapid.SliceOfN(rapid.IntRange(1, 6), 0, 4).Draw(t, "shape"))
		if len(shape) > 0 && len(shape) < 3 && rapid.Bool().Draw(t, "long rows") {
			shape[len(shape)-1] += 2 * rowLength
		}
		x := drawView(t, shape)
		if rapid.Bool().Draw(t, "deferred") {
			x = &tensor{shape: shape, operation: onWords[ir.Mul], operands: []*tensor{x, drawView(t, shape)}}
		}
		want := make([]uint32, shape.Size())
		for i := range want {
			want[i] = x.element(i)
		}
		other := ir.Shape{1, 1, 1}
		for _, extent := range shape {
			for _, factor := range []int{2, 3} {
				if extent%factor == 0 {
					other[rapid.IntRange(0, 2).Draw(t, "axis")] *= factor
					extent /= factor
				}
			}
			other[rapid.IntRange(0, 2).Draw(t, "axis")] *= extent
		}
		for name, got := range map[string]*tensor{"scan": x, "compute": m.compute(x), "reshape": m.reshape(x, other)} {
			if !slices.Equal(m.flatten(got), want) {
				t.Fatalf("%s gives %v, want %v", name, m.flatten(got), want)
			}
		}
	})
}
