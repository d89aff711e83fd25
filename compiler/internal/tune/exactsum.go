package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// minLongSum leaves shorter sums alone: their totals stay near zero, and the code costs compile time.
	minLongSum = 1024
	// An exact sum takes these cycles for each vector of terms, and to stitch each chunk.
	sumVectorCycles, sumChunkCycles = 8, 24
	// firstSerialChunks is about how many chunks fail before a total of mixed signs has moved away from zero.
	firstSerialChunks = 3
)

// fewFolds takes a recipe for f32 folds that are too few to fill the vectors and threads, if one beats the tile.
func (p *proposal) fewFolds(t tile) bool {
	if p.fold == nil || schedule.OrderFree(p.fold) {
		return false
	}
	rival, chains := p.sideBySideCycles(t), p.chains(t)
	if chains > 1 {
		rival = min(rival, p.chainCycles(chains))
	}
	switch {
	case longSum(p.fold) && p.elapsed(p.exactSumCycles(), p.volume(p.outputs...)) < rival:
		p.exactSum()
	case chains > 1 && rival == p.chainCycles(chains):
		p.unroll(last(p.outputs))
		p.parallelize(p.outputs[:len(p.outputs)-1], p.cycles(p.nest, t)/float64(chains))
	default:
		return false
	}
	return true
}

func longSum(fold *loops.Expr) bool {
	return fold.Op == ir.Add && fold.DType == ir.F32 && len(fold.Terms()) == 1 && affine.Volume(fold.Over) >= minLongSum
}

// elapsed is how long work takes if it can only be shared out in that many equal parts.
func (p *proposal) elapsed(cycles float64, parts int) float64 {
	return cycles / float64(parts) * float64(schedule.CeilDiv(parts, p.threadsFor(cycles)))
}

// foldLatency is the least time that one fold takes, a term at a time.
func (p *proposal) foldLatency() float64 { return float64(p.AddLatency * affine.Volume(p.fold.Over)) }

// sideBySideCycles estimates the elapsed time of a tile, in which each term waits for the one before.
func (p *proposal) sideBySideCycles(t tile) float64 {
	tiles := p.volume(p.outputs...)
	if t.lane != nil {
		tiles = tiles / t.lane.Extent() * schedule.CeilDiv(t.lane.Extent(), t.lanes*t.vectors)
	}
	return p.elapsed(max(p.cycles(p.nest, t), float64(tiles)*p.foldLatency()), tiles)
}

// chains returns how many scalar folds could share a loop, to hide each other's latency.
func (p *proposal) chains(t tile) int {
	chains := p.volume(innermost(p.outputs))
	if t.lane != nil || chains > 2*p.AddLatency || chains*schedule.Weight(p.value()) > tileWeight || affine.Volume(p.fold.Over) < schedule.SumChunk {
		return 1
	}
	return chains
}

func (p *proposal) chainCycles(chains int) float64 {
	groups, work := p.volume(p.outputs...)/chains, p.estimate(p.fold.Terms()[0], nil, 1)+1/p.OpsPerCycle
	return p.elapsed(float64(groups)*max(p.foldLatency(), work*float64(chains*affine.Volume(p.fold.Over))), groups)
}

// exactSumCycles estimates the exact sums of all outputs, on one thread.
func (p *proposal) exactSumCycles() float64 {
	term, k := p.fold.Terms()[0], last(p.fold.Over)
	each := sumVectorCycles/float64(p.Lanes) + float64(sumChunkCycles)/schedule.SumChunk
	if !schedule.InSequence(term, p.blockAxes()) {
		compute := p.estimate(term, nil, 1) + 1
		if lanes := p.lanesFor(k.Extent()); lanes > 0 {
			compute = min(compute, (p.estimate(term, k, lanes)+1)/float64(lanes))
		}
		each += compute
	}
	return float64(p.volume(p.outputs...)) * (each*float64(affine.Volume(p.fold.Over)) + float64(firstSerialChunks*schedule.SumChunk*p.AddLatency))
}

// sumTile is the number of terms that the lanes take together.
func (p *proposal) sumTile() int { return p.Lanes * schedule.SumChunk }

// blockAxes returns the fewest inner axes of the sum that fill a tile.
func (p *proposal) blockAxes() []*affine.Var {
	depth := len(p.fold.Over) - 1
	for depth > 0 && affine.Volume(p.fold.Over[depth:]) < p.sumTile() {
		depth--
	}
	return p.fold.Over[depth:]
}

// sumBlocks returns about how many times a site runs, whose parent is an exact sum.
func sumBlocks(site *schedule.Site) int {
	sums := affine.Volume(site.Parent.Nest.Vars)
	if !site.Staged {
		return sums
	}
	return sums * affine.Volume(schedule.HeaviestFold(schedule.ValueOf(site.Parent.Nest)).Over) / affine.Volume(site.Nest.Vars)
}

// exactSum is the recipe for long f32 sums that are too few to run side by side.
func (p *proposal) exactSum() {
	term, axes := p.fold.Terms()[0], p.blockAxes()
	extent, inner := axes[0].Extent(), affine.Volume(axes[1:])
	size := p.sumTile() / inner
	if p.sumTile()%inner != 0 {
		size = 4 * p.sumTile() / inner // so that the tile that each block leaves partly empty matters little
	}
	if overlaps := 8*schedule.CeilDiv(extent, size)*size > 9*extent; overlaps || schedule.InSequence(term, axes) {
		size = extent
	}
	bytes := 0
	for _, load := range loops.Find(loops.Load, term) {
		bytes += affine.Volume(schedule.Among(slices.Concat(p.nest.Vars, p.fold.Over), load)) * laneBytes
	}
	p.add(schedule.ExactSum{Axis: p.site.Axis(axes[0]), Size: size, Lanes: p.Lanes, Ahead: bytes > p.L2/2})
	if len(loops.Find(loops.Fold, p.value())) > 1 {
		p.add(schedule.Reschedule{})
	}
	p.parallelize(p.outputs, p.exactSumCycles())
}
