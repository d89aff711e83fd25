package interp

import (
	"math"
	"testing"

	"modernc.org/libc"
)

// The language defines the math ops by their steps, so this does not test that they are right, but how near those steps
// come to the true functions, as musl computes them in double precision. docs/language.md quotes the bounds.
func TestMathOpsAreAccurate(t *testing.T) {
	tls := libc.NewTLS()
	defer tls.Close()
	ulps := func(got, want float64) float64 {
		return math.Abs(got-want) / math.Ldexp(1, max(math.Ilogb(want), -126)-23)
	}
	absolute := func(got, want float64) float64 { return math.Abs(got - want) }
	for _, c := range []struct {
		name      string
		op        func(float32) float32
		reference func(*libc.TLS, float64) float64
		from, to  float32
		distance  func(got, want float64) float64
		bound     float64
	}{
		{"exp2", exp2, libc.Xexp2, -149, 127.99, ulps, 1.5},
		{"log2", log2, libc.Xlog2, float(1), math.MaxFloat32, ulps, 3},
		{"sqrt", sqrt, libc.Xsqrt, float(1), math.MaxFloat32, ulps, 1.5},
		{"sin", sin, libc.Xsin, -1000, 1000, absolute, 3e-7},
	} {
		var worst float64
		var at float32
		for bits := uint32(0); bits < 0xff800000; bits += 4099 {
			if x := float(bits); c.from <= x && x <= c.to {
				if distance := c.distance(float64(c.op(x)), c.reference(tls, float64(x))); !(distance <= worst) {
					worst, at = distance, x
				}
			}
		}
		if !(worst <= c.bound) {
			t.Errorf("%s(%v) is off by %.3g, past the bound of %v", c.name, at, worst, c.bound)
		}
	}
}
