package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// foldLane returns the counter along which an order-free fold is best vectorized, or nil.
func (p *proposal) foldLane(fold *loops.Expr) *affine.Var {
	if !schedule.OrderFree(fold) || len(fold.Terms()) > 1 {
		return nil
	}
	var best *affine.Var
	least := p.estimate(fold.Terms()[0], nil, 1) + 1
	for _, k := range slices.Backward(fold.Over) {
		if lanes := p.lanesFor(k.Extent() / 2); lanes > 0 {
			if cycles := (p.estimate(fold.Terms()[0], k, lanes) + 1) / float64(lanes); cycles < least {
				best, least = k, cycles
			}
		}
	}
	return best
}

// alongFoldCycles estimates one output, with the terms of its heaviest fold in the lanes.
func (p *proposal) alongFoldCycles(e *loops.Expr) float64 {
	fold := schedule.HeaviestFold(e)
	k := p.foldLane(fold)
	lanes := p.lanesFor(k.Extent() / 2)
	rest := p.estimate(e, nil, 1) - p.estimate(fold, nil, 1) + p.estimate(fold.Start(), nil, 1)
	return rest + p.HorizontalCycles + float64(affine.Volume(fold.Over)/lanes)*(p.estimate(fold.Terms()[0], k, lanes)+1)
}

// vectorizeFolds is the recipe that gives each order-free fold of a nest several vectors of accumulators.
func (p *proposal) vectorizeFolds() {
	var done []*affine.Var // copies of a fold share its axes, and take the same steps
	for _, fold := range schedule.OuterFolds(p.value()) {
		k := p.foldLane(fold)
		if k == nil || slices.Contains(done, fold.Over[0]) {
			continue
		}
		done = append(done, fold.Over...)
		lanes, vectors := p.lanesFor(k.Extent()/2), 1
		for vectors < 2*p.AddLatency && 16*vectors*lanes <= k.Extent() && 2*vectors*(schedule.Weight(fold.Terms()...)+minLanes) <= tileWeight {
			vectors *= 2
		}
		tail := schedule.Peel
		if p.mayOverlap(p.site.Axis(k), vectors*lanes) {
			tail = schedule.Overlap
		}
		tiles, inTile := p.split(p.site.Axis(k), vectors*lanes, tail)
		vector, lane := p.split(inTile, lanes, schedule.Exact)
		p.add(schedule.Vectorize{Axis: lane})
		if vector != 0 {
			p.add(schedule.SplitFold{Axis: vector}, schedule.Unroll{Axis: vector})
		}
		if k != last(fold.Over) {
			p.add(schedule.Reorder{Axes: append(p.axesOf(without(fold.Over, k)...), tiles)})
		}
	}
	// Threads must pay even if the accumulators hide all latency. Tasks are sized as if they hid none, so there are enough.
	p.Threads = p.threadsFor(p.cycles(p.nest, tile{alongFold: true}))
	latencyBound := p.cycles(p.nest, tile{}) / float64(p.lanesFor(p.foldLane(p.fold).Extent()/2))
	p.parallelize(p.outputs, max(latencyBound, float64(p.Threads)*p.ThreadCycles))
}

// partialResults is the recipe for a long order-free fold with too few outputs for the threads. Each task computes a
// partial result, and a second nest folds those.
func (p *proposal) partialResults() bool {
	if p.fold == nil || !schedule.OrderFree(p.fold) {
		return false
	}
	cycles := p.cycles(p.nest, tile{}) / float64(p.Lanes)
	threads, k := p.threadsFor(cycles), p.fold.Over[0]
	parts := min(p.tasksFor(cycles), k.Extent()/2)
	if threads == 1 || p.volume(p.outputs...) >= 2*threads || parts < 2*threads {
		return false
	}
	size := k.Extent() / parts
	if size > 16*lineLanes {
		size -= size % (8 * lineLanes)
	}
	part, _ := p.split(p.site.Axis(k), size, schedule.Peel)
	partial := schedule.Value(len(p.site.Values()) + 1)
	p.add(
		schedule.SplitFold{Axis: part, Partial: partial},
		schedule.Stage{Value: partial, Layout: append(p.varying(p.outputs, p.fold), part)},
		schedule.Reschedule{},
	)
	return true
}
