//go:build linux || darwin

package native_test

import (
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

func TestSumsOfPaddedConstantsLoseTheirLoopOnlyIfExact(t *testing.T) {
	for constant, exact := range map[string]bool{
		"1": true, "-7": true, "2000000000": false, "3.0": true, "-1.0": true, "-0.0": false, "0.1": false, "16777215.0": false,
	} {
		p := &tensors{dtype: "i32"}
		if strings.Contains(constant, ".") {
			p.dtype = "f32"
		}
		for _, after := range []int{0, 45} {
			row := p.padLast(p.op([]int{50}, "expand %s shape=[50]", constant), 49, after)
			p.output(p.reduce("add", p.slide(row, 50-after/5), 1))
		}
		program := parseText(t, p.String())
		loops, err := program.Dump("rangeify", compiler.Auto, &compiler.Target{})
		if err != nil || strings.Contains(loops, "fold") == exact || strings.Contains(loops, "mod(") {
			t.Errorf("%s: %v\n%s", constant, err, loops)
		}
		agree(t, program, native.Options{})
	}
}
