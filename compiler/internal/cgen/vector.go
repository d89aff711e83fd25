package cgen

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// wide returns the name of a helper's version for that many lanes.
func wide(helper string, lanes int) string { return fmt.Sprintf("%s_x%d", helper, lanes) }

func (fn *function) vectorOp(e *loops.Expr, args []string) string {
	ctype := valueType(e.DType, e.Lanes)
	switch {
	case e.Fault != 0:
		return fn.guarded(wide(e.Op.String(), e.Lanes), e, args)
	case e.DType == ir.I32 && (e.Op == ir.Add || e.Op == ir.Mul || e.Op == ir.Shl):
		unsigned := fmt.Sprintf("u32x%d", e.Lanes)
		return cast(ctype, infix(e.Op, cast(unsigned, args[0]), cast(unsigned, args[1])))
	case operators[e.Op] != "":
		return infix(e.Op, args[0], args[1])
	case e.Op == ir.Recip:
		return infix(ir.Div, "1.0f", args[0])
	case e.Op == ir.Where && e.DType == ir.F32:
		return call(wide("where_f32", e.Lanes), args...)
	case e.Op == ir.Where:
		return call(wide("where_i32", e.Lanes), args...)
	case e.Op == ir.Cast:
		return vectorCast(e, args[0])
	case e.Op == ir.Max && e.DType == ir.F32:
		return vectorMax(e, args)
	case e.Op == ir.Max || e.Op == ir.Bitcast:
		return call(wide(e.Op.String()+"_"+e.DType.String(), e.Lanes), args...)
	}
	return call(wide(e.Op.String(), e.Lanes), args...)
}

func vectorCast(e *loops.Expr, arg string) string {
	if e.DType == ir.Bool {
		return operand(arg) + " != 0"
	}
	if e.Args[0].DType == ir.Bool {
		arg = operand(arg) + " & 1"
	}
	return fmt.Sprintf("__builtin_convertvector(%s, %s)", arg, valueType(e.DType, e.Lanes))
}

// vectorMax has a short form for a constant that is neither NaN nor -0.0, as in relu.
func vectorMax(e *loops.Expr, args []string) string {
	for i, arg := range e.Args {
		if arg.Kind == loops.Broadcast && arg.Args[0].Kind == loops.Const {
			if bits := arg.Args[0].Bits; bits != 1<<31 && !math.IsNaN(float64(math.Float32frombits(bits))) {
				return call(wide("at_least", e.Lanes), args[1-i], args[i])
			}
		}
	}
	return call(wide("max_f32", e.Lanes), args...)
}

// laneOp prints the expressions that move values between lanes.
func laneOp(e *loops.Expr, args []string) string {
	if e.Lanes > 1 && e.Args[0].Lanes == 1 && e.DType == ir.Bool {
		for i := range args {
			args[i] = "-" + cast("int32_t", args[i])
		}
	}
	switch e.Kind {
	case loops.Broadcast:
		return call(wide("splat_"+valueType(e.DType, e.Lanes)[:3], e.Lanes), args[0])
	case loops.Assemble:
		if e.Args[0].Lanes > 1 {
			return joined(e, args)
		}
		return fmt.Sprintf("((%s){%s})", valueType(e.DType, e.Lanes), strings.Join(args, ", "))
	case loops.Lane:
		if e.DType == ir.Bool {
			return fmt.Sprintf("(%s)[%d] != 0", args[0], e.Number)
		}
		return fmt.Sprintf("(%s)[%d]", args[0], e.Number)
	case loops.Shuffle:
		return shuffle(args[0], args[1], e.Lanes, func(lane int) int {
			pick := loops.Pattern(e.Number).Picks()[lane%4]
			return pick/4*e.Lanes + lane/4*4 + pick%4
		})
	case loops.Horizontal:
		return call(wide(fmt.Sprintf("across_%v_%v", e.Op, e.DType), e.Args[0].Lanes), args[0])
	}
	panic(fmt.Sprintf("cgen: expression of kind %d is not linearized", e.Kind))
}

// joined prints a vector that is made of groups of four lanes.
func joined(e *loops.Expr, groups []string) string {
	helper := "join" + strconv.Itoa(len(groups))
	if e.DType == ir.F32 {
		return call(helper, groups...)
	}
	for i, group := range groups {
		groups[i] = cast("f32x4", group)
	}
	return cast(valueType(e.DType, e.Lanes), call(helper, groups...))
}

func shuffle(first, second string, lanes int, source func(lane int) int) string {
	args := []string{first, second}
	for lane := range lanes {
		args = append(args, strconv.Itoa(source(lane)))
	}
	return "__builtin_shufflevector(" + strings.Join(args, ", ") + ")"
}
