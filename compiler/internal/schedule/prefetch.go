package schedule

import (
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// A block of rows waits for memory in its first and last passes, and leaves memory idle in the others. So it asks for
// the next block's memory a little at a time, evenly over all its loops.

// maxBurst is the most cache lines of one span that are asked for in one place.
const maxBurst = 8

// Prefetch has each block of fused rows, each strip, or else each tile of a nest with folds, ask for the memory of the next.
type Prefetch struct{}

func (step Prefetch) syntax(t *text) Step {
	t.word("prefetch")
	return step
}

func (Prefetch) apply(s *state) error {
	if s.block != nil {
		s.prefetched = true
		return nil
	}
	nest, whole := s.body[0].(live)
	if !whole || len(s.body) > 1 || len(nest.Vars) == 0 || s.rescheduled {
		return errors.New("it needs fused rows, strips, or a nest in one piece with a loop over tiles")
	}
	if err := s.open(s.axisOf(last(nest.Vars))); err != nil {
		return err
	}
	for _, span := range nextTile(s.Space, nest.Nest) {
		s.body = slices.Insert(s.body, 0, loops.Stmt(loops.Prefetch{Span: span}))
	}
	return nil
}

// nextTile returns the stretches of memory that a nest's folds go through densely, in the next trip of its innermost loop.
func nextTile(space *affine.Space, nest loops.Nest) (spans []loops.Span) {
	type stretch struct {
		array        *loops.Array
		base         *affine.Expr // the part of the index that is the same throughout a tile
		lo, hi, read int
	}
	var stretches []*stretch
	var inner []*affine.Var
	for _, value := range loops.Values(nest) {
		inner = append(inner, foldCounters(value)...)
	}
	origin := affine.Substitution{}
	for _, v := range inner {
		origin.Set(v, space.Const(0))
	}
	for _, load := range loops.Find(loops.Load, loops.Values(nest)...) {
		base := origin.Apply(load.Index)
		base = base.Plus(-base.Const)
		within, across := load.Index.Sub(base), (load.Lanes-1)*load.Stride
		if !load.Vars.HasAny(inner...) || within.Vars.HasAny(nest.Vars...) {
			continue
		}
		i := slices.IndexFunc(stretches, func(s *stretch) bool { return s.array == load.Array && s.base == base })
		if i < 0 {
			i, stretches = len(stretches), append(stretches, &stretch{array: load.Array, base: base, lo: within.Lo, hi: within.Hi})
		}
		s := stretches[i]
		s.lo, s.hi = min(s.lo, within.Lo+min(across, 0)), max(s.hi, within.Hi+max(across, 0))
		s.read += affine.Volume(within.Vars) * load.Lanes
	}
	for _, s := range stretches {
		at := func(trip int) int {
			return s.base.Eval(func(v *affine.Var) int {
				if v == last(nest.Vars) {
					return trip
				}
				return v.Lo
			})
		}
		if step, length := at(1)-at(0), s.hi-s.lo+1; 2*s.read >= length && 2*step >= length {
			spans = append(spans, loops.Span{Array: s.array, Index: s.base.Plus(s.lo + step), Len: length})
		}
	}
	return spans
}

// FirstRows returns the first row of each array that the nests go through densely, row by row, but for those left out.
func (f *Fusion) FirstRows(leftOut []*loops.Array) []loops.Span {
	var rows []loops.Span
	add := func(a *loops.Array, index *affine.Expr) {
		pitch, _ := index.Stride(f.Row)
		inside := index.Sub(f.Row.Expr().Times(pitch))
		dense := pitch >= LineLanes && pitch/2 <= inside.Hi-inside.Lo && inside.Hi-inside.Lo < 2*pitch
		if dense && !slices.Contains(leftOut, a) && !slices.ContainsFunc(rows, func(s loops.Span) bool { return s.Array == a }) {
			rows = append(rows, loops.Span{Array: a, Index: f.run.Space.Const(inside.Lo), Len: pitch})
		}
	}
	for _, nest := range f.Nests {
		for _, load := range loops.Find(loops.Load, ValueOf(nest)) {
			add(load.Array, load.Index)
		}
		add(nest.Stores[0].Array, nest.Stores[0].Index)
	}
	return rows
}

// nextRows returns the memory of the block of rows after this one.
func (b *Block) nextRows() []loops.Span {
	spans := b.FirstRows(b.Shrunk)
	for i := range spans {
		spans[i].Len *= b.Rows()
		spans[i].Index = spans[i].Index.Add(b.counter.Expr().Plus(1).Times(spans[i].Len))
	}
	return spans
}

// Traffic is the bytes that all blocks together read and write outside the cache.
func (b *Block) Traffic() (bytes int) {
	for _, span := range b.next {
		bytes += b.Count() * span.Len * span.Array.DType.Size()
	}
	return bytes
}

// prefetches asks for the next block of each array, unless body streams to it.
func (b *Block) prefetches(body []loops.Stmt) []loops.Stmt {
	streamed := map[*loops.Array]bool{}
	loops.EachStmt(body, func(s loops.Stmt) {
		for _, store := range loops.Stores(s) {
			streamed[store.Array] = streamed[store.Array] || store.Stream
		}
	})
	var result []loops.Stmt
	for _, span := range b.next {
		if !streamed[span.Array] {
			result = append(result, loops.Prefetch{Span: span})
		}
	}
	return result
}

// SpreadPrefetches breaks each prefetch of a linearized program into single lines, among the loops that follow it.
func SpreadPrefetches(program *loops.Program) { program.Body = spreadPrefetches(program.Body) }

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
		if loop, ok := s.(loops.For); ok && part.Len > 0 && part.Len >= loop.Count.Lo*LineLanes/4 {
			part.Len = CeilDiv(part.Len, loop.Count.Lo)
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
	for line := range min(CeilDiv(span.Len, LineLanes), maxBurst) {
		result = append(result, loops.Prefetch{Span: loops.Span{Array: span.Array, Index: span.Index.Plus(line * LineLanes), Len: 1}})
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
		total += loopWeight(inner) + Weight(loops.Values(inner)...)
	}
	return total * trips
}
