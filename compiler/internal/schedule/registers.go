package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file holds the steps that turn loops into straight-line code, whose values live in registers.

// maxCopies bounds the stores of an unrolled nest and the terms of an unrolled fold, for the C compiler's sake.
const maxCopies = 1024

var errTooLong = fmt.Errorf("it would make more than %d copies", maxCopies)

// Unroll replaces the loop of Axis by a copy of its body for each iteration. Copies of a fold share one loop.
//
// In a fold, Axis must be the last one, and the terms keep their order unless it is free. With By, the loop stays and takes about that
// many terms a trip.
type Unroll struct {
	Axis Axis
	By   int
}

func (step Unroll) syntax(t *text) Step {
	t.word("unroll").axis(&step.Axis).numberAfter("by", &step.By)
	return step
}

func (step Unroll) apply(s *state) error {
	if step.By < 0 {
		return errors.New("the number is negative")
	}
	err := s.eachLoop(step.Axis, func(l loop) error {
		if len(l.folds) > 0 {
			return step.unrollFolds(s, l)
		}
		if s.site.run.Pass == Partitioning {
			return errors.New("this pass unrolls only folds")
		}
		if step.By != 0 {
			return errors.New("an output loop unrolls whole, so split it first")
		}
		if slices.ContainsFunc(s.nests(), func(nest loops.Nest) bool { return len(nest.Stores)*l.Extent() > maxCopies }) {
			return errTooLong
		}
		s.change(func(nest loops.Nest) loops.Nest { return s.Unroll(nest, l.Var) })
		return nil
	})
	if errors.Is(err, errNoLoop) && !slices.Contains(s.outer, last(s.axes[step.Axis])) {
		return nil // a single iteration is unrolled already
	}
	return err
}

func (step Unroll) unrollFolds(s *state, l loop) error {
	for _, fold := range l.folds {
		if last(fold.Over) != l.Var {
			return errors.New("only the last loop of a fold unrolls")
		}
		if step.termsPerTrip(fold)*len(fold.Terms()) > maxCopies {
			return errTooLong
		}
	}
	s.changeFolds(l, func(fold, start *loops.Expr) *loops.Expr {
		size := step.termsPerTrip(fold)
		trip := s.counter(step.Axis, l.Var, l.Extent()/size)
		var terms []*loops.Expr
		for i := range size {
			terms = append(terms, s.Rewriter().Set(l.Var, trip.Expr().Times(size).Plus(i)).Exprs(fold.Terms())...)
		}
		if OrderFree(fold) && s.site.run.Pass == Tuning {
			terms = []*loops.Expr{s.inPairs(fold.Op, terms)}
		}
		over := append(without(fold.Over, l.Var), trip)
		if affine.Volume(over) == 1 && start.Kind == loops.Broadcast && start.Args[0] == s.Identity(fold.Op, fold.DType) {
			start, terms = terms[0], terms[1:]
		}
		total := s.Fold(fold.Op, over, start, terms...).Named(fold.Name)
		if covered := trip.Extent() * size; covered < l.Extent() {
			total = s.remainder(l.Var, covered).Refold(fold, total)
		}
		return total
	})
	return nil
}

// inPairs combines terms as a balanced tree, whose ops need not wait for the accumulator or for each other.
func (s *state) inPairs(op ir.Op, terms []*loops.Expr) *loops.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return s.Combine(op, s.inPairs(op, terms[:len(terms)/2]), s.inPairs(op, terms[len(terms)/2:]))
}

// termsPerTrip fits By to a fold. What is left over can only be a fold of its own if there is no loop outside it.
func (step Unroll) termsPerTrip(fold *loops.Expr) int {
	size, extent, nested := step.By, last(fold.Over).Extent(), len(fold.Over) > 1
	if size == 0 || extent < size || nested && extent < 2*size {
		return extent
	}
	for nested && extent%size != 0 {
		size--
	}
	return size
}

// Vectorize replaces the loop of Axis, whose extent must be the width of a vector, by vector operations. In a fold,
// whose order must be free, each lane gets an accumulator, and the lanes are combined at the end.
type Vectorize struct{ Axis Axis }

