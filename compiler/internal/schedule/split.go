package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file holds the steps that change which loops a nest has, and their order.

// Tail says what a Split does when its size does not divide the axis.
type Tail uint8

const (
	// Exact is legal only if nothing is left over.
	Exact Tail = iota
	// Overlap moves the last tile back to end at the edge, so that some iterations run twice. It is legal for the
	// outputs of a nest that does not read what it writes, and for the terms of a max.
	Overlap
	// Peel runs what is left over after the whole tiles, and later steps leave it alone. Outputs that are left over
	// become a nest with its own schedule. In a fold it is legal on the first axis, or if the order is free.
	Peel
)

var tailNames = []string{Exact: "exact", Overlap: "overlap", Peel: "peel"}

// Split makes Axis count tiles of Size iterations, and a new axis, Inner, count within a tile.
type Split struct {
	Axis  Axis
	Size  int
	Inner Axis
	Tail  Tail
}

func (step Split) syntax(t *text) Step {
	t.word("split").axis(&step.Axis).word("by").number(&step.Size).word("into").axis(&step.Inner).tail(&step.Tail)
	return step
}

func (step Split) apply(s *state) error {
	if err := s.unused(step.Inner); err != nil {
		return err
	}
	return s.eachLoop(step.Axis, func(l loop) error {
		if err := step.check(s, l); err != nil {
			return err
		}
		covered := l.Extent()
		if step.Tail == Peel {
			covered -= covered % step.Size
			s.peel(l, covered)
		}
		outer, inner := s.counter(step.Axis, l.Var, CeilDiv(covered, step.Size)), s.counter(step.Inner, l.Var, step.Size)
		position := outer.Expr().Times(step.Size).Clamp(0, covered-step.Size).Add(inner.Expr())
		s.rewrite(s.Rewriter().Set(l.Var, position, outer, inner))
		if s.block != nil {
			s.block.counter, s.block.within, s.block.row = outer, inner, position
		}
		return nil
	})
}

func (step Split) check(s *state, l loop) error {
	switch {
	case step.Size < 1 || step.Size > l.Extent():
		return fmt.Errorf("the size must lie between 1 and the extent, %d", l.Extent())
	case s.block != nil && (l.Var != s.block.Row || step.Size == l.Extent()):
		return errors.New("fused nests take one split, of their rows into several blocks")
	case l.Extent()%step.Size == 0:
		return nil
	case step.Tail == Overlap:
		return s.mayRepeat(l)
	case step.Tail == Peel && len(l.folds) > 0:
		return l.mayCutFolds()
	case step.Tail == Peel:
		if len(s.outer) > 0 {
			return errors.New("outputs must be peeled before any step puts code between the loops")
		}
		_, err := s.single()
		return err
	}
	return fmt.Errorf("the size does not divide the extent, %d", l.Extent())
}

// mayRepeat fails if running an iteration of l twice could change a result.
func (s *state) mayRepeat(l loop) error {
	for _, fold := range l.folds {
		if fold.Op != ir.Max {
			return fmt.Errorf("the %v fold would take some terms twice", fold.Op)
		}
	}
	if len(l.folds) == 0 && slices.ContainsFunc(s.nests(), ReadsOutput) {
		return errors.New("the nest reads what it writes, so no output may be computed twice")
	}
	return nil
}

// mayCutFolds fails if running one part of l to its end before the next could change a result.
func (l loop) mayCutFolds() error {
	return l.mayReorderFolds(func(fold *loops.Expr) bool { return fold.Over[0] != l.Var })
}

// mayReorderFolds fails if the order of terms matters in one of l's folds in which a step changes it.
func (l loop) mayReorderFolds(changes func(fold *loops.Expr) bool) error {
	for _, fold := range l.folds {
		if !OrderFree(fold) && changes(fold) {
			return fmt.Errorf("the %v %v fold must take its terms in order", fold.DType, fold.Op)
		}
	}
	return nil
}

func always(*loops.Expr) bool { return true }

// peel adds code for the iterations of l from a bound on. The caller must then narrow l to the others.
func (s *state) peel(l loop, from int) {
	switch {
	case from == l.Extent():
	case len(l.folds) == 0:
		s.after = append(s.after, child{Nest: s.remainder(l.Var, from).Nest(s.nests()[0])})
	default:
		s.changeFolds(l, func(fold, start *loops.Expr) *loops.Expr {
			return s.remainder(l.Var, from).Refold(fold, s.Fold(fold.Op, fold.Over, start, fold.Terms()...).Named(fold.Name))
		})
	}
}

// remainder returns a rewriter that narrows v to its values from a bound on, with a counter that belongs to no axis.
func (s *state) remainder(v *affine.Var, from int) *loops.Rewriter {
	counter := s.Space.Counter(v.Name, v.Extent()-from)
	return s.Rewriter().Set(v, counter.Expr().Plus(from), counter)
}

// refold returns a part of a fold with another start, in which r has replaced k. The part gets counters of its own, and
// they belong to the same axes as the fold's.
func (s *state) refold(r *loops.Rewriter, fold, start *loops.Expr, k *affine.Var) *loops.Expr {
	for _, v := range without(fold.Over, k) {
		own := s.counter(s.axisOf(v), v, v.Extent())
		r.Set(v, own.Expr(), own)
	}
	part := r.Refold(fold, start)
	s.follow(r)
	return part
}

