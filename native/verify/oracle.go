package verify

import (
	"context"
	"errors"

	"github.com/uirjit/uirjit/compiler"
)

// An input can steer a loop, so a set may be far more work than the program usually is. The default budget for a set is
// therefore small, about a second at most, unless the program proves to be large by overrunning that before any set has
// finished. Each overrun after that quarters the budget, which bounds the time that all of them waste together.
const (
	leastSteps = 1 << 20
	smallSteps = 1 << 26
	largeSteps = 1 << 34
)

// oracle interprets one program's input sets in turn, each under a step budget.
type oracle struct {
	program    *compiler.Program
	fixedSteps int64 // if not 0, the budget of every set
	steps      int64 // else the next set's, or 0 while the program's size is unknown
}

// expect returns the buffers after the program has run on set, or else the reason to skip the set.
func (o *oracle) expect(ctx context.Context, set InputSet) (want []compiler.Data, skipped *SkippedSet, err error) {
	interpret := func(steps int64) (overran bool) {
		want = set.Clone()
		err = o.program.Interpret(ctx, want, compiler.InterpretOptions{MaxSteps: steps})
		return errors.Is(err, compiler.ErrStepBudget)
	}
	switch {
	case o.fixedSteps != 0:
		interpret(o.fixedSteps)
	case o.steps == 0 && !interpret(smallSteps):
		if err == nil {
			o.steps = smallSteps
		}
	default:
		if o.steps == 0 {
			o.steps = largeSteps
		}
		if interpret(o.steps) {
			o.steps = max(o.steps/4, leastSteps)
		}
	}
	if _, undefined := errors.AsType[*compiler.RuntimeError](err); undefined || errors.Is(err, compiler.ErrStepBudget) {
		return nil, &SkippedSet{set.Name, err}, nil
	}
	return want, nil, err
}

// SkippedSet is an input set for which the program itself has no result.
type SkippedSet struct {
	Name   string
	Reason error // a *compiler.RuntimeError, or compiler.ErrStepBudget
}