func (step Vectorize) syntax(t *text) Step {
	t.word("vectorize").axis(&step.Axis)
	return step
}

var errVectorized = errors.New("its body has vectors already")

func (step Vectorize) apply(s *state) error {
	return s.eachLoop(step.Axis, func(l loop) error {
		if err := s.site.run.checkLanes(l.Extent()); err != nil {
			return err
		}
		v := newVectorizer(s.Builder, l.Var, s.Space.Const(0), l.Extent())
		if len(l.folds) > 0 {
			return vectorizeFolds(s, l, v)
		}
		var err error
		s.change(func(nest loops.Nest) loops.Nest {
			if !slices.Contains(nest.Vars, l.Var) {
				return nest
			}
			if !isScalar(loops.Values(nest)...) {
				err = errVectorized
				return nest
			}
			return loops.Nest{Vars: without(nest.Vars, l.Var), Stores: v.stores(nest.Stores)}
		})
		return err
	})
}

func vectorizeFolds(s *state, l loop, v *vectorizer) error {
	if slices.ContainsFunc(l.folds, func(fold *loops.Expr) bool { return fold.Lanes > 1 || !isScalar(fold.Terms()...) }) {
		return errVectorized
	}
	s.changeFolds(l, func(fold, start *loops.Expr) *loops.Expr {
		var terms []*loops.Expr
		for _, term := range fold.Terms() {
			terms = append(terms, v.vector(term))
		}
		lanes := s.Fold(fold.Op, without(fold.Over, l.Var), v.vector(s.Identity(fold.Op, fold.DType)), terms...).Named(fold.Name)
		return s.Combine(fold.Op, start, s.Make(loops.Form{Kind: loops.Horizontal, Op: fold.Op, DType: fold.DType}, lanes))
	})
	return l.mayReorderFolds(always)
}

func (r *run) checkLanes(lanes int) error {
	if lanes < MinLanes || lanes > r.Lanes || lanes&(lanes-1) != 0 {
		return fmt.Errorf("no vector has %d lanes: want a power of two from %d to %d", lanes, MinLanes, r.Lanes)
	}
	return nil
}

// SplitFold makes a fold, whose order must be free, into a fold over Axis alone of partial results over its other axes.
// Unrolling Axis then gives independent accumulators, and staging the partial results gives independent outputs.
type SplitFold struct {
	Axis Axis
	// Partial, if set, is a new number for the partial results.
	Partial Value
}

func (step SplitFold) syntax(t *text) Step {
	if t.word("splitfold").axis(&step.Axis).optional("into", step.Partial != 0) {
		t.value(&step.Partial)
	}
	return step
}

func (step SplitFold) apply(s *state) error {
	if _, used := s.values[step.Partial]; used || step.Partial != 0 && int(step.Partial) <= len(s.site.Values()) {
		return fmt.Errorf("%v is not a new value", step.Partial)
	}
	return s.eachLoop(step.Axis, func(l loop) error {
		if len(l.folds) == 0 {
			return errNotAFold
		}
		s.changeFolds(l, func(fold, start *loops.Expr) *loops.Expr {
			identity := s.Identity(fold.Op, fold.DType)
			if fold.Lanes > 1 {
				identity = s.Make(loops.Form{Kind: loops.Broadcast, DType: fold.DType, Lanes: fold.Lanes}, identity)
			}
			partial := s.Fold(fold.Op, without(fold.Over, l.Var), identity, fold.Terms()...).Named(fold.Name)
			if step.Partial != 0 {
				s.values[step.Partial] = append(s.values[step.Partial], partial)
			}
			return s.Fold(fold.Op, []*affine.Var{l.Var}, start, partial)
		})
		return l.mayReorderFolds(always)
	})
}

var errNotAFold = errors.New("the axis is not that of a fold")

// Interleave has the nest's independent chains of vector math take turns, an op at a time.
type Interleave struct{}

func (step Interleave) syntax(t *text) Step {
	t.word("interleave")
	return step
}

func (Interleave) apply(s *state) error {
	s.interleaved = true
	return s.checkUnclaimed()
}
