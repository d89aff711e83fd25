//go:build linux || darwin

package oracle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// sumOfQuotients adds x/d to its output n*n times.
func sumOfQuotients(t *testing.T, n int) (*compiler.Program, inputs.Set) {
	t.Helper()
	program, err := compiler.Parse(t.Context(), "test.uir", fmt.Appendf(nil, `
%%xs = buffer 600 dtype=f32 slot=0
%%ds = buffer 1 dtype=i32 slot=1 data=[2]
%%out = buffer 1 dtype=i32 slot=2
%%dv = shrink %%ds 0 shape=[]
%%d = load %%dv
%%xv = shrink %%xs 0 shape=[]
%%x = load %%xv
%%bits = bitcast %%x dtype=i32
%%i = range %[1]d
%%j = range %[1]d
%%ij = add %%i %%j
%%term = xor %%ij %%bits
%%q = div %%term %%d
%%cell = shrink %%out 0 shape=[]
%%old = load %%cell
%%sum = add %%old %%q
%%st = store %%cell %%sum
%%ej = end %%st %%j
%%ei = end %%ej %%i
%%done = after %%out %%ei`, n))
	if err != nil {
		t.Fatal(err)
	}
	set, err := inputs.Declared(program)
	if err != nil {
		t.Fatal(err)
	}
	return program, set
}

func TestTheInterpreterSettlesAnyDoubtAboutTheKernels(t *testing.T) {
	program, set := sumOfQuotients(t, 3)
	const right = 7
	wrong := func(context.Context, *compiler.Program, inputs.Set) ([]compiler.Data, error) { return set.Clone(), nil }
	faulting := func(context.Context, *compiler.Program, inputs.Set) ([]compiler.Data, error) {
		return nil, program.Fault(1)
	}
	for name, test := range map[string]struct {
		tuned, plain engine
		says         string
	}{
		"they agree":            {runTuned, runUnoptimized, "two kernels of uirjit's that agree"},
		"tuned is wrong":        {wrong, runUnoptimized, "a fault of uirjit's: its tuned and its plain kernel disagree"},
		"plain is wrong":        {runTuned, wrong, "a fault of uirjit's: its tuned and its plain kernel disagree"},
		"a false runtime error": {faulting, runUnoptimized, "the interpreter computed"},
	} {
		want, note, err := byAgreement(t.Context(), program, set, 0, test.tuned, test.plain)
		if err != nil || want[2].I32()[0] != right || !strings.Contains(note, test.says) {
			t.Errorf("%s: got %v, %q, %v", name, want[2:], note, err)
		}
	}
	if _, _, err := byAgreement(t.Context(), program, set, 1, wrong, runUnoptimized); err == nil || !strings.Contains(err.Error(), "The fault is uirjit's") {
		t.Errorf("with no steps to settle it: %v", err)
	}
	set.Data[1].I32()[0] = 0
	if _, _, err := byKernels(t.Context(), program, set, 0); !errors.As(err, new(*compiler.RuntimeError)) {
		t.Errorf("a division by zero gave %v", err)
	}
}

func TestLongerLoopsGetFewerSets(t *testing.T) {
	for _, test := range []struct {
		n    int
		long bool
		sets []string // nil for all
	}{
		{1000, false, nil},
		{12_000, false, []string{"declared", "random signed", "wide range", "negative zeros", "mixed zeros", "one NaN"}},
		{1_000_000, true, []string{"declared", "random signed", "one NaN"}},
	} {
		program, _ := sumOfQuotients(t, test.n)
		o, err := New(t.Context(), program, 0)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		sets, unchecked := o.Sets(1, nil)
		for set := range sets {
			names = append(names, set.Name)
		}
		if all := test.sets == nil; o.Long() != test.long || all != (unchecked == nil) || !all && !slices.Equal(names, test.sets) {
			t.Errorf("%d: long is %v, with the sets %q and %q", test.n, o.Long(), names, unchecked)
		}
	}
}

func TestASetThatNoKernelCouldFinishIsSkipped(t *testing.T) {
	program, set := sumOfQuotients(t, 1_000_000)
	o, err := New(t.Context(), program, 0)
	if err != nil {
		t.Fatal(err)
	}
	if skipped, err := o.Expect(t.Context(), &Case{Set: set}); err != nil || skipped == nil || !errors.Is(skipped.Reason, compiler.ErrStepBudget) {
		t.Errorf("got %v, %v", skipped, err)
	}
}
