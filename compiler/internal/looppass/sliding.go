package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// MarkSlidingStores finds out whether, in a linearized program, inner loops may store a run of adjacent elements that
// overlaps in part the run of another iteration of an outer loop. GCC must be told to take care with those.
func MarkSlidingStores(p *loops.Program) { p.SlidingStores = hasSlidingStore(p.Body, nil) }

func hasSlidingStore(body []loops.Stmt, around []*affine.Var) bool {
	return slices.ContainsFunc(body, func(s loops.Stmt) bool {
		inside := around
		switch s := s.(type) {
		case loops.Store:
			return slides(s.Index, around)
		case loops.For:
			inside = append(slices.Clip(around), s.Var)
		}
		return slices.ContainsFunc(loops.Blocks(s), func(block []loops.Stmt) bool { return hasSlidingStore(block, inside) })
	})
}

func slides(index *affine.Expr, counters []*affine.Var) bool {
	// A term that is no counter is computed, so it may move by any amount in any of the loops.
	if slices.ContainsFunc(index.Terms, func(t affine.Term) bool { return !slices.Contains(counters, t.Atom) }) {
		return len(counters) > 1
	}
	// Elements that are further apart than a vector has lanes never share a move.
	const farApart = 16
	run := 1
	for _, counter := range slices.Backward(counters) {
		stride, _ := index.Stride(counter)
		step := max(stride, -stride)
		if 0 < step && step < run {
			return true
		}
		if step < farApart || step == run {
			run += step * counter.Hi
		}
	}
	return false
}
