package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// SplitDivided splits each counter that an index divides evenly into its quotient and its remainder. The order of the
// iterations stays as it was, and the division goes.
func SplitDivided(p *loops.Program) {
	p.Body = loops.MapStmts(p.Body, func(s loops.Stmt) []loops.Stmt {
		for {
			v, factor := divided(s)
			if v == nil {
				return []loops.Stmt{s}
			}
			outer, inner := p.Space.Counter(v.Name, v.Extent()/factor), p.Space.Counter(v.Name, factor)
			s = p.Rewriter().Set(v, outer.Expr().Times(factor).Add(inner.Expr()), outer, inner).Stmt(s)
		}
	})
}

func divided(s loops.Stmt) (counter *affine.Var, factor int) {
	counters := slices.Concat(loops.Counters(s)...)
	if len(counters) == 0 {
		return nil, 0
	}
	seen := map[*affine.Atom]bool{}
	for _, index := range loops.Indexes(s) {
		index.EachAtom(seen, func(a *affine.Atom) {
			if counter != nil || a.Kind != affine.Quotient && a.Kind != affine.Remainder {
				return
			}
			for _, t := range a.Of.Terms {
				f := a.By / max(t.Coef, 1)
				if t.Coef*f == a.By && 1 < f && f < t.Atom.Extent() && t.Atom.Extent()%f == 0 && slices.Contains(counters, t.Atom) {
					counter, factor = t.Atom, f
				}
			}
		})
	}
	return counter, factor
}
