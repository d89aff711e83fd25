// Package derive expands sugar, gradients and calls into core ops. The shape of each expansion is part of the
// language: it fixes the bits of the result, and of any gradient taken through it.
package derive

import "github.com/uirjit/uirjit/compiler/internal/ir"

// Neg expands neg x.
func Neg(g *ir.Graph, x *ir.Node) *ir.Node { return g.Scale(x, -1) }

// Sub expands sub a b.
func Sub(g *ir.Graph, a, b *ir.Node) *ir.Node { return g.Op(ir.Add, a, Neg(g, b)) }

// Relu expands relu x.
func Relu(g *ir.Graph, x *ir.Node) *ir.Node { return g.Op(ir.Max, x, g.Like(x, 0)) }

// FDiv expands fdiv a b.
func FDiv(g *ir.Graph, a, b *ir.Node) *ir.Node { return g.Op(ir.Mul, a, g.Op(ir.Recip, b)) }

// Exp expands exp x.
func Exp(g *ir.Graph, x *ir.Node) *ir.Node { return g.Op(ir.Exp2, g.Scale(x, 1.442695)) }

// Log expands log x.
func Log(g *ir.Graph, x *ir.Node) *ir.Node { return g.Scale(g.Op(ir.Log2, x), ir.Ln2) }

// CmpEq expands cmpeq a b, of i32 or of bool.
func CmpEq(g *ir.Graph, a, b *ir.Node) *ir.Node {
	if a.DType == ir.Bool {
		return g.Not(g.Op(ir.Xor, a, b))
	}
	no, yes := g.Fill(ir.Bool, a.Shape, 0), g.Fill(ir.Bool, a.Shape, 1)
	return g.Op(ir.Where, g.Op(ir.CmpLT, a, b), no, g.Op(ir.Where, g.Op(ir.CmpLT, b, a), no, yes))
}

// Floor expands floor x, given the edition's cast to i32. A float of 2^23 or more is whole already, and is kept away
// from that cast.
func Floor(g *ir.Graph, x *ir.Node, toInteger ir.Op) *ir.Node {
	big := g.Not(g.Op(ir.CmpLT, g.Op(ir.Max, x, Neg(g, x)), g.Like(x, 1<<23)))
	small := g.Op(ir.Where, big, g.Like(x, 0), x)
	truncated := g.Convert(ir.Cast, g.Convert(toInteger, small, ir.I32), ir.F32)
	below := g.Op(ir.Add, truncated, g.Like(x, -1))
	return g.Op(ir.Where, big, x, g.Op(ir.Where, g.Op(ir.CmpLT, small, truncated), below, truncated))
}

// Matmul expands matmul a b, of M×K and K×N.
func Matmul(g *ir.Graph, a, b *ir.Node) *ir.Node {
	m, k, n := a.Shape[0], a.Shape[1], b.Shape[1]
	left := g.Permute(g.Shaped(ir.Reshape, ir.Shape{m, k, 1}, a), []int{1, 0, 2})
	right := g.Shaped(ir.Reshape, ir.Shape{k, 1, n}, b)
	all := ir.Shape{k, m, n}
	return g.Reduce(g.Op(ir.Mul, g.Shaped(ir.Expand, all, left), g.Shaped(ir.Expand, all, right)), ir.Add, 1)
}
