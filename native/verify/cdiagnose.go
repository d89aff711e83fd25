package verify

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/native/internal/objfile"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// Diagnosis is by experiment: repeat the failing call in a fresh worker with one thing changed, and see whether the
// failure goes away.

// An experiment returns the finding that explains a failed trial, or nil.
type experiment func(context.Context, *trial) (*Finding, error)

// diagnose reports the failures of the ordinary and the instrumented build. Either may be nil.
func (c *cCheck) diagnose(ctx context.Context, ordinary, strict *trial) error {
	var failures []*trial
	if strict.failed() && (strict.fault != nil || !ordinary.failed()) {
		failures = append(failures, strict)
	}
	if ordinary.failed() {
		failures = append(failures, ordinary)
	}
	var previous Verdict
	for _, failure := range failures {
		finding, err := c.explain(ctx, failure)
		if err != nil {
			return err
		}
		if finding.Verdict == WrongResult && !finding.named && !strict.failed() && !c.byThreshold() && len(c.report.Unchecked) == 0 {
			finding.Hint = "an unoptimized build is right: look for a pointer cast that breaks strict aliasing " +
				"(use memcpy), or a flag or pragma that changes arithmetic. If there is none, try another CC, since C compilers have bugs too"
		}
		if finding.Verdict != previous {
			c.add(*finding)
		}
		previous = finding.Verdict
	}
	return nil
}

func (c *cCheck) explain(ctx context.Context, t *trial) (*Finding, error) {
	experiments := []experiment{c.tryAligned, c.tryOtherLocals}
	if t.fault == nil {
		experiments = []experiment{c.lookAtInputs, c.tryAligned, c.tryOtherOrder, c.tryFirstCall, c.tryOtherLocals, c.tryOtherOutputs, c.tryMistakes}
	}
	for _, try := range experiments {
		if finding, err := try(ctx, t); finding != nil || err != nil {
			return finding, err
		}
	}
	finding := c.describe(t)
	return &finding, nil
}

// describe says what went wrong in a trial, and not why.
func (c *cCheck) describe(t *trial) Finding {
	if t.fault != nil {
		return c.describeFault(t)
	}
	finding := Finding{Verdict: WrongResult, Inputs: (*InputSet)(&t.Set)}
	if c.byThreshold() {
		finding.Message = c.shortfall(t.got)
		return finding
	}
	finding.Mismatch = Compare(c.program, t.got, t.Want)
	finding.Message = finding.Mismatch.String()
	finding.Location = diagnosis.Locate(c.program, finding.Mismatch.internal(), t.outcome(), t.survey)
	finding.outputs = &outputs{t.got, t.Want}
	return finding
}

// blame describes a trial under the verdict that an experiment found for it.
func (c *cCheck) blame(t *trial, verdict Verdict, hint string) *Finding {
	finding := c.describe(t)
	finding.Verdict, finding.Hint = verdict, hint
	return &finding
}

// passes reports whether the trial's build and inputs do well in a fresh worker under another configuration.
func (c *cCheck) passes(ctx context.Context, t *trial, s callConfig) (bool, error) {
	again, err := c.alone(ctx, t.build, t.testCase, s)
	return err == nil && !again.failed(), err
}

// lookAtInputs catches what read-only pages do in a confined worker.
func (c *cCheck) lookAtInputs(_ context.Context, t *trial) (*Finding, error) {
	for i, buffer := range c.program.Buffers() {
		if changed := compare.Buffer(buffer, t.got[i], t.Data[i]); changed != nil && !buffer.Written {
			return &Finding{Verdict: WroteInput, Message: changed.String(), Hint: inputHint, Inputs: (*InputSet)(&t.Set), Mismatch: exportMismatch(changed)}, nil
		}
	}
	return nil, nil
}

func (c *cCheck) tryAligned(ctx context.Context, t *trial) (*Finding, error) {
	if t.placement == worker.AtStart || t.fault != nil && t.fault.Kind != worker.Crashed && t.fault.Kind != worker.Unaligned {
		return nil, nil
	}
	if aligned, err := c.passes(ctx, t, callConfig{worker.AtStart, t.order}); !aligned {
		return nil, err
	}
	if unaligned, err := c.passes(ctx, t, t.callConfig); unaligned || err != nil {
		return nil, err
	}
	finding := c.blame(t, NeedsAlignment, alignmentFix)
	finding.Message = "it is right on aligned buffers, but not on others: " + finding.Message
	return finding, nil
}

