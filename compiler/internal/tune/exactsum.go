package tune

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// minLongSum leaves shorter sums alone: their totals stay near zero, and the code costs compile time.
	minLongSum = 1024
	// An exact sum takes these cycles for each vector of terms, and to guess and stitch each chunk.
	sumVectorCycles, sumChunkCycles = 8, 48
	// firstSerialTerms is about how many terms are folded one by one before a total of mixed signs has left zero.
	firstSerialTerms = 4 * schedule.SumChunk
)

func longSum(fold *loops.Expr) bool {
	return fold.Op == ir.Add && fold.DType == ir.F32 && len(fold.Terms()) == 1 && affine.Volume(fold.Over) >= minLongSum
}

// exactSumCycles estimates the exact sums of all outputs, on one thread.
func (p *proposal) exactSumCycles() float64 {
	each := sumVectorCycles/float64(p.Lanes) + float64(sumChunkCycles)/schedule.SumChunk + p.termCycles()
	return float64(p.volume(p.outputs...)) * (each*float64(affine.Volume(p.fold.Over)) + float64(firstSerialTerms*p.AddLatency))
}

// termCycles estimates what it takes to put one term of the sum in a block.
func (p *proposal) termCycles() float64 {
	term, k := p.fold.Terms()[0], last(p.fold.Over)
	if schedule.InSequence(term, p.blockAxes()) {
		return 0
	}
	cycles := p.estimate(term, nil, 1) + 1
	if lanes := p.lanesFor(k.Extent()); lanes > 0 {
		cycles = min(cycles, (p.estimate(term, k, lanes)+1)/float64(lanes))
	}
	// A strided walk also fetches what lies between its elements.
	for _, load := range loops.Find(loops.Load, term) {
		stride := strideAlong(load.Index, k)
		cycles += float64(min(max(stride, -stride), lineLanes)*laneBytes) / p.L2BytesPerCycle
	}
	return cycles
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

// exactSum is the recipe for long f32 sums that are too few to run side by side.
func (p *proposal) exactSum() {
	term, axes := p.fold.Terms()[0], p.blockAxes()
	extent, inner := axes[0].Extent(), affine.Volume(axes[1:])
	size := p.sumTile() / inner
	if p.sumTile()%inner != 0 {
		size = 4 * p.sumTile() / inner // so that the tile that each block leaves partly empty matters little
	}
	if overlaps := 8*schedule.CeilDiv(extent, size)*size > 9*extent; overlaps || size > extent || schedule.InSequence(term, axes) {
		size = extent
	}
	bytes := 0
	for _, load := range loops.Find(loops.Load, term) {
		bytes += affine.Volume(schedule.Among(slices.Concat(p.nest.Vars, p.fold.Over), load)) * laneBytes
	}
	step := schedule.ExactSum{Axis: p.site.Axis(axes[0]), Size: size, Lanes: p.Lanes, Ahead: bytes > p.L2/2}
	if relay, cycles := p.relay(); cycles < p.elapsed(p.exactSumCycles(), p.volume(p.outputs...)) {
		step.Axis, step.Size, step.Relay = relay.Axis, relay.Size, relay.Relay
	}
	p.add(step)
	if len(loops.Find(loops.Fold, p.value())) > 1 {
		p.add(schedule.Reschedule{})
	}
	if step.Relay == 0 {
		p.parallelize(p.outputs, p.exactSumCycles())
	}
}

// relay returns how threads would share each sum, and the elapsed time of all. That is infinite if they cannot.
func (p *proposal) relay() (schedule.ExactSum, float64) {
	// A block is short enough to stay in the first cache beside what is prefetched, and long enough to repay passing the total on.
	const terms, minTurns, overhead = 3072, 4, 1.15
	depth := len(p.fold.Over) - 1
	for depth > 0 && affine.Volume(p.fold.Over[depth:]) <= terms {
		depth--
	}
	k, inner := p.fold.Over[depth], affine.Volume(p.fold.Over[depth+1:])
	step := schedule.ExactSum{Axis: p.site.Axis(k), Size: terms / inner}
	if step.Relay = min(p.Threads, loops.MaxRelayThreads, k.Extent()/step.Size/minTurns); step.Relay < 2 {
		return step, math.Inf(1)
	}
	relays := p.volume(p.outputs...) * affine.Volume(p.fold.Over[:depth])
	return step, overhead*p.exactSumCycles()/float64(step.Relay) + float64(relays)*p.ThreadCycles
}
