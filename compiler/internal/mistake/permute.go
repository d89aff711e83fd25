package mistake

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

func (k Mistake) inversePermute(n *ir.Node) *interp.Substitute {
	order, from := n.Ints, n.Args[0].Shape
	inverse := inverseOf(order)
	walked := picked(from, inverse)
	switch k.Variant {
	case 1:
		walked = n.Shape
	case 2:
		from, walked = n.Shape, from
	}
	if slices.Equal(order, inverse) && slices.Equal(from, n.Args[0].Shape) {
		return nil
	}
	strides := make([]int, len(from))
	for axis := range strides {
		strides[axis] = from[axis+1:].Size()
	}
	strides = picked(strides, inverse)
	source := func(index int) (at int) {
		for axis, extent := range slices.Backward(walked) {
			at, index = at+index%extent*strides[axis], index/extent
		}
		return at
	}
	if size := n.Shape.Size(); source(size-1) >= size { // such a kernel is out of bounds, and told so
		return nil
	}
	return &interp.Substitute{Nodes: []*ir.Node{n}, Source: source}
}

func inverseOf(order []int) []int {
	inverse := make([]int, len(order))
	for position, axis := range order {
		inverse[axis] = position
	}
	return inverse
}

func picked(values, order []int) []int {
	result := make([]int, len(order))
	for position, axis := range order {
		result[position] = values[axis]
	}
	return result
}
