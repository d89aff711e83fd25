package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// Wide vectors lower some CPUs' clocks, for milliseconds after the last one. A serial fold runs at the speed of the
// clock, so a program that is mostly such folds loses more by them than it gains.

// weighClock keeps the proposals for a program to narrow vectors, if that makes it quicker as a whole.
func (t *Target) weighClock(program *loops.Program) {
	var serial, other float64
	for _, function := range program.WithFunctions() {
		own, rest := (&proposal{Target: *t}).serialShare(function.Body)
		serial, other = serial+own*function.Runs, other+rest*function.Runs
	}
	t.narrow = serial+other/float64(t.FullClockLanes) < (serial+other/float64(t.Lanes))/t.WideClock
}

// serialShare estimates the cycles of untuned statements: those that no vectors will shorten, and the others.
func (p *proposal) serialShare(body []loops.Stmt) (serial, other float64) {
	for _, s := range body {
		var own, rest float64
		switch s := s.(type) {
		case loops.For:
			own, rest = p.serialShare(s.Body)
			if s.Mode == loops.Unrolled {
				own, rest = 0, own+rest // its copies run side by side
			} else if slices.ContainsFunc(s.Body, func(inner loops.Stmt) bool { return accumulates(inner, s.Var) }) {
				own, rest = own+max(rest, float64(p.AddLatency)), 0
			}
			own, rest = own*float64(s.Trips()), rest*float64(s.Trips())
		case loops.Nest:
			own = p.serialFoldCycles(s.Vars, schedule.ValueOf(s))
			rest = p.cycles(s, tile{}) - own
		case loops.Let:
			own = p.serialFoldCycles(nil, s.Value)
			rest = p.estimate(s.Value, nil, 1) - own
		}
		serial, other = serial+own, other+rest
	}
	return serial, other
}

// accumulates reports whether a statement of a written loop stores one f32 to the same place in every iteration.
func accumulates(s loops.Stmt, counter *affine.Var) bool {
	return slices.ContainsFunc(loops.Stores(s), func(store loops.Store) bool {
		return store.Array.DType == ir.F32 && !store.Index.Vars.Has(counter)
	}) && len(slices.Concat(loops.Counters(s)...)) == 0
}

// serialFoldCycles is the latency of those folds of a nest that can go neither side by side nor by exact sums.
func (p *proposal) serialFoldCycles(outputs []*affine.Var, value *loops.Expr) (cycles float64) {
	if affine.Volume(outputs) > p.FullClockLanes {
		return 0
	}
	for _, fold := range schedule.OuterFolds(value) {
		if !schedule.OrderFree(fold) && !longSum(fold) && affine.Volume(fold.Over) >= lineLanes {
			cycles += p.foldLatency(fold)
		}
	}
	return cycles
}
