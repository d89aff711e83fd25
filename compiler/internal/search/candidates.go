package search

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

// varyNest makes candidates that each change the schedule of the sites with one key.
func (s *Search) varyNest(k key, most int) (candidates []*Candidate) {
	type found struct {
		variant
		name string
	}
	// A site can only be asked what is legal while its pass runs.
	var variants []found
	survey, asked := s.steering(), false
	survey.onSite = func(v *visit) {
		if v.key != k || asked {
			return
		}
		asked = true
		for moves := range s.neighbours(v) {
			name := "%" + v.Name() + ": " + moves[0].Name
			if len(moves) > 1 {
				name += ", and " + moves[1].Name
			}
			if !s.untried(name + v.steps.String()) {
				continue
			}
			if varied, ok := v.after(moves...); ok && s.untried(varied.steps.String()) {
				if variants = append(variants, found{varied, name}); len(variants) == most {
					return
				}
			}
		}
	}
	s.current.exhausted = s.lower(survey) != nil || len(variants) < most
	for _, varied := range variants {
		steering := s.steering()
		steering.nests[k] = varied.variant
		candidates = s.offer(candidates, steering, varied.name, varied.moves[len(varied.moves)-1])
	}
	return candidates
}

// neighbours yields each move and, once no single one is left anywhere, pairs of them. Those can cross a valley.
func (s *Search) neighbours(v *visit) iter.Seq[[]*tune.Move] {
	return func(yield func([]*tune.Move) bool) {
		moves := s.moves()
		for _, move := range moves {
			if !yield([]*tune.Move{move}) {
				return
			}
		}
		if !s.pairs {
			return
		}
		firsts := slices.DeleteFunc(slices.Clone(tune.Moves), func(move *tune.Move) bool {
			_, changes := v.after(move)
			return !changes
		})
		for sum := range len(firsts) + len(moves) { // so that no first move takes all the time
			for i, first := range firsts {
				if second := sum - i; second >= 0 && second < len(moves) && !yield([]*tune.Move{first, tune.Moves[second]}) {
					return
				}
			}
		}
	}
}

// varyAll makes candidates that each take one move at every site.
func (s *Search) varyAll(most int) (candidates []*Candidate) {
	for _, move := range s.moves() {
		if len(candidates) == most {
			return candidates
		}
		if !move.Everywhere || !s.untried(move.Name+s.Best.Winners) {
			continue
		}
		moved, changed := s.steering(), map[key]bool{}
		moved.onSite = func(v *visit) {
			if varied, ok := v.after(move); ok {
				v.variant, changed[v.key] = varied, true
			}
		}
		if s.lower(moved) != nil || len(changed) == 0 {
			continue
		}
		// Sites with one key may have gone different ways, so the candidate is what a later lowering would make of this.
		steering := &Steering{choices: moved.taken(), program: moved.program}
		for k, varied := range steering.nests {
			varied.joint = varied.joint || changed[k] && len(changed) > 1
			steering.nests[k] = varied
		}
		candidates = s.offer(candidates, steering, "all nests: "+move.Name, move)
	}
	s.current.exhausted = true
	return candidates
}

// varyValues makes candidates that each fuse one value that is kept, or keep one that is fused.
func (s *Search) varyValues(most int) (candidates []*Candidate) {
	planned := s.Best.planned
	for _, option := range byPromise(planned) {
		if len(candidates) == most {
			return candidates
		}
		keep := planned.Kept[option.Node] == plan.Inlined
		if !s.untried(fmt.Sprint(option.Label, keep)) {
			continue
		}
		steering := s.steering()
		if _, pinned := steering.values[option.Label]; pinned {
			delete(steering.values, option.Label)
		} else {
			steering.values[option.Label] = keep
		}
		candidates = s.offer(candidates, steering, fmt.Sprintf("%%%s: %s", option.Label, fate(keep)), nil)
	}
	s.current.exhausted = true
	return candidates
}

// byPromise lists the values that could go the other way, first the large ones for which it was a close call. It leaves
// out those far larger than anything in memory.
func byPromise(planned *plan.Choices) []plan.Option {
	const maxGrowth = 4
	largest := 0
	for _, n := range slices.Concat(planned.Listing.Buffers, slices.Collect(maps.Keys(planned.Kept))) {
		largest = max(largest, n.Shape.Size())
	}
	stake := func(o plan.Option) float64 {
		closeness := 0.5 // where a rule decided
		if o.Fused > 0 {
			closeness = min(o.Fused, o.Stored) / max(o.Fused, o.Stored)
		}
		if planned.Kept[o.Node] != plan.Inlined {
			closeness++ // these are few, and each costs a pass over memory
		}
		return closeness * closeness * float64(o.Node.Shape.Size())
	}
	options := slices.DeleteFunc(slices.Clone(planned.Options), func(o plan.Option) bool { return o.Node.Shape.Size() > maxGrowth*largest })
	slices.SortStableFunc(options, func(a, b plan.Option) int { return cmp.Compare(stake(b), stake(a)) })
	return options
}

// offer adds the candidate that a steering leads to, if it is new and has a chance.
func (s *Search) offer(candidates []*Candidate, steering *Steering, name string, move *tune.Move) []*Candidate {
	if move != nil {
		s.current.failures[move] = max(s.current.failures[move], 0) + 1
	}
	c, err := s.candidate(steering, name)
	if err != nil || c == nil || c.cycles > maxSlowdown*s.Best.cycles && move == nil {
		return candidates
	}
	c.move = move
	return append(candidates, c)
}

// candidate lowers the program. It returns nil if an earlier candidate came to the same.
func (s *Search) candidate(steering *Steering, name string) (*Candidate, error) {
	c := &Candidate{Move: name, Steering: steering, heat: map[key]float64{}}
	own := map[*schedule.Site]float64{}
	var outcome strings.Builder
	steering.onSite = func(v *visit) {
		var statement loops.Stmt = v.Nest
		if v.Loop != nil {
			statement = *v.Loop
		}
		own[v.Site] = v.Runs * v.target.Cycles([]loops.Stmt{statement})
		fmt.Fprintln(&outcome, v.key, v.steps)
	}
	if err := s.lower(steering); err != nil || s.seen[keyOf(outcome.String())] {
		return nil, err
	}
	s.seen[keyOf(outcome.String())] = true

	// A site comes before those that it makes, whose time is part of its own.
	inner := map[*schedule.Site]float64{}
	for _, v := range slices.Backward(steering.visits) {
		cycles := max(own[v.Site], inner[v.Site])
		if v.pass == schedule.Tuning {
			inner[v.Parent] += cycles
		}
		if v.pass == schedule.Tuning || len(v.usual) > 0 {
			c.heat[v.key] += cycles
		}
	}
	c.cycles = inner[nil]
	whole := min(wholeShare*c.cycles, slices.Max(append(slices.Collect(maps.Values(c.heat)), 0)))
	c.heat[allNests], c.heat[allValues] = whole, whole

	c.Winners = steering.record().line(s.key)
	return c, nil
}
