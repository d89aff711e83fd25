//go:build linux || darwin

package verify

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

func checkPlans(t *testing.T, source string, options Options) *Report {
	t.Helper()
	report, err := Plans(t.Context(), parseSource(t, source), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestPlansVerifiesEveryVariantAndSkipsRuntimeErrors(t *testing.T) {
	var announced int
	report := checkPlans(t, readsEverything, Options{Progress: func(string) { announced++ }})
	if !report.Verified() || len(report.Variants) != 6 || len(report.Run) < 14 || announced != len(report.Run)+len(report.Skipped) {
		t.Errorf("%d sets announced, and:\n%v", announced, report)
	}
	if len(report.Skipped) == 0 || !strings.Contains(report.String(), `skipped inputs "controls`) {
		t.Errorf("no set divided by zero:\n%v", report)
	}
}

func TestWithNoSetRunTheVerdictIsUnverified(t *testing.T) {
	report := checkPlans(t, `
%b = buffer 1 dtype=i32 slot=0
%i = range 1000000
%cell = shrink %b 0 shape=[]
%store = store %cell %i
%loop = end %store %i
%done = after %b %loop`, Options{MaxSteps: 1000})
	if report.Verified() || report.Failed() || !errors.Is(report.Skipped[0].Reason, compiler.ErrStepBudget) ||
		!strings.HasSuffix(report.String(), "unverified: 0 input sets run, 1 skipped") {
		t.Errorf("got:\n%v", report)
	}
}

// Each of these is right on zeros and on ordinary random values, so only an edge set can show it.
func TestTheInputSetsCatchSubtlyWrongKernels(t *testing.T) {
	program := parseSource(t, `
%xs = buffer 100 dtype=f32 slot=0
%ys = buffer 1 dtype=f32 slot=1
%x = load %xs
%largest = reduce %x op=max
%y = shrink %ys 0 shape=[]
%store = store %y %largest
%done = after %ys %store`)
	const keepsNaN, keepsZero = "x[i] != x[i]", "(x[i] == m && 1 / m < 0)"
	for set, test := range map[string]struct{ start, takes string }{
		"one NaN":      {"x[0]", keepsZero},
		"all negative": {"0", keepsNaN + " || " + keepsZero},
		"mixed zeros":  {"x[0]", keepsNaN + " || (x[i] == m && 1 / m > 0)"},
	} {
		kernel, err := native.CompileC(t.Context(), program, "void kernel(float *x, float *y) { float m = "+test.start+
			"; for (int i = 0; i < 100; i++) if (x[i] > m || "+test.takes+") m = x[i]; *y = m; }")
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		report := &Report{Variants: []VariantResult{{Plain: true}}}
		if err := report.check(t.Context(), program, []*native.Kernel{kernel}, Options{}); err != nil {
			t.Fatal(err)
		}
		caught := false
		for _, failure := range report.Variants[0].Failures {
			caught = caught || strings.HasPrefix(failure.Set, set)
		}
		if text := report.String(); !caught || report.Verified() || !strings.Contains(text, "slot 1 (%ys) index 0") {
			t.Errorf("the %q sets did not catch their kernel:\n%s", set, text)
		}
	}
}

func TestPlansCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Plans(ctx, parseSource(t, readsEverything), Options{Progress: func(string) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
