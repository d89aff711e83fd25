package verify

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/worker"
)

// ReferenceOptions chooses the input sets of a [Reference].
type ReferenceOptions struct {
	Seed   uint64
	Replay *InputSet // if not nil, the only set after the declared one
}

// Reference is a program's input sets with the interpreter's outputs, computed once for any number of kernels. It is
// safe for concurrent use.
type Reference struct {
	program *compiler.Program
	cases   []*testCase
	skipped []SkippedSet
	partial bool // the later sets are left out, for want of memory
}

// A Reference holds every set at once, so a program with huge buffers gets only the first few.
const (
	referenceBytes = 1 << 30
	leastSets      = 3
)

// A testCase is an input set and the outputs that it must give.
type testCase struct {
	InputSet
	want     []compiler.Data
	declared bool
	replayed bool
}

// NewReference interprets the program on its [InputSets].
func NewReference(ctx context.Context, program *compiler.Program, options ReferenceOptions) (*Reference, error) {
	return newReference(ctx, program, options, referenceBytes)
}

func newReference(ctx context.Context, program *compiler.Program, options ReferenceOptions, maxBytes int) (*Reference, error) {
	var cases []*testCase
	partial, setBytes := false, worker.FrameBytes(program.Buffers())
	for set, err := range chosenSets(program, options.Seed, options.Replay) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if partial = len(cases) >= leastSets && len(cases)*setBytes >= maxBytes; partial {
			break
		}
		c := &testCase{InputSet: set, declared: len(cases) == 0, replayed: len(cases) > 0 && options.Replay != nil}
		if !c.declared && !c.replayed {
			poisonOutputs(program, set.Data, len(cases))
		}
		cases = append(cases, c)
	}
	if len(cases) == 1 { // the program reads nothing, but a kernel must still write its zeros
		set := InputSet{"dirty outputs", cases[0].Clone()}
		poisonOutputs(program, set.Data, 1)
		cases = append(cases, &testCase{InputSet: set})
	}
	judge := &oracle{program: program}
	cases, skipped, err := judge.expectAll(ctx, cases)
	if err != nil {
		return nil, err
	}
	return &Reference{program, cases, skipped, partial}, nil
}

// poisonByte makes a float and an integer so large that adding to it shows.
const poisonByte = 0x5e

func isPureOutput(buffer compiler.Buffer) bool { return buffer.Written && !buffer.Read }

func fill(data compiler.Data, value byte) {
	for i := range data.Bytes {
		data.Bytes[i] = value
	}
}

// poisonOutputs fills the buffers that the program only writes, so that a kernel cannot count on finding zeros there.
// Bools have no value to spare, and take turns.
func poisonOutputs(program *compiler.Program, data []compiler.Data, turn int) {
	for i, buffer := range program.Buffers() {
		switch {
		case isPureOutput(buffer) && buffer.DType == compiler.Bool:
			fill(data[i], byte(turn%2))
		case isPureOutput(buffer):
			fill(data[i], poisonByte)
		}
	}
}

// expectAll sets what each case wants, and sorts out those on which the program has no result.
func (o *oracle) expectAll(ctx context.Context, cases []*testCase) (kept []*testCase, skipped []SkippedSet, err error) {
	skips := make([]*SkippedSet, len(cases))
	expect := func(o *oracle, i int) (err error) {
		c := cases[i]
		c.want, skips[i], err = o.expect(ctx, c.InputSet)
		for slot, want := range c.want {
			if bytes.Equal(want.Bytes, c.Data[slot].Bytes) {
				c.want[slot] = c.Data[slot] // one copy is enough to keep
			}
		}
		return err
	}
	// Once the budget is known, sets are independent, unless inputs steer the program and can overrun it.
	steered := slices.ContainsFunc(o.program.Buffers(), isControlBuffer)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(cases) && err == nil; i++ {
		if own := *o; own.steps == 0 || steered {
			err = expect(o, i)
		} else {
			group.Go(func() error { return expect(&own, i) })
		}
	}
	if err = cmp.Or(err, group.Wait()); err != nil {
		return nil, nil, err
	}
	for i, c := range cases {
		if skips[i] != nil {
			skipped = append(skipped, *skips[i])
		} else {
			kept = append(kept, c)
		}
	}
	return kept, skipped, nil
}

// first returns the cases with c moved to the front.
func first(c *testCase, cases []*testCase) []*testCase {
	others := slices.DeleteFunc(slices.Clone(cases), func(other *testCase) bool { return other == c })
	return append([]*testCase{c}, others...)
}
