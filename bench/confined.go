package bench

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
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
	for _, kernel := range j.Kernels {
		result, built, err := j.checkKernel(ctx, kernel, reference)
		if err != nil {
			return nil, err
		}
		results, kernels = append(results, result), append(kernels, built)
	}
	timer := verify.NewTimer(j.program, verify.TimerOptions{Seed: j.Seed, Inputs: j.Inputs, Threads: j.Threads, Time: timedCallLimit})
	var contenders []contender
	for i, kernel := range kernels {
		if kernel != nil {
			s, err := newConfinedSampler(ctx, timer, kernel, &results[i])
			if err != nil {
				return nil, err
			}
			contenders = append(contenders, contender{s, &results[i]})
		}
	}
	return results, j.race(ctx, contenders)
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

// checkKernel makes every check of `uirjit verify` but those of size and loops,
// which do not bind a kernel that is timed. If one fails, no kernel is returned.
func (j job) checkKernel(ctx context.Context, kernel Kernel, reference *verify.Reference) (Result, *verify.CKernel, error) {
	result, err := j.newResult(Variant(kernel.Name), nil)
	if err != nil {
		return Result{}, nil, err
	}
	headers, err := compiler.ParseOptions{Edition: j.program.Edition()}.ReadHeaders([]byte(j.source))
	if err != nil {
		return Result{}, nil, err
	}
	report, err := verify.C(ctx, j.program, kernel.Source, verify.COptions{
		Name: kernel.Name, Headers: compiler.Headers{Time: headers.Time}, NoRules: true, Flags: kernel.Flags, Threads: j.Threads, Reference: reference,
	})
	if err != nil {
		return Result{}, nil, err
	}
	source, _ := compiler.DecodeText(kernel.Source) // the report says if it is not text
	result.CSource = string(source)
	if !report.OK() {
		result.Problem = report.String()
	} else if len(report.Unchecked) > 0 {
		result.Note = "not checked in " + kernel.Name + ": " + strings.Join(report.Unchecked, "; ")
	} else {
		result.Note = joinNotes(report.Notes...)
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
		s.calls = sample.Calls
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
	_, err = s.take(true)
	s.cost = max(time.Since(start), 1)
	return s, err
}
