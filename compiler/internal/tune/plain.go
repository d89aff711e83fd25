package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// minReorderCycles leaves small nests as they are written, which is easier to read.
	minReorderCycles = 1 << 14
	// maxAccumulators bounds a row of spilled accumulators, which is meant to stay in L1.
	maxAccumulators = 1 << 12
)

// reorderPlain gives scalar, portable loops an order that reads memory in sequence.
func (p *proposal) reorderPlain() {
	switch {
	case len(p.outputs) == 0 || p.cycles(p.nest, tile{}) < minReorderCycles:
	case p.fold != nil:
		p.foldOutside()
	default:
		p.squareBlocks()
	}
}

// jumps counts the loads of terms that skip through memory as v advances.
func jumps(terms []*loops.Expr, v *affine.Var) int {
	count := 0
	for _, load := range loops.Find(loops.Load, terms...) {
		if accessOf(load.Index, v) == scattered {
			count++
		}
	}
	return count
}

// foldOutside is the recipe that moves a fold's loops outside the output axis that its terms are contiguous along.
func (p *proposal) foldOutside() {
	terms, k := p.fold.Terms(), last(p.fold.Over)
	best, fewest := k, jumps(terms, k)
	for _, v := range slices.Backward(schedule.Among(p.nest.Vars, p.fold)) {
		n := jumps(terms, v)
		longer := n == fewest && best != k && best.Extent() < 2*lineLanes && v.Extent() > best.Extent()
		if (n < fewest || longer) && v.Extent() >= 2*minLanes {
			best, fewest = v, n
		}
	}
	if best == k || len(terms) > 1 || affine.Volume(p.fold.Over) <= p.MaxStreams {
		return
	}
	row := p.site.Axis(best)
	if strips := schedule.CeilDiv(best.Extent(), maxAccumulators); strips > 1 {
		if size := lineLanes * schedule.CeilDiv(best.Extent(), lineLanes*strips); p.mayOverlap(row, size) {
			_, row = p.split(row, size, schedule.Overlap)
		}
	}
	outer := without(p.outputs, row)
	p.reorder(outer, moving(row))
	p.add(schedule.Spill{Axis: p.site.Axis(p.fold.Over[0]), Inside: innermost(outer)})
	// At -O2, GCC vectorizes only simple loops that leave nothing over.
	if left := p.volume(row) % minLanes; left > 0 && schedule.Weight(terms...) <= lineLanes {
		p.add(schedule.Cut{Axis: row, At: []int{p.volume(row) - left}})
	}
}

// squareBlocks is the recipe that runs a transposing nest in blocks, so that it uses up each cache line while it has it.
func (p *proposal) squareBlocks() {
	inner := last(p.nest.Vars)
	for _, v := range without(p.nest.Vars, inner) {
		row, column := p.site.Axis(v), p.site.Axis(inner)
		if transposes(p.value(), inner, v) && min(inner.Extent(), v.Extent()) >= 2*lineLanes && p.mayOverlap(row, lineLanes) && p.mayOverlap(column, lineLanes/2) {
			_, row = p.split(row, lineLanes, schedule.Overlap)
			_, column = p.split(column, lineLanes/2, schedule.Overlap)
			p.reorder(without(p.outputs, row, column), moving(row, column))
			return
		}
	}
}
