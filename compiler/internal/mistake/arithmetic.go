package mistake

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

const signBit = 1 << 31

func float(w uint32) float32 { return math.Float32frombits(w) }
func word(f float32) uint32  { return math.Float32bits(f) }

func (s Set) maximum(n *ir.Node) *interp.Substitute {
	if n.Op != ir.Max || n.DType != ir.F32 {
		return nil
	}
	return byElement(s.max(), n)
}

// max returns the mistaken max of two floats, or nil.
func (s Set) max() func(a, b, _ uint32) uint32 {
	zeros, wrongZeros := s.find(MaxSignedZero)
	skip, skipsNaN := s.find(MaxSkipsNaN)
	if !wrongZeros && !skipsNaN {
		return nil
	}
	return func(first, second, _ uint32) uint32 {
		switch a, b := float(first), float(second); {
		case wrongZeros && a == b:
			return [...]uint32{first, second}[zeros.Variant]
		case !skipsNaN || a == a && b == b:
			return word(max(a, b))
		case skip.Variant == 1, skip.Variant == 0 && b != b:
			return first
		}
		return second
	}
}

func quotient(a, b, _ uint32) uint32 { return word(float(a) / float(b)) }

// divide divides by the value whose reciprocal, moved or not, is a factor of the product.
func divide(product *ir.Node) *interp.Substitute {
	for _, i := range []int{1, 0} {
		recip, way := beneath(product.Args[i], ir.Reshape, ir.Permute, ir.Expand, ir.Stage)
		if recip.Op != ir.Recip {
			continue
		}
		var nodes []*ir.Node
		divisor := recip.Args[0]
		for _, move := range slices.Backward(way) {
			divisor = like(move, move.Op, divisor)
			nodes = append(nodes, divisor)
		}
		return byElement(quotient, append(nodes, like(product, ir.Mul, product.Args[1-i], divisor))...)
	}
	return nil
}

// divideByCount divides by n where the program multiplies by 1/n, as a mean does.
func divideByCount(product *ir.Node) *interp.Substitute {
	for i, factor := range product.Args {
		bits, constant := factor.Splat()
		count := float32(math.Round(1 / float64(float(bits))))
		if exact := bits<<9 == 0; constant && !exact && count < 1<<24 && word(1/count) == bits {
			other := product.Args[1-i]
			return byElement(func(a, _, _ uint32) uint32 { return word(float(a) / count) }, like(product, ir.Mul, other, other))
		}
	}
	return nil
}

// integer returns the mistaken operation of a node that gives an i32, or nil.
func (k Mistake) integer(n *ir.Node) func(a, b, _ uint32) uint32 {
	as := func(op ir.Op) func(a, b, _ uint32) uint32 {
		other := like(n, op, n.Args...)
		return func(a, b, _ uint32) uint32 {
			result, defined := interp.Apply(other, []uint32{a, b})
			if !defined && k.Variant == 0 {
				result, _ = interp.Apply(n, []uint32{a, b})
			}
			return result
		}
	}
	switch kind := k.Kind; {
	case kind == TruncatedDiv && n.Op == ir.FloorDiv:
		return as(ir.Div)
	case kind == TruncatedMod && n.Op == ir.FloorMod:
		return as(ir.Mod)
	case kind == FlooredDiv && n.Op == ir.Div:
		return as(ir.FloorDiv)
	case kind == FlooredMod && n.Op == ir.Mod:
		return as(ir.FloorMod)
	case kind == UnmaskedShl && n.Op == ir.MaskedShl:
		return func(a, b, _ uint32) uint32 { return a << [...]uint32{b, b & 63}[k.Variant] }
	case kind == UnsaturatedCast && n.Op == ir.SaturatingCast:
		limit, invalid := [...]float32{1 << 31, 1 << 63}[k.Variant], [...]uint32{signBit, 0}[k.Variant]
		return func(a, _, _ uint32) uint32 {
			if x := float(a); -limit <= x && x < limit {
				return uint32(int64(x))
			}
			return invalid
		}
	}
	return nil
}

// fusedMultiplyAdd rounds a*b + c once. The product is exact in a double, and the sum is rounded to odd there, after
// which rounding it again does no harm.
func fusedMultiplyAdd(a, b, c uint32) uint32 {
	product, addend := float64(float64(float(a))*float64(float(b))), float64(float(c))
	sum := product + addend
	taken := sum - product
	if lost := (product - (sum - taken)) + (addend - taken); math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return word(float32(sum))
}
