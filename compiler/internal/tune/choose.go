package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// tileWeight is about how many instructions a tile may unroll to. More only costs compile time.
	tileWeight = 64
	// minUnrolledCycles is the least work for which unrolling repays its compile time.
	minUnrolledCycles = 4096
	// minInterleavedCycles is the same for copies of the longest math ops.
	minInterleavedCycles = 1 << 16
)

// cheapestTile picks the tile of a nest that is no contraction.
func (p *proposal) cheapestTile() tile {
	best, _ := p.cheapestCandidate()
	switch {
	case best.lane == nil:
	case p.fold != nil:
		p.shapeFoldTile(&best)
	default:
		p.shapeMapTile(&best)
	}
	return best
}

func (p *proposal) cheapestCandidate() (tile, float64) {
	best, least := tile{}, p.cycles(p.nest, tile{})
	for _, t := range p.candidates() {
		if cycles := p.cycles(p.nest, t); cycles < least {
			best, least = t, cycles
		}
	}
	return best, least
}

// candidates lists the ways to fill vectors, each with one vector to a tile.
func (p *proposal) candidates() []tile {
	var candidates []tile
	for _, lane := range slices.Backward(p.nest.Vars) {
		t := tile{lane: lane, lanes: p.lanesFor(lane.Extent()), vectors: 1}
		if t.lanes == 0 {
			continue
		}
		candidates = append(candidates, t)
		for _, row := range without(p.nest.Vars, lane) {
			if p.fold == nil && transposes(p.value(), lane, row) {
				t.row, t.rows = row, minLanes
				candidates = append(candidates, t)
			}
		}
	}
	if p.fold != nil && p.foldLane(p.fold) != nil {
		candidates = append(candidates, tile{alongFold: true})
	}
	return candidates
}

// copies returns how many copies of a body a tile should hold: a power of two up to most.
func (p *proposal) copies(t tile, most int, body ...*loops.Expr) int {
	copies, weight, cycles := 1, schedule.Weight(body...), p.cycles(p.nest, t)
	gain := cycles / 4 // of the next doubling
	if p.fold != nil {
		gain = cycles // each term waits for the one before
	}
	for 2*copies <= most && 2*copies*weight <= p.tileWeight(t, body) && cycles*p.site.Runs >= minUnrolledCycles && gain >= p.codeCycles(copies*schedule.Weight(p.value())) {
		copies, gain = 2*copies, gain/2
	}
	return copies
}

// tileWeight allows more for the math ops, whose long chains only fill the pipes when several run side by side. Each
// further copy of one costs the C compiler a few milliseconds, so it takes a long nest to repay them all.
func (p *proposal) tileWeight(t tile, body []*loops.Expr) int {
	switch {
	case !hasMath(body...):
		return tileWeight
	case p.cycles(p.nest, t)*p.site.Runs >= minInterleavedCycles:
		return 8 * tileWeight
	}
	return tileWeight * p.Registers / 12
}

func hasMath(body ...*loops.Expr) bool { return slices.ContainsFunc(loops.Nodes(body...), isMath) }

func isMath(e *loops.Expr) bool { return e.Kind == loops.Apply && e.Op.Record().Math }

// evenOut shrinks a tile of that many vectors until the overlap of the last one wastes little.
func evenOut(vectors int, t tile) int {
	needed := schedule.CeilDiv(t.lane.Extent(), t.lanes)
	for 16*schedule.CeilDiv(needed, vectors)*vectors > 17*needed {
		vectors--
	}
	return vectors
}

// shapeMapTile sizes the tile of a nest without folds.
func (p *proposal) shapeMapTile(t *tile) {
	room, line := t.lane.Extent()/t.lanes, lineLanes/t.lanes
	t.stream = p.streams(*t)
	if t.row != nil && t.lanes == lineLanes && (t.row.Extent() >= 4*lineLanes || t.row.Extent()%(2*minLanes) == 0) &&
		p.cycles(p.nest, *t)*p.site.Runs >= minSharedCycles {
		t.rows *= 2 // for longer loads
	}
	switch {
	case t.row != nil && t.stream:
		// Streamed lines cost the same in any order, so it is the input that is taken in sequence.
		t.vectors, t.sweepsRows = min(room, max(2, line)), true
	case t.row != nil:
		// A span of transposing tiles covers whole cache lines both ways, so that none is fetched twice.
		t.vectors = p.copies(*t, min(room, line), p.value())
		t.sweepsRows, t.span = true, lineLanes/t.rows
		if rows := t.row.Extent(); rows > lineLanes && rows <= 16*lineLanes && t.lane.Extent() >= 128*lineLanes {
			// Short rows of the input are best read whole, a block of them at a time, and not one line of each in every pass.
			t.sweepsRows, t.span = false, 8*lineLanes/(t.lanes*t.vectors)
		}
	default:
		most := max(2, line)
		if hasMath(p.value()) {
			most = loops.MaxInterleaved
		}
		t.vectors = p.copies(*t, min(room, most), p.value())
		if !t.stream {
			t.vectors = evenOut(t.vectors, *t)
		}
	}
}

