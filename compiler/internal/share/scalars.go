package share

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// scalar is a local or an index variable.
type scalar struct {
	local    *loops.Local
	variable *affine.Var
}

func definedBy(s loops.Stmt) (defined scalar, ok bool) {
	switch s := s.(type) {
	case loops.Let:
		return scalar{local: s.Local}, true
	case loops.Symbol:
		return scalar{variable: s.Var}, true
	case loops.Bind:
		return scalar{variable: s.Atom}, true
	case loops.For:
		return scalar{variable: s.Var}, true
	}
	return scalar{}, false
}

// freeScalars lists the scalars that statements use but do not define.
func freeScalars(body []loops.Stmt) []scalar {
	var free []scalar
	known := map[scalar]bool{}
	need := func(x scalar) {
		if !known[x] {
			known[x], free = true, append(free, x)
		}
	}
	loops.EachStmt(body, func(s loops.Stmt) {
		for _, counter := range slices.Concat(loops.Counters(s)...) {
			known[scalar{variable: counter}] = true
		}
		for _, index := range loops.Indexes(s) {
			for _, v := range index.Vars {
				need(scalar{variable: v})
			}
		}
		for _, read := range loops.Find(loops.Read, loops.Values(s)...) {
			need(scalar{local: read.Local})
		}
		if defined, ok := definedBy(s); ok {
			known[defined] = true
		}
	})
	return free
}

// passScalars has each group end by storing the scalars that later ones need, and begin by loading those that it needs.
// It returns the stores of the scalars that come from outside the block, which must run first.
func passScalars(b *loops.Builder, groups []*group) []loops.Stmt {
	type cellsKey struct {
		from  *group
		dtype ir.DType
	}
	outside, definers := &group{}, map[scalar]*group{}
	cells, loads := map[cellsKey]*loops.Array{}, map[scalar]*loops.Expr{}
	export := func(x scalar) *loops.Expr {
		from, value := definers[x], x.value(b)
		if from == nil {
			from = outside
		}
		key := cellsKey{from, value.DType}
		if cells[key] == nil {
			cells[key] = &loops.Array{Name: x.name(), DType: value.DType, Why: "it carries scalars from one call to another"}
		}
		at := b.Space.Const(cells[key].Len)
		cells[key].Len++
		from.body = append(from.body, loops.NewNest(nil, cells[key], at, value))
		return b.Load(cells[key], at)
	}
	for _, g := range groups {
		var imports []loops.Stmt
		for _, x := range freeScalars(g.body) {
			if loads[x] == nil {
				loads[x] = export(x)
			}
			imports = append(imports, x.definition(loads[x]))
		}
		for _, s := range g.body {
			if defined, ok := definedBy(s); ok {
				definers[defined] = g
			}
		}
		g.body = append(imports, g.body...)
	}
	return outside.body
}

func (x scalar) name() string {
	if x.local != nil {
		return x.local.Name
	}
	return x.variable.Name
}

func (x scalar) value(b *loops.Builder) *loops.Expr {
	if x.local != nil {
		return b.Read(x.local)
	}
	return b.Make(loops.Form{Kind: loops.Position, DType: ir.I32, Index: x.variable.Expr()})
}

func (x scalar) definition(value *loops.Expr) loops.Stmt {
	if x.local != nil {
		return loops.Let{Local: x.local, Value: value}
	}
	return loops.Symbol{Var: x.variable, Value: value}
}
