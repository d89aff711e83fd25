package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// prepareKernel interprets a render test on all its inputs, and builds the baseline if it is timed.
func (j *judge) prepareKernel(ctx context.Context, t *test, key *answerKey) (err error) {
	if len(t.Checks) > 0 {
		err = checkThresholds(ctx, key.program, t.Checks)
	} else if key.reference, err = verify.NewReference(ctx, key.program, verify.ReferenceOptions{Seed: j.conditions.Seed}); err == nil {
		err = checkDefined(ctx, key.program, j.conditions.Seed)
	}
	if err == nil && t.timed() && !j.quick.noTiming {
		err = j.prepareTiming(ctx, t, key)
	}
	if hasNoResult(err) {
		return faultf(err, "its header asks to render a program that has no result")
	}
	return err
}

func hasNoResult(err error) bool {
	return errors.As(err, new(*compiler.InvalidError)) || errors.As(err, new(*compiler.RuntimeError))
}

// checkDefined makes sure that some input set has a result to compare with, as the first nearly always has. A long program
// is given the benefit of the doubt, which the first kernel's verdict settles.
func checkDefined(ctx context.Context, program *compiler.Program, seed uint64) (last error) {
	const steps = 10_000_000
	for set, err := range verify.InputSets(program, seed) {
		if last = err; err == nil {
			last = program.Interpret(ctx, set.Data, compiler.InterpretOptions{MaxSteps: steps})
		}
		if errors.Is(last, compiler.ErrStepBudget) {
			return nil
		} else if !hasNoResult(last) {
			break
		}
	}
	return last
}

// checkThresholds makes sure that the program itself passes its "# render check" headers.
func checkThresholds(ctx context.Context, program *compiler.Program, checks []compiler.RenderCheck) error {
	set, err := verify.DeclaredInputs(program)
	if err != nil {
		return err
	}
	data, _, err := verify.Expected(ctx, program, set)
	if err != nil {
		return err
	}
	for _, check := range checks {
		i := slices.IndexFunc(program.Buffers(), func(b compiler.Buffer) bool { return b.Slot == check.Slot })
		if i < 0 {
			return faultf(nil, "its header checks slot %d, which no buffer has", check.Slot)
		}
		if got := firstElement(data[i]); !(got >= check.AtLeast) {
			return faultf(nil, "its header asks for slot %d >= %g, but the interpreter gives %g", check.Slot, check.AtLeast, got)
		}
	}
	return nil
}

func firstElement(data compiler.Data) float64 {
	switch data.DType {
	case compiler.F32:
		return float64(data.F32()[0])
	case compiler.I32:
		return float64(data.I32()[0])
	}
	return float64(data.Bytes[0])
}

// checkRender verifies the C that a compiler renders. A failure comes with the attempt too.
func (j *judge) checkRender(ctx context.Context, candidate examinee, t *test, key *answerKey) (*Attempt, error) {
	a := &Attempt{Program: key.program, options: verify.COptions{
		Headers: t.Headers, Timed: t.timed(), Threads: t.threads, Reference: key.reference, Hide: candidate.Hidden(),
		NoOptimizePragmas: t.NoOptimizePragmas, NoTargetAttributes: t.NoTargetAttributes,
	}}
	started := time.Now()
	printed, err := candidate.Output(ctx, submission.Render, candidate.request(key))
	if a.rendering, a.Refusal = time.Since(started), asRenderError(err); err != nil {
		return a, err
	}
	report, err := verify.C(ctx, key.program, printed.Stdout, a.options)
	switch a.C, a.Report = printed.Stdout, report; {
	case err != nil || report.OK():
		return a, err
	case report.Verdict() == verify.Unverified:
		return nil, faultf(errors.New(report.String()), "the interpreter has no result for it on any input")
	}
	failure := rejected(report.Verdict(), report.String())
	if note := candidate.ConfinementNote(printed); note != "" {
		failure.Cause += note
		failure.Detail = paragraphs(failure.Detail, "the compiler says: "+string(printed.Stderr))
	}
	return a, failure
}

func rejected(verdict verify.Verdict, evidence string) *submission.Failure {
	return &submission.Failure{Cause: fmt.Sprint("the kernel is rejected: ", verdict), Detail: strings.TrimSpace(evidence)}
}
