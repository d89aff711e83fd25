package interp

import (
	"slices"
	"unsafe"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// tensor is a shaped value. It never changes. It is a strided view of words, or else it is deferred: an elementwise
// operation whose elements are computed a row at a time by whatever reads them.
type tensor struct {
	shape ir.Shape

	words   []uint32
	offset  int
	strides []int // 0 along a broadcast axis

	operation operation
	operands  []*tensor
}

// elements reinterprets memory as another type.
func elements[To, From uint32 | float32 | byte](from []From) []To {
	size := uintptr(len(from)) * unsafe.Sizeof(From(0))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), size/unsafe.Sizeof(To(0)))
}

// dense views words in row-major order.
func dense(shape ir.Shape, words []uint32) *tensor {
	strides := make([]int, len(shape))
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= shape[axis]
	}
	return &tensor{shape: shape, words: words, strides: strides}
}

func (t *tensor) deferred() bool { return t.operands != nil }

// views appends the views that t is computed from.
func (t *tensor) views(list []*tensor) []*tensor {
	if !t.deferred() {
		return append(list, t)
	}
	for _, operand := range t.operands {
		list = operand.views(list)
	}
	return list
}

// cost counts the operations that one element takes.
func (t *tensor) cost() int {
	if !t.deferred() {
		return 0
	}
	cost := 1
	for _, operand := range t.operands {
		cost += operand.cost()
	}
	return cost
}

// distinctShape is the shape of t with 1 for each axis along which all its elements are copies.
func (t *tensor) distinctShape() ir.Shape {
	shape := slices.Repeat(ir.Shape{1}, len(t.shape))
	for _, view := range t.views(nil) {
		for axis, stride := range view.strides {
			if stride != 0 {
				shape[axis] = t.shape[axis]
			}
		}
	}
	return shape
}

// moved gives t a new shape by changing the offset and strides of each view that it is computed from, since movement
// commutes with elementwise operations. It returns nil if move gives nil strides for any of them.
func (t *tensor) moved(shape ir.Shape, move func(view *tensor) (offset int, strides []int)) *tensor {
	result := *t
	result.shape = shape
	if !t.deferred() {
		if result.offset, result.strides = move(t); result.strides == nil {
			return nil
		}
		return &result
	}
	result.operands = make([]*tensor, len(t.operands))
	for i, operand := range t.operands {
		if result.operands[i] = operand.moved(shape, move); result.operands[i] == nil {
			return nil
		}
	}
	return &result
}

// window starts at the given index along the leading axes, and drops those that shape has no room for.
func (t *tensor) window(start []int, shape ir.Shape) *tensor {
	return t.moved(shape, func(view *tensor) (int, []int) {
		offset := view.offset
		for axis, i := range start {
			offset += i * view.strides[axis]
		}
		return offset, view.strides[len(view.strides)-len(shape):]
	})
}

func (t *tensor) permuted(order []int) *tensor {
	pick := func(from []int) []int {
		picked := make([]int, len(order))
		for k, axis := range order {
			picked[k] = from[axis]
		}
		return picked
	}
	return t.moved(pick(t.shape), func(view *tensor) (int, []int) { return view.offset, pick(view.strides) })
}

func (t *tensor) expanded(shape ir.Shape) *tensor {
	return t.moved(shape, func(view *tensor) (int, []int) {
		strides := make([]int, len(shape))
		for axis, extent := range view.shape {
			if extent > 1 {
				strides[axis] = view.strides[axis]
			}
		}
		return view.offset, strides
	})
}

// reshaped returns nil if strides cannot express the new shape.
func (t *tensor) reshaped(shape ir.Shape) *tensor {
	return t.moved(shape, func(view *tensor) (int, []int) {
		extents, steps := mergeAxes(view.shape, []*tensor{view})
		strides := make([]int, len(shape))
		run, used := len(extents)-1, 1 // the merged axis being split, and how much of it is taken
		for axis, extent := range slices.Backward(shape) {
			if extent == 1 {
				continue
			}
			if used == extents[run] {
				run, used = run-1, 1
			}
			strides[axis] = steps[0][run] * used
			if used *= extent; extents[run]%used != 0 {
				return 0, nil
			}
		}
		return view.offset, strides
	})
}

// mergeAxes drops size-1 axes and joins neighbours that every view steps through evenly. It returns the extents that
// are left, at least one, and each view's strides along them.
func mergeAxes(shape ir.Shape, views []*tensor) (extents []int, strides [][]int) {
	strides = make([][]int, len(views))
	for axis, extent := range shape {
		if extent == 1 {
			continue
		}
		last := len(extents) - 1
		joins := last >= 0
		for i, view := range views {
			joins = joins && strides[i][last] == view.strides[axis]*extent
		}
		if joins {
			extents[last] *= extent
		} else {
			extents, last = append(extents, extent), last+1
		}
		for i, view := range views {
			strides[i] = append(strides[i][:last], view.strides[axis])
		}
	}
	if len(extents) == 0 {
		return []int{1}, slices.Repeat([][]int{{0}}, len(views))
	}
	return extents, strides
}
