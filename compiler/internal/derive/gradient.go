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
	sums := map[*ir.Node]*ir.Node{y: like(g, y, 1)}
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
			contribution := share(g, u, i, sum)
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
		return like(g, x, 0), nil
	}
	return sums[x], nil
}

// path finds the nodes that depend on x by some way that passes through no detach.
func path(order []*ir.Node, x *ir.Node, pos ir.Pos) (map[*ir.Node]bool, *ir.Error) {
	onPath := map[*ir.Node]bool{x: true}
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

// share is what operand i of u receives when u has received sum.
func share(g *ir.Graph, u *ir.Node, i int, sum *ir.Node) *ir.Node {
	a := u.Args[i]
	times := func(factor *ir.Node) *ir.Node { return g.Op(ir.Mul, sum, factor) }
	switch u.Op {
	case ir.Add, ir.Cast, ir.Bitcast:
		return sum
	case ir.Mul:
		return times(u.Args[1-i])
	case ir.Max:
		b := u.Args[1-i]
		return g.Op(ir.Where, g.Op(ir.CmpLT, b, a), sum, g.Op(ir.Where, g.Op(ir.CmpLT, a, b), like(g, a, 0), scale(g, sum, 0.5)))
	case ir.Recip:
		return times(Neg(g, g.Op(ir.Mul, u, u)))
	case ir.Where:
		if i == 1 {
			return g.Op(ir.Where, u.Args[0], sum, like(g, a, 0))
		}
		return g.Op(ir.Where, u.Args[0], like(g, a, 0), sum)
	case ir.Exp2:
		return times(scale(g, u, ln2))
	case ir.Log2:
		return times(g.Op(ir.Recip, scale(g, a, ln2)))
	case ir.Sqrt:
		return times(g.Op(ir.Recip, scale(g, u, 2)))
	case ir.Sin:
		return times(g.Op(ir.Sin, g.Op(ir.Add, a, like(g, a, 1.5707964))))
	case ir.Stage:
		return g.Op(ir.Stage, sum)
	case ir.Stack:
		return g.Op(ir.Index, sum, g.Int(i))
	case ir.Expand:
		return unexpand(g, sum, a.Shape)
	case ir.Reduce:
		return unreduce(g, u, sum)
	}
	return unmove(g, u, sum)
}

// unmove undoes a reshape, permute, pad, shrink or index.
func unmove(g *ir.Graph, u, sum *ir.Node) *ir.Node {
	shape := u.Args[0].Shape
	switch u.Op {
	case ir.Reshape:
		return g.Shaped(ir.Reshape, shape, sum)
	case ir.Permute:
		inverse := make([]int, len(u.Ints))
		for k, axis := range u.Ints {
			inverse[axis] = k
		}
		return g.Permute(sum, inverse)
	case ir.Pad:
		args := []*ir.Node{sum}
		for axis := range shape {
			args = append(args, g.Int(u.Ints[2*axis]))
		}
		return g.Shaped(ir.Shrink, shape, args...)
	case ir.Index:
		sum = withLeadingOnes(g, sum, len(u.Args)-1)
	}
	pads := make([]int, 2*len(shape))
	for axis, offset := range u.Args[1:] {
		pads[2*axis], pads[2*axis+1] = offset.Int(), shape[axis]-offset.Int()-sum.Shape[axis]
	}
	return g.Pad(sum, pads)
}

func withLeadingOnes(g *ir.Graph, x *ir.Node, count int) *ir.Node {
	return g.Shaped(ir.Reshape, append(slices.Repeat(ir.Shape{1}, count), x.Shape...), x)
}

// unexpand sums over the axes that grew from shape.
func unexpand(g *ir.Graph, sum *ir.Node, shape ir.Shape) *ir.Node {
	if len(shape) == 0 {
		return g.Reduce(g.Shaped(ir.Reshape, ir.Shape{sum.Shape.Size()}, sum), ir.Add, 1)
	}
	var grown, kept []int
	for axis, extent := range shape {
		if extent == sum.Shape[axis] {
			kept = append(kept, axis)
		} else {
			grown = append(grown, axis)
		}
	}
	if len(grown) == 0 {
		return sum
	}
	return g.Shaped(ir.Reshape, shape, g.Reduce(g.Permute(sum, slices.Concat(grown, kept)), ir.Add, len(grown)))
}

// unreduce spreads sum over the terms of a reduce: to all of them for add, and evenly among the largest for max.
func unreduce(g *ir.Graph, u, sum *ir.Node) *ir.Node {
	a := u.Args[0]
	back := func(x *ir.Node) *ir.Node { return g.Shaped(ir.Expand, a.Shape, withLeadingOnes(g, x, u.Pop)) }
	if u.Fold == ir.Add {
		return back(sum)
	}
	hit := g.Convert(ir.Cast, not(g, g.Op(ir.CmpLT, a, back(u))), ir.F32)
	return g.Op(ir.Mul, back(FDiv(g, sum, g.Reduce(hit, ir.Add, u.Pop))), hit)
}
