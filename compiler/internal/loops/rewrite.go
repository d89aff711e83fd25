package loops

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
)

// Rewriter rebuilds expressions from the leaves up, each node once.
type Rewriter struct {
	*Builder
	// Replace, if set, sees each node first, and may give its replacement. Otherwise it returns nil.
	Replace func(*Expr) *Expr

	indexes  affine.Substitution
	counters map[*affine.Var][]*affine.Var
	done     map[*Expr]*Expr
}

// Rewriter returns a rewriter that changes nothing yet.
func (b *Builder) Rewriter() *Rewriter {
	return &Rewriter{Builder: b, counters: map[*affine.Var][]*affine.Var{}, done: map[*Expr]*Expr{}}
}

// Replacing returns a rewriter that puts replacement in the place of old.
func (b *Builder) Replacing(old, replacement *Expr) *Rewriter {
	r := b.Rewriter()
	r.done[old] = replacement
	return r
}

// Set replaces v by value. A nest or fold that counts v counts the given counters in its place.
func (r *Rewriter) Set(v *affine.Var, value *affine.Expr, counters ...*affine.Var) *Rewriter {
	r.indexes.Set(v, value)
	r.counters[v] = slices.DeleteFunc(slices.Clone(counters), func(c *affine.Var) bool { return c.Extent() == 1 })
	return r
}

// Index rewrites an index.
func (r *Rewriter) Index(index *affine.Expr) *affine.Expr { return r.indexes.Apply(index) }

// Expr rewrites an expression.
func (r *Rewriter) Expr(e *Expr) *Expr {
	if r.done[e] == nil && r.Replace != nil {
		r.done[e] = r.Replace(e)
	}
	if r.done[e] == nil {
		form := e.Form
		if form.Index != nil {
			form.Index = r.Index(form.Index)
		}
		r.done[e] = r.make(form, r.vars(e.Over), r.Exprs(e.Args)).Named(e.Name)
	}
	return r.done[e]
}

// Refold rewrites a part of a fold, and gives it another start. The part gets counters of its own, so that a later
// change to its loops leaves the other parts alone. It is the first use of r.
func (r *Rewriter) Refold(fold, start *Expr) *Expr {
	for _, v := range fold.Over {
		if _, replaced := r.counters[v]; !replaced {
			own := r.Space.Counter(v.Name, v.Extent())
			r.Set(v, own.Expr(), own)
		}
	}
	return r.Fold(fold.Op, r.vars(fold.Over), start, r.Exprs(fold.Terms())...).Named(fold.Name)
}

// Exprs rewrites several expressions.
func (r *Rewriter) Exprs(exprs []*Expr) []*Expr {
	result := make([]*Expr, len(exprs))
	for i, e := range exprs {
		result[i] = r.Expr(e)
	}
	return result
}

func (r *Rewriter) vars(old []*affine.Var) []*affine.Var {
	var vars []*affine.Var
	for _, v := range old {
		if counters, replaced := r.counters[v]; replaced {
			vars = append(vars, counters...)
		} else {
			vars = append(vars, v)
		}
	}
	return vars
}

// Nest rewrites a nest.
func (r *Rewriter) Nest(nest Nest) Nest {
	result := Nest{Vars: r.vars(nest.Vars)}
	for _, store := range nest.Stores {
		store.Index, store.Value = r.Index(store.Index), r.Expr(store.Value)
		result.Stores = append(result.Stores, store)
	}
	return result
}

// Stmt rewrites the statements that hold expressions before linearization, and leaves any other as it is.
func (r *Rewriter) Stmt(s Stmt) Stmt {
	switch s := s.(type) {
	case Nest:
		return r.Nest(s)
	case Let:
		return Let{s.Local, r.Expr(s.Value)}
	case Symbol:
		return Symbol{s.Var, r.Expr(s.Value)}
	}
	return s
}

// Unroll replaces the loop over v by a copy of the stores for each of its values. The copies of a fold keep the same
// counters, so that they come to share one loop.
func (b *Builder) Unroll(nest Nest, v *affine.Var) Nest {
	if !slices.Contains(nest.Vars, v) {
		return nest
	}
	var result Nest
	for i := range v.Extent() {
		copied := b.Rewriter().Set(v, b.Space.Const(i)).Nest(nest)
		result = Nest{copied.Vars, append(result.Stores, copied.Stores...)}
	}
	return result
}
