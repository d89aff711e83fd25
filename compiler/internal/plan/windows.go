package plan

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// This file finds the stacks and pads that are cheaper than they look, because they only choose where to read.

// maxViews bounds how many movement ops may lie between a stack's item and the value that all items share.
const maxViews = 16

// shrinks reports whether the items of the stack n are cut straight from one value, at fixed offsets.
func shrinks(n *ir.Node) bool {
	return !slices.ContainsFunc(n.Args, func(item *ir.Node) bool {
		return item.Op != ir.Shrink || len(item.Shape) == 0 || item.Args[0] != n.Args[0].Args[0] ||
			slices.ContainsFunc(item.Args[1:], func(offset *ir.Node) bool { return offset.Op != ir.Const })
	})
}

// element is a value at a position.
type element struct {
	node *ir.Node
	at   *Point
}

// shiftedViews reports whether the items of the stack n are views of one value that differ by fixed offsets, whatever ops
// spell them. The windows of a strided convolution are.
func (v *Views) shiftedViews(n *ir.Node) bool {
	if len(n.Shape) < 2 {
		return false
	}
	at, _ := v.Sweep("i", n.Shape[1:])
	var items [][]element
	for _, item := range n.Args {
		items = append(items, v.origins(element{item, at}))
	}
	return slices.ContainsFunc(items[0], func(first element) bool {
		shape := first.node.Shape
		return !slices.ContainsFunc(items, func(origins []element) bool {
			i := slices.IndexFunc(origins, func(e element) bool { return e.node == first.node })
			return i < 0 || !v.Space.Flatten(origins[i].at.Axes, shape).Sub(v.Space.Flatten(first.at.Axes, shape)).IsConst()
		})
	})
}

// origins lists an element, and the same element in each value that it is a view of.
func (v *Views) origins(e element) []element {
	chain := []element{e}
	for len(chain) <= maxViews && e.node.Op.Moves() && e.node.Op != ir.Stage && (e.node.Op != ir.Pad || !reachesPadding(e.node, e.at)) {
		e = element{e.node.Args[0], v.Source(e.node, e.at)}
		chain = append(chain, e)
	}
	return chain
}

// reachesPadding reports whether a position may lie in the padding of the pad n.
func reachesPadding(n *ir.Node, at *Point) bool {
	for axis, extent := range n.Args[0].Shape {
		if before := n.Ints[2*axis]; extent < n.Shape[axis] && (at.Axes[axis].Lo < before || at.Axes[axis].Hi >= before+extent) {
			return true
		}
	}
	return false
}

// freePad reports whether a temporary could save the pad n nothing: either no use reaches its padding, or it pads a
// constant, so that its elements follow from their positions.
func freePad(n *ir.Node, uses []use) bool {
	padded := n.Args[0]
	for padded.Op == ir.Expand || padded.Op == ir.Reshape {
		padded = padded.Args[0]
	}
	return padded.Op == ir.Const || !slices.ContainsFunc(uses, func(u use) bool { return reachesPadding(n, u.at) })
}
