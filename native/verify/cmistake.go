package verify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
)

// tryMistakes explains wrong numbers by how the kernel does on the other input sets too.
func (c *cCheck) tryMistakes(ctx context.Context, t *trial) (*Finding, error) {
	if c.byThreshold() {
		return nil, nil
	}
	trials, err := c.survey(ctx, t)
	if err != nil {
		return nil, err
	}
	t.survey = trials
	if hint := diagnosis.UsesDeclared(ctx, c.program, trials, !c.Reference.long); hint != "" {
		return c.blame(t, DeclaredOnly, hint), nil
	}
	hint, err := c.nameMistakes(ctx, trials)
	slot := c.indexOf(Compare(c.program, t.got, t.Want).Buffer.Slot)
	switch {
	case err != nil:
		return nil, err
	case hint != "":
		finding := c.blame(t, WrongResult, hint)
		finding.named = true
		return finding, nil
	case t.got[slot].DType != compiler.Bool && diagnosis.WrongOnlyBy(trials, slot, func(t diagnosis.Outcome) compiler.Data { return t.Data[slot] }):
		return c.blame(t, NeverWritten, unwrittenHint), nil
	}
	return c.blame(t, WrongResult, diagnosis.Symptom(trials, slot)), nil
}

func (c *cCheck) indexOf(slot int64) int {
	return slices.IndexFunc(c.program.Buffers(), func(b compiler.Buffer) bool { return b.Slot == slot })
}

// survey returns the failed trial, and then trials of its build on as many other cases as time allows.
func (c *cCheck) survey(ctx context.Context, failure *trial) ([]diagnosis.Outcome, error) {
	trials := []diagnosis.Outcome{failure.outcome()}
	err := c.withWorker(ctx, failure.build, func(call caller) error {
		start := time.Now()
		for _, tc := range first(failure.testCase, c.Reference.cases)[1:] {
			t, err := call(tc, plainest)
			if err != nil || t.fault != nil {
				return err
			}
			if trials = append(trials, t.keep().outcome()); time.Since(start) > c.ownBudget()/5 {
				break
			}
		}
		return nil
	})
	return trials, err
}

func (t *trial) outcome() diagnosis.Outcome {
	return diagnosis.Outcome{Case: t.testCase, Got: t.got, Wrong: t.wrong}
}

// nameMistakes returns a hint that names the usual mistake behind the first outcome, or "".
func (c *cCheck) nameMistakes(ctx context.Context, outcomes []diagnosis.Outcome) (string, error) {
	if c.Reference.long {
		if suspects := c.program.Mistakes(); len(suspects) > 0 {
			c.skip("the usual mistakes, such as %v: the loops are too long to interpret with each", suspects[0])
		}
		return "", nil
	}
	bounded, cancel := context.WithTimeout(ctx, 3*defaultHeaders().Time)
	defer cancel()
	hint, err := diagnosis.NameMistakes(bounded, c.program, outcomes)
	if errors.Is(err, context.DeadlineExceeded) {
		c.skip("some of the usual mistakes: interpreting the program with each took too long")
		err = ctx.Err()
	}
	return hint, err
}
