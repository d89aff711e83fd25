package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file holds the steps that put values in temporaries, and that hand nests on to schedules of their own.

// Stage computes a value into a temporary, in a nest with its own schedule, and loads it from there.
type Stage struct {
	Value Value
	// Inside is the loop in which the temporary is filled, once a trip. Without it, that is done once, before the nest,
	// or with Ahead, before the whole loop over blocks of fused rows that the nest lies in.
	Inside Axis
	Ahead  bool
	// Layout orders the temporary's elements, outermost axis first. It must have each axis along which the value varies
	// from there on. Pitch, if set, pads the stride of its first axis to that many elements.
	Layout []Axis
	Pitch  int
}

// maxPadding bounds the elements that a pitch may add to a row.
const maxPadding = 1 << 12

func (step Stage) syntax(t *text) Step {
	t.word("stage").value(&step.Value).axisAfter("inside", &step.Inside)
	step.Ahead = t.optional("ahead", step.Ahead)
	t.word("layout").axes(&step.Layout)
	t.numberAfter("pitch", &step.Pitch)
	return step
}

func (step Stage) apply(s *state) error {
	layout, err := s.counters(step.Layout...)
	switch {
	case err != nil:
		return err
	case step.Ahead && (step.Inside != 0 || s.site.Block == nil):
		return errors.New("only a nest in a block of fused rows can stage ahead, and that is inside no loop")
	case step.Inside != 0:
		if err := s.open(step.Inside); err != nil {
			return err
		}
		layout = without(layout, slices.Concat(s.outer, s.spilled)...)
	}
	if step.Value == Output {
		return step.stageOutput(s, layout)
	}
	// A value has several forms once its loop has been copied. Those that cannot be staged stay as they are.
	staged := false
	err = fmt.Errorf("the nest has no value %v", step.Value)
	for _, e := range s.values[step.Value] {
		if err = step.check(s, e, layout); err == nil {
			step.stageValue(s, e, Among(layout, e))
			staged = true
		}
	}
	if staged {
		return nil
	}
	return err
}

// check fails unless e can be computed in the step's place, for all points of a layout.
func (step Stage) check(s *state, e *loops.Expr, layout []*affine.Var) error {
	if !isScalar(e) {
		return errUnrolled
	}
	var inner []*affine.Var
	for _, nest := range s.nests() {
		inner = append(inner, slices.Concat(loops.Counters(nest)...)...)
	}
	if step.Inside == 0 {
		inner = slices.Concat(inner, s.outer, s.spilled)
		if slices.ContainsFunc(loops.Nodes(e), s.isMade) {
			return errors.New("the value needs what an earlier step computes inside the loops")
		}
	}
	if missing := Among(without(inner, layout...), e); len(missing) > 0 {
		return errors.New("the value varies along an axis that the layout lacks")
	}
	if step.Ahead && !s.site.Block.Invariant(e, layout) {
		return errors.New("the value is not the same in every block")
	}
	return step.checkPitch(Among(layout, e))
}

// isMade reports whether e reads a temporary or a local that the body itself defines.
func (s *state) isMade(e *loops.Expr) bool {
	return slices.ContainsFunc(s.made, func(made *loops.Expr) bool { return e.Array == made.Array && e.Local == made.Local })
}

func (step Stage) checkPitch(layout []*affine.Var) error {
	if step.Pitch == 0 {
		return nil
	}
	if len(layout) == 0 {
		return errors.New("a single element has no pitch")
	}
	return checkPitch(step.Pitch, affine.Volume(layout[1:]))
}

func checkPitch(pitch, row int) error {
	if pitch < row || pitch > row+maxPadding {
		return fmt.Errorf("the pitch must lie between %d and %d", row, row+maxPadding)
	}
	return nil
}

func (step Stage) stageValue(s *state, e *loops.Expr, layout []*affine.Var) {
	fill := func(nest loops.Nest) (*loops.Rewriter, loops.Nest) {
		load, producer := temporary(s.Builder, e, layout, step.Pitch, nameOf(e, nest)+"_staged", "its schedule stages it")
		if step.Inside != 0 {
			s.made = append(s.made, load)
		}
		return s.Replacing(e, load), producer
	}
	if step.Inside == 0 {
		r, producer := fill(s.site.Nest)
		if s.rewrite(r); step.Ahead {
			s.ahead = append(s.ahead, producer)
		} else {
			s.before = append(s.before, child{producer, true})
		}
		return
	}
	s.replace(func(l live) []loops.Stmt {
		if !slices.Contains(loops.Nodes(loops.Values(l.Nest)...), e) {
			return []loops.Stmt{l}
		}
		r, producer := fill(l.Nest)
		l.Nest = r.Nest(l.Nest)
		s.follow(r)
		return []loops.Stmt{child{producer, true}, l}
	})
}

// stageOutput has the nest write to the temporary, in its present order. What stays live is a copy from there, in the
// order of the layout.
func (step Stage) stageOutput(s *state, layout []*affine.Var) error {
	nest, err := s.single()
	if err != nil {
		return err
	}
	layout = without(layout, without(layout, nest.Vars...)...)
	if step.Ahead || step.Inside != s.level || len(layout) != len(nest.Vars) {
		return errors.New("the output is staged where the nest runs, and its layout has all the output axes inside there")
	}
	if err := step.checkPitch(layout); err != nil {
		return err
	}
	store := nest.Stores[0]
	load, producer := temporary(s.Builder, store.Value, layout, step.Pitch, store.Array.Name+"_staged", "its schedule stages it")
	producer.Vars, s.made = nest.Vars, append(s.made, load)
	s.body = []loops.Stmt{child{producer, true}, live{Nest: loops.NewNest(layout, store.Array, store.Index, load)}}
	return nil
}

