package diagnosis

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/loader"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// A theory is a set of mistakes, with how well it accounts for the outcomes.
type theory struct {
	mistakes   []compiler.Mistake
	reproduced []bool // for each outcome
	hits       int    // wrong outcomes whose bits it gives
	misses     int    // wrong outcomes in which it would show, but gives other bits
	agreeing   int    // elements that it gives as the kernel does, in the outcome that it was made for
}

// holds allows few misses, because two orders of summing often round alike by luck.
func (t theory) holds() bool { return t.hits > 0 && t.hits >= 5*t.misses }

func (t theory) betterThan(other theory) bool {
	return t.hits > 0 && (other.hits == 0 || t.hits-t.misses > other.hits-other.misses)
}

type search struct {
	program  *compiler.Program
	suspects []compiler.Mistake
	outcomes []Outcome
}

// NameMistakes returns a hint that names the mistakes behind the first outcome, and then those that other outcomes
// need as well, or "". Together they must give the kernel's very bits on nearly every outcome, and on each that it got
// right. If ctx ends first, the hint is the best that was found by then.
func NameMistakes(ctx context.Context, program *compiler.Program, outcomes []Outcome) (string, error) {
	// Where all edges meet so do all mistakes, known or not.
	outcomes = append(outcomes[:1:1], slices.DeleteFunc(slices.Clone(outcomes[1:]), func(t Outcome) bool {
		return strings.HasPrefix(t.Name, inputs.AllEdges)
	})...)
	s := search{program, program.Mistakes(), outcomes}
	var known theory
	for _, outcome := range outcomes {
		known.reproduced = append(known.reproduced, !outcome.Wrong)
	}
	var lines []string
	var hint string
	const mostUnexplained = 2
	for i, unexplained := 0, 0; i < len(outcomes) && unexplained < mostUnexplained && ctx.Err() == nil; i++ {
		if known.reproduced[i] {
			continue
		}
		wider := s.widen(ctx, known, i)
		if wider.hits == 0 && i == 0 {
			break
		} else if wider.hits == 0 {
			unexplained++
			continue
		}
		lines = append(lines, describe(wider.mistakes[len(known.mistakes):], outcomes[i].Name, i == 0)...)
		if known = wider; known.holds() {
			hint = strings.Join(lines, "\n  hint: ")
		}
	}
	return hint, ctx.Err()
}

func describe(mistakes []compiler.Mistake, set string, isFirst bool) (lines []string) {
	for i, m := range mistakes {
		switch {
		case !isFirst:
			lines = append(lines, fmt.Sprintf("on inputs %q there is also %v: %s", set, m, m.Advice()))
		case len(mistakes) == 1:
			lines = append(lines, fmt.Sprintf("the cause is %v, which gives these very bits: %s", m, m.Advice()))
		case i == 0:
			lines = append(lines, fmt.Sprintf("%d mistakes together give these very bits. One is %v: %s", len(mistakes), m, m.Advice()))
		default:
			lines = append(lines, fmt.Sprintf("another is %v: %s", m, m.Advice()))
		}
	}
	return lines
}

