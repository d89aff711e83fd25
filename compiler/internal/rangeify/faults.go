package rangeify

import (
	"math"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// guarded returns the form of the elementwise op n, given its operands' elements: the plain op where their bounds allow
// it, and otherwise n's own, with its fault if it has one.
func guarded(n *ir.Node, args []*loops.Expr) loops.Form {
	form, record, last := loops.Form{Kind: loops.Apply, Op: n.Op, DType: n.DType}, n.Op.Record(), len(args)-1
	switch {
	case record.Safe == nil:
	case n.SafeOn(bounds(n.Args[0], args[0]), bounds(n.Args[last], args[last])):
		form.Op = record.Plain
	case record.Fault != "":
		form.Fault = faultCode(n)
	}
	return form
}

// bounds sharpens a node's interval, which does not see through an expand, by its element.
func bounds(n *ir.Node, element *loops.Expr) ir.Interval {
	switch {
	case n.DType == ir.F32 && !zeroedIfLarge(element):
		return ir.Unbounded
	case n.DType != ir.F32 && element.Kind == loops.Const:
		return ir.Exactly(int64(int32(element.Bits)))
	}
	return n.Interval
}

// zeroedIfLarge reports whether e is x if max(x, -x) is below a limit that fits an i32, and otherwise 0. That is how
// floor makes its cast safe.
func zeroedIfLarge(e *loops.Expr) bool {
	if !applies(e, ir.Where) {
		return false
	}
	small, x, other := e.Args[0], e.Args[1], e.Args[2]
	if applies(small, ir.Xor) && small.Args[1].Kind == loops.Const && small.Args[1].Bits == 1 {
		small, x, other = small.Args[0], other, x
	}
	if !applies(small, ir.CmpLT) || !applies(small.Args[0], ir.Max) || !isFloat(other, 0, 0) {
		return false
	}
	magnitude := small.Args[0]
	negated := magnitude.Args[1]
	return isFloat(small.Args[1], 0, 1<<31) && magnitude.Args[0] == x &&
		applies(negated, ir.Mul) && negated.Args[0] == x && isFloat(negated.Args[1], -1, -1)
}

func applies(e *loops.Expr, op ir.Op) bool { return e.Kind == loops.Apply && e.Op == op }

func isFloat(e *loops.Expr, lo, hi float32) bool {
	value := math.Float32frombits(e.Bits)
	return e.Kind == loops.Const && e.DType == ir.F32 && lo <= value && value <= hi
}
