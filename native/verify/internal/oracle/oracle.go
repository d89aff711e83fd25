// Package oracle says what a program must give on a set of inputs. The interpreter decides, unless the program's
// hand-written loops are too long for it. Every choice here goes by a count of steps and never by the clock, so that
// a verdict is the same on any machine and under any load.
package oracle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// An input can steer a loop, so a set may be far more work than the program usually is. The default budget for a set is
// therefore small, unless the program is known to be large, or proves so by overrunning that before any set has
// finished. Each overrun after that quarters the budget, which bounds the time that all of them waste together.
const (
	leastSteps = 1 << 20
	smallSteps = 1 << 26
	largeSteps = 1 << 34
)

// These limits are on the steps of hand-written loops. Whole tensors always stay with the interpreter, which is quicker
// on them than unoptimized C.
const (
	interpretedSteps = 1 << 30 // the most for a set that is interpreted: two or three seconds
	kernelSteps      = 1 << 38 // the most for a set that kernels compute, since nothing can stop one
	suiteSteps       = 6 << 30 // what all the sets of a program may take together, on the interpreter
	kernelSpeedUp    = 4       // of the two kernels over the interpreter
	mostKernelSets   = 8       // too few for subnormals, on which a right kernel of this size might pass its time limit
	leastSets        = 3       // however long they take
)

// Oracle computes the outputs of one program's input sets, each under a step budget.
type Oracle struct {
	program    *compiler.Program
	usualSteps int64 // of its loops, on ordinary inputs
	fixedSteps int64 // if not 0, the budget of every set
	steps      int64 // else the next set's, or 0 while the program's size is unknown
}

// Case is an input set and the outputs that it must give.
type Case struct {
	inputs.Set
	Want               []compiler.Data
	Note               string // where Want came from, unless it is simply the interpreter's
	Declared, Replayed bool
}

// Skipped is an input set for which the program itself has no result.
type Skipped struct {
	Name   string
	Reason error // a *compiler.RuntimeError, or compiler.ErrStepBudget
}

// New returns an oracle for the program. If maxSteps is not 0, it interprets every set under that budget.
func New(ctx context.Context, program *compiler.Program, maxSteps int64) (*Oracle, error) {
	o := &Oracle{program: program, fixedSteps: maxSteps}
	if maxSteps != 0 {
		return o, nil
	}
	set, err := inputs.Declared(program)
	if err != nil {
		return nil, err
	}
	o.usualSteps = loopSteps(ctx, program, set)
	if o.steered() {
		if set, err = inputs.Filled(program, inputs.Signed, 0); err != nil {
			return nil, err
		}
		o.usualSteps = max(o.usualSteps, loopSteps(ctx, program, set))
	}
	if o.usualSteps > smallSteps {
		o.steps = largeSteps
	}
	return o, nil
}

// loopSteps is 0 if the steps cannot be counted. The interpreter then meets the same error, and reports it.
func loopSteps(ctx context.Context, program *compiler.Program, set inputs.Set) int64 {
	steps, _ := program.LoopSteps(ctx, set.Data)
	return steps
}

func (o *Oracle) steered() bool {
	return slices.ContainsFunc(o.program.Buffers(), func(b compiler.Buffer) bool { return b.Control })
}

// Long reports whether the program's loops are usually too long to interpret.
func (o *Oracle) Long() bool { return o.usualSteps > interpretedSteps }

