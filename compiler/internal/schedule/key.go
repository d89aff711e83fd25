package schedule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Key identifies the structure of a site in one pass: its extents, its expression, the strides of its accesses, and
// which of them share an array. Sites that differ only in their arrays and offsets have the same key, and number their
// axes and values alike.
type Key string

// Key returns the site's key.
func (site *Site) Key() Key {
	k := &keyWriter{counters: loops.Numbering[*affine.Var]{}, arrays: loops.Numbering[*loops.Array]{}, locals: loops.Numbering[*loops.Local]{}}
	fmt.Fprintln(k, site.run.Pass)
	var root loops.Stmt = site.Nest
	if site.Loop != nil {
		root = *site.Loop
	}
	k.block([]loops.Stmt{root})
	digest := sha256.Sum256([]byte(k.String()))
	return Key(hex.EncodeToString(digest[:12]))
}

type keyWriter struct {
	strings.Builder
	counters loops.Numbering[*affine.Var] // only those that the site itself binds
	arrays   loops.Numbering[*loops.Array]
	locals   loops.Numbering[*loops.Local]
}

func (k *keyWriter) block(body []loops.Stmt) {
	for _, s := range body {
		fmt.Fprintf(k, "%T(", s)
		switch s := s.(type) {
		case loops.For:
			fmt.Fprintln(k, k.counters.Of(s.Var), s.Mode, k.strides(s.Count), s.Count.Lo, s.Count.Hi)
		case loops.Let:
			fmt.Fprintln(k, k.locals.Of(s.Local))
		case loops.Symbol:
			fmt.Fprintln(k, k.counters.Of(s.Var))
		}
		for _, counters := range loops.Counters(s) {
			for _, v := range counters {
				fmt.Fprintf(k, "%d<%d ", k.counters.Of(v), v.Extent())
			}
			k.WriteByte('\n')
		}
		k.values(loops.Values(s))
		for _, store := range loops.Stores(s) {
			fmt.Fprintln(k, k.arrays.Of(store.Array), k.strides(store.Index))
		}
		for _, block := range loops.Blocks(s) {
			k.block(block)
		}
		k.WriteByte(')')
	}
}

func (k *keyWriter) values(roots []*loops.Expr) {
	nodes := loops.Numbering[*loops.Expr]{}
	for _, e := range loops.Nodes(roots...) {
		fmt.Fprintln(k, nodes.Of(e), e.Kind, e.Op, e.DType, e.Exact, e.Bits, e.Fault != 0, e.Number)
		for _, arg := range e.Args {
			fmt.Fprintf(k, "%d ", nodes[arg])
		}
		switch {
		case e.Array != nil:
			fmt.Fprintln(k, k.arrays.Of(e.Array), k.strides(e.Index))
		case e.Index != nil:
			fmt.Fprintln(k, k.strides(e.Index), e.Index.Const)
		case e.Local != nil:
			fmt.Fprintln(k, k.locals.Of(e.Local))
		}
	}
}

// strides prints the terms of an index that move with the site's own counters. The other terms are its offset.
func (k *keyWriter) strides(index *affine.Expr) []string {
	var terms []string
	for _, t := range index.Terms {
		switch a := t.Atom; {
		case !slices.ContainsFunc(a.Vars, func(v *affine.Var) bool { return k.counters[v] != 0 }):
		case a.Kind == affine.Variable:
			terms = append(terms, fmt.Sprint(t.Coef, k.counters[a]))
		default:
			terms = append(terms, fmt.Sprint(t.Coef, a.Kind, a.By, a.Values, a.Lo, a.Hi, k.strides(a.Of), a.Of.Const))
		}
	}
	slices.Sort(terms)
	return terms
}
