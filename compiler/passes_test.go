package compiler

import (
	"slices"
	"strings"
	"testing"
)

func TestPostconditionsHoldAfterEachPass(t *testing.T) {
	t.Setenv(checkSetting, "1")
	small := Target{VectorBytes: 32, L1Bytes: 1 << 10, L2Bytes: 1 << 12, L3Bytes: 1 << 14, Threads: 3}
	for name, program := range samplePrograms(t) {
		for _, plan := range Plans() {
			for _, target := range []*Target{nil, {VectorBytes: 64, VectorRegisters: 32, Threads: 2}, &small} {
				if _, _, err := program.render(plan, target); err != nil {
					t.Errorf("%s, %v, %+v: %v", name, plan, target, err)
				}
			}
		}
	}
}

func TestEveryPassHasAPostcondition(t *testing.T) {
	for i, p := range passes {
		if p.ensures == nil {
			t.Errorf("%s has none", p.name)
		}
		if p.until != "" && !slices.ContainsFunc(passes[i+1:], func(later pass) bool { return later.name == p.until }) {
			t.Errorf("that of %s lasts until %s, which is no later pass", p.name, p.until)
		}
	}
}

func TestABrokenPostconditionNamesThePass(t *testing.T) {
	t.Setenv(checkSetting, "1")
	l, err := samplePrograms(t)["softmax_1024"].newLowering(Fused, nil)
	if err != nil {
		t.Fatal(err)
	}
	err = l.run(func(pass string) bool {
		if pass == "rangeify" {
			slices.Reverse(l.loops.Body)
		}
		return true
	})
	if err == nil || !strings.Contains(err.Error(), "after the pass split, the postcondition of rangeify fails") {
		t.Errorf("with its statements reversed, got %v", err)
	}
}
