package interp

import (
	"fmt"
	"math"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Every element is held in a uint32: the bits of an f32 or an i32, or 0 or 1.

func float(w uint32) float32 { return math.Float32frombits(w) }
func word(f float32) uint32  { return math.Float32bits(f) }

func truth(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// operation is what an elementwise op means for one type. Operands that the op does not take are ignored.
type operation struct {
	apply func(a, b, c uint32) uint32
	fault func(a, b uint32) string // why apply is undefined on these operands, or ""; nil if it never is
	bulk  func(out, a, b []uint32) // apply over rows, for the ops that long folds spend their time in; may be nil
}

var (
	addF32 = operation{
		apply: func(a, b, _ uint32) uint32 { return word(float(a) + float(b)) },
		bulk: func(out, a, b []uint32) {
			sums, x, y := elements[float32](out), elements[float32](a)[:len(out)], elements[float32](b)[:len(out)]
			for i := range sums[:len(x)] {
				sums[i] = x[i] + y[i]
			}
		},
	}
	mulF32 = operation{
		apply: func(a, b, _ uint32) uint32 { return word(float(a) * float(b)) },
		bulk: func(out, a, b []uint32) {
			products, x, y := elements[float32](out), elements[float32](a)[:len(out)], elements[float32](b)[:len(out)]
			for i := range products[:len(x)] {
				products[i] = x[i] * y[i]
			}
		},
	}
	identity = operation{apply: func(a, _, _ uint32) uint32 { return a }}
)

func onFloat(f func(float32) float32) operation {
	return operation{apply: func(a, _, _ uint32) uint32 { return word(f(float(a))) }}
}

// onFloats and onWords are by op, for operands that are f32 and that are not.
var onFloats = map[ir.Op]operation{
	ir.Add:    addF32,
	ir.Mul:    mulF32,
	ir.Max:    {apply: func(a, b, _ uint32) uint32 { return word(max(float(a), float(b))) }}, // Go's rule is the language's
	ir.CmpLT:  {apply: func(a, b, _ uint32) uint32 { return truth(float(a) < float(b)) }},
	ir.Recip:  onFloat(func(x float32) float32 { return 1 / x }),
	ir.Exp2:   onFloat(exp2),
	ir.Log2:   onFloat(log2),
	ir.Sqrt:   onFloat(sqrt),
	ir.Sin:    onFloat(sin),
	ir.Detach: identity,

	ir.SaturatingCast: {apply: saturate},
	ir.Bitcast: {apply: func(a, _, _ uint32) uint32 {
		if float(a) != float(a) {
			return ir.NaN
		}
		return a
	}},
}

var onWords = map[ir.Op]operation{
	ir.Add:     {apply: func(a, b, _ uint32) uint32 { return a + b }},
	ir.Mul:     {apply: func(a, b, _ uint32) uint32 { return a * b }},
	ir.Max:     {apply: func(a, b, _ uint32) uint32 { return uint32(max(int32(a), int32(b))) }},
	ir.CmpLT:   {apply: func(a, b, _ uint32) uint32 { return truth(int32(a) < int32(b)) }},
	ir.Xor:     {apply: func(a, b, _ uint32) uint32 { return a ^ b }},
	ir.Shl:     {apply: func(a, b, _ uint32) uint32 { return a << b }, fault: badCount},
	ir.Div:     {apply: func(a, b, _ uint32) uint32 { return uint32(int32(a) / int32(b)) }, fault: zeroDivisor},
	ir.Mod:     {apply: func(a, b, _ uint32) uint32 { return uint32(int32(a) % int32(b)) }, fault: zeroDivisor},
	ir.Detach:  identity,
	ir.Bitcast: identity,
	ir.Where: {apply: func(condition, a, b uint32) uint32 {
		if condition != 0 {
			return a
		}
		return b
	}},

	ir.MaskedShl: {apply: func(a, b, _ uint32) uint32 { return a << (b & 31) }},
	ir.FloorDiv:  {apply: floorDiv},
	ir.FloorMod:  {apply: func(a, b, _ uint32) uint32 { return a - b*floorDiv(a, b, 0) }},
}

func floorDiv(dividend, divisor, _ uint32) uint32 {
	a, b := int32(dividend), int32(divisor)
	switch {
	case b == 0:
		return math.MaxUint32
	case a%b != 0 && (a < 0) != (b < 0):
		return uint32(a/b - 1)
	}
	return uint32(a / b)
}

func saturate(x, _, _ uint32) uint32 {
	if float(x) != float(x) {
		return 0
	}
	return uint32(int32(min(max(float64(float(x)), math.MinInt32), math.MaxInt32)))
}

func badCount(_, count uint32) string {
	if count > 31 {
		return fmt.Sprintf("the shift count %d is outside 0..31", int32(count))
	}
	return ""
}

func zeroDivisor(_, divisor uint32) string {
	if divisor == 0 {
		return "division by zero"
	}
	return ""
}

func notAnInteger(x, _ uint32) string {
	if f := float(x); f >= -1<<31 && f < 1<<31 {
		return ""
	}
	return ir.Literal(ir.F32, x) + " cannot be cast to i32"
}

func cast(from, to ir.DType) operation {
	switch {
	case from == to:
		return identity
	case from == ir.F32 && to == ir.Bool:
		return operation{apply: func(a, _, _ uint32) uint32 { return truth(float(a) != 0) }}
	case from == ir.F32:
		return operation{apply: func(a, _, _ uint32) uint32 { return uint32(int32(float(a))) }, fault: notAnInteger}
	case to == ir.F32:
		return operation{apply: func(a, _, _ uint32) uint32 { return word(float32(int32(a))) }}
	case to == ir.Bool:
		return operation{apply: func(a, _, _ uint32) uint32 { return truth(a != 0) }}
	}
	return identity
}

// operationOf gives the meaning of an elementwise node, or of one step of a reduce.
func operationOf(n *ir.Node) operation {
	op, from := n.Op, n.Args[0].DType
	if op == ir.Reduce {
		op = n.Fold
	}
	switch {
	case op == ir.Cast:
		return cast(from, n.DType)
	case from == ir.F32:
		return onFloats[op]
	case from == ir.Bool && op == ir.Add:
		return onWords[ir.Max] // both are or
	}
	return onWords[op]
}

// rows applies the operation to each element of the operands.
func (o operation) rows(out, a, b, c []uint32) {
	if o.bulk != nil {
		o.bulk(out, a, b)
		return
	}
	a, b, c = a[:len(out)], b[:len(out)], c[:len(out)]
	for i := range out {
		out[i] = o.apply(a[i], b[i], c[i])
	}
}

// three returns the operands of an op, repeating the last in place of any that it does not take.
func three[T any](operands []T) (a, b, c T) {
	last := len(operands) - 1
	return operands[0], operands[min(1, last)], operands[min(2, last)]
}

// Apply returns what the elementwise node n gives on one element of each operand, or false for a runtime error.
func Apply(n *ir.Node, operands []uint32) (uint32, bool) {
	o := operationOf(n)
	a, b, c := three(operands)
	if o.fault != nil && o.fault(a, b) != "" {
		return 0, false
	}
	return o.apply(a, b, c), true
}
