package interp

import (
	"testing"
)

func TestMathOpsAtTheirEdges(t *testing.T) {
	negativeZero, smallest := float(1<<31), float(1)
	for _, c := range []struct {
		name    string
		op      func(float32) float32
		x, want float32
	}{
		{"exp2", exp2, nan, nan}, {"exp2", exp2, inf, inf}, {"exp2", exp2, -inf, 0}, {"exp2", exp2, 128, inf},
		{"exp2", exp2, 0, 1}, {"exp2", exp2, 127, 0x1p127}, {"exp2", exp2, -149, smallest}, {"exp2", exp2, -150, 0},
		{"log2", log2, nan, nan}, {"log2", log2, inf, inf}, {"log2", log2, negativeZero, -inf}, {"log2", log2, -1, nan},
		{"log2", log2, 1, 0}, {"log2", log2, 1024, 10}, {"log2", log2, smallest, -149},
		{"sqrt", sqrt, nan, nan}, {"sqrt", sqrt, inf, inf}, {"sqrt", sqrt, negativeZero, negativeZero}, {"sqrt", sqrt, -inf, nan},
		{"sqrt", sqrt, 16, 4},
		{"sin", sin, nan, nan}, {"sin", sin, inf, nan}, {"sin", sin, -inf, nan}, {"sin", sin, negativeZero, negativeZero},
		{"sin", sin, smallest, smallest},
	} {
		if got := c.op(c.x); word(got) != word(c.want) && (got == got || c.want == c.want) {
			t.Errorf("%s(%v) = %v, want %v", c.name, c.x, got, c.want)
		}
	}
}

// The sums are of the results' bits over a fixed spread of inputs, as the definitions give them in C. They catch a fused
// multiply-add on a platform where Go would make one, which an accuracy test is too coarse to see.
func TestMathOpsKeepTheirBits(t *testing.T) {
	for name, c := range map[string]struct {
		op   func(float32) float32
		want uint32
	}{"exp2": {exp2, 0x8171ec54}, "log2": {log2, 0x96b142b2}, "sqrt": {sqrt, 0x845a01c4}, "sin": {sin, 0x4b094b6c}} {
		var sum uint32
		for bits := word(0.001); bits < word(100); bits += 1009 {
			sum = sum*31 + word(c.op(float(bits)))
		}
		if sum != c.want {
			t.Errorf("%s: checksum %#08x, want %#08x", name, sum, c.want)
		}
	}
}
