package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// blockCycles estimates how long statements take, given an estimate for each nest.
func (p *proposal) blockCycles(body []loops.Stmt, nestCycles func(loops.Nest) float64) float64 {
	total := 0.0
	for _, s := range body {
		switch s := s.(type) {
		case loops.For:
			total += float64(s.Trips()) * (1 + p.blockCycles(s.Body, nestCycles))
		case loops.Nest:
			total += nestCycles(s)
		case loops.Let:
			total += p.estimate(s.Value, nil, 1)
		}
	}
	return total
}

// writtenLoop is the recipe for a loop that the program writes out with range and end. It takes vectors wherever they are
// legal, and threads wherever they also pay.
func (p *proposal) writtenLoop(loop loops.For) {
	const counter, lane = 1, 2
	iterations := loop.Trips()
	if lanes := p.lanesFor(loop.Count.Hi); lanes > 0 {
		vectors := schedule.Schedule{schedule.Split{Axis: counter, Size: lanes, Inner: lane, Tail: schedule.Peel}, schedule.Vectorize{Axis: lane}}
		if p.site.Check(vectors) == nil {
			p.add(vectors...)
			iterations = loops.For{Count: loop.Count.Clamp(0, loop.Count.Hi).Div(lanes)}.Trips()
		}
	}
	if carry := (schedule.Carry{Axis: counter}); len(p.steps) == 0 && p.allows(carry) {
		p.add(carry)
	}
	if tasks := (schedule.Parallelize{Axes: []schedule.Axis{counter}}); p.Threads > 1 && p.allows(tasks) {
		untuned := func(nest loops.Nest) float64 { return p.cycles(nest, tile{}) }
		if cycles := p.blockCycles([]loops.Stmt{loop}, untuned); p.threadsFor(cycles) > 1 {
			tasks.Chunk = max(1, iterations/p.tasksFor(cycles))
			p.add(tasks)
		}
	}
}
