package interp

import "math"

// These follow the language's definitions step by step. Every product that meets a sum goes through mulAdd, which keeps
// Go from fusing the two.

var (
	inf = float32(math.Inf(1))
	nan = float32(math.NaN())
)

func mulAdd(a, b, c float32) float32 { return float32(a*b) + c }

func horner(t float32, coefficients ...float32) float32 {
	p := coefficients[0]
	for _, c := range coefficients[1:] {
		p = mulAdd(p, t, c)
	}
	return p
}

func floor(x float32) float32 { return float32(math.Floor(float64(x))) }

func powerOfTwo(n int32) float32 { return float(uint32(n+127) << 23) }

func exp2(x float32) float32 {
	if x != x {
		return x
	}
	x = min(max(x, -150), 128)
	n := floor(x + 0.5)
	p := horner(mulAdd(n, -1, x), 1.5252734e-05, 0.0001540353, 0.0013333558, 0.009618129, 0.05550411, 0.2402265, 0.6931472, 1)
	half := int32(n) / 2
	return float32(float32(p*powerOfTwo(half)) * powerOfTwo(int32(n)-half))
}

func log2(x float32) float32 {
	switch {
	case x != x, x == inf:
		return x
	case x == 0:
		return -inf
	case x < 0:
		return nan
	}
	var adjustment float32
	if x < 1.1754944e-38 {
		x, adjustment = x*8388608, -23
	}
	exponent, mantissa := int32(word(x)>>23)-127, float(word(x)&0x7fffff|0x3f800000)
	if mantissa > 1.4142135 {
		exponent, mantissa = exponent+1, float32(mantissa*0.5)
	}
	s := (mantissa + -1) * (1 / (mantissa + 1))
	q := horner(s*s, 0.3205989, 0.41219857, 0.57707804, 0.9617967, 2.88539)
	return mulAdd(s, q, float32(exponent)+adjustment)
}

func sqrt(x float32) float32 {
	switch {
	case x != x, x == inf, x == 0:
		return x
	case x < 0:
		return nan
	}
	y := exp2(float32(log2(x) * 0.5))
	return mulAdd(x, 1/y, y) * 0.5
}

func sin(x float32) float32 {
	const pi, halfPi = 3.1415927, 1.5707964
	if x != x || x == inf || x == -inf {
		return nan
	}
	k := floor(mulAdd(x, 0.15915494, 0.5))
	r := mulAdd(k, -0.0019353072, mulAdd(k, -6.28125, x))
	if r > halfPi {
		r = mulAdd(r, -1, pi)
	} else if r < -halfPi {
		r = mulAdd(r, -1, -pi)
	}
	r = min(max(r, -halfPi), halfPi)
	return r * horner(r*r, 1.6059044e-10, -2.5052108e-08, 2.7557319e-06, -0.0001984127, 0.008333334, -0.16666667, 1)
}
