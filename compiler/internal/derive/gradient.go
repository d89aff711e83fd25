package derive

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Gradient builds the derivative of the f32 scalar y by the f32 value x. Its errors are placed at pos.
//
// It lists y's graph in post-order and walks the list backwards, so that a node has received all its contributions
// before it passes shares of their sum to its operands. Sums are taken in arrival order, which fixes the bits.
func Gradient(g *ir.Graph, y, x *ir.Node, pos ir.Pos) (*ir.Node, *ir.Error) {
	// Nothing older than x depends on x. Leaving that out keeps a long run of training steps linear.
	order := ir.PostOrder([]*ir.Node{y}, func(n *ir.Node) bool { return n.ID >= x.ID })
	g.Spend(len(order))
	onPath, err := path(order, x, pos)
	if err != nil {
		return nil, err
	}
	sums := make(map[*ir.Node]*ir.Node, len(onPath))
	sums[y] = g.Like(y, 1)
	for _, u := range slices.Backward(order) {
		sum := sums[u]
		if sum == nil || u == x || !onPath[u] {
			continue
		}
		if err := differentiable(u, pos); err != nil {
			return nil, err
		}
		for i, operand := range u.Args {
			if operand.DType != ir.F32 || !onPath[operand] {
				continue
			}
			contribution := u.Op.Record().Gradient(g, u, i, sum)
			if earlier := sums[operand]; earlier != nil {
				contribution = g.Op(ir.Add, earlier, contribution)
			}
			sums[operand] = contribution
		}
		if err := g.CheckExpansion(pos); err != nil {
			return nil, err
		}
	}
	if sums[x] == nil {
		return g.Like(x, 0), nil
	}
	return sums[x], nil
}

// path finds the nodes that depend on x by some way that passes through no detach.
func path(order []*ir.Node, x *ir.Node, pos ir.Pos) (map[*ir.Node]bool, *ir.Error) {
	onPath := make(map[*ir.Node]bool, len(order))
	onPath[x] = true
	for _, n := range order {
		if n.Op == ir.Detach || !slices.ContainsFunc(n.Operands(), func(operand *ir.Node) bool { return onPath[operand] }) {
			continue
		}
		if n.Op == ir.Call || n.Op == ir.Load || n.Op == ir.Store {
			return nil, ir.Errorf(pos, "a gradient cannot pass through the %v %%%s on line %d", n.Op, n.Name, n.Pos.Line).
				WithHint("use the value itself, or detach it before the %v", n.Op)
		}
		onPath[n] = true
	}
	return onPath, nil
}

func differentiable(u *ir.Node, pos ir.Pos) *ir.Error {
	switch u.Op {
	case ir.Reduce:
		if u.Fold == ir.Mul {
			return ir.Errorf(pos, "reduce op=mul has no gradient (%%%s on line %d)", u.Name, u.Pos.Line)
		}
	case ir.Shrink, ir.Index:
		for axis, offset := range u.Args[1:] {
			if offset.Op != ir.Const || offset.Int() < 0 || offset.Int() >= u.Args[0].Shape[axis] {
				return ir.Errorf(pos, "a gradient through the %v %%%s on line %d needs literal offsets that are in range", u.Op, u.Name, u.Pos.Line)
			}
		}
	case ir.Pad:
		if len(u.Ints) > 0 && slices.Max(u.Ints) > math.MaxInt32 {
			return ir.Errorf(pos, "the padding of %%%s on line %d is past the limit of an i32 offset", u.Name, u.Pos.Line)
		}
	}
	return nil
}
