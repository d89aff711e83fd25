package mistake

import "math"

const signBit = 1 << 31

func float(w uint32) float32 { return math.Float32frombits(w) }
func word(f float32) uint32  { return math.Float32bits(f) }

func (k Mistake) max(first, second, _ uint32) uint32 {
	a, b := float(first), float(second)
	switch skips := k.Kind == MaxSkipsNaN; {
	case !skips && a == b:
		return [...]uint32{first, second}[k.Variant]
	case skips && k.Variant == 1 && !(b > a), skips && k.Variant == 0 && b != b:
		return first
	case skips && k.Variant == 2 && !(a > b), skips && k.Variant == 0 && a != a:
		return second
	}
	return word(max(a, b))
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
