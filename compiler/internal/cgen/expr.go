package cgen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

func literal(dtype ir.DType, bits uint32) string {
	value := float64(math.Float32frombits(bits))
	switch {
	case dtype == ir.Bool:
		return strconv.FormatBool(bits != 0)
	case dtype == ir.I32 && int32(bits) == math.MinInt32:
		return "INT32_MIN"
	case dtype == ir.I32:
		return strconv.Itoa(int(int32(bits)))
	case math.IsNaN(value):
		return "NAN"
	case math.IsInf(value, 1):
		return "INFINITY"
	case math.IsInf(value, -1):
		return "-INFINITY"
	}
	text := strconv.FormatFloat(value, 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + "f"
}

// operand wraps text in parentheses if it holds a binary operator, which always has spaces, outside any brackets.
func operand(text string) string {
	depth := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ' ':
			if depth == 0 {
				return "(" + text + ")"
			}
		}
	}
	return text
}

func (fn *function) expr(e *loops.Expr) string {
	if vector, element := e.Scaling(); element != nil {
		return fn.use("uir_scale_x16") + "(" + fn.expr(vector) + ", " + fn.expr(element.Args[0]) + ")"
	}
	start, args := len(fn.helpers), make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = fn.expr(arg)
	}
	end := len(fn.helpers)
	text := fn.operation(e, args)
	// In the text, a call comes before its arguments.
	fn.helpers = slices.Insert(fn.helpers[:end], start, slices.Clone(fn.helpers[end:])...)
	return text
}

// operation prints the outermost node of e, given its printed operands.
func (fn *function) operation(e *loops.Expr, args []string) string {
	switch e.Kind {
	case loops.Const:
		return literal(e.DType, e.Bits)
	case loops.Read:
		return fn.locals[e.Local]
	case loops.Load:
		return fn.load(e)
	case loops.Position:
		// An index prints its products without spaces, so operand would not see them.
		return "(int32_t)(" + fn.index(e.Index) + ")"
	case loops.Negative:
		return fmt.Sprintf("%s < %d", fn.index(e.Index.Plus(-e.Index.Const)), -e.Index.Const)
	case loops.Checked:
		return fn.guarded("pick", e, append(args, fmt.Sprintf("%du", e.Number)))
	case loops.Apply:
		return fn.apply(e, args)
	}
	return fn.laneOp(e, args)
}

func (fn *function) load(e *loops.Expr) string {
	element := fn.accessed(e.Array, e.Index)
	switch {
	case e.Lanes == 1 && e.DType == ir.Bool && fn.tuned:
		return element + " != 0"
	case e.Lanes == 1:
		return element
	case e.DType == ir.Bool:
		return fn.call(wide("load_bool", e.Lanes), "&"+element)
	}
	return fmt.Sprintf("*(const %s *)&%s", fn.valueType(e.DType, e.Lanes), element)
}

func (fn *function) call(helper string, args ...string) string {
	return fn.use("uir_"+helper) + "(" + strings.Join(args, ", ") + ")"
}

// guarded calls a helper that is defined on all operands. In tuned code it also reports a fault.
func (fn *function) guarded(helper string, e *loops.Expr, args []string) string {
	if !fn.tuned {
		return fn.call(helper, args...)
	}
	return fn.call("checked_"+helper, append(args, "host.fault", "host.fault_base + "+strconv.Itoa(int(e.Fault)))...)
}

func cast(ctype, text string) string { return "(" + ctype + ")" + operand(text) }
