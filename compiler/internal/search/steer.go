package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

// choices is where a program departs from the default.
type choices struct {
	values plan.Pins
	nests  map[key]variant
}

func (c choices) clone() choices {
	clone := choices{plan.Pins{}, map[key]variant{}}
	maps.Copy(clone.values, c.values)
	maps.Copy(clone.nests, c.nests)
	return clone
}

// variant is a schedule, and the moves that led to it if they are known.
type variant struct {
	steps schedule.Schedule
	moves []*tune.Move
}

// visit is a site that a lowering has come to.
type visit struct {
	*schedule.Site
	target  *tune.Target
	pass    schedule.Pass
	key     key
	usual   schedule.Schedule
	variant // that it takes
}

func (v *visit) departs() bool { return v.steps.String() != v.usual.String() }

// after returns the site's variant after one more move, if that is legal and changes it.
func (v *visit) after(move *tune.Move) (variant, bool) {
	moves := append(slices.Clip(v.moves), move)
	steps := v.target.Vary(v.pass, v.Site, moves)
	return variant{steps, moves}, steps.String() != v.steps.String() && v.Check(steps) == nil
}

// Steering leads one lowering to other choices than the default ones.
type Steering struct {
	choices
	program *Program
	onSite  func(*visit) // may change the variant

	planned *plan.Choices
	visits  []*visit
}

// Follow returns the steering that takes whatever some winners hold for a program.
func Follow(winners string, program *Program) *Steering {
	s := &Steering{choices: choices{}.clone(), program: program}
	r := recordFor(program.key(), winners)
	maps.Copy(s.values, r.Values)
	for key, text := range r.Nests {
		if steps, err := schedule.Parse(text); err == nil {
			s.nests[key] = variant{steps: steps}
		}
	}
	return s
}

// Plan plans a listing for tuned C.
func (s *Steering) Plan(listing *ir.Listing, cache plan.Cache) *plan.Choices {
	pins := s.clone().values
	maps.Copy(pins, s.program.Pins)
	s.planned = plan.New(listing, s.program.Plan, cache, true, pins)
	return s.planned
}

// Propose returns the schedule of a site. A winner that is illegal here gives way to the target's proposal.
func (s *Steering) Propose(target *tune.Target, pass schedule.Pass, site *schedule.Site) schedule.Schedule {
	v := &visit{Site: site, target: target, pass: pass, usual: target.Propose(pass, site)}
	v.key, v.steps = nestKey(s.program.Plan, site, v.usual), v.usual
	if winner, found := s.nests[v.key]; found && site.Check(winner.steps) == nil {
		v.variant = winner
	}
	if s.onSite != nil {
		s.onSite(v)
	}
	s.visits = append(s.visits, v)
	return v.steps
}

// taken returns the choices that made a difference to the lowering.
func (s *Steering) taken() choices {
	taken := choices{}.clone()
	for _, option := range s.planned.Options {
		if keep, pinned := s.values[option.Label]; pinned {
			taken.values[option.Label] = keep
		}
	}
	for _, v := range s.visits {
		if v.departs() {
			taken.nests[v.key] = v.variant
		}
	}
	return taken
}

// Changes says, for people, where the lowering departed from the default. It is empty if it did not.
func (s *Steering) Changes() string {
	var text strings.Builder
	taken := s.taken()
	for _, option := range s.planned.Options {
		if keep, pinned := taken.values[option.Label]; pinned {
			n := option.Node
			fmt.Fprintf(&text, "%%%s: %v %v%v\n  default: %s\n  winner:  %s\n", option.Label, n.Op, n.DType, n.Shape, fate(!keep), fate(keep))
		}
	}
	for _, v := range s.visits {
		if _, unlisted := taken.nests[v.key]; unlisted && v.departs() {
			fmt.Fprintf(&text, "%%%s: %s\n  default: %s\n  winner:  %s\n", v.Name(), v.Legend(), spell(v.usual), spell(v.steps))
			delete(taken.nests, v.key)
		}
	}
	return text.String()
}

func fate(keep bool) string {
	if keep {
		return "materialized"
	}
	return "fused"
}

func spell(steps schedule.Schedule) string {
	if len(steps) == 0 {
		return "(no steps)"
	}
	return steps.String()
}
