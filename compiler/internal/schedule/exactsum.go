package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// SumChunk is how many terms of an exact sum each lane takes at a time.
	SumChunk = 64
	// minShortcutTerms is the fewest terms whose total outgrows them soon enough to repay compiling the shortcut.
	minShortcutTerms = 8192
)

// ExactSum adds the terms of an f32 sum in vectors of Lanes, by a method that keeps every bit: see docs/exact-sum.md.
// It takes them in blocks, each of Size iterations of Axis with all the fold's axes inside that. Unless a block lies in
// memory in order, a nest of its own computes it first. With Ahead, the sum prefetches what comes next. With Relay,
// that many threads take the blocks in turn.
type ExactSum struct {
	Axis  Axis
	Size  int
	Lanes int
	Ahead bool
	Relay int
}

func (step ExactSum) syntax(t *text) Step {
	t.word("exactsum").axis(&step.Axis).word("by").number(&step.Size).word("lanes").number(&step.Lanes)
	step.Ahead = t.optional("ahead", step.Ahead)
	t.numberAfter("relay", &step.Relay)
	return step
}

func (step ExactSum) apply(s *state) error {
	nest, fold, err := s.outerFold(step.Axis)
	if err = cmp.Or(err, s.site.run.checkLanes(step.Lanes)); err != nil {
		return err
	}
	if fold.Op != ir.Add || fold.DType != ir.F32 || len(fold.Terms()) > 1 {
		return errors.New("the axis must be that of an f32 sum that is not unrolled")
	}
	depth := slices.IndexFunc(fold.Over, func(v *affine.Var) bool { return s.axisOf(v) == step.Axis })
	if extent := fold.Over[depth].Extent(); step.Size <= 0 || step.Size > extent {
		return fmt.Errorf("a block must have from 1 to %d iterations", extent)
	}
	if step.Relay != 0 {
		if err := step.checkRelay(s.site, affine.Volume(fold.Over[depth+1:])); err != nil {
			return err
		}
		s.relayed = true
	}
	if len(nest.Vars) > 0 {
		if err := s.open(s.axisOf(last(nest.Vars))); err != nil {
			return err
		}
	}
	total, start := temporary(s.Builder, fold.Start(), nil, 0, nameOf(fold, nest), "the total of a long sum")
	sum := loops.ExactSum{Total: total.Array, Lanes: step.Lanes, Shortcut: affine.Volume(fold.Over) >= minShortcutTerms}
	before := []loops.Stmt{child{Nest: start}}
	if step.Relay == 0 {
		misses, none := temporary(s.Builder, s.Const(ir.I32, 0), nil, 0, "misses", "a long sum backs off when its guesses fail")
		sum.Misses, before = misses.Array, append(before, none)
	}
	blocks := step.blocks(s, fold.Terms()[0], fold.Over[depth:], sum)
	s.rewrite(s.Replacing(fold, total))
	s.body = slices.Concat(before, s.Loops(fold.Over[:depth], blocks...), s.body)
	s.made = append(s.made, total)
	return nil
}

func (step ExactSum) checkRelay(site *Site, termsPerIteration int) error {
	switch {
	case site.Threaded:
		return errThreaded
	case step.Relay < 2 || step.Relay > loops.MaxRelayThreads:
		return fmt.Errorf("a relay takes from 2 to %d threads", loops.MaxRelayThreads)
	case step.Size*termsPerIteration > loops.MaxRelayTerms:
		return fmt.Errorf("a block of a relay has at most %d terms", loops.MaxRelayTerms)
	}
	return nil
}

// relay returns the loop in which threads take the blocks of a sum in turn, after the nest that clears their records.
func (step ExactSum) relay(s *state, block *affine.Var, body []loops.Stmt, sum loops.ExactSum) []loops.Stmt {
	sum.Turn, sum.Total.Len = block.Expr(), loops.RelayLen
	i := s.Space.Counter("i", loops.RelayLen-1)
	cleared := loops.Nest{Vars: []*affine.Var{i}, Stores: []loops.Store{{Array: sum.Total, Index: i.Expr().Plus(1), Value: s.Const(ir.F32, 0)}}}
	loop := s.Loop(block, append(body, sum)...)
	loop.Mode, loop.Relay = loops.Parallel, &loops.Relay{Total: sum.Total, Threads: step.Relay}
	return []loops.Stmt{cleared, loop}
}

// blocks returns the loop that hands sum the terms along some counters. The last block moves back, so that one piece of
// code computes them all, and sum skips what it has had.
func (step ExactSum) blocks(s *state, term *loops.Expr, over []*affine.Var, sum loops.ExactSum) []loops.Stmt {
	k, inner := over[0], affine.Volume(over[1:])
	block, within := s.Space.Counter(k.Name, CeilDiv(k.Extent(), step.Size)), s.Space.Counter(k.Name, step.Size)
	due := block.Expr().Times(step.Size)
	first := due.Clamp(0, k.Extent()-step.Size)
	term = s.Rewriter().Set(k, first.Add(within.Expr())).Expr(term)
	layout := slices.Concat([]*affine.Var{within}, over[1:])

	size, lead := step.Size*inner, step.Lanes*SumChunk
	var body []loops.Stmt
	terms := term
	if !InSequence(term, layout) {
		var computed loops.Nest
		terms, computed = temporary(s.Builder, term, layout, 0, "terms", "a block of a long sum's terms")
		body, lead = []loops.Stmt{child{computed, true}}, size
	}
	if step.Relay > 0 {
		lead = step.Relay * size
	}
	span := func(load *loops.Expr, offset int) loops.Span {
		origin := s.Rewriter()
		for _, v := range layout {
			origin.Set(v, s.Space.Const(0))
		}
		return loops.Span{Array: load.Array, Index: origin.Index(load.Index).Plus(offset), Len: size}
	}
	sum.Terms, sum.Skip = span(terms, 0), due.Sub(first).Times(inner)
	for _, load := range loops.Find(loops.Load, term) {
		if step.Ahead && load.DType != ir.Bool && InSequence(load, layout) && !load.Vars.HasAny(foldCounters(term)...) {
			sum.Ahead = append(sum.Ahead, span(load, lead))
		}
	}
	if step.Relay > 0 {
		return step.relay(s, block, body, sum)
	}
	return s.Loops([]*affine.Var{block}, append(body, sum)...)
}

// InSequence reports whether e is a load that takes one element after another as the counters go round.
func InSequence(e *loops.Expr, counters []*affine.Var) bool {
	if e.Kind != loops.Load {
		return false
	}
	for i, v := range counters {
		if stride, linear := e.Index.Stride(v); v.Extent() > 1 && (!linear || stride != affine.Volume(counters[i+1:])) {
			return false
		}
	}
	return true
}

func foldCounters(e *loops.Expr) (counters []*affine.Var) {
	for _, fold := range loops.Find(loops.Fold, e) {
		counters = append(counters, fold.Over...)
	}
	return counters
}
