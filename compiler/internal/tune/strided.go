package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// minSharedCycles is the least work for which a tile takes in several transposing folds, which is a lot of code.
const minSharedCycles = 1 << 16

// shareLoads enlarges a tile whose lanes lie apart in memory, so that it makes more use of each vector that it shuffles.
func (p *proposal) shareLoads(t *tile) {
	if t.lane == nil || t.spillEvery > 0 {
		return
	}
	switch cycles := p.cycles(p.nest, *t) * p.site.Runs; {
	case p.shortFolds() && cycles >= minUnrolledCycles:
		p.shareWindows(t)
	case p.fold != nil && t.unroll > 1 && cycles >= minSharedCycles:
		p.shareTransposes(t)
	}
	// Where no access moves along the lanes, their tiles would each take a little of many cache lines and move on.
	if inner := last(p.nest.Vars); t.row == nil && t.whole == nil && inner != t.lane && !slices.ContainsFunc(loops.Indexes(p.nest), func(index *affine.Expr) bool {
		return schedule.UnitAlong(index, t.lane)
	}) {
		t.row, t.rows, t.sweepsRows = inner, 1, true
	}
}

// shareWindows uses the elements between lanes that lie a little apart. Those belong to the other terms of a short fold,
// as in pooling, or to the other values of a short axis, as in pixels.
func (p *proposal) shareWindows(t *tile) {
	weight := max(p.unrolledWeight(), 1)
	for _, load := range loops.Find(loops.Load, loops.Values(p.nest)...) {
		stride := strideAlong(load.Index, t.lane)
		for _, v := range without(p.nest.Vars, t.lane) {
			between := stride <= schedule.MostWindows(t.lanes) && v.Extent() <= stride && schedule.UnitAlong(load.Index, v)
			if between && t.row == nil && t.whole == nil && v.Extent()*weight <= maxMergedWeight {
				t.whole = []*affine.Var{v}
			}
		}
	}
	weight *= affine.Volume(t.whole)
	if t.unrollsFolds = p.fold != nil && weight <= tileWeight; t.unrollsFolds || t.whole != nil && !t.stream {
		t.vectors = evenOut(min(t.vectors, max(tileWeight/weight, 1)), *t)
	}
}

// shareTransposes takes in the short axes that some transposed operand lacks. The gradient of a depthwise filter has
// them: all its taps multiply one image by another, each with its own shift.
func (p *proposal) shareTransposes(t *tile) {
	const spare = 6 // registers that hold no accumulator
	terms := p.fold.Terms()
	for _, v := range slices.Backward(without(p.nest.Vars, t.lane)) {
		lacked := slices.ContainsFunc(loops.Find(loops.Load, terms...), func(load *loops.Expr) bool {
			return !load.Vars.Has(v) && accessOf(load.Index, t.lane, last(p.fold.Over)) == crosswise
		})
		if folds := affine.Volume(t.whole) * v.Extent(); lacked && folds <= p.Registers-spare && folds*schedule.Weight(terms...) <= 2*tileWeight {
			t.whole, t.vectors = slices.Insert(t.whole, 0, v), 1
		}
	}
	if t.whole != nil && last(p.fold.Over).Extent()%t.unroll != 0 {
		t.unroll *= 2 // a trip must divide the row, and would otherwise be too short to fill a block
	}
}

// shareTaps unrolls the taps of a filter over several rows of outputs, if those rows then need far fewer loads between them.
func (p *proposal) shareTaps(t *tile) bool {
	const maxTaps, gain = 49, 0.4
	others, taps := without(p.nest.Vars, t.lane), affine.Volume(p.fold.Over)
	if len(others) == 0 || last(others).Extent() < p.AddLatency || p.shortFolds() || !p.foldsWithin(maxTaps) {
		return false
	}
	row, rows, weight := last(others), p.AddLatency, schedule.Weight(p.fold.Terms()...)+1
	shared := slices.ContainsFunc(loops.Find(loops.Load, p.fold.Terms()...), func(load *loops.Expr) bool {
		if !schedule.UnitAlong(load.Index, t.lane) || !load.Vars.Has(row) || !load.Vars.HasAny(p.fold.Over...) {
			return false
		}
		tile := mergedTile{outer: row, rows: rows, inner: p.fold.Over, lanes: rows * taps}
		return 3*len(slices.Compact(slices.Sorted(slices.Values(tile.offsets(load.Index, 0))))) <= 2*tile.lanes
	})
	if !shared || weight > 2*minLanes || gain*p.cycles(p.nest, *t) < p.codeCycles(rows*taps*weight) {
		return false
	}
	t.vectors, t.row, t.rows, t.unrollsFolds = 1, row, rows, true
	return true
}
