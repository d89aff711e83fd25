package ir

import "math"

// NaN is the bits of the literal nan, and what a bitcast makes of every NaN.
const NaN = 0x7fc00000

// Const returns a literal.
func (g *Graph) Const(dtype DType, bits uint32) *Node {
	return g.Make(Node{Op: Const, DType: dtype, Bits: bits})
}

// Int returns an i32 literal.
func (g *Graph) Int(v int) *Node { return g.Const(I32, uint32(v)) }

// Fill returns a value of the given type whose elements are all v, which is 0 or 1 for a bool.
func (g *Graph) Fill(dtype DType, shape Shape, v float32) *Node {
	if dtype == F32 {
		return g.Broadcast(g.Const(F32, math.Float32bits(v)), shape)
	}
	return g.Broadcast(g.Const(dtype, uint32(int32(v))), shape)
}

// Broadcast expands a scalar to a shape, which may be a scalar's too.
func (g *Graph) Broadcast(scalar *Node, shape Shape) *Node {
	if len(shape) == 0 {
		return scalar
	}
	return g.Shaped(Expand, shape, scalar)
}

// Like returns v with the dtype and shape of x.
func (g *Graph) Like(x *Node, v float32) *Node { return g.Fill(x.DType, x.Shape, v) }

// Scale returns x times a constant.
func (g *Graph) Scale(x *Node, factor float32) *Node { return g.Op(Mul, x, g.Like(x, factor)) }

// Not returns the opposite of the bool x.
func (g *Graph) Not(x *Node) *Node { return g.Op(Xor, x, g.Like(x, 1)) }

// Op returns a node whose op takes no attribute, so that its type follows from its operands.
func (g *Graph) Op(op Op, args ...*Node) *Node {
	dtype, shape := op.Record().Type(args)
	return g.Make(Node{Op: op, Args: args, DType: dtype, Shape: shape})
}

// Convert returns a Cast, a SaturatingCast or a Bitcast.
func (g *Graph) Convert(op Op, x *Node, dtype DType) *Node {
	return g.Make(Node{Op: op, Args: []*Node{x}, DType: dtype, Shape: x.Shape})
}

// Shaped returns a Reshape, Expand, Shrink or View.
func (g *Graph) Shaped(op Op, shape Shape, args ...*Node) *Node {
	return g.Make(Node{Op: op, Args: args, DType: args[0].DType, Shape: shape})
}

// Permute returns x with axis order[k] as axis k.
func (g *Graph) Permute(x *Node, order []int) *Node {
	shape := make(Shape, len(order))
	for k, axis := range order {
		shape[k] = x.Shape[axis]
	}
	return g.Make(Node{Op: Permute, Args: []*Node{x}, DType: x.DType, Shape: shape, Ints: order})
}

// Pad returns x with zeros around each axis.
func (g *Graph) Pad(x *Node, pads []int) *Node {
	return g.Make(Node{Op: Pad, Args: []*Node{x}, DType: x.DType, Shape: x.Shape.Padded(pads), Ints: pads})
}

// Padded is the shape after a pad.
func (s Shape) Padded(pads []int) Shape {
	padded := make(Shape, len(s))
	for axis, extent := range s {
		padded[axis] = pads[2*axis] + extent + pads[2*axis+1]
	}
	return padded
}

// Reduce folds the pop leading axes of x.
func (g *Graph) Reduce(x *Node, fold Op, pop int) *Node {
	return g.Make(Node{Op: Reduce, Args: []*Node{x}, DType: x.DType, Shape: x.Shape[pop:], Fold: fold, Pop: pop})
}
