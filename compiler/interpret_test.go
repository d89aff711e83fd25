package compiler

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

// loopedMatmul multiplies two n×n matrices in scalar loops.
func loopedMatmul(n int) string {
	return fmt.Sprintf(`
%%A = buffer %[2]d dtype=f32 slot=0
%%B = buffer %[2]d dtype=f32 slot=1
%%C = buffer %[2]d dtype=f32 slot=2
%%i = range %[1]d
%%k = range %[1]d
%%j = range %[1]d
%%row = mul %%i %[1]d
%%ao = add %%row %%k
%%kn = mul %%k %[1]d
%%bo = add %%kn %%j
%%co = add %%row %%j
%%av = shrink %%A %%ao shape=[]
%%bv = shrink %%B %%bo shape=[]
%%cv = shrink %%C %%co shape=[]
%%a = load %%av
%%b = load %%bv
%%c = load %%cv
%%p = mul %%a %%b
%%sum = add %%c %%p
%%st = store %%cv %%sum
%%ej = end %%st %%j
%%ek = end %%ej %%k
%%ei = end %%ek %%i
%%done = after %%C %%ei`, n, n*n)
}

func programWithData(t testing.TB, source string) (*Program, []Data) {
	t.Helper()
	p, err := Parse(t.Context(), "test.uir", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	data, err := p.Initial()
	if err != nil {
		t.Fatal(err)
	}
	return p, data
}

func BenchmarkInterpretScalarLoops(b *testing.B) {
	const n = 128
	p, data := programWithData(b, loopedMatmul(n))
	for b.Loop() {
		if err := p.Interpret(b.Context(), data, InterpretOptions{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/(n*n*n), "ns/iteration")
}

func TestLoopStepsIsWhatTheLoopsTake(t *testing.T) {
	p, data := programWithData(t, loopedMatmul(10))
	steps, err := p.LoopSteps(t.Context(), data)
	if want := int64(10 * (3 + 10*(5+10*8))); err != nil || steps != want {
		t.Fatalf("got %d steps and %v, want %d", steps, err, want)
	}
	if err := p.Interpret(t.Context(), data, InterpretOptions{MaxSteps: steps}); !errors.Is(err, ErrStepBudget) {
		t.Errorf("with no step for the top level: %v", err)
	}
	if err := p.Interpret(t.Context(), data, InterpretOptions{MaxSteps: steps + 1}); err != nil {
		t.Error(err)
	}
}

func TestLoopStepsFollowsABoundThroughMemory(t *testing.T) {
	p, data := programWithData(t, `
%n = buffer 1 dtype=i32 slot=0 data=[1000]
%out = buffer 1 dtype=i32 slot=1
%cell = shrink %n 0 shape=[]
%old = load %cell
%square = mul %old %old
%put = store %cell %square
%n1 = after %n %put
%cell1 = shrink %n1 0 shape=[]
%bound = load %cell1
%i = range %bound
%j = range %bound
%ij = add %i %j
%to = shrink %out 0 shape=[]
%st = store %to %ij
%ej = end %st %j
%ei = end %ej %i
%done = after %out %ei`)
	steps, err := p.LoopSteps(t.Context(), data)
	if want := int64(1e6 * (2 + 1e6*3)); err != nil || steps != want || data[0].I32()[0] != 1000 {
		t.Errorf("got %d steps and %v, want %d; the bound's buffer holds %v", steps, err, want, data[0].I32())
	}
}

func TestOnlyMistakesInItsOpsConcernAProgram(t *testing.T) {
	p, _ := programWithData(t, loopedMatmul(2))
	var got []string
	for _, mistake := range p.Mistakes() {
		got = append(got, mistake.String())
	}
	if !slices.Equal(slices.Compact(got), []string{"a contracted multiply-add"}) {
		t.Errorf("got %q", got)
	}
}
