package bench

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

var (
	squares = Workload{"squares.uir", []byte(`
%x_buf = buffer 64 dtype=f32 slot=0
%y_buf = buffer 64 dtype=f32 slot=1
%x = load %x_buf
%square = mul %x %x
%fourth = mul %square %square
%store = store %y_buf %fourth
%done = after %y_buf %store`)}

	// Unless its buffer is restored, the second call divides by zero.
	countdown = Workload{"countdown.uir", []byte(`
%n_buf = buffer 1 dtype=i32 slot=0 data=[2]
%n = load %n_buf
%one = stack 1
%quotient = div %one %n
%store = store %n_buf %quotient
%done = after %n_buf %store`)}

	brief = Options{Budget: time.Minute, Samples: 6}
)

func TestEmbeddedWorkloadsAreValid(t *testing.T) {
	workloads := Workloads()
	if len(workloads) != 19 {
		t.Errorf("%d workloads, want 19", len(workloads))
	}
	for _, workload := range workloads {
		if _, err := compiler.Parse(t.Context(), workload.Path, workload.Source); err != nil {
			t.Error(err)
		}
		if description := workload.Description(); description == "" || description == "render" {
			t.Errorf("%s does not say what it computes", workload.Name())
		}
	}
}

func TestRunTimesEveryVariant(t *testing.T) {
	options := brief
	options.Variants, options.Samples = Variants(), 2
	var announced []string
	options.Progress = func(_, _ int, next string) { announced = append(announced, next) }
	report, err := Run(t.Context(), []Workload{squares, countdown, squares}, options)
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"squares", "countdown", "squares#2"}; !slices.Equal(announced, want) || len(report.Programs()) != 3 {
		t.Fatalf("programs: %q, want %q", announced, want)
	}
	for _, results := range report.Programs() {
		if !slices.Equal(variantsOf(results), Variants()) {
			t.Errorf("variants: %v", variantsOf(results))
		}
		for _, r := range results {
			if !r.Verified || r.Low <= 0 || r.Median < r.Low || r.High < r.Median || r.Speedup != results[0].Median/r.Median || !r.FewSamples {
				t.Errorf("%s, %s: %+v", r.Program, r.Variant, r)
			}
			if (r.Compile == 0) != (r.Variant == Interp) {
				t.Errorf("%s compiled in %v ns", r.Variant, r.Compile)
			}
		}
	}
	fused, materialized := report.Results[1], report.Results[2]
	if fused.TempBytes != 0 || materialized.TempBytes < 64*4 || fused.BytesMoved != 2*64*4 || fused.GBPS != 2*64*4/fused.Median {
		t.Errorf("fused: %+v\nmaterialized: %+v", fused, materialized)
	}
}

func TestIdenticalCIsTimedOnce(t *testing.T) {
	options := brief
	options.Plain = true
	report, err := Run(t.Context(), []Workload{squares}, options)
	if err != nil {
		t.Fatal(err)
	}
	baseline := report.Results[0]
	for i, want := range []Variant{"", Baseline, "", Baseline} {
		r := report.Results[i]
		if r.IdenticalTo != want || slices.Equal(r.Times, baseline.Times) != (r.Variant != Materialized) || !strings.Contains(r.CSource, "void kernel(") {
			t.Errorf("%s is identical to %q, want %q: %+v", r.Variant, r.IdenticalTo, want, r)
		}
	}
}

func startJob(t *testing.T, workload Workload, options Options) (job, *trial) {
	t.Helper()
	jobs, err := loadJobs(t.Context(), []Workload{workload}, options)
	if err != nil {
		t.Fatal(err)
	}
	started, err := jobs[0].newTrial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { started.buffers.Close() })
	return jobs[0], started
}

