package tune

import (
	"cmp"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// tile is the shape of a nest's innermost code, from which its cost is estimated and its steps are written. The zero
// value is the scalar nest as it stands.
type tile struct {
	// alongFold puts the terms of an order-free fold in the lanes, where there are no outputs to put side by side.
	alongFold bool

	// A tile is several vectors of outputs along lane, times several rows along row, all in registers at once.
	lane           *affine.Var
	lanes, vectors int
	row            *affine.Var
	rows           int
	whole          []*affine.Var // short output axes that lie wholly inside the tile

	unroll       int  // the terms that a fold takes in each trip of its loop
	unrollsFolds bool // each fold is short, and loses its loops
	pack         bool // copy the operands that all rows share into a panel, in the order of use
	// spillEvery, if set, is how many iterations of a fold's first axis go by before its accumulators spill.
	spillEvery int
	// The innermost loop over tiles sweeps along the lanes, or the rows. It covers span tiles, if that is set, before
	// the other loops advance.
	sweepsRows bool
	span       int

	stream bool // store past the caches
}

// cutRemainder cuts off what whole tiles leave over, where the last tile may not overlap its neighbour, or where moving
// it back would take streamed stores off their cache lines. Each part then gets the tile that suits it.
func (p *proposal) cutRemainder(t tile) bool {
	cut := func(v *affine.Var, size int, offLines bool) bool {
		if v == nil || v.Extent()%size == 0 {
			return false
		}
		if size > v.Extent() {
			size = t.lanes
		}
		if !offLines && p.mayOverlap(p.site.Axis(v), size) {
			return false
		}
		p.add(schedule.Cut{Axis: p.site.Axis(v), At: []int{v.Extent() - v.Extent()%size}}, schedule.Reschedule{})
		return true
	}
	return cut(t.lane, t.lanes*t.vectors, t.stream && t.lane.Extent()%lineLanes != 0) || cut(t.row, t.rows, false)
}

// registerTile is the recipe for vectors across outputs. Its loops are, from the outside in: those that threads share,
// the blocks of a spilled fold, the sweep that reuses one panel, and the tile, which becomes straight-line code.
func (p *proposal) registerTile(t tile) {
	cycles := p.cycles(p.nest, t)
	laneTiles, inTile := p.split(p.site.Axis(t.lane), t.lanes*t.vectors, schedule.Overlap)
	vector, lane := p.split(inTile, t.lanes, schedule.Overlap)
	rowTiles, row := p.split(p.site.Axis(t.row), t.rows, schedule.Overlap)
	copies := moving(append(p.axesOf(t.whole...), row, vector)...)
	within, swept := append(slices.Clip(copies), lane), laneTiles
	if t.sweepsRows {
		swept = rowTiles
	}
	outer, sweep := p.orderTiles(t, swept, within, p.threadsFor(cycles))

	level, renamed := innermost(outer), map[schedule.Axis]schedule.Axis{}
	if t.spillEvery > 0 {
		k := p.site.Axis(p.fold.Over[0])
		renamed[k] = p.newAxis(k, t.spillEvery)
		p.add(schedule.Spill{Axis: k, Every: t.spillEvery, Inner: renamed[k], Inside: level})
		level = k
	}
	// foldAxes returns the loops that a fold has inside the tile.
	foldAxes := func(fold *loops.Expr) []schedule.Axis {
		axes := p.axesOf(fold.Over...)
		axes[0] = cmp.Or(renamed[axes[0]], axes[0])
		return axes
	}
	if t.pack {
		for _, fold := range schedule.OuterFolds(p.value()) {
			for _, column := range shared(fold, t.lane, t.row) {
				p.packPanel(column, level, outer, slices.Concat(foldAxes(fold), within))
			}
		}
	}
	folds := loops.Find(loops.Fold, p.value())
	if t.unrollsFolds {
		p.unrollFolds()
		folds = nil
	}
	for _, fold := range folds {
		step := schedule.Unroll{Axis: last(foldAxes(fold)), By: t.unroll}
		if t.unroll > 1 && len(loops.Find(loops.Fold, fold.Terms()...)) == 0 && !slices.Contains(p.steps, schedule.Step(step)) {
			p.add(step)
		}
	}
	for _, a := range slices.Backward(copies) {
		p.unroll(a)
	}
	p.add(schedule.Vectorize{Axis: lane})
	if t.stream {
		p.add(schedule.Stream{})
	}
	if p.hasVectorMath(t.lane) && (p.volume(copies...) > 1 || t.unroll > 1) {
		p.add(schedule.Interleave{})
	}
	if p.prefetches(t) && p.allows(schedule.Prefetch{}) {
		p.add(schedule.Prefetch{})
	}
	if !t.pack && t.spillEvery == 0 {
		outer = slices.Concat(outer, sweep)
	}
	p.parallelize(outer, cycles)
}

// prefetches reports whether a tile walks along several rows of a large array at once. The hardware is slow to notice such
// walks, and short ones end before it has.
func (p *proposal) prefetches(t tile) bool {
	if p.fold == nil || p.block != nil || t.spillEvery > 0 || max(t.rows, t.lanes)*affine.Volume(p.fold.Over)*laneBytes > p.L2/4 {
		return false
	}
	return slices.ContainsFunc(loops.Find(loops.Load, p.fold.Terms()...), func(load *loops.Expr) bool {
		apart := func(v *affine.Var) bool { return v != nil && strideAlong(load.Index, v) >= lineLanes }
		return load.Array.Bytes() > p.Threads*p.L2 && schedule.UnitAlong(load.Index, last(p.fold.Over)) && (apart(t.lane) || apart(t.row))
	})
}

func (p *proposal) hasVectorMath(lane *affine.Var) bool {
	return slices.ContainsFunc(loops.Find(loops.Apply, p.value()), func(e *loops.Expr) bool { return isMath(e) && e.Vars.Has(lane) })
}

// orderTiles orders the loops around a tile, and returns those outside the sweep and those of the sweep.
func (p *proposal) orderTiles(t tile, swept schedule.Axis, within []schedule.Axis, threads int) (outer, sweep []schedule.Axis) {
	var spans schedule.Axis
	if span := t.span; span > 0 {
		if span < p.volume(swept) && !p.mayOverlap(swept, span) {
			for p.volume(swept)%span != 0 {
				span++
			}
		}
		spans, swept = p.split(swept, span, schedule.Overlap)
	}
	outer, sweep = without(without(p.outputs, within...), swept), moving(swept)
	if p.fold != nil || !t.sweepsRows {
		outer = without(outer, spans)
		if t.pack && t.spillEvery == 0 {
			// Every loop that the panels do not depend on belongs inside them.
			lacked := outer
			for _, fold := range schedule.OuterFolds(p.value()) {
				for _, column := range shared(fold, t.lane, t.row) {
					lacked = without(lacked, p.varying(lacked, column)...)
				}
			}
			if p.volume(without(outer, lacked...)...) >= threads {
				outer, sweep = without(outer, lacked...), slices.Concat(lacked, sweep)
			}
		}
		outer = slices.Concat(moving(spans), outer)
	}
	p.reorder(outer, sweep, within)
	return outer, sweep
}

// packPanel copies a column operand into a panel, inside the loop at level. In a block of fused rows, a panel that every
// block needs is made once ahead of them all, for all iterations of the outer loops. One that no outer loop changes is
// made before the nest.
func (p *proposal) packPanel(column *loops.Expr, level schedule.Axis, outer, inner []schedule.Axis) {
	step := schedule.Stage{Value: p.site.Value(column), Inside: level, Layout: p.varying(inner, column)}
	if p.block != nil && p.block.Invariant(column, p.site.Counters()) {
		around := slices.Concat(without([]schedule.Axis{level}, outer...), outer)
		step.Inside, step.Ahead, step.Layout = 0, true, p.varying(slices.Concat(around, inner), column)
	} else if level == innermost(outer) && len(p.varying(outer, column)) == 0 {
		step.Inside = 0
	}
	if !slices.ContainsFunc(p.steps, func(s schedule.Step) bool {
		earlier, ok := s.(schedule.Stage)
		return ok && earlier.Value == step.Value
	}) {
		p.add(step)
	}
}
