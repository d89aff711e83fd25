package cgen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// wide returns the name of a helper's version for that many lanes.
func wide(helper string, lanes int) string {
	if lanes == 1 {
		return helper
	}
	return fmt.Sprintf("%s_x%d", helper, lanes)
}

// laneOp prints the expressions that move values between lanes.
func (fn *function) laneOp(e *loops.Expr, args []string) string {
	if e.Lanes > 1 && e.Args[0].Lanes == 1 && e.DType == ir.Bool {
		for i := range args {
			args[i] = "-" + cast("int32_t", args[i])
		}
	}
	switch e.Kind {
	case loops.Broadcast:
		return fn.call(wide("splat_"+laneType(e.DType), e.Lanes), args[0])
	case loops.Assemble:
		if e.Args[0].Lanes > 1 {
			return fn.joined(e, args)
		}
		return fmt.Sprintf("((%s){%s})", fn.valueType(e.DType, e.Lanes), strings.Join(args, ", "))
	case loops.Lane:
		if e.DType == ir.Bool {
			return fmt.Sprintf("(%s)[%d] != 0", args[0], e.Number)
		}
		return fmt.Sprintf("(%s)[%d]", args[0], e.Number)
	case loops.Shuffle:
		for _, pick := range []byte(e.Picks) {
			args = append(args, strconv.Itoa(int(pick)))
		}
		return "__builtin_shufflevector(" + strings.Join(args, ", ") + ")"
	case loops.Horizontal:
		return fn.call(wide(fmt.Sprintf("across_%v_%v", e.Op, e.DType), e.Args[0].Lanes), args[0])
	}
	panic(fmt.Sprintf("cgen: expression of kind %d is not linearized", e.Kind))
}

// joined prints a vector that is made of shorter ones.
func (fn *function) joined(e *loops.Expr, groups []string) string {
	helper := wide("join"+strconv.Itoa(len(groups)), e.Lanes)
	if e.DType == ir.F32 {
		return fn.call(helper, groups...)
	}
	for i, group := range groups {
		groups[i] = cast(fn.valueType(ir.F32, e.Args[0].Lanes), group)
	}
	return cast(fn.valueType(e.DType, e.Lanes), fn.call(helper, groups...))
}
