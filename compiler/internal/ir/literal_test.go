package ir_test

import (
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

func TestFloatsReadBackAsTheyPrint(t *testing.T) {
	// The shortest spelling of 0x15ae43fd, 7.038531e-26, becomes its neighbour when it is rounded to a double first.
	cases := []uint32{0, 1, 0x80000000, 0x7f800000, 0xff800000, 0xffc00001, 0x7f7fffff, 0x3f800000, 0x4b000000, 0x15ae43fd}
	for bits := uint32(0); bits < 0xffff0000; bits += 65521 {
		cases = append(cases, bits)
	}
	for _, bits := range cases {
		text := ir.Literal(ir.F32, bits)
		if dtype, back, err := (syntax.Token{Text: text}).Literal(edition.First); err != nil || dtype != ir.F32 || !interp.Same(dtype, back, bits) {
			t.Fatalf("%#08x prints as %s, which reads as the %v %#08x (%v)", bits, text, dtype, back, err)
		}
	}
}
