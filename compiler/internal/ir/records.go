package ir

import "slices"

var (
	floats   = []DType{F32}
	integers = []DType{I32}
	numbers  = []DType{F32, I32}
	anyDType = []DType{F32, I32, Bool}
)

func format(text string) CText { return CText{Format: text} }
func helper(name string) CText { return CText{Helper: name} }

// both is the form of an op that reads the same for scalars and vectors.
func both(on DType, needs Facts, text CText) CForm {
	return CForm{On: on, Needs: needs, Scalar: text, Vector: text}
}

// records is the table of ops. It is filled in init because the gradients in it make nodes, which reads the table.
var records [OpCount]Record

func init() {
	records = [OpCount]Record{
		Const: {Name: "const", Class: Source, Interval: literalInterval},
		Param: {Name: "param", Class: Source, Interval: paramInterval},

		Add: {
			Name: "add", Class: Elementwise, Arity: 2, Takes: anyDType, Type: likeFirst, Interval: sumInterval,
			Cost: 1, FLOP: true, Gradient: passOn,
			C: []CForm{
				both(F32, 0, format("{0} + {1}")),
				both(Bool, 0, format("{0} | {1}")),
				{Needs: NoWrap, Scalar: format("{0} + {1}")},
				{Scalar: helper("wrapping_add"), Vector: format("({T})(({U}){0} + ({U}){1})")},
			},
		},
		Mul: {
			Name: "mul", Class: Elementwise, Arity: 2, Takes: anyDType, Type: likeFirst, Interval: productInterval,
			Cost: 1, FLOP: true, Gradient: mulGradient,
			C: []CForm{
				both(F32, 0, format("{0} * {1}")),
				both(Bool, 0, format("{0} & {1}")),
				{Needs: NoWrap, Scalar: format("{0} * {1}")},
				{Scalar: helper("wrapping_mul"), Vector: format("({T})(({U}){0} * ({U}){1})")},
			},
		},
		Max: {
			Name: "max", Class: Elementwise, Arity: 2, Takes: anyDType, Type: likeFirst, Interval: maxInterval,
			Cost: 3, FLOP: true, Gradient: maxGradient,
			C: []CForm{
				{Needs: ByBound, Vector: helper("at_least")},
				both(F32, 0, helper("max_f32")),
				both(I32, 0, helper("max_i32")),
				both(Bool, 0, format("{0} | {1}")),
			},
		},
		CmpLT: {
			Name: "cmplt", Class: Elementwise, Arity: 2, Takes: anyDType, Type: comparison, Interval: lessInterval,
			Cost: 1, FLOP: true,
			C: []CForm{{On: Bool, Vector: format("~{0} & {1}")}, both(Void, 0, format("{0} < {1}"))},
		},
		Xor: {
			Name: "xor", Class: Elementwise, Arity: 2, Takes: []DType{I32, Bool}, Type: likeFirst, Interval: xorInterval,
			Cost: 1, FLOP: true,
			C: []CForm{both(Void, 0, format("{0} ^ {1}"))},
		},
		Shl: {
			Name: "shl", Class: Elementwise, Arity: 2, Takes: integers, Type: likeFirst, Interval: unbounded,
			Cost: 1, FLOP: true, Fault: "a shift count is outside 0..31", Plain: Shl, Safe: countFits,
			C: []CForm{{Scalar: helper("shl"), Vector: format("({T})(({U}){0} << ({U}){1})")}},
		},
		MaskedShl: {
			Name: "masked_shl", Class: Elementwise, Arity: 2, Takes: integers, Type: likeFirst, Interval: shiftInterval,
			Cost: 1, FLOP: true, Plain: Shl, Safe: countFits,
			C: []CForm{{Scalar: helper("shl"), Vector: format("({T})(({U}){0} << (({U}){1} & 31))")}},
		},
		Div: {
			Name: "div", Class: Elementwise, Arity: 2, Takes: integers, Type: likeFirst, Interval: quotientInterval,
			Cost: 40, FLOP: true, Fault: "division by zero", Plain: Div, Safe: divisorCannotTrap,
			C: []CForm{{Needs: MayFail, Scalar: helper("div")}, both(Void, 0, format("{0} / {1}"))},
		},
		Mod: {
			Name: "mod", Class: Elementwise, Arity: 2, Takes: integers, Type: likeFirst, Interval: remainderInterval,
			Cost: 40, FLOP: true, Fault: "division by zero", Plain: Mod, Safe: divisorCannotTrap,
			C: []CForm{{Needs: MayFail, Scalar: helper("mod")}, both(Void, 0, format("{0} % {1}"))},
		},
		FloorDiv: {
			Name: "floor_div", Class: Elementwise, Arity: 2, Takes: integers, Type: likeFirst, Interval: floorQuotientInterval,
			Cost: 40, FLOP: true, Plain: Div, Safe: truncationFloors,
			C: []CForm{
				both(Void, ByPowerOfTwo, helper("floor_div_power")),
				both(Void, ByPositive, helper("floor_div_positive")),
				both(Void, 0, helper("floor_div")),
			},
		},
		FloorMod: {
			Name: "floor_mod", Class: Elementwise, Arity: 2, Takes: integers, Type: likeFirst, Interval: floorRemainderInterval,
			Cost: 40, FLOP: true, Plain: Mod, Safe: truncationFloors,
			C: []CForm{
				both(Void, ByPowerOfTwo, format("{0} & ({1} - 1)")),
				both(Void, ByPositive, helper("floor_mod_positive")),
				both(Void, 0, helper("floor_mod")),
			},
		},
		Recip: {
			Name: "recip", Class: Elementwise, Arity: 1, Takes: floats, Type: likeFirst, Interval: unbounded,
			Cost: 10, FLOP: true, Gradient: recipGradient,
			C: []CForm{both(Void, 0, format("1.0f / {0}"))},
		},
		Where: {
			Name: "where", Class: Elementwise, Arity: 3, Takes: anyDType, Type: likeSecond, Interval: choiceInterval,
			Cost: 1, Gradient: whereGradient,
			C: []CForm{{On: F32, Vector: helper("where_f32")}, {Scalar: format("{0} ? {1} : {2}"), Vector: helper("where_i32")}},
		},
		Cast: {
			Name: "cast", Class: Elementwise, Arity: 1, Takes: anyDType, Interval: operandInterval,
			Cost: 1, Fault: "a NaN or a float out of range cannot be cast to i32", Plain: Cast, Safe: fitsI32, Gradient: passOn,
			C: []CForm{
				both(Void, MayFail, helper("cast")),
				{To: Bool, Scalar: format("{0} != 0"), Vector: format("{0} != 0")},
				{On: Bool, Vector: format("__builtin_convertvector({0} & 1, {T})")},
				{Scalar: format("({T}){0}"), Vector: format("__builtin_convertvector({0}, {T})")},
			},
		},
		SaturatingCast: {
			Name: "saturating_cast", Class: Elementwise, Arity: 1, Takes: floats, Type: integral, Interval: unbounded,
			Cost: 3, Plain: Cast, Safe: fitsI32,
			C: []CForm{both(Void, 0, helper("saturating_cast"))},
		},
		Bitcast: {
			Name: "bitcast", Class: Elementwise, Arity: 1, Takes: numbers, Interval: unbounded, Gradient: passOn,
			C: []CForm{both(F32, 0, helper("bitcast_i32")), both(I32, 0, helper("bitcast_f32"))},
		},
		Detach: {
			Name: "detach", Class: Elementwise, Arity: 1, Takes: anyDType, Type: likeFirst, Interval: unbounded,
			C: []CForm{both(Void, 0, format("{0}"))},
		},
		Exp2: mathRecord("exp2", 28, exp2Gradient),
		Log2: mathRecord("log2", 40, log2Gradient),
		Sqrt: mathRecord("sqrt", 80, sqrtGradient),
		Sin:  mathRecord("sin", 28, sinGradient),

		Stack:   {Name: "stack", Class: Combining, Type: stacked, Interval: stackInterval, Gradient: stackGradient},
		Empty:   {Name: "stack", Class: Valueless, Type: nothing},
		Index:   {Name: "index", Class: Movement, Type: picked, Interval: operandInterval, Fault: "an index is out of range", Gradient: indexGradient},
		Reshape: {Name: "reshape", Class: Movement, Interval: unbounded, Gradient: reshapeGradient},
		Permute: {Name: "permute", Class: Movement, Interval: unbounded, Gradient: permuteGradient},
		Expand:  {Name: "expand", Class: Movement, Interval: unbounded, Gradient: expandGradient},
		Pad:     {Name: "pad", Class: Movement, Interval: unbounded, Gradient: padGradient},
		Shrink:  {Name: "shrink", Class: Movement, Interval: unbounded, Gradient: shrinkGradient},
		Reduce:  {Name: "reduce", Class: Combining, Interval: unbounded, Gradient: reduceGradient},
		Stage:   {Name: "stage", Class: Movement, Type: likeFirst, Interval: unbounded, Gradient: stageGradient},
		Call:    {Name: "call", Class: Combining, Type: likeFirst, Interval: operandInterval},

		Buffer: {Name: "buffer", Class: Memory},
		Alloc:  {Name: "alloc", Class: Memory},
		View:   {Name: "shrink", Class: Memory},
		Load:   {Name: "load", Class: Source, Type: likeFirst, Interval: unbounded},
		Store:  {Name: "store", Class: Effect, Type: nothing},
		After:  {Name: "after", Class: Memory, Type: likeFirst},
		Range:  {Name: "range", Class: Source, Interval: counterInterval},
		End:    {Name: "end", Class: Effect, Type: nothing},
		Assert: {Name: "assert", Class: Valueless, Type: nothing},
	}
}

