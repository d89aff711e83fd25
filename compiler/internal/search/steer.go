package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
	joint bool // it was measured only together with changes to other nests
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

// after returns the site's variant after more moves, if that is legal and changes it.
func (v *visit) after(more ...*tune.Move) (variant, bool) {
	moves := slices.Concat(v.moves, more)
	steps := v.target.Vary(v.pass, v.Site, moves)
	return variant{steps, moves, v.joint}, steps.String() != v.steps.String() && v.Check(steps) == nil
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
	if len(r.Values) > 0 {
		for n, label := range plan.Labels(program.Listing) {
			if keep, pinned := r.Values[n.ID]; pinned {
				s.values[label] = keep
			}
		}
	}
	for key, text := range r.Nests {
		if steps, err := schedule.Parse(text); err == nil {
			s.nests[key] = variant{steps: steps, joint: r.Joint[key]}
		}
	}
	return s
}

// Plan plans the program for tuned C.
func (s *Steering) Plan(cache plan.Cache) *plan.Choices {
	pins := s.clone().values
	maps.Copy(pins, s.program.Pins)
	s.planned = plan.New(s.program.Listing, s.program.Plan, cache, true, pins)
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

// record returns what leads a later lowering the same way.
func (s *Steering) record() record {
	taken, r := s.taken(), record{map[int]bool{}, map[key]string{}, map[key]bool{}}
	for _, option := range s.planned.Options {
		if keep, pinned := taken.values[option.Label]; pinned {
			r.Values[option.Node.ID] = keep
		}
	}
	for k, winner := range taken.nests {
		if r.Nests[k] = winner.steps.String(); winner.joint {
			r.Joint[k] = true
		}
	}
	return r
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
