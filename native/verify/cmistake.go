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
	hint, err := c.nameMistakes(ctx, trials)
	slot := c.indexOf(c.describe(t).Mismatch.Buffer.Slot)
	switch {
	case err != nil:
		return nil, err
	case hint != "":
		return c.blame(t, WrongResult, hint), nil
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

// nameMistakes returns a hint that names the mistake behind the first trial, or "". It adds a second if that explains
// trials which the first does not, since one careless max gets both NaN and signed zeros wrong.
func (c *cCheck) nameMistakes(ctx context.Context, trials []*trial) (string, error) {
	// Where all edges meet so do all mistakes, and no single one gives the kernel's bits.
	trials = append(trials[:1:1], slices.DeleteFunc(slices.Clone(trials[1:]), func(t *trial) bool {
		return strings.HasPrefix(t.Name, allEdges)
	})...)
	cause, err := c.likeliestMistake(ctx, trials)
	if err != nil || !cause.holds() {
		return "", err
	}
	hint := fmt.Sprintf("the cause is %v, which gives these very bits: %s", cause.mistake, cause.mistake.Advice())
	if len(cause.unexplained) == 0 {
		return hint, nil
	}
	other, err := c.likeliestMistake(ctx, cause.unexplained)
	if other.holds() && other.mistake.String() != cause.mistake.String() {
		hint += fmt.Sprintf("\n  hint: on inputs %q there is also %v: %s", cause.unexplained[0].Name, other.mistake, other.mistake.Advice())
	}
	return hint, err
}

// evidence is how well one mistake accounts for some trials.
type evidence struct {
	mistake     compiler.Mistake
	hits        int      // wrong trials whose bits it gives
	misses      int      // trials in which it would show, but gives other bits
	unexplained []*trial // wrong trials in which it would not show
}

// holds allows few misses, because two orders of summing often round alike by luck.
func (e evidence) holds() bool { return e.hits > 0 && e.hits >= 5*e.misses }

func (e evidence) score() int {
	if !e.holds() {
		return 0
	}
	return e.hits - e.misses
}

// likeliestMistake returns the mistake that reproduces the first trial and the most others.
func (c *cCheck) likeliestMistake(ctx context.Context, trials []*trial) (evidence, error) {
	bounded, cancel := context.WithTimeout(ctx, 3*c.ownBudget())
	defer cancel()
	mistakes := compiler.Mistakes()
	all := make([]evidence, len(mistakes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, mistake := range mistakes {
		group.Go(func() (err error) {
			all[i], err = c.weigh(bounded, mistake, trials)
			return err
		})
	}
	err := group.Wait()
	if errors.Is(err, context.DeadlineExceeded) {
		c.skip("some of the usual mistakes: interpreting the program with each took too long")
		err = ctx.Err()
	}
	return slices.MaxFunc(all, func(a, b evidence) int { return a.score() - b.score() }), err
}

// weigh gives up on a mistake that does not reproduce the first trial.
func (c *cCheck) weigh(ctx context.Context, mistake compiler.Mistake, trials []*trial) (evidence, error) {
	e := evidence{mistake: mistake}
	for _, t := range trials {
		mistaken := t.Clone()
		err := c.program.Interpret(ctx, mistaken, compiler.InterpretOptions{Mistake: mistake})
		switch {
		case ctx.Err() != nil:
			return e, ctx.Err()
		case err == nil && Compare(c.program, t.got, mistaken) == nil:
			if t.wrong {
				e.hits++
			}
		case e.hits == 0:
			return e, nil
		case err != nil || Compare(c.program, t.want, mistaken) != nil:
			e.misses++
		default:
			e.unexplained = append(e.unexplained, t)
		}
	}
	return e, nil
}
