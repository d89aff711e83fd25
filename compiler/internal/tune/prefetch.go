package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// A block of rows waits for memory in its first and last passes, and leaves memory idle in the others. So it asks for
// the next block's memory a little at a time, evenly over all its loops.

// maxBurst is the most cache lines of one span that are asked for in one place.
const maxBurst = 8

// blockSpans lists, for each array that the group goes through row by row, the part that the next block takes.
func (g *rowGroup) blockSpans(size int, shrunk map[*loops.Array]*loops.Array) []loops.Span {
	var spans []loops.Span
	add := func(a *loops.Array, index *affine.Expr, row *affine.Var) {
		pitch := rowStride(index, row)
		inside := index.Sub(row.Expr().Times(pitch))
		dense := pitch >= lineLanes && pitch/2 <= inside.Hi-inside.Lo && inside.Hi-inside.Lo < 2*pitch
		if dense && shrunk[a] == nil && !slices.ContainsFunc(spans, func(s loops.Span) bool { return s.Array == a }) {
			spans = append(spans, loops.Span{Array: a, Index: g.block.Expr().Plus(1).Times(size * pitch).Plus(inside.Lo), Len: size * pitch})
		}
	}
	for _, nest := range g.nests {
		for _, load := range loops.Find(loops.Load, value(nest)) {
			add(load.Array, load.Index, nest.Vars[0])
		}
		add(nest.Stores[0].Array, nest.Stores[0].Index, nest.Vars[0])
	}
	return spans
}

// prefetches asks for each span, unless body streams to it.
func prefetches(spans []loops.Span, body []loops.Stmt) []loops.Stmt {
	streamed := map[*loops.Array]bool{}
	loops.EachStmt(body, func(s loops.Stmt) {
		for _, store := range loops.Stores(s) {
			streamed[store.Array] = streamed[store.Array] || store.Stream
		}
	})
	var result []loops.Stmt
	for _, span := range spans {
		if !streamed[span.Array] {
			result = append(result, loops.Prefetch{Span: span})
		}
	}
	return result
}

// SpreadPrefetches breaks each prefetch of a linearized program into single lines, among the loops that follow it.
func (t *Tuner) SpreadPrefetches() { t.program.Body = spreadPrefetches(t.program.Body) }

func spreadPrefetches(body []loops.Stmt) []loops.Stmt {
	var spans []loops.Span
	var before, rest []loops.Stmt
	for _, s := range body {
		if prefetch, ok := s.(loops.Prefetch); ok {
			// A prefetch may only move down, since the statements above it define the variables of its index.
			spans, before, rest = append(spans, prefetch.Span), append(before, rest...), nil
		} else {
			rest = append(rest, loops.MapBlocks(s, spreadPrefetches))
		}
	}
	for _, span := range spans {
		rest = spreadOver(rest, span)
	}
	return append(before, rest...)
}

// spreadOver gives each loop of body a part of span, in proportion to the time it takes.
func spreadOver(body []loops.Stmt, span loops.Span) []loops.Stmt {
	total := 0
	for _, s := range body {
		total += loopWeight(s)
	}
	if total == 0 {
		return append(burst(span), body...)
	}
	var result []loops.Stmt
	for _, s := range body {
		part := span
		part.Len = int(float64(span.Len) * float64(loopWeight(s)) / float64(total))
		span.Index = span.Index.Plus(part.Len)
		if loop, ok := s.(loops.For); ok && part.Len > 0 && part.Len >= loop.Count.Lo*lineLanes/4 {
			part.Len = ceilDiv(part.Len, loop.Count.Lo)
			part.Index = part.Index.Add(loop.Var.Expr().Times(part.Len))
			loop.Body = spreadOver(loop.Body, part)
			s = loop
		} else if routine, ok := s.(loops.Routine); ok {
			routine.Body = spreadOver(routine.Body, part)
			s = routine
		} else {
			result = append(result, burst(part)...)
		}
		result = append(result, s)
	}
	return result
}

func burst(span loops.Span) []loops.Stmt {
	var result []loops.Stmt
	for line := range min(ceilDiv(span.Len, lineLanes), maxBurst) {
		result = append(result, loops.Prefetch{Span: loops.Span{Array: span.Array, Index: span.Index.Plus(line * lineLanes), Len: 1}})
	}
	return result
}

// loopWeight is the instructions that run inside a statement, less those of loops that stream, which keep memory busy
// by themselves.
func loopWeight(s loops.Stmt) int {
	total, trips := 0, 1
	if loop, ok := s.(loops.For); ok {
		trips = max(loop.Count.Lo, 0)
	}
	for _, inner := range slices.Concat(loops.Blocks(s)...) {
		if store, ok := inner.(loops.Store); ok && store.Stream {
			return 0
		}
		total += loopWeight(inner) + weight(loops.Values(inner)...)
	}
	return total * trips
}