// Cut ends the loop of Axis before each of the iterations At, and goes on in a copy of it. A condition that changes
// only there becomes constant in each copy. Later steps apply to all of the copies.
type Cut struct {
	Axis Axis
	At   []int
}

func (step Cut) syntax(t *text) Step {
	t.word("cut").axis(&step.Axis).word("at").numbers(&step.At)
	return step
}

func (step Cut) apply(s *state) error {
	return s.eachLoop(step.Axis, func(l loop) error {
		bounds := slices.Concat([]int{0}, step.At, []int{l.Extent()})
		if !ascending(bounds) {
			return fmt.Errorf("the places must ascend, and lie inside the extent, %d", l.Extent())
		}
		part := func(i int) *loops.Rewriter {
			counter := s.counter(step.Axis, l.Var, bounds[i+1]-bounds[i])
			return s.Rewriter().Set(l.Var, counter.Expr().Plus(bounds[i]), counter)
		}
		if len(l.folds) > 0 {
			s.changeFolds(l, func(fold, total *loops.Expr) *loops.Expr {
				for i := range len(bounds) - 1 {
					total = s.refold(part(i), fold, total, l.Var)
				}
				return total
			})
			return l.mayCutFolds()
		}
		s.replace(func(nest live) (parts []loops.Stmt) {
			// The nests around a spilled fold run once and not once a term, so more code for them gains nothing.
			if !slices.Contains(nest.Vars, l.Var) || len(s.spilled) > 0 && !nest.accumulates {
				return []loops.Stmt{nest}
			}
			for i := range len(bounds) - 1 {
				r := part(i)
				parts = append(parts, live{r.Nest(nest.Nest), nest.accumulates})
				s.follow(r)
			}
			return parts
		})
		return nil
	})
}

func ascending(numbers []int) bool {
	return slices.IsSorted(numbers) && len(slices.Compact(slices.Clone(numbers))) == len(numbers)
}

// Reorder puts the loops of Axes in that order, outermost first, in the places that they hold between them. Output
// loops may take any order, and the loops of a fold if its order is free.
type Reorder struct{ Axes []Axis }

func (step Reorder) syntax(t *text) Step {
	t.word("reorder").axes(&step.Axes)
	return step
}

func (step Reorder) apply(s *state) error {
	order, err := s.counters(step.Axes...)
	if err != nil {
		return err
	}
	reordered := func(counters []*affine.Var) []*affine.Var {
		result, next := slices.Clone(counters), without(order, without(order, counters...)...)
		for i, v := range counters {
			if slices.Contains(order, v) {
				result[i], next = next[0], next[1:]
			}
		}
		return result
	}
	kinds := map[bool]bool{}
	for _, a := range step.Axes {
		err := s.eachLoop(a, func(l loop) error {
			kinds[len(l.folds) > 0] = true
			err := l.mayReorderFolds(func(fold *loops.Expr) bool { return !slices.Equal(reordered(fold.Over), fold.Over) })
			if len(l.folds) > 0 {
				s.changeFolds(l, func(fold, start *loops.Expr) *loops.Expr {
					return s.Fold(fold.Op, reordered(fold.Over), start, fold.Terms()...).Named(fold.Name)
				})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(kinds) > 1 {
		return errors.New("only spill moves a fold's loop among the output loops")
	}
	s.change(func(nest loops.Nest) loops.Nest { return loops.Nest{Vars: reordered(nest.Vars), Stores: nest.Stores} })
	return nil
}

// Merge makes one loop of the neighbouring output loops Axes, which takes the number of the first. A vector of the merged
// axis holds several short rows.
type Merge struct{ Axes []Axis }

func (step Merge) syntax(t *text) Step {
	t.word("merge").axes(&step.Axes)
	return step
}

func (step Merge) apply(s *state) error {
	nest, err := s.single()
	if err != nil {
		return err
	}
	counters, err := s.counters(step.Axes...)
	if err != nil {
		return err
	}
	counters = without(counters, without(counters, nest.Vars...)...)
	if len(counters) < 2 || len(counters) != len(step.Axes) || !slices.Equal(counters, following(nest.Vars, counters[0], len(counters))) {
		return errors.New("want several output loops that lie directly inside each other, outermost first")
	}
	var shape []int
	for _, v := range counters {
		shape = append(shape, v.Extent())
	}
	all := s.counter(step.Axes[0], counters[0], affine.Volume(counters))
	position := affine.Unflatten(all.Expr(), shape)
	r := s.Rewriter().Set(counters[0], position[0], all)
	for i, v := range counters[1:] {
		r.Set(v, position[i+1])
	}
	s.rewrite(r)
	return nil
}

// following returns up to n of vars, from first on.
func following(vars []*affine.Var, first *affine.Var, n int) []*affine.Var {
	vars = vars[slices.Index(vars, first):]
	return vars[:min(n, len(vars))]
}

// Between returns what the site's nest stores while an output counter stays in [from, to), which is what a cut leaves, and
// the counter that takes its place.
func (site *Site) Between(v *affine.Var, from, to int) (value *loops.Expr, part *affine.Var) {
	part = site.run.Space.Counter(v.Name, to-from)
	return site.run.Rewriter().Set(v, part.Expr().Plus(from), part).Expr(ValueOf(site.Nest)), part
}
