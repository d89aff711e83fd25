package schedule

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// maxDepth bounds how many times a nest may be rescheduled, since a schedule can lead back to the nest that it is for.
const maxDepth = 64

// Scheduler gives each site of a program a schedule, and applies it.
type Scheduler struct {
	Pass  Pass
	Lanes int // in the widest vector
	// Propose gives the schedule of a site. If that is illegal, the site keeps the empty schedule and the error.
	Propose func(*Site) Schedule
	// Given holds schedules to take in place of the proposed ones. If one is illegal, Run fails.
	Given map[Key]Schedule
}

// Run rewrites a program, and returns its outermost sites. After an error the program is as it was.
func (scheduler Scheduler) Run(program *loops.Program) ([]*Site, error) {
	r := &run{Scheduler: scheduler, Builder: program.Builder, program: program}
	body := r.block(program.Body, Site{Runs: program.Runs, Calls: program.Calls})
	if r.err != nil {
		return nil, r.err
	}
	program.Body = body
	return r.sites, nil
}

// run is one pass over one program.
type run struct {
	Scheduler
	*loops.Builder
	program *loops.Program
	uses    map[*loops.Array]int
	sites   []*Site
	depth   int
	err     error // the first one, after which nothing more is scheduled
}

// block schedules the program's own statements. Their sites are copies of around.
func (r *run) block(body []loops.Stmt, around Site) []loops.Stmt {
	var result []loops.Stmt
	for len(body) > 0 {
		scheduled, taken := r.statement(body, around)
		result, body = append(result, scheduled...), body[taken:]
	}
	return result
}

// statement schedules the first statement of body, and returns how many statements its schedule has used up.
func (r *run) statement(body []loops.Stmt, site Site) (scheduled []loops.Stmt, taken int) {
	switch s := body[0].(type) {
	case loops.Nest:
		site.Statements = body
		scheduled, taken = r.nest(s, &site), 1
		if places := site.Steps.Places(); len(places) > 0 {
			taken += last(places)
		}
		return scheduled, taken
	case loops.For:
		if r.Pass == Tuning {
			site.Loop = &s
			return r.schedule(&site), 1
		}
		site.Runs *= float64(s.Trips())
		s.Body = r.block(s.Body, site)
		return []loops.Stmt{s}, 1
	case loops.Let:
		if r.Pass == Tuning && HeaviestFold(s.Value) != nil {
			// As a nest with one output, the fold can take a schedule like any other.
			load, nest := temporary(r.Builder, s.Value, nil, 0, s.Local.Name, "the result of a fold")
			return append(r.nest(nest, &site), loops.Let{Local: s.Local, Value: load}), 1
		}
	}
	return body[:1], 1
}

func (r *run) nest(nest loops.Nest, site *Site) []loops.Stmt {
	if !isJoint(nest) || len(nest.Vars) == 0 && HeaviestFold(ValueOf(nest)) == nil {
		return []loops.Stmt{nest}
	}
	if site.Nest = nest; r.Pass == Tuning {
		site.Nest = merged(r.Builder, nest)
	}
	if r.depth++; r.depth > maxDepth && r.err == nil {
		r.err = fmt.Errorf("the schedule of %%%s leads to new nests without end", site.Name())
	}
	defer func() { r.depth-- }()
	return r.schedule(site)
}

func (r *run) schedule(site *Site) []loops.Stmt {
	site.run = r
	if r.err != nil {
		return nil
	}
	var schedule Schedule
	given := false
	if len(r.Given) > 0 {
		schedule, given = r.Given[site.Key()]
	}
	if !given {
		schedule = r.Propose(site)
	}
	finish, err := site.apply(schedule)
	switch {
	case err == nil:
		site.Steps = schedule
	case given:
		r.err = fmt.Errorf("the schedule of %%%s: %w", site.Name(), err)
		return nil
	default:
		site.Refused = err
		finish, _ = site.apply(nil)
	}
	if site.Parent == nil {
		r.sites = append(r.sites, site)
	} else {
		site.Parent.Children = append(site.Parent.Children, site)
	}
	return finish()
}

// usesOf counts the uses of an array in the whole program, as it was before the pass.
func (r *run) usesOf(a *loops.Array) int {
	if r.uses == nil {
		r.uses = loops.CountUses(r.program.Body)
	}
	return r.uses[a]
}
