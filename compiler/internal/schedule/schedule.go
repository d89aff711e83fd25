// Package schedule applies schedules to loop nests, and alone decides which of them are legal.
//
// A nest says what to compute, and its schedule says how. A schedule is a list of steps that name the nest's loops by
// number, so it is plain data that can be printed, parsed, stored, and applied to any nest with the same Key. Each step
// checks that it keeps every bit of the result, and otherwise returns an error. Nothing here asks whether a step is
// worth taking; that is the job of package tune.
//
// Some steps make new nests, such as the one that fills a temporary. Each of those gets a schedule of its own.
//
// docs/schedules.md is the reference for the steps and their text.
package schedule

import (
	"fmt"
	"slices"
)

// Axis names a loop. A nest's output loops are numbered from 1, outermost first, and the loops of its folds follow. A
// step that makes a loop gives it an unused number, and no number ever changes. The zero Axis names no loop.
type Axis int

func (a Axis) String() string { return fmt.Sprintf("a%d", int(a)) }

// Value names a part of a nest's expression. The nodes are numbered from 1, each after its operands.
type Value int

// Output names all that a nest stores.
const Output Value = 0

func (v Value) String() string {
	if v == Output {
		return "output"
	}
	return fmt.Sprintf("v%d", int(v))
}

// Schedule is a list of steps, which are applied in order. The empty schedule leaves a nest as it is.
type Schedule []Step

// Step is one change to how a nest runs.
type Step interface {
	// syntax walks the step's text form, and returns the step with any fields that t has read.
	syntax(t *text) Step
	// apply makes the change, or says why it is illegal.
	apply(s *state) error
}

// steps has one step of each kind.
var steps = []Step{
	Split{}, Cut{}, Reorder{}, Merge{}, Unroll{}, Vectorize{}, Stage{}, Spill{}, SplitFold{}, ExactSum{}, Fuse{}, Shrink{},
	Join{}, Strips{}, Carry{}, Reschedule{}, Stream{}, Interleave{}, Prefetch{}, Parallelize{},
}

// Find returns the first step of type S in a schedule.
func Find[S Step](schedule Schedule) (step S, found bool) {
	for _, s := range schedule {
		if step, found = s.(S); found {
			break
		}
	}
	return step, found
}

// Has reports whether a schedule has a step of type S.
func Has[S Step](schedule Schedule) bool {
	_, found := Find[S](schedule)
	return found
}

// Pass is one of the compiler's passes that apply schedules.
type Pass uint8

const (
	// Reordering leads to plain C, which has no vectors and starts no threads of its own accord.
	Reordering Pass = iota
	// Partitioning only cuts nests into simpler ones, which Tuning then schedules.
	Partitioning
	// Tuning takes every step.
	Tuning
)

func (p Pass) allows(step Step) bool {
	switch step.(type) {
	case Cut, Unroll, Reschedule:
		return true
	case Parallelize:
		return p != Reordering
	case Split, Reorder, Stage, Spill, SplitFold:
		return p != Partitioning
	}
	return p == Tuning
}

// isFinal reports whether a step only says how the finished loops run. No other kind of step may follow one that does.
func isFinal(step Step) bool {
	switch step.(type) {
	case Reschedule, Stream, Interleave, Prefetch, Parallelize:
		return true
	}
	return false
}

// each calls apply for each step that may stand where it does, and names the step in any error.
func (schedule Schedule) each(pass Pass, apply func(Step) error) error {
	for i, step := range schedule {
		var err error
		switch {
		case !pass.allows(step):
			err = fmt.Errorf("this pass takes no such step")
		case len(schedule) > 1 && Has[Join](schedule):
			err = errJoinsAlone
		case i > 0 && Has[Strips](schedule[i:i+1]):
			err = fmt.Errorf("it must be the first step")
		case !isFinal(step) && i > 0 && isFinal(schedule[i-1]):
			err = fmt.Errorf("it must come before %q", schedule[i-1:i])
		case isFinal(step) && slices.ContainsFunc(schedule[:i], func(earlier Step) bool { return Name(earlier) == Name(step) }):
			err = fmt.Errorf("a schedule takes it only once")
		default:
			err = apply(step)
		}
		if err != nil {
			return fmt.Errorf("step %d, %q: %w", i+1, Schedule{step}, err)
		}
	}
	return nil
}
