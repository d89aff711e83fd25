package loops

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
)

// Free is what a statement uses but does not define, in the order of first use.
type Free struct {
	Arrays   []*Array
	Locals   []*Local
	Assigned []*Local
	Atoms    []*affine.Atom
}

// FreeIn finds what a statement needs from around it.
func FreeIn(root Stmt) Free {
	var free Free
	arrays, locals, atoms := map[*Array]bool{}, map[*Local]bool{}, map[*affine.Atom]bool{}
	EachStmt([]Stmt{root}, func(s Stmt) {
		for _, index := range Indexes(s) {
			for _, t := range index.Terms {
				free.Atoms = appendNew(free.Atoms, atoms, t.Atom)
			}
		}
		for _, e := range Nodes(Values(s)...) {
			if e.Kind == Read {
				free.Locals = appendNew(free.Locals, locals, e.Local)
			}
		}
		switch s := s.(type) {
		case Declare:
			arrays[s.Array] = true
		case Let:
			locals[s.Local] = true
		case Assign:
			if !locals[s.Local] || slices.Contains(free.Locals, s.Local) {
				free.Assigned = append(free.Assigned, s.Local)
			}
		case Symbol:
			atoms[s.Var] = true
		case Bind:
			atoms[s.Atom] = true
		case For:
			atoms[s.Var] = true
		}
		for _, a := range Arrays(s) {
			free.Arrays = appendNew(free.Arrays, arrays, a)
		}
	})
	return free
}

func appendNew[T comparable](list []T, known map[T]bool, item T) []T {
	if known[item] {
		return list
	}
	known[item] = true
	return append(list, item)
}
