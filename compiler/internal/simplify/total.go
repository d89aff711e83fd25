package simplify

import (
	"math"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// These rules are for the ops that have a result on all operands, and for arithmetic on bools.

func maskedShift(g *ir.Graph, n *ir.Node) *ir.Node {
	inner, count, ok := withConstant(n, ir.MaskedShl)
	if !ok {
		return nil
	}
	total := count & 31
	if x, first, nested := withConstant(inner, ir.MaskedShl); nested {
		inner, total = x, total+first&31
	}
	switch {
	case total == 0:
		return inner
	case total > 31:
		return constant(g, n, 0)
	}
	return g.Op(ir.MaskedShl, inner, constant(g, n, total))
}

func floorBounds(g *ir.Graph, n *ir.Node) *ir.Node {
	x, divisor := n.Args[0], n.Args[1]
	zeroQuotient := x.Interval.Within(ir.Interval{Hi: divisor.Interval.Lo - 1}) || x.Interval.Within(ir.Interval{Lo: divisor.Interval.Hi + 1})
	switch {
	case n.Op == ir.FloorMod && (zeroQuotient || is(divisor, 0)):
		return x
	case is(divisor, 0):
		return constant(g, n, math.MaxUint32)
	case zeroQuotient:
		return constant(g, n, 0)
	}
	return nil
}

// positiveDivisor takes apart n, if it is x op d for a constant d > 0.
func positiveDivisor(n *ir.Node, op ir.Op) (x *ir.Node, d int64, ok bool) {
	x, bits, ok := withConstant(n, op)
	return x, int64(int32(bits)), ok && int32(bits) > 0
}

func floorTwice(g *ir.Graph, n *ir.Node) *ir.Node {
	inner, second, outerOK := positiveDivisor(n, n.Op)
	x, first, innerOK := positiveDivisor(inner, n.Op)
	switch {
	case !outerOK || !innerOK:
	case n.Op == ir.FloorMod && first%second == 0:
		return g.Op(n.Op, x, n.Args[1])
	case n.Op == ir.FloorDiv && first*second <= math.MaxInt32:
		return g.Op(n.Op, x, constant(g, n, uint32(first*second)))
	}
	return nil
}

// dropMultiples takes apart (x*k + rest) op d, where d divides k. That undoes the flattening of an index.
func dropMultiples(g *ir.Graph, n *ir.Node) *ir.Node {
	sum, d, ok := positiveDivisor(n, n.Op)
	if !ok {
		return nil
	}
	dividesWrap := n.Op == ir.FloorMod && d&(d-1) == 0
	if _, factor := multiple(sum); dividesWrap && int64(factor)%d == 0 {
		return constant(g, n, 0)
	}
	if sum.Op != ir.Add || sum.Interval == ir.Full && !dividesWrap {
		return nil
	}
	for i, term := range sum.Args {
		rest := sum.Args[1-i]
		x, bits := multiple(term)
		if c, isConstant := term.Splat(); isConstant {
			x, bits = nil, c
		}
		factor := int64(int32(bits))
		switch exact := x == nil || x.Interval.Times(ir.Exactly(factor)).Within(ir.Full); {
		case factor%d != 0, !exact && !dividesWrap:
		case n.Op == ir.FloorMod:
			return g.Op(n.Op, rest, n.Args[1])
		case x != nil && rest.Interval.Within(ir.Interval{Hi: d - 1}):
			return g.Op(ir.Mul, x, constant(g, n, uint32(factor/d)))
		}
	}
	return nil
}

func logic(g *ir.Graph, n *ir.Node) *ir.Node {
	switch a, b := n.Args[0], n.Args[1]; {
	case a.DType != ir.Bool:
	case n.Op == ir.Add:
		return g.Op(ir.Max, a, b) // which has rules of its own
	case n.Op == ir.Mul && a == b:
		return a
	case n.Op == ir.CmpLT && is(a, 0):
		return b
	}
	return nil
}
