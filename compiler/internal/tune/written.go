package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// unknownTrips stands in for a count that is only known at run time.
const unknownTrips = 1024

func trips(loop loops.For) int {
	if loop.Count.IsConst() {
		return max(loop.Count.Const, 0)
	}
	return min(max(loop.Count.Hi, 0), unknownTrips)
}

// blockCycles estimates how long untuned statements take.
func (p *proposal) blockCycles(body []loops.Stmt) float64 {
	total := 0.0
	for _, s := range body {
		switch s := s.(type) {
		case loops.For:
			total += float64(trips(s)) * (1 + p.blockCycles(s.Body))
		case loops.Nest:
			total += p.cycles(s, tile{})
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
	iterations := trips(loop)
	if lanes := p.lanesFor(loop.Count.Hi); lanes > 0 {
		vectors := schedule.Schedule{schedule.Split{Axis: counter, Size: lanes, Inner: lane, Tail: schedule.Peel}, schedule.Vectorize{Axis: lane}}
		if p.site.Check(vectors) == nil {
			p.add(vectors...)
			iterations = trips(loops.For{Count: loop.Count.Clamp(0, loop.Count.Hi).Div(lanes)})
		}
	}
	if tasks := (schedule.Parallelize{Axes: []schedule.Axis{counter}}); p.Threads > 1 && p.allows(tasks) {
		if cycles := p.blockCycles([]loops.Stmt{loop}); p.threadsFor(cycles) > 1 {
			tasks.Chunk = max(1, iterations/p.tasksFor(cycles))
			p.add(tasks)
		}
	}
}
