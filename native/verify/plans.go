package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/oracle"
)

// Options adjusts [Plans]. The zero value checks every plan, plain and tuned, on every input set.
type Options struct {
	Seed     uint64
	Threads  int              // as in native.Options
	MaxSteps int64            // the interpreter's budget for each set; 0 suits the check to the program
	Replay   *InputSet        // if not nil, the only set after the declared one
	Progress func(set string) // if not nil, called before each set

	DefaultSchedules bool // as in native.Options
}

// Report is what [Plans] found.
type Report struct {
	Variants  []VariantResult
	Run       []string // the input sets that were compared, by name
	Skipped   []SkippedSet
	Unchecked []string // the input sets that were left out, and why
	Notes     []string // where the expected outputs came from, unless they are simply the interpreter's

	failing *InputSet
	outputs outputs
}

// FailingOutputs returns the buffers that the first wrong variant left on [Report.FailingInputs], and those that it
// should have. Both are nil if it reported a runtime error.
func (r *Report) FailingOutputs() (got, want []compiler.Data) { return r.outputs.got, r.outputs.want }

// FailingInputs returns the first input set that any variant got wrong, or nil.
func (r *Report) FailingInputs() *InputSet { return r.failing }

// VariantResult is the outcome for one plan in one form of C.
type VariantResult struct {
	Plan     compiler.Plan
	Plain    bool
	Failures []Failure // one for each input set that it got wrong
}

// Name is such as "auto tuned" or "fused plain".
func (v VariantResult) Name() string {
	if v.Plain {
		return v.Plan.String() + " plain"
	}
	return v.Plan.String() + " tuned"
}

// Failure is a kernel's disagreement with the interpreter on one input set. It has a Mismatch or a Fault.
type Failure struct {
	Set      string
	Mismatch *Mismatch
	Location *Location              // of the Mismatch
	Fault    *compiler.RuntimeError // one that the interpreter does not report
}

func (f Failure) String() string {
	if f.Fault != nil {
		return fmt.Sprintf("on inputs %q: an error that the interpreter does not report: %v", f.Set, f.Fault)
	}
	return strings.Join(append([]string{fmt.Sprintf("on inputs %q: %v", f.Set, f.Mismatch)}, f.Location.Lines()...), "\n  ")
}

// Failed reports whether any variant disagreed with the interpreter.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Variants, func(v VariantResult) bool { return len(v.Failures) > 0 })
}

// Verified reports whether every variant agreed with the interpreter, on at least one input set. A report that is
// neither Verified nor Failed is "unverified": every set was skipped.
func (r *Report) Verified() bool { return len(r.Run) > 0 && !r.Failed() }

// String gives a line for each variant, the sets skipped, and the verdict.
func (r *Report) String() string {
	var text strings.Builder
	for _, variant := range r.Variants {
		outcome := "ok"
		if wrong := len(variant.Failures); wrong > 0 {
			outcome = fmt.Sprintf("WRONG on %d of %d input sets, first %v", wrong, len(r.Run), variant.Failures[0])
		} else if len(r.Run) == 0 {
			outcome = "not run"
		}
		fmt.Fprintf(&text, "%-18s  %s\n", variant.Name(), outcome)
	}
	writeRemarks(&text, r.Notes, r.Unchecked)
	writeSummary(&text, r.Failed(), r.Run, r.Skipped)
	return text.String()
}

func writeRemarks(text *strings.Builder, notes, unchecked []string) {
	for _, note := range notes {
		fmt.Fprintln(text, "note:", printable(note))
	}
	for _, check := range unchecked {
		fmt.Fprintln(text, "not checked:", printable(check))
	}
}

// writeSummary ends a report with the sets skipped and the verdict.
func writeSummary(text *strings.Builder, failed bool, run []string, skips []SkippedSet) {
	const shownSkips = 3
	for _, skipped := range skips[:min(len(skips), shownSkips)] {
		fmt.Fprintf(text, "skipped inputs %q: %s\n", skipped.Name, firstLine(strings.TrimPrefix(skipped.Reason.Error(), "invalid: ")))
	}
	if more := len(skips) - shownSkips; more > 0 {
		fmt.Fprintf(text, "skipped %d more\n", more)
	}
	verdict := "unverified"
	if failed {
		verdict = "failed"
	} else if len(run) > 0 {
		verdict = "verified"
	}
	fmt.Fprintf(text, "%s: %d input sets run, %d skipped", verdict, len(run), len(skips))
}

// Plans compiles the program under every plan, as plain and as tuned C, and runs each kernel in this process beside
// the interpreter on [InputSets]. A wrong kernel is in the report; the error is for what kept the check from running.
func Plans(ctx context.Context, program *compiler.Program, options Options) (*Report, error) {
	report := new(Report)
	for _, plan := range compiler.Plans() {
		report.Variants = append(report.Variants, VariantResult{Plan: plan, Plain: true}, VariantResult{Plan: plan})
	}
	kernels := make([]*native.Kernel, len(report.Variants))
	defer func() {
		for _, kernel := range kernels {
			if kernel != nil {
				kernel.Close()
			}
		}
	}()
	builds, buildCtx := errgroup.WithContext(ctx)
	for i, variant := range report.Variants {
		builds.Go(func() (err error) {
			kernels[i], err = native.Compile(buildCtx, program, native.Options{
				Plan: variant.Plan, Plain: variant.Plain, Threads: options.Threads, DefaultSchedules: options.DefaultSchedules,
			})
			return err
		})
	}
	if err := builds.Wait(); err != nil {
		return nil, err
	}
	if err := report.check(ctx, program, kernels, options); err != nil {
		return nil, err
	}
	return report, nil
}

// check runs kernels, which are those of r.Variants, on every input set.
func (r *Report) check(ctx context.Context, program *compiler.Program, kernels []*native.Kernel, options Options) error {
	buffers, err := native.NewBuffers(program)
	if err != nil {
		return err
	}
	defer buffers.Close()
	judge, err := oracle.New(ctx, program, options.MaxSteps)
	if err != nil {
		return err
	}
	sets, unchecked := judge.Sets(options.Seed, (*inputs.Set)(options.Replay))
	r.Unchecked = unchecked
	for set, err := range sets {
		if err != nil {
			return err
		}
		if options.Progress != nil {
			options.Progress(set.Name)
		}
		expected := &testCase{Set: set}
		skipped, err := judge.Expect(ctx, expected)
		if err != nil {
			return err
		} else if skipped != nil {
			r.Skipped = append(r.Skipped, SkippedSet(*skipped))
			continue
		}
		r.Run, r.Notes = append(r.Run, set.Name), withNote(r.Notes, expected.Note)
		for i, kernel := range kernels {
			if err := buffers.Set(set.Data); err != nil {
				return err
			}
			failure := Failure{Set: set.Name}
			if err := kernel.RunContext(ctx, buffers); err == nil {
				failure.Mismatch = Compare(program, buffers.Data(), expected.Want)
			} else if !errors.As(err, &failure.Fault) {
				return err
			}
			if failure.Mismatch != nil {
				failure.Location = diagnosis.Locate(program, failure.Mismatch.internal(), diagnosis.Outcome{Case: expected, Got: buffers.Data()}, nil)
				if r.failing == nil {
					r.outputs = outputs{InputSet{Data: buffers.Data()}.Clone(), expected.Want}
				}
			}
			if failure.Mismatch != nil || failure.Fault != nil {
				r.Variants[i].Failures = append(r.Variants[i].Failures, failure)
				r.failing = cmp.Or(r.failing, (*InputSet)(&set))
			}
		}
	}
	return nil
}
