package simplify

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// rule is one rewrite. Its function returns an equal node, or nil. The result is built only from nodes beneath n and
// from constants, and holds no op that can fail where n could not.
type rule struct {
	name    string
	matches func(ir.Op) bool
	reason  string // why the bits are the same
	rewrite func(g *ir.Graph, n *ir.Node) *ir.Node
}

func ops(list ...ir.Op) func(ir.Op) bool {
	return func(op ir.Op) bool { return slices.Contains(list, op) }
}

var rules = []rule{
	{"fold", ir.Op.Elementwise, "the interpreter computes the constant; an op that would fail is left to fail", fold},
	{"pinned", mayBePinned, "the interval holds one value", pinned},
	{"constant right", ops(ir.Add, ir.Mul, ir.Max, ir.Xor), "these commute, but for which NaN they give", constantRight},
	{"identity", ops(ir.Add, ir.Mul, ir.Max, ir.Xor, ir.Shl, ir.Div, ir.FloorDiv), "x + -0.0, x * 1.0 and max(x, -inf) are x even for zeros and NaN; x + 0.0 is not", identity},
	{"absorb", ops(ir.Mul, ir.Shl, ir.MaskedShl, ir.Div, ir.Mod, ir.FloorMod, ir.Add, ir.Max), "0 absorbs in i32, and NaN in f32; x * 0.0 is neither", absorb},
	{"same operands", ops(ir.Max, ir.Xor, ir.CmpLT, ir.Mod, ir.FloorMod), "max(x, x) is x and x < x is false, NaN included", sameOperands},
	{"join constants", ops(ir.Add, ir.Mul, ir.Max, ir.Xor, ir.Shl), "i32 is a ring modulo 2^32, and max and xor round nothing; f32 add and mul do", joinConstants},
	{"collect", ops(ir.Add), "multiples of one i32 add up modulo 2^32", collect},
	{"undo", ops(ir.Xor, ir.Max, ir.Mul), "xor by y twice and negating twice change nothing, nor does a second max with y", undo},
	{"compare bounds", ops(ir.CmpLT, ir.Max), "the intervals do not overlap, and nothing is below -inf or above inf", compareBounds},
	{"small remainder", ops(ir.Mod), "the dividend is nearer zero than the divisor", smallRemainder},
	{"exact quotient", ops(ir.Div, ir.Mod, ir.FloorDiv, ir.FloorMod), "the intervals prove that the product does not wrap", exactQuotient},
	{"masked shift", ops(ir.MaskedShl), "only the low five bits of a count matter, and bits that are shifted out stay out", maskedShift},
	{"floor bounds", ops(ir.FloorDiv, ir.FloorMod), "a - b*(a div b) is a when b or the quotient is 0, and the intervals say which quotient it is", floorBounds},
	{"floor twice", ops(ir.FloorDiv, ir.FloorMod), "flooring by positive divisors composes, which truncating and wrapping need not", floorTwice},
	{"drop multiples", ops(ir.FloorDiv, ir.FloorMod), "a multiple of the divisor only moves the quotient, if nothing wraps or the divisor divides 2^32", dropMultiples},
	{"logic", ops(ir.Add, ir.Mul, ir.CmpLT), "on bools add is or, mul is and, and false is less than true", logic},
	{"choose", ops(ir.Where), "the condition is known, or the choice is between equals or between the two bools", choose},
	{"needless conversion", ops(ir.Cast, ir.SaturatingCast, ir.Bitcast, ir.Detach), "gradients are expanded already, and no bit is lost on the way; a NaN stays some NaN", needlessConversion},
	{"pick", ops(ir.Index), "a literal index names one item, and equal items make any index alike", pick},
	{"no movement", ops(ir.Reshape, ir.Permute, ir.Expand, ir.Pad, ir.Shrink, ir.Reduce), "each element stays where it is; a fold of one term is that term", noMovement},
	{"moved constant", ops(ir.Reshape, ir.Permute, ir.Expand, ir.Shrink), "all the elements are equal", movedConstant},
	{"join movement", ops(ir.Reshape, ir.Permute, ir.Expand), "two in a row make one", joinMovement},
}

const (
	one          = 0x3f800000
	minusOne     = 0xbf800000
	negativeZero = 0x80000000
	infinity     = 0x7f800000
)

// constant returns a value with the type of n whose elements all have these bits.
func constant(g *ir.Graph, n *ir.Node, bits uint32) *ir.Node {
	return g.Broadcast(g.Const(n.DType, bits), n.Shape)
}

func is(n *ir.Node, bits uint32) bool {
	found, ok := n.Splat()
	return ok && found == bits
}

func fold(g *ir.Graph, n *ir.Node) *ir.Node {
	var operands [3]uint32
	for i, operand := range n.Args {
		var ok bool
		if operands[i], ok = operand.Splat(); !ok {
			return nil
		}
	}
	if result, ok := interp.Apply(n, operands[:]); ok {
		return constant(g, n, result)
	}
	return nil
}

