package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/oracle"
)

// ReferenceOptions chooses the input sets of a [Reference].
type ReferenceOptions struct {
	Seed   uint64
	Replay *InputSet // if not nil, the only set after the declared one
}

// Reference is a program's input sets with their expected outputs, computed once for any number of kernels. It is
// safe for concurrent use.
type Reference struct {
	program   *compiler.Program
	cases     []*testCase
	skipped   []SkippedSet
	unchecked []string // which sets are left out, and why
	long      bool     // the loops are too long to interpret
}

// A Reference holds every set at once, so a program with huge buffers gets only the first few.
const (
	referenceBytes = 1 << 30
	leastSets      = 3
)

// A testCase is an input set and the outputs that it must give.
type testCase = oracle.Case

// NewReference computes the outputs of the program on its [InputSets], as [Expected] does. A program with long loops
// or huge buffers gets only some of the sets, and the report of each kernel says so.
func NewReference(ctx context.Context, program *compiler.Program, options ReferenceOptions) (*Reference, error) {
	return newReference(ctx, program, options, referenceBytes)
}

func newReference(ctx context.Context, program *compiler.Program, options ReferenceOptions, maxBytes int) (*Reference, error) {
	judge, err := oracle.New(ctx, program, 0)
	if err != nil {
		return nil, err
	}
	sets, unchecked := judge.Sets(options.Seed, (*inputs.Set)(options.Replay))
	var cases []*testCase
	setBytes := worker.FrameBytes(program.Buffers())
	for set, err := range sets {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(cases) >= leastSets && len(cases)*setBytes >= maxBytes {
			unchecked = append(unchecked, "some edge values: the buffers are so large that only the first input sets fit in memory")
			break
		}
		c := &testCase{Set: set, Declared: len(cases) == 0, Replayed: len(cases) > 0 && options.Replay != nil}
		if !c.Declared && !c.Replayed {
			inputs.PoisonOutputs(program, set.Data, len(cases))
		}
		cases = append(cases, c)
	}
	if len(cases) == 1 { // the program reads nothing, but a kernel must still write its zeros
		set := inputs.Set{Name: "dirty outputs", Data: cases[0].Clone()}
		inputs.PoisonOutputs(program, set.Data, 1)
		cases = append(cases, &testCase{Set: set})
	}
	cases, skipped, err := judge.ExpectAll(ctx, cases)
	if err != nil {
		return nil, err
	}
	r := &Reference{program: program, cases: cases, unchecked: unchecked, long: judge.Long()}
	for _, set := range skipped {
		r.skipped = append(r.skipped, SkippedSet(set))
	}
	return r, nil
}

// Notes says where the expected outputs came from, unless they are simply the interpreter's.
func (r *Reference) Notes() []string {
	var notes []string
	for _, c := range r.cases {
		notes = withNote(notes, c.Note)
	}
	return notes
}

// SkippedSet is an input set for which the program itself has no result.
type SkippedSet struct {
	Name   string
	Reason error // a *compiler.RuntimeError, or compiler.ErrStepBudget
}

// Expected returns the program's buffers after a run on set, which it leaves unchanged. They are the interpreter's,
// unless the program's hand-written loops take over about a billion steps. They then come from two differently built
// kernels of uirjit's that agree, and note says so. The errors are those of [compiler.Program.Interpret].
func Expected(ctx context.Context, program *compiler.Program, set InputSet) (want []compiler.Data, note string, err error) {
	return oracle.Unbounded(ctx, program, inputs.Set(set))
}

// withNote adds a note to a report's list, unless it is empty or already there.
func withNote(notes []string, note string) []string {
	if note == "" || slices.Contains(notes, note) {
		return notes
	}
	return append(notes, note)
}

// first returns the cases with c moved to the front.
func first(c *testCase, cases []*testCase) []*testCase {
	others := slices.DeleteFunc(slices.Clone(cases), func(other *testCase) bool { return other == c })
	return append([]*testCase{c}, others...)
}
