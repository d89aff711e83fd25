package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// An output too large to stay in cache is best streamed: written in whole cache lines that are never read first.

// worthStreaming reports whether the output of a nest without folds is better written past the caches.
func (p *proposal) worthStreaming() bool {
	bytes := footprint(p.nest)
	if p.block != nil {
		bytes = p.block.Traffic()
	}
	if len(p.nest.Stores) > 1 && bytes <= p.L3/4*3 {
		return false // several streams at once are slower than writing to L3
	}
	stays := func(store loops.Store) bool {
		return store.Array.DType == ir.Bool || p.block != nil && p.block.Touched[store.Array] != 1 // the block has a use for it
	}
	// A nest that reads its output has brought those lines into the cache anyway.
	return bytes > p.streamLimit() && !p.cached && !slices.ContainsFunc(p.nest.Stores, stays) && !schedule.ReadsOutput(p.nest)
}

// streamLimit is lower on Sapphire Rapids and the like, where L2 is large and L3 is slow: a result gains as soon as its
// nest outgrows the threads' L2. A temporary is soon read again, and a block of rows computes while its lines arrive.
func (p *proposal) streamLimit() int {
	isTemporary := func(store loops.Store) bool { return !store.Array.IsBuffer() }
	slowL3 := p.Stream < p.L3/4*3 && p.L2 >= 2<<20
	if slowL3 && p.block == nil && !slices.ContainsFunc(p.nest.Stores, isTemporary) {
		return min(p.Stream, p.Threads*p.L2)
	}
	return p.Stream
}

// streams reports whether a tile without folds should stream its stores. Each of its runs must start a cache line.
func (p *proposal) streams(t tile) bool {
	offLines := func(store loops.Store) bool {
		return store.Array.Unaligned || !schedule.UnitAlong(store.Index, t.lane) || !store.Index.Sub(t.lane.Expr()).MultipleOf(lineLanes)
	}
	extent := t.lane.Extent()
	return p.worthStreaming() && !slices.ContainsFunc(p.nest.Stores, offLines) && (extent%lineLanes == 0 || extent > lineLanes*lineLanes)
}

// transposesOffLines reports whether a large nest transposes into rows that straddle cache lines. Each of its tiles
// would leave many lines half written.
func (p *proposal) transposesOffLines(t tile) bool {
	return p.fold == nil && t.row != nil && len(p.nest.Stores) == 1 && p.block == nil && !t.stream && p.worthStreaming() &&
		t.lane.Extent() >= 4*lineLanes && schedule.UnitAlong(p.nest.Stores[0].Index, t.lane)
}

// blockedTranspose is the recipe that computes a block at a time into a temporary that stays in cache, and streams each
// of its rows out.
func (p *proposal) blockedTranspose(t tile) {
	const side = 256
	cycles, room, index := p.cycles(p.nest, t), max(p.L2/4/laneBytes, side*lineLanes), p.nest.Stores[0].Index

	var blocks []schedule.Axis
	take := func(v *affine.Var, most int) schedule.Axis {
		size := schedule.CeilDiv(v.Extent(), schedule.CeilDiv(v.Extent(), max(most, 1)))
		block, inner := p.split(p.site.Axis(v), size, schedule.Overlap)
		blocks = append(blocks, block)
		return inner
	}
	// A run is a stretch of the output. It goes on through further loops while it is short, since its ends are slow.
	run := []schedule.Axis{take(t.lane, max(side, room/t.row.Extent()))}
	for last(blocks) == 0 && p.volume(run...) < side {
		i := slices.IndexFunc(p.nest.Vars, func(v *affine.Var) bool { return v != t.row && strideAlong(index, v) == p.volume(run...) })
		if i < 0 {
			break
		}
		run = slices.Insert(run, 0, take(p.nest.Vars[i], 4*side/p.volume(run...)))
	}
	length := p.volume(run...)
	row := take(t.row, max(room/length, lineLanes))
	within := slices.Insert(slices.Clone(run), len(run)-1, row)
	outer := slices.Concat(without(without(p.outputs, within...), blocks...), moving(blocks...))
	p.reorder(outer, within)

	block := schedule.Stage{Value: schedule.Output, Inside: innermost(outer), Layout: slices.Insert(run, 0, row)}
	if strideAlong(index, t.row) != length {
		// An odd number of cache lines keeps the rows out of each other's cache sets.
		block.Pitch = (schedule.CeilDiv(length, lineLanes) | 1) * lineLanes
	}
	p.add(block, schedule.Stream{})
	p.parallelize(outer, cycles)
}