// shapeFoldTile sizes the tile of a nest whose outputs fold side by side.
func (p *proposal) shapeFoldTile(t *tile) {
	room := t.lane.Extent() / t.lanes
	// Threads come before tiles.
	if others := affine.Volume(p.nest.Vars) / t.lane.Extent(); p.threadsFor(p.cycles(p.nest, *t)) > others {
		room = max(room*others/p.Threads, 1)
	}
	if transposes(p.value(), t.lane, nil) {
		t.vectors = p.copies(*t, min(room, max(1, lineLanes/t.lanes), 2), p.fold.Terms()...)
		p.limitStreams(t)
		t.unroll = p.transposedTerms(*t)
		return
	}
	t.vectors = p.copies(*t, min(room, p.Registers/2, 2*p.AddLatency), p.fold.Terms()...)
	if !p.shareTaps(t) {
		p.addRows(t)
		p.blockColumns(t)
	}
}

// addRows gives a tile several rows, if one row has too few vectors to hide the latency of their folds.
func (p *proposal) addRows(t *tile) {
	others, vectors := without(p.nest.Vars, t.lane), schedule.CeilDiv(t.lane.Extent(), t.lanes)
	if len(others) == 0 || vectors > p.AddLatency || p.shortFolds() {
		return
	}
	room := min(last(others).Extent(), affine.Volume(others)/p.Threads)
	if rows := p.copies(*t, min(vectors*room, p.Registers/2, 2*p.AddLatency), p.fold.Terms()...) / vectors; rows > 1 {
		t.vectors, t.row, t.rows = vectors, last(others), rows
	}
}

// transposedTerms returns how many terms a tile should transpose in each trip of its fold. More make for longer loads.
func (p *proposal) transposedTerms(t tile) int {
	const gain = 0.15
	code := 2 * minLanes * t.vectors * (max(t.rows, 1)*schedule.Weight(p.fold.Terms()...) + minLanes)
	if extent := last(p.fold.Over).Extent(); t.lanes < lineLanes || extent < 2*lineLanes && extent%(2*minLanes) != 0 ||
		gain*p.cycles(p.nest, t) < p.codeCycles(code) {
		return minLanes
	}
	crowded := slices.ContainsFunc(loops.Find(loops.Load, p.fold.Terms()...), func(load *loops.Expr) bool {
		return load.Vars.Has(t.lane) && strideAlong(load.Index, t.lane)%p.PageElements == 0
	})
	if crowded {
		return lineLanes // such rows share one set of the first cache, so each line must be used up at once
	}
	return 2 * minLanes
}

// limitStreams narrows a tile that walks along the long rows of several large arrays, until the hardware can prefetch
// every row.
func (p *proposal) limitStreams(t *tile) {
	arrays := map[*loops.Array]bool{}
	for _, load := range loops.Find(loops.Load, p.fold.Terms()...) {
		if strideAlong(load.Index, t.lane) >= p.PageElements && load.Vars.HasAny(p.fold.Over...) && load.Array.Bytes() > p.L2 {
			arrays[load.Array] = true
		}
	}
	for len(arrays)*t.lanes*t.vectors >= p.MaxStreams && t.lanes*t.vectors > minLanes {
		if t.vectors > 1 {
			t.vectors /= 2
		} else {
			t.lanes /= 2
		}
	}
}

// blockColumns handles a fold that walks down the columns of a large array: it takes a few rows at a time across a
// wide strip, so that memory is read in sequence.
func (p *proposal) blockColumns(t *tile) {
	const rows = 8
	tiles := schedule.CeilDiv(t.lane.Extent(), t.lanes*t.vectors)
	bytes := affine.Volume(p.fold.Over) * t.lane.Extent() * laneBytes
	walksFar := slices.ContainsFunc(loops.Find(loops.Load, p.fold.Terms()...), func(load *loops.Expr) bool {
		stride, _ := load.Index.Stride(p.fold.Over[0])
		return schedule.UnitAlong(load.Index, t.lane) && stride >= p.FarStride
	})
	if !walksFar || len(p.fold.Over) > 1 || p.fold.Over[0].Extent() < 4*rows || bytes < p.L2 || tiles < 4 {
		return
	}
	strips := max(schedule.CeilDiv(t.lane.Extent()*laneBytes*max(t.rows, 1), p.L1/2), p.Threads)
	t.spillEvery, t.sweepsRows, t.span = rows, false, schedule.CeilDiv(tiles, strips)
}