// Sets yields the declared data, and then the set to replay, or else as many others as the program's work allows.
// It also returns what a report must say of those that are left out.
func (o *Oracle) Sets(seed uint64, replay *inputs.Set) (sets iter.Seq2[inputs.Set, error], unchecked []string) {
	if replay != nil {
		return func(yield func(inputs.Set, error) bool) {
			if yield(inputs.Declared(o.program)) {
				yield(*replay, nil)
			}
		}, nil
	}
	runs := suiteSteps / max(o.usualSteps, 1)
	if o.Long() {
		runs = min(suiteSteps*kernelSpeedUp/o.usualSteps, mostKernelSets)
	}
	kept, leftOut := inputs.Suite(o.program).Within(max(runs, leastSets) - 1)
	if len(leftOut) > 0 {
		const named = 16
		names := strings.Join(leftOut[:min(len(leftOut), named)], ", ")
		if len(leftOut) > named {
			names += ", ..."
		}
		unchecked = []string{fmt.Sprintf("%d of %d input sets, since the loops are so long: %s", len(leftOut), 1+len(kept)+len(leftOut), names)}
	}
	return kept.Sets(o.program, seed), unchecked
}

// Expect sets what a case wants, or else returns the reason to skip it.
func (o *Oracle) Expect(ctx context.Context, c *Case) (skipped *Skipped, err error) {
	switch steps := loopSteps(ctx, o.program, c.Set); {
	case o.fixedSteps != 0:
		c.Want, err = interpret(ctx, o.program, c.Set, o.fixedSteps)
	case steps <= interpretedSteps:
		c.Want, err = o.interpret(ctx, c.Set)
	case steps <= kernelSteps && steps/4 <= o.usualSteps:
		c.Want, c.Note, err = byKernels(ctx, o.program, c.Set, largeSteps)
	default:
		err = compiler.ErrStepBudget
	}
	if _, undefined := errors.AsType[*compiler.RuntimeError](err); undefined || errors.Is(err, compiler.ErrStepBudget) {
		return &Skipped{c.Name, err}, nil
	}
	for slot, want := range c.Want {
		if bytes.Equal(want.Bytes, c.Data[slot].Bytes) {
			c.Want[slot] = c.Data[slot] // one copy is enough to keep
		}
	}
	return nil, err
}

// interpret runs a set under the current budget, and adjusts the budget to how that went.
func (o *Oracle) interpret(ctx context.Context, set inputs.Set) ([]compiler.Data, error) {
	if o.steps == 0 {
		want, err := interpret(ctx, o.program, set, smallSteps)
		if err == nil {
			o.steps = smallSteps
		}
		if !errors.Is(err, compiler.ErrStepBudget) {
			return want, err
		}
		o.steps = largeSteps
	}
	want, err := interpret(ctx, o.program, set, o.steps)
	if errors.Is(err, compiler.ErrStepBudget) {
		o.steps = max(o.steps/4, leastSteps)
	}
	return want, err
}

func interpret(ctx context.Context, program *compiler.Program, set inputs.Set, maxSteps int64) ([]compiler.Data, error) {
	want := set.Clone()
	if err := program.Interpret(ctx, want, compiler.InterpretOptions{MaxSteps: maxSteps}); err != nil {
		return nil, err
	}
	return want, nil
}

// ExpectAll sets what each case wants, and sorts out those on which the program has no result.
func (o *Oracle) ExpectAll(ctx context.Context, cases []*Case) (kept []*Case, skipped []Skipped, err error) {
	skips := make([]*Skipped, len(cases))
	// Once the budget is known, sets are independent, unless inputs steer the program and can overrun it.
	independent := !o.steered() || o.Long()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(cases) && err == nil; i++ {
		if own := *o; own.steps != 0 && independent {
			group.Go(func() (err error) {
				skips[i], err = own.Expect(ctx, cases[i])
				return err
			})
		} else {
			skips[i], err = o.Expect(ctx, cases[i])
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

// Unbounded computes the outputs of one set however long that takes, and says where they came from as Case.Note does.
func Unbounded(ctx context.Context, program *compiler.Program, set inputs.Set) (want []compiler.Data, note string, err error) {
	if loopSteps(ctx, program, set) > interpretedSteps {
		return byKernels(ctx, program, set, 0)
	}
	want, err = interpret(ctx, program, set, 0)
	return want, "", err
}
