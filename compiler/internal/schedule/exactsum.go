package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// maxBackOff is the most blocks that are folded one by one, after failures in a row, before the next try.
const maxBackOff = 63

// ExactSum takes the terms of an f32 sum Size at a time, in vectors of Lanes, whenever a test at run time proves that
// their order makes no difference. Axis is the sum's last. docs/exact-sum.md gives the argument.
type ExactSum struct {
	Axis  Axis
	Size  int
	Lanes int
}

func (step ExactSum) syntax(t *text) Step {
	t.word("exactsum").axis(&step.Axis).word("by").number(&step.Size).word("lanes").number(&step.Lanes)
	return step
}

func (step ExactSum) apply(s *state) error {
	nest, fold, err := s.outerFold(step.Axis)
	if err = cmp.Or(err, s.site.run.checkLanes(step.Lanes)); err != nil {
		return err
	}
	k := last(fold.Over)
	if fold.Op != ir.Add || fold.DType != ir.F32 || len(fold.Terms()) > 1 || s.axisOf(k) != step.Axis {
		return errors.New("the axis must be the last of an f32 sum that is not unrolled")
	}
	if step.Size <= 0 || step.Size > k.Extent() || step.Size%(2*step.Lanes) != 0 {
		return fmt.Errorf("a block must be whole pairs of vectors, and no longer than the extent, %d", k.Extent())
	}
	if len(nest.Vars) > 0 {
		if err := s.open(s.axisOf(last(nest.Vars))); err != nil {
			return err
		}
	}
	total := &loops.Local{Name: nameOf(fold, nest), DType: ir.F32, Lanes: 1}
	s.rewrite(s.Replacing(fold, s.Read(total)))
	s.body, s.made = append(step.blockSum(s, fold, total), s.body...), append(s.made, s.Read(total))
	return nil
}

// blockSum tries each block of terms at once, and folds it one by one if that cannot be proved exact. After each
// failure in a row it waits twice as long before it tries again.
func (step ExactSum) blockSum(s *state, fold *loops.Expr, total *loops.Local) []loops.Stmt {
	k, term := last(fold.Over), fold.Terms()[0]
	block, within := s.Space.Counter(k.Name, k.Extent()/step.Size), s.Space.Counter(k.Name, step.Size)
	inBlock := s.Rewriter().Set(k, block.Expr().Times(step.Size).Add(within.Expr())).Expr(term)

	var attempt []loops.Stmt
	terms := inBlock
	if terms.Kind != loops.Load || !UnitAlong(terms.Index, within) {
		var computed loops.Nest
		terms, computed = temporary(s.Builder, inBlock, []*affine.Var{within}, 0, "terms", "a block of a long sum's terms")
		attempt = []loops.Stmt{child{computed, true}}
	}
	first := terms.Index.Sub(within.Expr())
	sum := s.Make(loops.Form{Kind: loops.BlockSum, DType: ir.F32, Array: terms.Array, Index: first, Number: step.Size, Stride: step.Lanes}, s.Read(total))

	tried := &loops.Local{Name: "tried", DType: ir.F32, Lanes: 1}
	wait, backOff := &loops.Local{Name: "wait", DType: ir.I32, Lanes: 1}, &loops.Local{Name: "back_off", DType: ir.I32, Lanes: 1}
	integer := func(i int32) *loops.Expr { return s.Const(ir.I32, uint32(i)) }
	float := func(f float64) *loops.Expr { return s.Const(ir.F32, math.Float32bits(float32(f))) }
	less := func(a, b *loops.Expr) *loops.Expr {
		return s.Make(loops.Form{Kind: loops.Apply, Op: ir.CmpLT, DType: ir.Bool}, a, b)
	}
	set := func(local *loops.Local, value *loops.Expr) loops.Stmt {
		return loops.Assign{Local: local, Value: value}
	}
	oneByOne := func(counter *affine.Var, term *loops.Expr) loops.Stmt {
		return set(total, s.Fold(ir.Add, []*affine.Var{counter}, s.Read(total), term))
	}
	doubled := s.Combine(ir.Add, s.Combine(ir.Add, s.Read(backOff), s.Read(backOff)), integer(1))
	body := []loops.Stmt{s.Loop(block,
		loops.Let{Local: tried, Value: float(math.NaN())},
		loops.If{
			Condition: less(s.Read(wait), integer(1)),
			Then: append(attempt, set(tried, sum), set(wait, s.Read(backOff)),
				set(backOff, s.Where(less(s.Read(backOff), integer(maxBackOff)), doubled, s.Read(backOff)))),
			Else: []loops.Stmt{set(wait, s.Combine(ir.Add, s.Read(wait), integer(-1)))},
		},
		loops.If{
			Condition: less(float(math.Inf(-1)), s.Read(tried)),
			Then:      []loops.Stmt{set(total, s.Read(tried)), set(wait, integer(0)), set(backOff, integer(0))},
			Else:      []loops.Stmt{oneByOne(within, inBlock)},
		},
	)}
	if covered := block.Extent() * step.Size; covered < k.Extent() {
		tail := s.Space.Counter(k.Name, k.Extent()-covered)
		body = append(body, oneByOne(tail, s.Rewriter().Set(k, tail.Expr().Plus(covered)).Expr(term)))
	}
	return slices.Concat(
		[]loops.Stmt{loops.Let{Local: total, Value: fold.Start()}, loops.Let{Local: wait, Value: integer(0)}, loops.Let{Local: backOff, Value: integer(0)}},
		s.Loops(fold.Over[:len(fold.Over)-1], body...),
	)
}
