package mistake

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// A libmFunction is what C has for a word of the language.
type libmFunction struct {
	name    string
	double  func(float64) float64
	operand func(*ir.Node) *ir.Node // of the word, if the node is its result
}

// libmFunctions has the shorthand before the op that it expands to.
var libmFunctions = []libmFunction{
	{"sqrt", math.Sqrt, operandOf(ir.Sqrt)},
	{"exp", math.Exp, func(n *ir.Node) *ir.Node { return unscaled(operandOf(ir.Exp2)(n), 1.442695) }},
	{"exp2", math.Exp2, operandOf(ir.Exp2)},
	{"log", math.Log, func(n *ir.Node) *ir.Node { return operandOf(ir.Log2)(unscaled(n, ir.Ln2)) }},
	{"log2", math.Log2, operandOf(ir.Log2)},
	{"sin", math.Sin, operandOf(ir.Sin)},
}

func operandOf(op ir.Op) func(*ir.Node) *ir.Node {
	return func(n *ir.Node) *ir.Node {
		if n == nil || n.Op != op {
			return nil
		}
		return n.Args[0]
	}
}

// unscaled returns x if n is x times the factor.
func unscaled(n *ir.Node, factor float32) *ir.Node {
	if n != nil && n.Op == ir.Mul {
		if bits, constant := n.Args[1].Splat(); constant && bits == word(factor) {
			return n.Args[0]
		}
	}
	return nil
}

func (s Set) math(n *ir.Node) *interp.Substitute {
	for _, function := range libmFunctions {
		i := slices.IndexFunc(s.Mistakes, func(k Mistake) bool { return k.Function == function.name })
		x := function.operand(n)
		if i < 0 || x == nil {
			continue
		}
		var call func(float32) float32
		if s.Libm != nil && s.Mistakes[i].Variant == 0 {
			call = s.Libm(function.name + "f")
		}
		if call == nil {
			call = func(x float32) float32 { return float32(function.double(float64(x))) }
		}
		return byElement(func(a, _, _ uint32) uint32 { return word(call(float(a))) }, like(n, ir.Recip, x))
	}
	return nil
}