func (c *cCheck) tryOtherOrder(ctx context.Context, t *trial) (*Finding, error) {
	if !c.hasThreadLoop() {
		return nil, nil
	}
	other := callConfig{t.placement, worker.Forward}
	if t.order == worker.Forward {
		other.order = worker.Backward
	}
	if reordered, err := c.passes(ctx, t, other); !reordered {
		return nil, err
	}
	if t.order != worker.Threaded { // a race need not happen twice
		if same, err := c.passes(ctx, t, t.callConfig); same || err != nil {
			return nil, err
		}
	}
	return c.blame(t, ThreadOrder, threadHint), nil
}

func (c *cCheck) tryFirstCall(ctx context.Context, t *trial) (*Finding, error) {
	if fresh, err := c.passes(ctx, t, t.callConfig); !fresh {
		return nil, err
	}
	if finding, err := c.tryOtherLocals(ctx, t); finding != nil || err != nil { // the stack remembers too
		return finding, err
	}
	return c.blame(t, SecondCall, "a first call on these inputs is right, so something static outlives a call: "+
		"an alloc must be zeroed on every call"), nil
}

// tryOtherLocals compares two builds that differ only in what their local variables start as.
func (c *cCheck) tryOtherLocals(ctx context.Context, t *trial) (*Finding, error) {
	if c.Reference.long && !t.build.instrumented && !strings.Contains(c.warnings, "uninitialized") {
		return nil, nil // two unoptimized calls would take long, and nothing points this way
	}
	var outcomes [2]*trial
	for i, compile := range []func() (instrumented, error){c.instrumented, c.unpatterned} {
		built, err := compile()
		if _, refused := errors.AsType[*refusal](err); refused {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if outcomes[i], err = c.alone(ctx, c.strictBuild(built), t.testCase, t.callConfig); err != nil {
			return nil, err
		}
		if fault := outcomes[i].fault; fault != nil && (!mayBeSymptom(fault) || fault.Kind == worker.StrayOnHeap) {
			return nil, nil
		}
	}
	a, b := outcomes[0], outcomes[1]
	if a.fault != nil && b.fault != nil || a.fault == nil && b.fault == nil && Compare(c.program, a.got, b.got) == nil {
		return nil, nil
	}
	finding := c.blame(t, Uninitialized, "give every local a value before it is read: "+
		"an alloc starts as zeros, and a fold starts from its first element")
	finding.Message = "the result depends on an uninitialized local variable: " + finding.Message
	if slices.ContainsFunc(objfile.Summarize(b.build.object.ELF).Imports, func(name string) bool { return strings.Contains(name, "alloc") }) {
		finding.Message = strings.Replace(finding.Message, "local variable", "local variable, or on what malloc's memory held", 1)
	}
	warning := regexp.MustCompile(`(?m):(\d+):\d+: warning: (.*uninitialized.*?)( \[-W.*)?$`).FindStringSubmatch(c.warnings)
	if warning != nil {
		finding.Line, _ = strconv.Atoi(warning[1])
		finding.Hint += " (the C compiler says: " + warning[2] + ")"
	}
	return finding, nil
}

// tryOtherOutputs sees whether the wrong element follows what its buffer held before the call.
func (c *cCheck) tryOtherOutputs(ctx context.Context, t *trial) (*Finding, error) {
	if c.byThreshold() {
		return nil, nil
	}
	mismatch := Compare(c.program, t.got, t.Want)
	if mismatch == nil || !inputs.IsPureOutput(mismatch.Buffer) {
		return nil, nil
	}
	slot := c.indexOf(mismatch.Buffer.Slot)
	var values [2]compare.Value
	untouched := true
	for i, value := range []byte{inputs.PoisonByte, inputs.PoisonByte / 2} {
		dirty := &testCase{Set: inputs.Set{Data: t.Clone()}}
		inputs.Fill(dirty.Data[slot], value)
		again, err := c.alone(ctx, t.build, dirty, t.callConfig)
		if err != nil || again.fault != nil {
			return nil, err
		}
		values[i] = compare.ValueAt(again.got[slot], mismatch.Index)
		untouched = untouched && values[i] == compare.ValueAt(dirty.Data[slot], mismatch.Index)
	}
	switch {
	case untouched:
		return c.blame(t, NeverWritten, unwrittenHint), nil
	case !compare.Same(values[0], values[1]):
		return c.blame(t, Uninitialized, "this output is read before it is written, and the program never reads it: "+
			"it need not start as zeros, so start a fold from its first element"), nil
	}
	return nil, nil
}

const unwrittenHint = "this element is never written, and keeps what the buffer held before the call: check the loop's bounds and its tail"
