package rangeify

import (
	"cmp"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// closedForm returns a fold without its loop, if it adds up runs of whole constants whose ends depend only on positions.
// That is how a language without an arange spells one: a sliding window over padded ones. Any other fold stays as it is.
func (r *rangeifier) closedForm(fold *loops.Expr) *loops.Expr {
	space := r.Builder.Space
	if !space.Tuned || fold.Kind != loops.Fold || fold.Op != ir.Add || len(fold.Over) != 1 {
		return fold
	}
	k, term := fold.Over[0], fold.Terms()[0]
	edges, ok := edgesOf(term)
	// Each run ends where one more condition turns false. They do so in order, since they differ only by constants.
	slices.SortFunc(edges, func(x, y *loops.Expr) int { return cmp.Compare(y.Index.Const, x.Index.Const) })
	if !ok || slices.ContainsFunc(edges, func(edge *loops.Expr) bool {
		stride, linear := edge.Index.Stride(k)
		return stride != 1 || !linear || !edge.Index.Sub(edges[0].Index).IsConst()
	}) {
		return fold
	}
	total, start := space.Const(0), space.Const(0)
	for run := range len(edges) + 1 {
		end := space.Const(k.Extent())
		if run < len(edges) {
			end = k.Expr().Sub(edges[run].Index).Clamp(0, k.Extent())
		}
		value := term
		for value.Kind != loops.Const {
			if slices.Contains(edges[run:], value.Args[0]) {
				value = value.Args[1]
			} else {
				value = value.Args[2]
			}
		}
		whole, exact := wholeNumber(value, k.Extent())
		if !exact {
			return fold
		}
		total, start = total.Add(end.Sub(start).Times(whole)), end
	}
	sum := r.Make(loops.Form{Kind: loops.Position, DType: ir.I32, Index: total})
	if fold.DType == ir.F32 {
		return r.Make(loops.Form{Kind: loops.Apply, Op: ir.Cast, DType: ir.F32}, sum)
	}
	return sum
}

// edgesOf returns the conditions of a term, if all that it does is choose among constants by them.
func edgesOf(term *loops.Expr) (edges []*loops.Expr, ok bool) {
	switch {
	case term.Kind == loops.Const:
		return nil, true
	case term.Kind != loops.Apply || term.Op != ir.Where || term.Args[0].Kind != loops.Negative:
		return nil, false
	case term.Args[1].Kind == loops.Const:
		edges, ok = edgesOf(term.Args[2])
	case term.Args[2].Kind == loops.Const:
		edges, ok = edgesOf(term.Args[1])
	}
	return append(edges, term.Args[0]), ok
}

// wholeNumber returns a constant as an integer, if any sum of that many terms of its size is exact. -0.0 is none.
func wholeNumber(constant *loops.Expr, terms int) (whole int, exact bool) {
	whole, limit := int(int32(constant.Bits)), math.MaxInt32
	if constant.DType == ir.F32 {
		whole, limit = int(int32(math.Float32frombits(constant.Bits))), 1<<24
		if math.Float32bits(float32(whole)) != constant.Bits {
			return 0, false
		}
	}
	return whole, max(whole, -whole) <= limit/terms
}
