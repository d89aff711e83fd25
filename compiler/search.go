package compiler

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/search"
)

// Candidate is one way to schedule a program's tuned C. All candidates give the same bits.
type Candidate struct {
	Winners string // leads to it, as [Target].Winners
	Move    string // for people: how it differs from the best before it
	Changes string // for people: each place where it differs from the default, in whole lines
}

func (p *Program) searched(chosen Plan) *search.Program {
	listing, graph := p.simplified()
	return &search.Program{Listing: listing, Graph: graph, Plan: plan.Plan(chosen), Pins: p.pins}
}

// Search climbs from the default schedules to quicker ones. It is the half of bench.Tune that needs no C compiler.
//
// It calls race with the best candidate so far, at first the default, and a few rivals. The first rival is the target's
// own winners, if they change anything. race returns each rival's speed as a multiple of the best's, or 0 unless it is
// surely quicker; the quickest then becomes the best. The search ends when no rival is left, or with race's error.
func (p *Program) Search(chosen Plan, target Target, race func(best Candidate, rivals []Candidate) ([]float64, error)) error {
	earlier := target.Winners
	target.Winners = ""
	if _, err := p.newLowering(chosen, &target); err != nil {
		return err
	}
	s, err := search.New(p.searched(chosen), earlier, func(steering *search.Steering) error {
		l, err := p.newLowering(chosen, &target)
		if err != nil {
			return err
		}
		l.steer(steering)
		return l.run(func(pass string) bool { return pass != "tune" })
	})
	if err != nil {
		return err
	}
	public := func(c *search.Candidate) Candidate { return Candidate{c.Winners, c.Move, c.Changes()} }
	// The rivals are built side by side, but the fewer there are, the sooner the next ones profit from a winner.
	for batch := min(max(runtime.GOMAXPROCS(0), 2), 8); ; {
		next := s.Next(batch)
		if len(next) == 0 {
			return nil
		}
		var rivals []Candidate
		for _, c := range next {
			rivals = append(rivals, public(c))
		}
		speeds, err := race(public(s.Best), rivals)
		if err != nil {
			return err
		}
		speedOf := map[*search.Candidate]float64{}
		for i, speed := range speeds[:min(len(speeds), len(next))] {
			speedOf[next[i]] = speed
		}
		next = slices.DeleteFunc(next, func(c *search.Candidate) bool { return speedOf[c] <= 1 })
		slices.SortStableFunc(next, func(a, b *search.Candidate) int { return cmp.Compare(speedOf[b], speedOf[a]) })
		s.Learn(next)
	}
}