func mayBePinned(op ir.Op) bool { return op.Elementwise() || op == ir.Param || op == ir.Index }

func pinned(g *ir.Graph, n *ir.Node) *ir.Node {
	if n.DType != ir.F32 && n.Interval.Fixed() && (n.Op != ir.Index || !n.CanFail()) {
		return constant(g, n, uint32(n.Interval.Lo))
	}
	return nil
}

func constantRight(g *ir.Graph, n *ir.Node) *ir.Node {
	_, left := n.Args[0].Splat()
	if _, right := n.Args[1].Splat(); left && !right {
		return g.Op(n.Op, n.Args[1], n.Args[0])
	}
	return nil
}

var (
	floatIdentities = map[ir.Op]uint32{ir.Add: negativeZero, ir.Mul: one, ir.Max: negativeZero | infinity}
	wordIdentities  = map[ir.Op]uint32{ir.Add: 0, ir.Xor: 0, ir.Shl: 0, ir.Mul: 1, ir.Div: 1, ir.FloorDiv: 1, ir.Max: 1 << 31}
)

func identity(_ *ir.Graph, n *ir.Node) *ir.Node {
	identities := wordIdentities
	if n.DType == ir.F32 {
		identities = floatIdentities
	}
	if is(n.Args[1], identities[n.Op]) {
		return n.Args[0]
	}
	return nil
}

func isRemainder(op ir.Op) bool { return op == ir.Mod || op == ir.FloorMod }

func absorb(g *ir.Graph, n *ir.Node) *ir.Node {
	a, b := n.Args[0], n.Args[1]
	if n.DType == ir.F32 {
		if bits, ok := b.Splat(); ok && bits&^negativeZero > infinity {
			return b
		}
		return nil
	}
	switch n.Op {
	case ir.Add, ir.Max:
	case ir.Mul:
		if is(b, 0) {
			return b
		}
	default:
		if is(a, 0) && !n.CanFail() || isRemainder(n.Op) && (is(b, 1) || is(b, math.MaxUint32)) {
			return constant(g, n, 0)
		}
	}
	return nil
}

func sameOperands(g *ir.Graph, n *ir.Node) *ir.Node {
	switch {
	case n.Args[0] != n.Args[1], n.CanFail():
		return nil
	case n.Op == ir.Max:
		return n.Args[0]
	}
	return constant(g, n, 0)
}

// withConstant takes apart n, if it is x op c for a constant c.
func withConstant(n *ir.Node, op ir.Op) (x *ir.Node, c uint32, ok bool) {
	if n.Op != op {
		return nil, 0, false
	}
	c, ok = n.Args[1].Splat()
	return n.Args[0], c, ok
}

func joinConstants(g *ir.Graph, n *ir.Node) *ir.Node {
	inner, second, outerOK := withConstant(n, n.Op)
	x, first, innerOK := withConstant(inner, n.Op)
	if !outerOK || !innerOK || n.DType == ir.F32 && n.Op != ir.Max {
		return nil
	}
	joined, _ := interp.Apply(n, []uint32{first, second})
	if n.Op == ir.Shl {
		if joined = first + second; first > 31 || second > 31 {
			return nil
		} else if joined > 31 {
			return constant(g, n, 0)
		}
	}
	return g.Op(n.Op, x, constant(g, n, joined))
}

// multiple takes apart an i32 as x times a constant, which may be 1.
func multiple(n *ir.Node) (x *ir.Node, factor uint32) {
	if x, factor, ok := withConstant(n, ir.Mul); ok {
		return x, factor
	}
	for _, shift := range []ir.Op{ir.Shl, ir.MaskedShl} {
		if x, count, ok := withConstant(n, shift); ok && count < 31 {
			return x, 1 << count
		}
	}
	return n, 1
}

func collect(g *ir.Graph, n *ir.Node) *ir.Node {
	x, first := multiple(n.Args[0])
	y, second := multiple(n.Args[1])
	if n.DType != ir.I32 || x != y || n.Args[0] == x && n.Args[1] == x {
		return nil
	}
	return g.Op(ir.Mul, x, constant(g, n, first+second))
}

func undo(_ *ir.Graph, n *ir.Node) *ir.Node {
	if n.Op == ir.Mul {
		if x, factor, ok := withConstant(n.Args[0], ir.Mul); ok && n.DType == ir.F32 && factor == minusOne && is(n.Args[1], minusOne) {
			return x
		}
		return nil
	}
	for i, inner := range n.Args {
		if inner.Op != n.Op {
			continue
		}
		if k := slices.Index(inner.Args, n.Args[1-i]); k >= 0 && n.Op == ir.Xor {
			return inner.Args[1-k]
		} else if k >= 0 {
			return inner
		}
	}
	return nil
}

