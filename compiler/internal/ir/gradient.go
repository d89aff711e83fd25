package ir

import "slices"

// These are the gradients in the table of ops. The shape of each is part of the language, since it fixes the bits.

// Ln2 is the language's constant for the natural logarithm of 2.
const Ln2 = 0.6931472

func passOn(_ *Graph, _ *Node, _ int, sum *Node) *Node { return sum }

func mulGradient(g *Graph, u *Node, i int, sum *Node) *Node { return g.Op(Mul, sum, u.Args[1-i]) }

func maxGradient(g *Graph, u *Node, i int, sum *Node) *Node {
	a, b := u.Args[i], u.Args[1-i]
	return g.Op(Where, g.Op(CmpLT, b, a), sum, g.Op(Where, g.Op(CmpLT, a, b), g.Like(a, 0), g.Scale(sum, 0.5)))
}

func recipGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	return g.Op(Mul, sum, g.Scale(g.Op(Mul, u, u), -1))
}

func whereGradient(g *Graph, u *Node, i int, sum *Node) *Node {
	if i == 1 {
		return g.Op(Where, u.Args[0], sum, g.Like(u, 0))
	}
	return g.Op(Where, u.Args[0], g.Like(u, 0), sum)
}

func exp2Gradient(g *Graph, u *Node, _ int, sum *Node) *Node { return g.Op(Mul, sum, g.Scale(u, Ln2)) }

func log2Gradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	return g.Op(Mul, sum, g.Op(Recip, g.Scale(u.Args[0], Ln2)))
}

func sqrtGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	return g.Op(Mul, sum, g.Op(Recip, g.Scale(u, 2)))
}

func sinGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	return g.Op(Mul, sum, g.Op(Sin, g.Op(Add, u.Args[0], g.Like(u, 1.5707964))))
}

func stageGradient(g *Graph, _ *Node, _ int, sum *Node) *Node { return g.Op(Stage, sum) }

func stackGradient(g *Graph, _ *Node, i int, sum *Node) *Node { return g.Op(Index, sum, g.Int(i)) }

func reshapeGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	return g.Shaped(Reshape, u.Args[0].Shape, sum)
}

func permuteGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	inverse := make([]int, len(u.Ints))
	for k, axis := range u.Ints {
		inverse[axis] = k
	}
	return g.Permute(sum, inverse)
}

func padGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	args := []*Node{sum}
	for axis := range u.Shape {
		args = append(args, g.Int(u.Ints[2*axis]))
	}
	return g.Shaped(Shrink, u.Args[0].Shape, args...)
}

func indexGradient(g *Graph, u *Node, i int, sum *Node) *Node {
	return shrinkGradient(g, u, i, withLeadingOnes(g, sum, len(u.Args)-1))
}

// shrinkGradient needs literal offsets.
func shrinkGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	shape := u.Args[0].Shape
	pads := make([]int, 2*len(shape))
	for axis, offset := range u.Args[1:] {
		pads[2*axis], pads[2*axis+1] = offset.Int(), shape[axis]-offset.Int()-sum.Shape[axis]
	}
	return g.Pad(sum, pads)
}

func withLeadingOnes(g *Graph, x *Node, count int) *Node {
	return g.Shaped(Reshape, append(slices.Repeat(Shape{1}, count), x.Shape...), x)
}

// expandGradient sums over the axes that grew.
func expandGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	shape := u.Args[0].Shape
	if len(shape) == 0 {
		return g.Reduce(g.Shaped(Reshape, Shape{sum.Shape.Size()}, sum), Add, 1)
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
	return g.Shaped(Reshape, shape, g.Reduce(g.Permute(sum, slices.Concat(grown, kept)), Add, len(grown)))
}

// reduceGradient spreads sum over the terms: to all of them for add, and evenly among the largest for max.
func reduceGradient(g *Graph, u *Node, _ int, sum *Node) *Node {
	a := u.Args[0]
	back := func(x *Node) *Node { return g.Shaped(Expand, a.Shape, withLeadingOnes(g, x, u.Pop)) }
	if u.Fold == Add {
		return back(sum)
	}
	hit := g.Convert(Cast, g.Not(g.Op(CmpLT, a, back(u))), F32)
	return g.Op(Mul, back(g.Op(Mul, sum, g.Op(Recip, g.Reduce(hit, Add, u.Pop)))), hit)
}
