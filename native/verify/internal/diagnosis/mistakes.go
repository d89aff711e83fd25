package diagnosis

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// NameMistakes returns a hint that names the mistake behind the first outcome, or "". It adds a second if that explains
// outcomes which the first does not, since one careless max gets both NaN and signed zeros wrong. If ctx
// ends first, the hint is the best that was found by then.
func NameMistakes(ctx context.Context, program *compiler.Program, outcomes []Outcome) (string, error) {
	// Where all edges meet so do all mistakes, and no single one gives the kernel's bits.
	outcomes = append(outcomes[:1:1], slices.DeleteFunc(slices.Clone(outcomes[1:]), func(t Outcome) bool {
		return strings.HasPrefix(t.Name, inputs.AllEdges)
	})...)
	cause, err := likeliestMistake(ctx, program, outcomes)
	if !cause.holds() {
		return "", err
	}
	hint := fmt.Sprintf("the cause is %v, which gives these very bits: %s", cause.mistake, cause.mistake.Advice())
	if len(cause.unexplained) == 0 || err != nil {
		return hint, err
	}
	other, err := likeliestMistake(ctx, program, cause.unexplained)
	if other.holds() && other.mistake.String() != cause.mistake.String() {
		hint += fmt.Sprintf("\n  hint: on inputs %q there is also %v: %s", cause.unexplained[0].Name, other.mistake, other.mistake.Advice())
	}
	return hint, err
}

// evidence is how well one mistake accounts for some outcomes.
type evidence struct {
	mistake     compiler.Mistake
	hits        int       // wrong outcomes whose bits it gives
	misses      int       // outcomes in which it would show, but gives other bits
	unexplained []Outcome // wrong outcomes in which it would not show
}

// holds allows few misses, because two orders of summing often round alike by luck.
func (e evidence) holds() bool { return e.hits > 0 && e.hits >= 5*e.misses }

func (e evidence) score() int {
	if !e.holds() {
		return 0
	}
	return e.hits - e.misses
}

// likeliestMistake returns the mistake that reproduces the first outcome and the most others.
func likeliestMistake(ctx context.Context, program *compiler.Program, outcomes []Outcome) (evidence, error) {
	mistakes := program.Mistakes()
	if len(mistakes) == 0 {
		return evidence{}, nil
	}
	all := make([]evidence, len(mistakes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, mistake := range mistakes {
		group.Go(func() (err error) {
			all[i], err = weigh(ctx, program, mistake, outcomes)
			return err
		})
	}
	err := group.Wait()
	return slices.MaxFunc(all, func(a, b evidence) int { return a.score() - b.score() }), err
}

// weigh gives up on a mistake that does not reproduce the first outcome.
func weigh(ctx context.Context, program *compiler.Program, mistake compiler.Mistake, outcomes []Outcome) (evidence, error) {
	e := evidence{mistake: mistake}
	for _, t := range outcomes {
		mistaken := t.Clone()
		err := program.Interpret(ctx, mistaken, compiler.InterpretOptions{Mistake: mistake})
		switch {
		case ctx.Err() != nil:
			return e, ctx.Err()
		case err == nil && compare.Results(program, t.Got, mistaken) == nil:
			if t.Wrong {
				e.hits++
			}
		case e.hits == 0:
			return e, nil
		case err != nil || compare.Results(program, t.Want, mistaken) != nil:
			e.misses++
		default:
			e.unexplained = append(e.unexplained, t)
		}
	}
	return e, nil
}