func compareBounds(g *ir.Graph, n *ir.Node) *ir.Node {
	a, b := n.Args[0], n.Args[1]
	if a.DType == ir.F32 {
		if n.Op == ir.CmpLT && (is(a, infinity) || is(b, negativeZero|infinity)) {
			return constant(g, n, 0)
		}
		return nil
	}
	switch {
	case n.Op == ir.Max && a.Interval.Lo >= b.Interval.Hi:
		return a
	case n.Op == ir.Max && a.Interval.Hi <= b.Interval.Lo:
		return b
	case n.Op == ir.CmpLT && a.Interval.Lo >= b.Interval.Hi:
		return constant(g, n, 0)
	case n.Op == ir.CmpLT && a.Interval.Hi < b.Interval.Lo:
		return constant(g, n, 1)
	}
	return nil
}

func smallRemainder(_ *ir.Graph, n *ir.Node) *ir.Node {
	divisor := n.Args[1].Interval
	if least := max(divisor.Lo, -divisor.Hi); n.Args[0].Interval.Within(ir.Interval{Lo: 1 - least, Hi: least - 1}) {
		return n.Args[0]
	}
	return nil
}

func exactQuotient(g *ir.Graph, n *ir.Node) *ir.Node {
	x, bits := multiple(n.Args[0])
	factor, divisor := int64(int32(bits)), n.Args[1].Interval.Lo
	if divisor != n.Args[1].Interval.Hi || divisor == 0 || factor%divisor != 0 ||
		!x.Interval.Times(ir.Interval{Lo: factor, Hi: factor}).Within(ir.Full) {
		return nil
	}
	if isRemainder(n.Op) {
		return constant(g, n, 0)
	}
	return g.Op(ir.Mul, x, constant(g, n, uint32(factor/divisor)))
}

func choose(g *ir.Graph, n *ir.Node) *ir.Node {
	condition, a, b := n.Args[0], n.Args[1], n.Args[2]
	switch {
	case is(condition, 1), a == b:
		return a
	case is(condition, 0):
		return b
	case n.DType == ir.Bool && is(a, 1) && is(b, 0):
		return condition
	case condition.Op == ir.Xor && is(condition.Args[1], 1):
		return g.Op(ir.Where, condition.Args[0], b, a)
	case a.Op == ir.Where && a.Args[0] == condition:
		return g.Op(ir.Where, condition, a.Args[1], b)
	case b.Op == ir.Where && b.Args[0] == condition:
		return g.Op(ir.Where, condition, a, b.Args[2])
	}
	return nil
}

func needlessConversion(g *ir.Graph, n *ir.Node) *ir.Node {
	x := n.Args[0]
	if x.DType == n.DType {
		return x
	}
	casts := n.Op == ir.Cast || n.Op == ir.SaturatingCast
	if x.Op != n.Op && !(casts && x.Op == ir.Cast) {
		return nil
	}
	const exactInF32 = 1 << 24
	switch source := x.Args[0]; {
	case n.Op == ir.Bitcast && n.DType == ir.F32 && source.DType == ir.F32:
		return source
	case casts && source.DType == ir.Bool,
		casts && x.DType == ir.F32 && source.DType == ir.I32 && source.Interval.Within(ir.Interval{Lo: -exactInF32, Hi: exactInF32}):
		return g.Convert(ir.Cast, source, n.DType)
	}
	return nil
}

func pick(g *ir.Graph, n *ir.Node) *ir.Node {
	stack, first := n.Args[0], n.Args[1]
	if n.CanFail() {
		return nil
	}
	if bits, ok := stack.Splat(); ok {
		return constant(g, n, bits)
	}
	if stack.Op != ir.Stack {
		return nil
	}
	item := stack.Args[first.Interval.Lo]
	if first.Op != ir.Const && slices.ContainsFunc(stack.Args, func(other *ir.Node) bool { return other != item }) {
		return nil
	}
	if len(n.Args) == 2 {
		return item
	}
	return g.Op(ir.Index, slices.Concat([]*ir.Node{item}, n.Args[2:])...)
}

func noMovement(g *ir.Graph, n *ir.Node) *ir.Node {
	x := n.Args[0]
	switch {
	case n.Op == ir.Reduce && x.Shape[:n.Pop].Size() == 1:
		return g.Shaped(ir.Reshape, n.Shape, x)
	case n.SameType(x) && (n.Op != ir.Permute || slices.IsSorted(n.Ints)):
		return x
	}
	return nil
}

func movedConstant(g *ir.Graph, n *ir.Node) *ir.Node {
	if bits, ok := n.Args[0].Splat(); ok {
		return constant(g, n, bits)
	}
	return nil
}

func joinMovement(g *ir.Graph, n *ir.Node) *ir.Node {
	inner := n.Args[0]
	if inner.Op != n.Op {
		return nil
	}
	if n.Op != ir.Permute {
		return g.Shaped(n.Op, n.Shape, inner.Args[0])
	}
	order := make([]int, len(n.Ints))
	for k, axis := range n.Ints {
		order[k] = inner.Ints[axis]
	}
	return g.Permute(inner.Args[0], order)
}
