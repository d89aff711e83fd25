package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// In a fold that must keep its order, each term waits for the one before. A tile hides that by running many folds side
// by side. This file has the recipes for nests that have too few.

// minSlowFold is the fewest terms for which a fold's latency matters. The CPU overlaps shorter folds by itself.
const minSlowFold = 32

// fewFolds takes one of these recipes, if it beats the tile.
func (p *proposal) fewFolds(t tile) bool {
	outputs := p.volume(p.outputs...)
	if p.fold == nil || schedule.OrderFree(p.fold) || affine.Volume(p.fold.Over) < minSlowFold || 5*outputs >= 4*p.Lanes*p.Threads && t.lane != nil {
		return false
	}
	rival, chains := p.tileCycles(t), p.chains(t)
	if chains > 1 {
		rival = min(rival, p.chainCycles(chains))
	}
	_, relayed := p.relay()
	switch {
	case longSum(p.fold) && min(relayed, p.elapsed(p.exactSumCycles(), outputs)) < rival:
		p.exactSum()
	case p.stageMath(t):
	case t.lane == nil:
		p.scalarFolds(chains)
	default:
		return false
	}
	return true
}

// elapsed is how long work takes if it can only be shared out in that many equal parts.
func (p *proposal) elapsed(cycles float64, parts int) float64 {
	threads := min(parts, p.threadsFor(cycles))
	if threads == 1 {
		return cycles
	}
	return cycles/float64(parts)*float64(schedule.CeilDiv(parts, threads)) + p.ThreadCycles/2
}

// foldLatency is the least time that a fold takes, a term at a time.
func (c *Core) foldLatency(fold *loops.Expr) float64 {
	return float64(c.AddLatency * affine.Volume(fold.Over))
}

// tileCycles estimates the elapsed time of the folds side by side.
func (p *proposal) tileCycles(t tile) float64 {
	tiles, cycles := p.volume(p.outputs...), p.cycles(p.nest, t)
	if t.lane != nil {
		tiles = tiles / t.lane.Extent() * schedule.CeilDiv(t.lane.Extent(), t.lanes*t.vectors)
	}
	if hasMath(p.fold.Terms()...) {
		cycles *= 2 // inside a fold their long chains are not interleaved
	}
	return p.elapsed(max(cycles, float64(tiles)*p.foldLatency(p.fold)), tiles)
}

// chains returns how many scalar folds could share a loop, and hide each other's latency.
func (p *proposal) chains(t tile) int {
	chains := p.volume(innermost(p.outputs))
	if t.lane != nil || chains > 2*p.AddLatency || chains*schedule.Weight(p.value()) > tileWeight {
		return 1
	}
	return chains
}

func (p *proposal) chainCycles(chains int) float64 {
	groups, work := p.volume(p.outputs...)/chains, p.estimate(p.fold.Terms()[0], nil, 1)+1/p.OpsPerCycle
	return p.elapsed(float64(groups)*max(p.foldLatency(p.fold), work*float64(chains*affine.Volume(p.fold.Over))), groups)
}

// scalarFolds is the recipe for folds that get no vectors. That many share a loop, which takes several light terms a trip.
func (p *proposal) scalarFolds(chains int) {
	outer := p.outputs
	if len(loops.Find(loops.Fold, p.value())) == 1 && chains*minLanes*schedule.Weight(p.fold.Terms()...) <= tileWeight {
		p.add(schedule.Unroll{Axis: p.site.Axis(last(p.fold.Over)), By: minLanes})
	}
	if chains > 1 {
		p.unroll(last(outer))
		outer = outer[:len(outer)-1]
	}
	p.parallelize(outer, p.cycles(p.nest, tile{})/float64(chains))
}

// stageMath is the recipe for costly terms of folds that leave lanes empty. It computes them first, in full vectors.
func (p *proposal) stageMath(t tile) bool {
	term := p.fold.Terms()[0]
	layout := p.varying(slices.Concat(p.outputs, p.axesOf(p.fold.Over...)), term)
	if !hasMath(term) || p.lanesFor(last(p.fold.Over).Extent()) <= t.lanes || p.volume(layout...)*laneBytes > p.L2/2 {
		return false
	}
	p.add(schedule.Stage{Value: p.site.Value(term), Layout: layout}, schedule.Reschedule{})
	return true
}
