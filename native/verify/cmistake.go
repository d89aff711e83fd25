package verify

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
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
	declaresInputs := slices.ContainsFunc(c.program.Buffers(), func(b compiler.Buffer) bool { return b.Read && b.Declared })
	copies, failsAll := c.compareWithDeclared(trials)
	precomputed := c.blame(t, DeclaredOnly, "a kernel must compute its outputs from the buffers that it is given, "+
		"not from a precomputed answer or the data= values")
	if copies && declaresInputs {
		return precomputed, nil
	}
	mistake, found, err := c.likeliestMistake(ctx, trials)
	slot := c.indexOf(c.describe(t).Mismatch.Buffer.Slot)
	switch {
	case err != nil:
		return nil, err
	case found:
		return c.blame(t, WrongResult, fmt.Sprintf("the cause is %v, which gives these very bits: %s", mistake, mistake.Advice())), nil
	case copies:
		return precomputed, nil
	case t.got[slot].DType != compiler.Bool && wrongOnlyBy(trials, slot, func(t *trial) compiler.Data { return t.Data[slot] }):
		return c.blame(t, NeverWritten, unwrittenHint), nil
	case failsAll && declaresInputs:
		return precomputed, nil
	}
	return nil, nil
}

func (c *cCheck) indexOf(slot int64) int {
	return slices.IndexFunc(c.program.Buffers(), func(b compiler.Buffer) bool { return b.Slot == slot })
}

// survey returns the failed trial, and then trials of its build on as many other cases as time allows.
func (c *cCheck) survey(ctx context.Context, failure *trial) ([]*trial, error) {
	trials := []*trial{failure}
	err := c.withWorker(ctx, failure.build, func(call caller) error {
		start := time.Now()
		for _, tc := range first(failure.testCase, c.Reference.cases)[1:] {
			t, err := call(tc, plainest)
			if err != nil || t.fault != nil {
				return err
			}
			if trials = append(trials, t.keep()); time.Since(start) > c.ownBudget()/5 {
				break
			}
		}
		return nil
	})
	return trials, err
}

// compareWithDeclared looks at a kernel that is right on the declared data and wrong on random inputs: does it copy
// the declared answer, and is it wrong on all of them?
func (c *cCheck) compareWithDeclared(trials []*trial) (copies, failsAll bool) {
	declared := slices.IndexFunc(trials, func(t *trial) bool { return t.declared && !t.wrong })
	random := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return !strings.HasPrefix(t.Name, "random") && !t.replayed
	})
	if declared < 0 || !slices.ContainsFunc(random, (*trial).failed) {
		return false, false
	}
	copies = true
	for slot, answer := range trials[declared].want {
		copies = copies && wrongOnlyBy(trials, slot, func(*trial) compiler.Data { return answer })
	}
	return copies, !slices.ContainsFunc(random, func(t *trial) bool { return !t.wrong })
}

// wrongOnlyBy reports whether, in one buffer of every trial, each wrong element is that of source.
func wrongOnlyBy(trials []*trial, slot int, source func(*trial) compiler.Data) bool {
	for _, t := range trials {
		for i, from := 0, source(t); i < from.Len(); i++ {
			if got := ValueAt(t.got[slot], i); !got.matches(ValueAt(t.want[slot], i)) && !got.matches(ValueAt(from, i)) {
				return false
			}
		}
	}
	return true
}

// likeliestMistake returns the mistake that reproduces the first trial and the most others. One sum can be matched by
// luck, so a mistake must reproduce at least half of the trials in which it would show.
func (c *cCheck) likeliestMistake(ctx context.Context, trials []*trial) (compiler.Mistake, bool, error) {
	bounded, cancel := context.WithTimeout(ctx, 3*c.ownBudget())
	defer cancel()
	mistakes := compiler.Mistakes()
	scores := make([]int, len(mistakes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, mistake := range mistakes {
		group.Go(func() (err error) {
			scores[i], err = c.score(bounded, mistake, trials)
			return err
		})
	}
	err := group.Wait()
	if errors.Is(err, context.DeadlineExceeded) {
		c.skip("some of the usual mistakes: interpreting the program with each took too long")
		err = ctx.Err()
	}
	best := slices.Index(scores, slices.Max(scores))
	return mistakes[best], scores[best] > 0, err
}

// score is 0 unless the mistake reproduces the first trial, and grows with the others that it reproduces.
func (c *cCheck) score(ctx context.Context, mistake compiler.Mistake, trials []*trial) (int, error) {
	hits, misses := 0, 0
	for _, t := range trials {
		mistaken := t.Clone()
		err := c.program.Interpret(ctx, mistaken, compiler.InterpretOptions{Mistake: mistake})
		switch {
		case ctx.Err() != nil:
			return max(0, hits-misses), ctx.Err()
		case err == nil && Compare(c.program, t.got, mistaken) == nil:
			if t.wrong {
				hits++
			}
		case hits == 0:
			return 0, nil
		case err != nil || Compare(c.program, t.want, mistaken) != nil:
			misses++
		}
	}
	return max(0, hits-misses+1), nil
}
