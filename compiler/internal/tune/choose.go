package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// tileWeight is about how many instructions a tile may unroll to. More only costs compile time.
	tileWeight = 64
	// minUnrolledCycles is the least work for which unrolling repays its compile time.
	minUnrolledCycles = 4096
	// farStride is the distance, in elements, beyond which hardware no longer prefetches a walk well.
	farStride = 128
)

// choose picks the schedule of a nest, whose heaviest fold is given if it has any.
func (t *Tuner) choose(nest loops.Nest, fold *loops.Expr, in setting) Schedule {
	if fold != nil {
		if s, ok := t.chooseContraction(nest, fold, in); ok {
			return s
		}
	}
	best := Schedule{}
	for _, s := range t.candidates(nest, fold) {
		if t.cycles(nest, s) < t.cycles(nest, best) {
			best = s
		}
	}
	switch {
	case best.Along == InLanes:
	case best.Lane == nil && fold != nil && longSum(fold):
		best.Along = InBlocks
	case best.Lane == nil:
	case fold != nil:
		t.shapeFoldTile(&best, nest, fold, in)
	default:
		t.shapeMapTile(&best, nest, in)
	}
	return best
}

// candidates lists the ways to fill vectors, each with one vector to a tile.
func (t *Tuner) candidates(nest loops.Nest, fold *loops.Expr) []Schedule {
	var candidates []Schedule
	for _, lane := range slices.Backward(nest.Vars) {
		s := Schedule{Lane: lane, Lanes: t.lanesFor(lane.Extent()), Vectors: 1}
		if s.Lanes == 0 {
			continue
		}
		candidates = append(candidates, s)
		for _, row := range without(nest.Vars, lane) {
			if fold == nil && transposes(value(nest), lane, row) {
				s.Row, s.Rows = row, minLanes
				candidates = append(candidates, s)
			}
		}
	}
	if fold != nil && t.foldLane(fold) != nil {
		candidates = append(candidates, Schedule{Along: InLanes})
	}
	return candidates
}

// copies returns how many copies of a body a tile should hold: a power of two up to most.
func (t *Tuner) copies(nest loops.Nest, s Schedule, in setting, most int, body ...*loops.Expr) int {
	copies := 1
	for 2*copies <= most && 2*copies*weight(body...) <= t.tileWeight(body) && t.cycles(nest, s)*in.runs() >= minUnrolledCycles {
		copies *= 2
	}
	return copies
}

// tileWeight allows more for the math ops, whose long chains only fill the pipes when several run side by side.
func (t *Tuner) tileWeight(body []*loops.Expr) int {
	if hasMath(body...) {
		return tileWeight * t.Registers / 12
	}
	return tileWeight
}

func hasMath(body ...*loops.Expr) bool {
	return slices.ContainsFunc(loops.Find(loops.Apply, body...), func(e *loops.Expr) bool { return e.Op.Record().Math })
}

// evenOut shrinks a tile of that many vectors until the overlap of the last one wastes little.
func evenOut(vectors int, s Schedule) int {
	needed := ceilDiv(s.Lane.Extent(), s.Lanes)
	for 16*ceilDiv(needed, vectors)*vectors > 17*needed {
		vectors--
	}
	return vectors
}

// shapeMapTile sizes the tile of a nest without folds.
func (t *Tuner) shapeMapTile(s *Schedule, nest loops.Nest, in setting) {
	room, line := s.Lane.Extent()/s.Lanes, lineLanes/s.Lanes
	s.Stream = t.streams(nest, *s, in)
	switch {
	case s.Row != nil && s.Stream:
		// Streamed lines cost the same in any order, so it is the input that is taken in sequence.
		s.Vectors, s.Sweep = min(room, max(2, line)), AlongRows
	case s.Row != nil:
		// A span of transposing tiles covers whole cache lines both ways, so that none is fetched twice.
		s.Vectors = t.copies(nest, *s, in, min(room, line), value(nest))
		s.Sweep, s.Span = AlongRows, lineLanes/minLanes
	default:
		most := max(2, line)
		if hasMath(value(nest)) {
			most = foldLatency
		}
		s.Vectors = t.copies(nest, *s, in, min(room, most), value(nest))
		if !s.Stream {
			s.Vectors = evenOut(s.Vectors, *s)
		}
	}
}

// shapeFoldTile sizes the tile of a nest whose outputs fold side by side.
func (t *Tuner) shapeFoldTile(s *Schedule, nest loops.Nest, fold *loops.Expr, in setting) {
	room := s.Lane.Extent() / s.Lanes
	// Threads come before tiles.
	if others := affine.Volume(nest.Vars) / s.Lane.Extent(); threadsFor(t.cycles(nest, *s), in) > others {
		room = max(room*others/in.threads, 1)
	}
	if transposes(value(nest), s.Lane, nil) {
		s.Vectors = t.copies(nest, *s, in, min(room, max(1, lineLanes/s.Lanes), 2), fold.Terms()...)
		s.Steps = minLanes
		return
	}
	s.Vectors = t.copies(nest, *s, in, min(room, t.Registers/2, 2*foldLatency), fold.Terms()...)
	t.blockColumns(s, nest, fold, in)
}

// blockColumns handles a fold that walks down the columns of a large array: it takes a few rows at a time across a
// wide strip, so that memory is read in sequence.
func (t *Tuner) blockColumns(s *Schedule, nest loops.Nest, fold *loops.Expr, in setting) {
	const rows = 8
	tiles := ceilDiv(s.Lane.Extent(), s.Lanes*s.Vectors)
	bytes := affine.Volume(fold.Over) * s.Lane.Extent() * laneBytes
	walksFar := slices.ContainsFunc(loops.Find(loops.Load, fold.Terms()...), func(load *loops.Expr) bool {
		stride, _ := load.Index.Stride(fold.Over[0])
		return unitAlong(load.Index, s.Lane) && stride >= farStride
	})
	if !walksFar || len(fold.Over) > 1 || fold.Over[0].Extent() < 4*rows || bytes < t.L2 || tiles < 4 || inPlace(nest) {
		return
	}
	strips := max(ceilDiv(s.Lane.Extent()*laneBytes*max(s.Rows, 1), t.L1/2), in.threads)
	s.Block, s.Sweep, s.Span = rows, AlongLanes, ceilDiv(tiles, strips)
}
