package loops

import (
	"math"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// mayFail reports whether the elementwise op n needs a guard. args are its operands' elements.
func mayFail(n *ir.Node, args []*Expr) bool {
	switch n.Op {
	case ir.Div, ir.Mod:
		// -1 is no error, but the machine traps on INT_MIN / -1.
		divisor := bounds(n.Args[1], args[1])
		return divisor.Lo <= 0 && divisor.Hi >= -1
	case ir.Shl:
		count := bounds(n.Args[1], args[1])
		return count.Lo < 0 || count.Hi > 31
	case ir.Cast:
		return n.DType == ir.I32 && args[0].DType == ir.F32 && !zeroedIfLarge(args[0])
	}
	return false
}

// bounds sharpens a node's interval, which does not see through an expand, by its element.
func bounds(n *ir.Node, element *Expr) ir.Interval {
	if element.Kind == Const {
		value := int64(int32(element.Bits))
		return ir.Interval{Lo: value, Hi: value}
	}
	return n.Range
}

// zeroedIfLarge reports whether e is x if max(x, -x) is below a limit that fits an i32, and otherwise 0. That is how
// floor makes its cast safe.
func zeroedIfLarge(e *Expr) bool {
	if !e.applies(ir.Where) {
		return false
	}
	small, x, other := e.Args[0], e.Args[1], e.Args[2]
	if small.applies(ir.Xor) && small.Args[1].Kind == Const && small.Args[1].Bits == 1 {
		small, x, other = small.Args[0], other, x
	}
	if !small.applies(ir.CmpLT) || !small.Args[0].applies(ir.Max) || !other.isFloat(0, 0) {
		return false
	}
	magnitude := small.Args[0]
	negated := magnitude.Args[1]
	return small.Args[1].isFloat(0, 1<<31) && magnitude.Args[0] == x &&
		negated.applies(ir.Mul) && negated.Args[0] == x && negated.Args[1].isFloat(-1, -1)
}

func (e *Expr) applies(op ir.Op) bool { return e.Kind == Apply && e.Op == op }

func (e *Expr) isFloat(lo, hi float32) bool {
	value := math.Float32frombits(e.Bits)
	return e.Kind == Const && e.DType == ir.F32 && lo <= value && value <= hi
}