// widen adds to what is known the fewest mistakes that reproduce one more outcome: any one, or else several idiomatic
// ones, or else any one beside the idiomatic ones that came closest. It returns a theory with no hits if none does.
func (s search) widen(ctx context.Context, known theory, target int) (best theory) {
	closest := s.weigh(ctx, known, known.mistakes, target)
	try := func(sets [][]compiler.Mistake) (done bool) {
		theories := make([]theory, len(sets))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, set := range sets {
			group.Go(func() error {
				theories[i] = s.weigh(ctx, known, set, target)
				return nil
			})
		}
		group.Wait()
		for _, t := range theories {
			if t.betterThan(best) {
				best = t
			}
			if t.agreeing > closest.agreeing && t.mistakes[len(t.mistakes)-1].Idiomatic() {
				closest = t
			}
		}
		return best.holds()
	}
	if try(withOneMore(known.mistakes, s.suspects)) {
		return best
	}
	const mostSets = 256
	idiomatic := slices.DeleteFunc(slices.Clone(s.suspects), func(m compiler.Mistake) bool { return !m.Idiomatic() })
	for sets, tried := withOneMore(known.mistakes, idiomatic), 0; len(sets) > 0 && tried < mostSets; tried += len(sets) {
		var larger [][]compiler.Mistake
		for _, set := range sets {
			larger = append(larger, withOneMore(set, idiomatic[slices.Index(idiomatic, set[len(set)-1])+1:])...)
		}
		if sets = larger[:min(len(larger), mostSets)]; try(sets) {
			return best
		}
	}
	if len(closest.mistakes) > len(known.mistakes) {
		try(withOneMore(closest.mistakes, s.suspects))
	}
	return best
}

// withOneMore returns the set with each of the mistakes in turn, but for those that it has in another variant.
func withOneMore(set, mistakes []compiler.Mistake) (sets [][]compiler.Mistake) {
	for _, m := range mistakes {
		if !slices.ContainsFunc(set, func(other compiler.Mistake) bool { return other.String() == m.String() }) {
			sets = append(sets, append(slices.Clone(set), m))
		}
	}
	return sets
}

// weigh gives no hits to mistakes that fail to reproduce the target, or any outcome that the known ones reproduce.
func (s search) weigh(ctx context.Context, known theory, mistakes []compiler.Mistake, target int) theory {
	interpret := func(outcome Outcome) []compiler.Data {
		data := outcome.Clone()
		if ctx.Err() != nil || s.program.InterpretMistaken(ctx, data, mistakes, loader.MathFunction) != nil {
			return nil
		}
		return data
	}
	refuted := theory{mistakes: mistakes}
	first := interpret(s.outcomes[target])
	if first == nil {
		return refuted
	}
	if mismatch := compare.Results(s.program, s.outcomes[target].Got, first); mismatch != nil {
		refuted.agreeing = mismatch.Buffer.Len - mismatch.Count
		return refuted
	}
	t := theory{mistakes: mistakes, reproduced: make([]bool, len(s.outcomes))}
	for i, outcome := range s.outcomes {
		data := first
		if i != target {
			data = interpret(outcome)
		}
		switch t.reproduced[i] = compare.Results(s.program, outcome.Got, data) == nil; {
		case ctx.Err() != nil:
			return refuted
		case t.reproduced[i] && outcome.Wrong:
			t.hits++
		case t.reproduced[i]:
		case known.reproduced[i]:
			return refuted
		case compare.Results(s.program, outcome.Want, data) != nil:
			t.misses++
		}
	}
	return t
}

// trappedOperators pairs what a fault says with the operators of C that raise it, as mistakes spell them.
var trappedOperators = []struct{ fault, mistake *regexp.Regexp }{
	{regexp.MustCompile(`division by zero`), regexp.MustCompile(`^C's [/%] `)},
	{regexp.MustCompile(`\) index -\d+, `), regexp.MustCompile(`^C's % `)},
	{regexp.MustCompile(`^a shift`), regexp.MustCompile(`^C's << `)},
	{regexp.MustCompile(`^a cast to an integer`), regexp.MustCompile(`^C's cast `)},
}

// OperatorHint says what the program's own op gives where C's operator has trapped, or is "".
func OperatorHint(program *compiler.Program, fault string) string {
	var lines []string
	for _, operator := range trappedOperators {
		if !operator.fault.MatchString(fault) {
			continue
		}
		for _, m := range program.Mistakes() {
			if operator.mistake.MatchString(m.String()) {
				lines = append(lines, fmt.Sprintf("look for %v: %s", m, m.Advice()))
			}
		}
	}
	return strings.Join(slices.Compact(lines), "\n  hint: ")
}
