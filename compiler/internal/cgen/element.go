package cgen

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// stream is the accesses to an array whose indexes differ only by constants.
type stream struct {
	array  *loops.Array
	moving *affine.Expr
}

func streamOf(a *loops.Array, index *affine.Expr) stream { return stream{a, index.Plus(-index.Const)} }

// cursor is a pointer to one element of a stream. An offset from it is one step for the C compiler, and a whole index is
// half a dozen.
type cursor struct {
	uses int
	name string // once it is declared
	at   int    // the constant of that element's index
}

// cursorsFor returns a cursor for each stream that a block's own statements load, store or prefetch.
func cursorsFor(block []loops.Stmt) map[stream]*cursor {
	cursors := map[stream]*cursor{}
	use := func(a *loops.Array, index *affine.Expr) {
		if s := streamOf(a, index); !index.IsConst() {
			if cursors[s] == nil {
				cursors[s] = &cursor{}
			}
			cursors[s].uses++
		}
	}
	for _, s := range block {
		for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
			use(load.Array, load.Index)
		}
		for _, store := range loops.Stores(s) {
			use(store.Array, store.Index)
		}
		if prefetch, ok := s.(loops.Prefetch); ok {
			use(prefetch.Array, prefetch.Index)
		}
	}
	return cursors
}

// accessed prints an element that is loaded, stored or prefetched. It may first print the declaration of a cursor.
func (fn *function) accessed(a *loops.Array, index *affine.Expr) string {
	c := fn.cursors[streamOf(a, index)]
	if c == nil || c.uses == 1 || a.Home == loops.Table {
		return fn.element(a, index)
	}
	if c.name == "" {
		c.name, c.at = fn.newName(a.Name), index.Const
		fn.line("%s *%s = &%s;", fn.elementType(a), c.name, fn.element(a, index))
	}
	return fmt.Sprintf("%s[%d]", c.name, index.Const-c.at)
}

func (fn *function) element(a *loops.Array, index *affine.Expr) string {
	if a.Home == loops.Table && fn.arrays[a] == "" {
		values := make([]string, len(a.Values))
		for i, bits := range a.Values {
			values[i] = literal(a.DType, bits)
		}
		fn.arrays[a] = fn.table(fn.elementType(a), values)
	}
	return fmt.Sprintf("%s[%s]", fn.arrays[a], fn.index(index))
}