// temporary returns a nest that computes e for all points of a layout into a new array, and the load that replaces e.
// A pitch other than zero is the stride of the first counter.
func temporary(b *loops.Builder, e *loops.Expr, layout []*affine.Var, pitch int, name, why string) (*loops.Expr, loops.Nest) {
	index, stride := b.Space.Const(0), 1
	for i, v := range slices.Backward(layout) {
		if i == 0 {
			stride = max(stride, pitch)
		}
		index, stride = index.Add(v.Expr().Times(stride)), stride*v.Extent()
	}
	array := &loops.Array{Name: name, DType: e.DType, Len: stride, Why: why}
	return b.Load(array, index), loops.NewNest(layout, array, index, e)
}

// Spill moves a fold outside the output loops that lie inside Inside. Their accumulators wait in a temporary, and each
// resumes where it stopped, so the terms keep their order.
//
// Axis is the fold's first. With Every, it counts blocks of that many iterations, and a new axis, Inner, counts within
// a block, with the accumulators in registers. The last block, which may be short, ends in the nest's own store.
// Without Every, all the fold's loops move out.
type Spill struct {
	Axis   Axis
	Every  int
	Inner  Axis
	Inside Axis
}

func (step Spill) syntax(t *text) Step {
	if t.word("spill").axis(&step.Axis).optional("every", step.Every != 0) {
		t.number(&step.Every).word("into").axis(&step.Inner)
	}
	t.axisAfter("inside", &step.Inside)
	return step
}

func (step Spill) apply(s *state) error {
	if err := s.open(step.Inside); err != nil {
		return err
	}
	nest, fold, err := s.outerFold(step.Axis)
	if err != nil {
		return err
	}
	k := fold.Over[0]
	if s.axisOf(k) != step.Axis {
		return errors.New("only the first loop of a fold can move out")
	}
	totals, begin := temporary(s.Builder, fold.Start(), nest.Vars, 0, nameOf(fold, nest), "the accumulators of a fold")
	var advanced, finished *loops.Expr
	if step.Every == 0 {
		r := s.Rewriter()
		for _, v := range fold.Over {
			s.spilled = append(s.spilled, s.counter(s.axisOf(v), v, v.Extent()))
			r.Set(v, last(s.spilled).Expr())
		}
		advanced, finished = r.Refold(fold, totals), totals
		s.follow(r)
	} else {
		if step.Every < 0 || step.Every >= k.Extent() {
			return fmt.Errorf("a block must be shorter than the extent, %d", k.Extent())
		}
		if err := s.unused(step.Inner); err != nil {
			return err
		}
		block := s.counter(step.Axis, k, CeilDiv(k.Extent(), step.Every)-1)
		covered := block.Extent() * step.Every
		within, rest := s.counter(step.Inner, k, step.Every), s.counter(step.Inner, k, k.Extent()-covered)
		advanced = s.refold(s.Rewriter().Set(k, block.Expr().Times(step.Every).Add(within.Expr()), within), fold, totals, k)
		finished = s.refold(s.Rewriter().Set(k, rest.Expr().Plus(covered), rest), fold, totals, k)
		s.spilled = []*affine.Var{block}
	}
	s.rewrite(s.Replacing(fold, finished))
	accumulate := live{loops.NewNest(nest.Vars, totals.Array, totals.Index, advanced), true}
	s.body = slices.Concat([]loops.Stmt{live{Nest: begin}}, s.Loops(s.spilled, accumulate), s.body)
	s.level, s.made = step.Axis, append(s.made, totals)
	return nil
}

// outerFold returns the nest, which must be in one piece, and its heaviest outer fold that counts an axis.
func (s *state) outerFold(a Axis) (loops.Nest, *loops.Expr, error) {
	nest, err := s.single()
	if err != nil {
		return nest, nil, err
	}
	fold := heaviest(slices.DeleteFunc(OuterFolds(ValueOf(nest)), func(fold *loops.Expr) bool {
		return !slices.ContainsFunc(fold.Over, func(v *affine.Var) bool { return s.axisOf(v) == a })
	}))
	if fold == nil || a == 0 {
		return nest, nil, fmt.Errorf("%v is not the axis of a fold that lies outside all others", a)
	}
	return nest, fold, nil
}

// Reschedule gives each piece of the nest, as the earlier steps have left it, a schedule of its own. With Inside, the
// pieces take turns inside that loop.
type Reschedule struct{ Inside Axis }

func (step Reschedule) syntax(t *text) Step {
	t.word("reschedule").axisAfter("inside", &step.Inside)
	return step
}

func (step Reschedule) apply(s *state) error {
	if !isScalar(s.roots()...) {
		return errUnrolled
	}
	s.rescheduled = true
	if err := s.checkUnclaimed(); err != nil || step.Inside == 0 {
		return err
	}
	return s.open(step.Inside)
}

// checkUnclaimed fails if more than one step says what becomes of the live nests.
func (s *state) checkUnclaimed() error {
	if copies := s.streamedRun > 0; s.rescheduled && (s.interleaved || copies) || s.interleaved && copies {
		return errors.New("reschedule, interleave and a streamed copy exclude each other")
	}
	return nil
}
