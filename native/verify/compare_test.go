package verify

import (
	"math"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

const signBit = 1 << 31

var negativeZero, infinity = math.Float32frombits(signBit), float32(math.Inf(1))

func parseSource(t *testing.T, source string) *compiler.Program {
	t.Helper()
	program, err := compiler.Parse(t.Context(), "test.uir", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestCompare(t *testing.T) {
	program := parseSource(t, `
%x = buffer 4 dtype=f32 slot=2 data=[0.0 1.0 nan -1e-45]
%n = buffer 1 dtype=i32 slot=5 data=-1
%b = buffer 2 dtype=bool slot=6`)
	want, err := DeclaredInputs(program)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		change func(x []float32, got []compiler.Data)
		report string
	}{
		{func([]float32, []compiler.Data) {}, ""},
		{func(x []float32, _ []compiler.Data) { x[2] = math.Float32frombits(0xffc00123) }, ""},
		{func(x []float32, _ []compiler.Data) { x[0] = negativeZero },
			"slot 2 (%x) index 0: got -0.0 (0x80000000), want 0.0 (0x00000000), 0 ulp apart; 1 of 4 elements differ"},
		{func(x []float32, _ []compiler.Data) { x[1], x[3] = 1+0x1p-22, 7 },
			"slot 2 (%x) index 1: got 1.0000002 (0x3f800002), want 1.0 (0x3f800000), 2 ulp apart; 2 of 4 elements differ"},
		{func(x []float32, _ []compiler.Data) { x[2] = infinity },
			"slot 2 (%x) index 2: got inf (0x7f800000), want nan (0x7fc00000); 1 of 4 elements differ"},
		{func(x []float32, _ []compiler.Data) { x[3] = -x[3] },
			"slot 2 (%x) index 3: got 1e-45 (0x00000001), want -1e-45 (0x80000001), 2 ulp apart; 1 of 4 elements differ"},
		{func(_ []float32, got []compiler.Data) { got[1].I32()[0] = -2 }, // both are NaNs if read as floats
			"slot 5 (%n) index 0: got -2 (0xfffffffe), want -1 (0xffffffff); 1 of 1 elements differ"},
		{func(_ []float32, got []compiler.Data) { got[2].Bytes[1] = 2 },
			"slot 6 (%b) index 1: got 2 (0x02), want false (0x00); 1 of 2 elements differ"},
	} {
		got := want.Clone()
		test.change(got[0].F32(), got)
		report := ""
		if mismatch := Compare(program, got, want.Data); mismatch != nil {
			report = mismatch.String()
		}
		if report != test.report {
			t.Errorf("got  %s\nwant %s", report, test.report)
		}
	}
	if mismatch := Compare(program, want.Data[:2], want.Data); mismatch == nil || mismatch.Count != 2 {
		t.Errorf("a missing buffer gave %v", mismatch)
	}
}