func TestAWrongKernelIsNotTimed(t *testing.T) {
	options := brief
	options.Variants = []Variant{Baseline, Fused, Materialized, Auto}
	j, started := startJob(t, squares, options)
	var kernels []*native.Kernel
	for _, body := range []string{
		"y[i] = (x[i] * x[i]) * (x[i] * x[i]);",
		";", // must not be credited with what the one before it left
		"y[i] = x[i] * x[i] * x[i] * x[i];",
		"y[i] = (x[i] * x[i]) * (x[i] * x[i]), x[i] = 0;",
	} {
		kernel, err := native.CompileC(t.Context(), j.program, "void kernel(float *x, float *y) { for (int i = 0; i < 64; i++) "+body+" }")
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		kernels = append(kernels, kernel)
	}
	results, err := j.measure(t.Context(), started, kernels)
	if err != nil {
		t.Fatal(err)
	}
	setSpeedups(results)
	if !results[0].Verified || results[0].Median == 0 {
		t.Errorf("the right kernel: %+v", results[0])
	}
	for _, r := range results[1:] {
		if r.Verified || r.Median != 0 || r.Speedup != 0 || len(r.Times) != 0 || !strings.Contains(r.Problem, "elements differ") {
			t.Errorf("a wrong kernel: %+v", r)
		}
	}
}

func TestInputs(t *testing.T) {
	inputs := func(workload Workload, options Options) compiler.Data {
		_, started := startJob(t, workload, options)
		return started.inputs[0]
	}
	signed := inputs(squares, Options{Seed: 1}).F32()
	if slices.Min(signed) >= 0 || slices.Min(inputs(squares, Options{Inputs: verify.Positive}).F32()) < 0 {
		t.Error("signed inputs must have negative values, and positive ones none")
	}
	if !slices.Equal(signed, inputs(squares, Options{Seed: 1}).F32()) || slices.Equal(signed, inputs(squares, Options{Seed: 2}).F32()) {
		t.Error("the seed does not decide the inputs")
	}
	if got := inputs(countdown, Options{}).I32(); got[0] != 2 {
		t.Errorf("declared data became %v", got)
	}
}

func TestARuntimeErrorOnRandomInputsFallsBackOnZeros(t *testing.T) {
	source := `
%x_buf = buffer 8 dtype=f32 slot=0
%y_buf = buffer 8 dtype=i32 slot=1
%x = load %x_buf
%huge = expand 1e30 shape=[8]
%scaled = mul %x %huge
%whole = cast %scaled dtype=i32
%store = store %y_buf %whole
%done = after %y_buf %store`
	if _, started := startJob(t, Workload{"p.uir", []byte(source)}, brief); !strings.Contains(started.note, "runtime error") {
		t.Errorf("note: %q", started.note)
	}
	_, err := Run(t.Context(), []Workload{{"p.uir", []byte(strings.Replace(source, "mul", "add", 1))}}, brief)
	if _, ok := errors.AsType[*compiler.RuntimeError](err); !ok {
		t.Errorf("a program that fails on zeros too gives %v", err)
	}
}

func TestCancellingKeepsWhatWasFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := brief
	options.Variants = []Variant{Auto}
	options.Progress = func(done, _ int, _ string) {
		if done == 1 {
			cancel()
		}
	}
	report, err := Run(ctx, []Workload{squares, countdown}, options)
	if !errors.Is(err, context.Canceled) || len(report.Results) != 1 || !report.Results[0].Verified {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		`unknown variant "fast"`: {Variants: []Variant{"fast"}},
		"auto is given twice":    {Variants: []Variant{Auto, Auto}},
		"negative":               {Budget: -1},
		"-1 threads":             {Threads: -1},
		`not "auto"`:             {Kernels: []Kernel{{Name: "auto"}}},
		`not "k.c"`:              {Kernels: []Kernel{{Name: "k.c"}, {Name: "k.c"}}},
		"interp cannot":          {Kernels: []Kernel{{Name: "k.c"}}, Variants: []Variant{Interp}},
	} {
		if _, err := Run(t.Context(), []Workload{squares}, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
