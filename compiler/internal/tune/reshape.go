package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file holds the rewrites that change which loops a nest has.

// merge makes one counter of each two neighbours that every index treats as one.
func (t *Tuner) merge(nest loops.Nest) loops.Nest {
	indexes, lists := loops.Indexes(nest), loops.Counters(nest)
	for _, counters := range lists {
		for i := 1; i < len(counters); i++ {
			outer, inner := counters[i-1], counters[i]
			if !slices.ContainsFunc(indexes, func(index *affine.Expr) bool { return !contiguous(index, outer, inner) }) && paired(lists, outer, inner) {
				both := t.Space.Counter(inner.Name, outer.Extent()*inner.Extent())
				return t.merge(t.Rewriter().Set(outer, t.Space.Const(0)).Set(inner, both.Expr(), both).Nest(nest))
			}
		}
	}
	return nest
}

// paired reports whether each loop nest has inner directly inside outer, or has neither. Folds may share some counters.
func paired(lists [][]*affine.Var, outer, inner *affine.Var) bool {
	return !slices.ContainsFunc(lists, func(counters []*affine.Var) bool {
		i, j := slices.Index(counters, outer), slices.Index(counters, inner)
		return (i >= 0 || j >= 0) && (i < 0 || j != i+1)
	})
}

func contiguous(index *affine.Expr, outer, inner *affine.Var) bool {
	outerStride, outerLinear := index.Stride(outer)
	innerStride, innerLinear := index.Stride(inner)
	return outerLinear && innerLinear && outerStride == innerStride*inner.Extent()
}

// tiles returns a counter of tiles of that size over extent, and where each begins. The last tile is moved back to end
// at the edge, so it overlaps its neighbour and no tile is partial.
func (t *Tuner) tiles(name string, extent, size int) (tile *affine.Var, origin *affine.Expr) {
	tile = t.Space.Counter(name, ceilDiv(extent, size))
	return tile, tile.Expr().Times(size).Clamp(0, extent-size)
}

// split replaces v by a counter of tiles and a counter within the tile. Unless size divides v's extent, some points
// are computed twice.
func (t *Tuner) split(nest loops.Nest, v *affine.Var, size int) (result loops.Nest, outer, inner *affine.Var) {
	outer, origin := t.tiles(v.Name, v.Extent(), size)
	inner = t.Space.Counter(v.Name, size)
	return t.Rewriter().Set(v, origin.Add(inner.Expr()), outer, inner).Nest(nest), outer, inner
}

// part returns a rewriter that narrows v to the values from one bound up to another.
func (t *Tuner) part(v *affine.Var, from, until int) *loops.Rewriter {
	counter := t.Space.Counter(v.Name, until-from)
	return t.Rewriter().Set(v, counter.Expr().Plus(from), counter)
}

// peel cuts off what whole tiles leave over, where computing a point twice would be wrong, or where moving the last
// tile back would take streamed stores off their cache lines.
func (t *Tuner) peel(nest loops.Nest, s Schedule) (whole loops.Nest, tail *loops.Nest) {
	for _, axis := range []struct {
		v    *affine.Var
		tile int
	}{{s.Lane, s.Lanes * s.Vectors}, {s.Row, s.Rows}} {
		if axis.v == nil || axis.v.Extent()%axis.tile == 0 || !inPlace(nest) && !(s.Stream && axis.v == s.Lane && axis.v.Extent()%lineLanes != 0) {
			continue
		}
		extent := axis.v.Extent()
		cut := extent - extent%axis.tile
		if cut == 0 {
			cut = extent - extent%s.Lanes
		}
		rest := t.part(axis.v, cut, extent).Nest(nest)
		return t.part(axis.v, 0, cut).Nest(nest), &rest
	}
	return nest, nil
}

// stage computes e for all points of vars into a new temporary, in that order, and returns the load that replaces e.
func (t *Tuner) stage(e *loops.Expr, vars []*affine.Var, name, why string) (*loops.Expr, loops.Nest) {
	array := &loops.Array{Name: name, DType: e.DType, Len: affine.Volume(vars), Why: why}
	index := t.Space.Const(0)
	for _, v := range vars {
		index = index.Times(v.Extent()).Add(v.Expr())
	}
	return t.Load(array, index), loops.NewNest(vars, array, index, e)
}

// unrollFolds gives each step of the innermost loop of each innermost fold that many terms.
func (t *Tuner) unrollFolds(nest loops.Nest, steps int) loops.Nest {
	r := t.Rewriter()
	r.Replace = func(fold *loops.Expr) *loops.Expr {
		if fold.Kind != loops.Fold || len(loops.Find(loops.Fold, fold.Terms()...)) > 0 {
			return nil
		}
		return t.unrollFold(fold, r.Expr(fold.Start()), steps)
	}
	return r.Nest(nest)
}

func (t *Tuner) unrollFold(fold, start *loops.Expr, steps int) *loops.Expr {
	k, outer := last(fold.Over), fold.Over[:len(fold.Over)-1]
	extent := k.Extent()
	if extent < 2*steps && (len(outer) > 0 || extent < steps) {
		steps = extent
	}
	// A tail cannot be a fold of its own inside an outer counter.
	for len(outer) > 0 && extent%steps != 0 {
		steps--
	}
	chunk := t.Space.Counter(k.Name, extent/steps)
	var terms []*loops.Expr
	for step := range steps {
		terms = append(terms, t.Rewriter().Set(k, chunk.Expr().Times(steps).Plus(step)).Exprs(fold.Terms())...)
	}
	over := append(slices.Clone(outer), chunk)
	total := t.Fold(fold.Op, over, start, terms...).Named(fold.Name)
	if extent%steps != 0 {
		total = t.part(k, extent-extent%steps, extent).Refold(fold, total)
	}
	return total
}
