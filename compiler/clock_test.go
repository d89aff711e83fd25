package compiler

import (
	"fmt"
	"strings"
	"testing"
)

func TestMostlySerialProgramsKeepToNarrowVectors(t *testing.T) {
	const scaled = `
		%%xs = buffer %[1]d dtype=f32 slot=0
		%%ys = buffer %[1]d dtype=f32 slot=1
		%%x = load %%xs
		%%total = reduce %%x op=%[2]s
		%%all = expand %%total shape=[%[1]d]
		%%scaled = mul %%x %%all
		%%y = %[3]s %%scaled
		%%store = store %%ys %%y
		%%done = after %%ys %%store`
	for _, c := range []struct {
		terms    int
		fold, op string
		wide     bool
	}{
		{300, "add", "neg", false},
		{70000, "mul", "neg", false},
		{70000, "add", "neg", true}, // an exact sum
		{300, "max", "neg", true},   // any order will do
		{300, "add", "sqrt", true},  // the rest outweighs the fold
	} {
		p := mustParse(t, fmt.Sprintf(scaled, c.terms, c.fold, c.op))
		if wide := strings.Contains(mustRender(t, p, Auto, &Target{VectorBytes: 64}).Source, "f32x16"); wide != c.wide {
			t.Errorf("%+v: wide vectors are used: %v", c, wide)
		}
	}
}
