package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// An output too large to stay in cache is best streamed: written in whole cache lines that are never read first.

// worthStreaming reports whether the output of a nest without folds is better written past the caches.
func (t *Tuner) worthStreaming(nest loops.Nest, in setting) bool {
	store, bytes := nest.Stores[0], footprint(nest)
	if in.group != nil {
		if in.group.touched[store.Array] != 1 {
			return false // the block has a use for it
		}
		bytes = in.group.bytes
	}
	return bytes > t.Stream && !in.cached && store.Array.DType != ir.Bool && !inPlace(nest)
}

// streams reports whether a nest without folds should stream its stores, and can.
func (t *Tuner) streams(nest loops.Nest, s Schedule, in setting) bool {
	return t.worthStreaming(nest, in) && t.onLines(nest.Stores[0].Index, s.Lane) &&
		(s.Lane.Extent()%lineLanes == 0 || s.Lane.Extent() > lineLanes*lineLanes)
}

// onLines reports whether each run of an index along lane is contiguous, and starts a cache line.
func (t *Tuner) onLines(index *affine.Expr, lane *affine.Var) bool {
	return lane.Extent() >= lineLanes && unitAlong(index, lane) && t.Rewriter().Set(lane, t.Space.Const(0)).Index(index).MultipleOf(lineLanes)
}

// transposesOffLines reports whether a large nest transposes into rows that straddle cache lines. Each of its tiles
// would leave many lines half written.
func (t *Tuner) transposesOffLines(nest loops.Nest, fold *loops.Expr, s Schedule, in setting) bool {
	return fold == nil && s.Row != nil && in.group == nil && !s.Stream && t.worthStreaming(nest, in) &&
		s.Lane.Extent() >= 4*lineLanes && unitAlong(nest.Stores[0].Index, s.Lane)
}

// throughBlocks computes a block at a time into a temporary that stays in cache, and streams each of its rows out.
func (t *Tuner) throughBlocks(nest loops.Nest, s Schedule, in setting) []loops.Stmt {
	const side = 256
	cycles := t.cycles(nest, s)
	in.threads = threadsFor(cycles, in)
	room := max(t.L2/4/laneBytes, side*lineLanes)

	var blocks []*affine.Var
	take := func(v *affine.Var, most int) (inner *affine.Var) {
		var block *affine.Var
		nest, block, inner = t.split(nest, v, ceilDiv(v.Extent(), ceilDiv(v.Extent(), max(most, 1))))
		blocks = append(blocks, block)
		return inner
	}
	// A run is a stretch of the output. It goes on through further loops while it is short, since its ends are slow.
	run := []*affine.Var{take(s.Lane, max(side, room/s.Row.Extent()))}
	for next := s.Lane; affine.Volume(run) < side && run[0].Extent() == next.Extent(); {
		i := slices.IndexFunc(nest.Vars, func(v *affine.Var) bool {
			return v != s.Row && rowStride(nest.Stores[0].Index, v) == affine.Volume(run)
		})
		if i < 0 {
			break
		}
		next = nest.Vars[i]
		run = slices.Insert(run, 0, take(next, 4*side/affine.Volume(run)))
	}
	length := affine.Volume(run)
	row := take(s.Row, max(room/length, lineLanes))
	t.note(nest.Stores[0].Array.Name, "transposed in blocks of %d x %d that stay in cache, streamed stores, %s", row.Extent(), length, onThreads(in.threads))

	first := t.Rewriter()
	for _, v := range run {
		first.Set(v, t.Space.Const(0))
	}
	store := nest.Stores[0]
	start, pitch, copies := first.Index(store.Index), (ceilDiv(length, lineLanes)|1)*lineLanes, []*affine.Var{row}
	to := loops.Span{Array: store.Array, Index: start, Len: length}
	if rowStride(store.Index, row) == length {
		pitch, copies, to.Index, to.Len = length, nil, start.Sub(row.Expr().Times(length)), row.Extent()*length
	}
	block := &loops.Array{Name: "block", DType: store.Array.DType, Len: row.Extent() * pitch, Why: "a block of a transpose"}
	from := loops.Span{Array: block, Index: t.Space.Const(0), Len: to.Len}
	if copies != nil {
		from.Index = row.Expr().Times(pitch)
	}
	within := slices.Insert(run, len(run)-1, row)
	body := t.unnoted(loops.NewNest(within, block, row.Expr().Times(pitch).Add(store.Index.Sub(start)), store.Value))
	body = append(body, t.Loops(copies, loops.StreamCopy{To: to, From: from, Lanes: t.Lanes})...)
	outer := slices.Concat(without(without(nest.Vars, within...), blocks...), moving(blocks...))
	return t.spread(outer, cycles, in, func(rest []*affine.Var) []loops.Stmt { return t.Loops(rest, body...) })
}
