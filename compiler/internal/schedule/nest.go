package schedule

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file holds the questions about nests that both the steps and their proposers ask.

// The sizes of vectors and of cache lines, in elements of four bytes.
const (
	MinLanes  = 4
	LineLanes = loops.LineElements
)

// ValueOf returns what a nest stores. For joined nests that is a list of their values, which is only good for questions.
func ValueOf(nest loops.Nest) *loops.Expr {
	if len(nest.Stores) == 1 {
		return nest.Stores[0].Value
	}
	list := &loops.Expr{Form: loops.Form{Kind: loops.Assemble, Lanes: 1}, Args: loops.Values(nest)}
	for _, value := range list.Args {
		list.Vars = list.Vars.Union(value.Vars)
	}
	return list
}

// ReadsOutput reports whether a nest reads an array that it writes.
func ReadsOutput(nest loops.Nest) bool {
	outputs := loops.StoredArrays(nest)
	return slices.ContainsFunc(loops.Find(loops.Load, loops.Values(nest)...), func(load *loops.Expr) bool {
		return slices.Contains(outputs, load.Array)
	})
}

// OuterFolds lists the folds of e that are not among another's terms.
func OuterFolds(e *loops.Expr) []*loops.Expr {
	folds := loops.Find(loops.Fold, e)
	var inner []*loops.Expr
	for _, fold := range folds {
		inner = append(inner, loops.Find(loops.Fold, fold.Terms()...)...)
	}
	return slices.DeleteFunc(folds, func(fold *loops.Expr) bool { return slices.Contains(inner, fold) })
}

// HeaviestFold returns the outer fold of e that has the most terms, or nil.
func HeaviestFold(e *loops.Expr) *loops.Expr { return heaviest(OuterFolds(e)) }

func heaviest(folds []*loops.Expr) (best *loops.Expr) {
	for _, fold := range folds {
		if best == nil || affine.Volume(fold.Over) > affine.Volume(best.Over) {
			best = fold
		}
	}
	return best
}

// OrderFree reports whether every order of a fold's terms gives the same bits. i32 arithmetic is a ring, and f32 max
// is a true maximum once NaN counts as the greatest value and -0.0 as less than +0.0.
func OrderFree(fold *loops.Expr) bool { return fold.DType == ir.I32 || fold.Op == ir.Max }

// UnitAlong reports whether an index moves to the next element when v grows by one.
func UnitAlong(index *affine.Expr, v *affine.Var) bool {
	stride, linear := index.Stride(v)
	return linear && stride == 1
}

// Among returns those of vars that e depends on.
func Among(vars []*affine.Var, e *loops.Expr) []*affine.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v *affine.Var) bool { return !e.Vars.Has(v) })
}

// Weight is the size of the code for some expressions, in simple instructions.
func Weight(roots ...*loops.Expr) int {
	total := 0.0
	for _, n := range loops.Nodes(roots...) {
		if n.Kind == loops.Apply {
			total += n.Op.Record().Cost
		} else if n.Index != nil {
			total++
		}
	}
	return int(total)
}

// CeilDiv returns a / b, rounded up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

func isScalar(roots ...*loops.Expr) bool {
	return !slices.ContainsFunc(loops.Nodes(roots...), func(e *loops.Expr) bool { return e.Lanes > 1 })
}

// isSimple reports whether a nest has the form that schedules start from: one store, and no vectors.
func isSimple(nest loops.Nest) bool { return len(nest.Stores) == 1 && isScalar(ValueOf(nest)) }

// nameOf returns the program's name for e, or else for what its nest writes.
func nameOf(e *loops.Expr, nest loops.Nest) string {
	switch {
	case e.Array != nil:
		return e.Array.Name
	case e.Name != "":
		return e.Name
	}
	return nest.Stores[0].Array.Name
}

// merged makes one counter of each two neighbours that every index treats as one.
func merged(b *loops.Builder, nest loops.Nest) loops.Nest {
	indexes, lists := loops.Indexes(nest), loops.Counters(nest)
	for _, counters := range lists {
		for i := 1; i < len(counters); i++ {
			outer, inner := counters[i-1], counters[i]
			if !slices.ContainsFunc(indexes, func(index *affine.Expr) bool { return !contiguous(index, outer, inner) }) && paired(lists, outer, inner) {
				both := b.Space.Counter(inner.Name, outer.Extent()*inner.Extent())
				return merged(b, b.Rewriter().Set(outer, b.Space.Const(0)).Set(inner, both.Expr(), both).Nest(nest))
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

func last[T any](list []T) T { return list[len(list)-1] }

func without(vars []*affine.Var, drop ...*affine.Var) []*affine.Var {
	return affine.VarSet(vars).Without(drop...)
}
