package cgen

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// apply prints an elementwise op by the first form in its record that fits.
func (fn *function) apply(e *loops.Expr, args []string) string {
	last := e.Args[len(e.Args)-1]
	if e.Op == ir.Max && e.Lanes > 1 && constantFacts(e.Args[0]) == ir.ByBound {
		last, args[0], args[1] = e.Args[0], args[1], args[0] // the short form has its constant second
	}
	facts := constantFacts(last)
	if e.Exact {
		facts |= ir.NoWrap
	}
	if e.Fault != 0 {
		facts |= ir.MayFail
	}
	text, found := textFor(e.Op, last.DType, e.DType, e.Lanes, facts)
	switch helper := wide(text.Helper, e.Lanes); {
	case !found:
		panic(fmt.Sprintf("cgen: %v has no C for %d lanes of %v", e.Op, e.Lanes, last.DType))
	case e.Fault != 0:
		return fn.guarded(helper, e, args)
	case text.Helper != "":
		return fn.call(helper, args...)
	}
	fields := []string{"{T}", fn.valueType(e.DType, e.Lanes)}
	if strings.Contains(text.Format, "{U}") {
		fields = append(fields, "{U}", fn.use("u32x"+strconv.Itoa(e.Lanes)))
	}
	for i, arg := range args {
		fields = append(fields, "{"+strconv.Itoa(i)+"}", operand(arg))
	}
	return strings.NewReplacer(fields...).Replace(text.Format)
}

func textFor(op ir.Op, on, to ir.DType, lanes int, facts ir.Facts) (ir.CText, bool) {
	for _, form := range op.Record().C {
		text := form.Scalar
		if lanes > 1 {
			text = form.Vector
		}
		if text != (ir.CText{}) && slices.Contains([]ir.DType{ir.Void, on}, form.On) && slices.Contains([]ir.DType{ir.Void, to}, form.To) && form.Needs&^facts == 0 {
			return text, true
		}
	}
	return ir.CText{}, false
}

// constantFacts is what follows from an op's second operand being e.
func constantFacts(e *loops.Expr) ir.Facts {
	if e.Kind == loops.Broadcast {
		e = e.Args[0]
	}
	switch {
	case e.Kind != loops.Const:
	case e.DType == ir.F32 && e.Bits != 1<<31 && !math.IsNaN(float64(math.Float32frombits(e.Bits))):
		return ir.ByBound
	case e.DType != ir.I32 || int32(e.Bits) <= 0:
	case bits.OnesCount32(e.Bits) == 1:
		return ir.ByPositive | ir.ByPowerOfTwo
	default:
		return ir.ByPositive
	}
	return 0
}
