package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// timedCallLimit is generous because the baseline must meet it too. Other
// people's kernels have by then met the program's own limit, in verification.
const timedCallLimit = time.Minute

// measureConfined times other people's C beside ours. All of it goes through
// one verify.Timer, which checks the outputs of every call that it times.
func (j job) measureConfined(ctx context.Context) ([]Result, error) {
	results, kernels, err := j.buildPlans(ctx)
	if err != nil {
		return nil, err
	}
	reference, err := verify.NewReference(ctx, j.program, verify.ReferenceOptions{Seed: j.Seed})
	if err != nil {
		return nil, err
	}
	for i := range results {
		results[i].Note = joinNotes(results[i].Note, joinNotes(reference.Notes()...))
	}
	flags := make([][]string, len(results))
	for _, other := range j.others() {
		result, built, err := j.checkKernel(ctx, other, reference)
		if err != nil {
			return nil, err
		}
		results, kernels, flags = append(results, result), append(kernels, built), append(flags, other.Flags)
	}
	timer := verify.NewTimer(j.program, verify.TimerOptions{Seed: j.Seed, Inputs: j.Inputs, Threads: j.Threads, Time: timedCallLimit})
	var entered lineup
	for i, kernel := range kernels {
		if kernel != nil {
			start := func() (*sampler, error) { return newConfinedSampler(ctx, timer, kernel, &results[i]) }
			if err := entered.enter(&results[i], flags[i], start); err != nil {
				return nil, err
			}
		}
	}
	return results, j.race(ctx, entered)
}

// buildPlans builds our variants for the worker. They are compiled for this process too, which tells their cost.
func (j job) buildPlans(ctx context.Context) ([]Result, []*verify.CKernel, error) {
	loaded, err := j.compile(ctx)
	defer closeAll(loaded)
	if err != nil {
		return nil, nil, err
	}
	results, kernels := make([]Result, len(loaded)), make([]*verify.CKernel, len(loaded))
	for i, variant := range j.Variants {
		if results[i], err = j.newResult(variant, loaded[i]); err != nil {
			return nil, nil, err
		}
		if kernels[i], err = verify.BuildPlan(ctx, j.program, j.compileOptions(variant)); err != nil {
			return nil, nil, err
		}
	}
	return results, kernels, nil
}

// checkKernel makes every check of `uirjit verify --no-rules`, and notes the rules that grading would enforce. If a
// check fails, no kernel is returned.
func (j job) checkKernel(ctx context.Context, kernel Compiler, reference *verify.Reference) (Result, *verify.CKernel, error) {
	result, err := j.newResult(Variant(kernel.Name), nil)
	if err != nil {
		return Result{}, nil, err
	}
	headers, err := compiler.ParseOptions{Edition: j.program.Edition()}.ReadHeaders([]byte(j.source))
	if err != nil {
		return Result{}, nil, err
	}
	rendered, err := kernel.Render(ctx, j.program)
	if ctx.Err() != nil || errors.As(err, new(*native.EnvironmentError)) {
		return Result{}, nil, cmp.Or(context.Cause(ctx), err)
	} else if err != nil {
		result.Problem = err.Error()
		return result, nil, nil
	}
	report, err := verify.C(ctx, j.program, rendered, verify.COptions{
		Name: kernel.Name, Headers: compiler.Headers{Time: headers.Time}, NoRules: true, Timed: true,
		Flags: kernel.Flags, Threads: j.Threads, Reference: reference,
	})
	if err != nil {
		return Result{}, nil, err
	}
	source, _ := compiler.DecodeText(rendered) // the report says if it is not text
	result.CSource = string(source)
	if !report.OK() {
		result.Problem = report.String()
	} else if len(report.Unchecked) > 0 {
		result.Note = "not checked in " + kernel.Name + ": " + strings.Join(report.Unchecked, "; ")
	} else {
		result.Note = joinNotes(report.Notes...)
	}
	if rules := report.LiftedRules; len(rules) > 0 && report.OK() {
		first, _, _ := strings.Cut(rules[0].Error(), "\n")
		note := "grading would fail " + first
		if len(rules) > 1 {
			note += fmt.Sprintf(" (and %d more, which `uirjit verify` lists)", len(rules)-1)
		}
		result.Note = joinNotes(result.Note, note)
	}
	return result, report.Kernel, nil
}

// newConfinedSampler learns what a sample costs. A kernel that fails in any sample ceases to be verified.
func newConfinedSampler(ctx context.Context, timer *verify.Timer, kernel *verify.CKernel, result *Result) (*sampler, error) {
	s := new(sampler)
	result.Verified = true
	s.take = func(bool) (float64, error) {
		if !result.Verified {
			return 0, nil
		}
		sample, err := timer.Sample(ctx, kernel)
		if finding, failed := errors.AsType[*verify.Finding](err); failed {
			result.Verified, result.Problem, err = false, finding.Error(), nil
		}
		s.calls, s.visits = sample.Calls, append(s.visits, stats.Visit{Nanoseconds: sample.Nanoseconds, Disturbed: sample.Disturbed})
		return sample.Nanoseconds, err
	}
	// The first sample also fills the timer's pool of inputs, so only the second shows the cost.
	first, err := s.take(true)
	if err != nil {
		return nil, err
	}
	if time.Duration(first) > coldLimit {
		s.times, s.cost = []float64{first}, 2*time.Duration(first) // with its warm-up
		return s, nil
	}
	start := time.Now()
	second, err := s.take(true)
	s.cost, s.quick, s.visits = max(time.Since(start), 1), time.Duration(min(first, second)) < quickCall, nil
	return s, err
}
