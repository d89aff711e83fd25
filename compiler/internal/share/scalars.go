package share

import (
	"cmp"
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

// maxCarriers is how many carriers a group may load scalars from. Each is a parameter, and C compilers take quadratic time
// on those. A group that needs more, such as a stack of every step's loss, gets a carrier of its own.
const maxCarriers = 64

// carrier holds scalars between calls, in an array for each dtype.
type carrier struct{ cells map[ir.DType]*loops.Array }

func newCarrier() *carrier { return &carrier{map[ir.DType]*loops.Array{}} }

// add gives a scalar a cell, and returns the store to it and the load from it.
func (c *carrier) add(b *loops.Builder, x scalar) (loops.Stmt, *loops.Expr) {
	value := x.value(b)
	if c.cells[value.DType] == nil {
		c.cells[value.DType] = &loops.Array{Name: x.name(), DType: value.DType, Why: "it carries scalars from one call to another"}
	}
	cells := c.cells[value.DType]
	at := b.Space.Const(cells.Len)
	cells.Len++
	return loops.NewNest(nil, cells, at, value), b.Load(cells, at)
}

// passScalars has each group store the scalars that later ones need, and load those that it needs. It returns the stores
// of the scalars that come from outside the block, which must run first.
func passScalars(b *loops.Builder, groups []*group) (first []loops.Stmt) {
	outside, carriers, inside := newCarrier(), map[scalar]*carrier{}, map[scalar]bool{}
	loads, stores := map[scalar]*loops.Expr{}, map[scalar][]loops.Stmt{}
	imports := make([][]loops.Stmt, len(groups))
	for place, g := range groups {
		needed, sources := freeScalars(g.body), map[*carrier]bool{}
		for _, x := range needed {
			carriers[x] = cmp.Or(carriers[x], outside)
			sources[carriers[x]] = true
		}
		if len(sources) > maxCarriers {
			gathered := newCarrier()
			for _, x := range needed {
				carriers[x], loads[x] = gathered, nil
			}
		}
		for _, x := range needed {
			if loads[x] == nil {
				var store loops.Stmt
				if store, loads[x] = carriers[x].add(b, x); inside[x] {
					stores[x] = append(stores[x], store)
				} else {
					first = append(first, store)
				}
			}
		}
		imports[place] = g.load(b, needed, loads)
		own := newCarrier()
		for _, s := range g.body {
			if defined, ok := definedBy(s); ok {
				carriers[defined], inside[defined] = own, true
			}
		}
	}
	for place, g := range groups {
		body := imports[place]
		for _, s := range g.body {
			defined, _ := definedBy(s)
			body = append(append(body, s), stores[defined]...)
		}
		g.body = body
	}
	return first
}

// load returns the definitions with which a group takes some scalars from memory. Straight-line code loads a local where
// it uses it instead, so that few values are alive at once and a long run can be rolled.
func (g *group) load(b *loops.Builder, needed []scalar, loads map[scalar]*loops.Expr) (definitions []loops.Stmt) {
	inPlace := map[*loops.Local]*loops.Expr{}
	for _, x := range needed {
		if g.kind == scalarGroup && x.local != nil {
			inPlace[x.local] = loads[x]
		} else {
			definitions = append(definitions, x.definition(loads[x]))
		}
	}
	if len(inPlace) > 0 {
		r := b.Rewriter()
		r.Replace = func(e *loops.Expr) *loops.Expr { return inPlace[e.Local] }
		for i, s := range g.body {
			g.body[i] = r.Stmt(s)
		}
	}
	return definitions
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