func mathRecord(name string, cost float64, gradient func(g *Graph, u *Node, i int, sum *Node) *Node) Record {
	return Record{
		Name: name, Class: Elementwise, Arity: 1, Takes: floats, Type: likeFirst, Interval: unbounded,
		Cost: cost, FLOP: true, Math: true, Gradient: gradient, C: []CForm{both(Void, 0, helper(name))},
	}
}

func likeFirst(args []*Node) (DType, Shape)  { return args[0].DType, args[0].Shape }
func likeSecond(args []*Node) (DType, Shape) { return args[1].DType, args[1].Shape }
func comparison(args []*Node) (DType, Shape) { return Bool, args[0].Shape }
func integral(args []*Node) (DType, Shape)   { return I32, args[0].Shape }
func picked(args []*Node) (DType, Shape)     { return args[0].DType, args[0].Shape[len(args)-1:] }
func nothing([]*Node) (DType, Shape)         { return Void, nil }

func stacked(args []*Node) (DType, Shape) {
	return args[0].DType, slices.Concat(Shape{len(args)}, args[0].Shape)
}

func countFits(_, count Interval) bool { return count.Within(Interval{0, 31}) }

// divisorCannotTrap excludes -1 too. It is no error, but the machine traps on INT_MIN / -1.
func divisorCannotTrap(_, divisor Interval) bool { return divisor.Lo > 0 || divisor.Hi < -1 }

func truncationFloors(dividend, divisor Interval) bool { return dividend.Lo >= 0 && divisor.Lo > 0 }

func fitsI32(x, _ Interval) bool { return x.Within(Full) }

// SafeOn reports whether n can be computed as its record's plain op, given the intervals of its first two operands.
// That of a float is Unbounded unless more is known.
func (n *Node) SafeOn(a, b Interval) bool {
	safe := n.Op.Record().Safe
	return safe == nil || n.DType != I32 || safe(a, b)
}

// CanFail reports whether n itself may raise a runtime error, as far as the intervals of its operands tell.
func (n *Node) CanFail() bool {
	switch {
	case n.Op.Record().Fault == "":
		return false
	case n.Op != Index:
		return !n.SafeOn(n.Args[0].elementInterval(), n.Args[len(n.Args)-1].elementInterval())
	}
	for axis, index := range n.Args[1:] {
		if !index.Interval.Within(Interval{0, int64(n.Args[0].Shape[axis] - 1)}) {
			return true
		}
	}
	return false
}

// elementInterval is Interval, and sees through the expand of a scalar too.
func (n *Node) elementInterval() Interval {
	switch {
	case n.DType == F32:
		return Unbounded
	case n.Op == Expand:
		return n.Args[0].Interval
	}
	return n.Interval
}
