package invariant

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// scope is a set of definitions, each of which lasts to the end of its block.
type scope[T comparable] struct {
	depth map[T]int // how many definitions of each are in force
	order []T
}

func (s *scope[T]) has(item T) bool { return s.depth[item] > 0 }

func (s *scope[T]) define(items ...T) {
	for _, item := range items {
		s.depth[item]++
	}
	s.order = append(s.order, items...)
}

// checkScopes calls visit for each statement in order. What visit defines lasts to the end of the statement's block,
// and what enter defines, to the end of each block inside the statement.
func checkScopes[T comparable](p *loops.Program, enter func(loops.Stmt) []T, visit func(loops.Stmt, *scope[T]) error) error {
	in := &scope[T]{depth: map[T]int{}}
	var walk func(block []loops.Stmt, entered []T) error
	walk = func(block []loops.Stmt, entered []T) error {
		outer := len(in.order)
		in.define(entered...)
		for _, s := range block {
			if err := visit(s, in); err != nil {
				return err
			}
			for _, inner := range loops.Blocks(s) {
				if err := walk(inner, enter(s)); err != nil {
					return err
				}
			}
		}
		for _, item := range in.order[outer:] {
			in.depth[item]--
		}
		in.order = in.order[:outer]
		return nil
	}
	return walk(p.Body, nil)
}

func nothing[T any](loops.Stmt) []T { return nil }

// checkAtoms checks that the atoms which uses gives for each statement are defined.
func checkAtoms(p *loops.Program, uses func(loops.Stmt) []*affine.Atom) error {
	counter := func(s loops.Stmt) []*affine.Atom {
		if loop, ok := s.(loops.For); ok {
			return []*affine.Atom{loop.Var}
		}
		return nil
	}
	return checkScopes(p, counter, func(s loops.Stmt, in *scope[*affine.Atom]) error {
		for _, atom := range uses(s) {
			if !in.has(atom) {
				return fmt.Errorf("a %T uses %v before its definition", s, atom)
			}
		}
		switch s := s.(type) {
		case loops.Symbol:
			in.define(s.Var)
		case loops.Bind:
			in.define(s.Atom)
		}
		return nil
	})
}

// VariablesDefined says that each index variable is defined before it is used.
func VariablesDefined(p *loops.Program) error {
	return checkAtoms(p, func(s loops.Stmt) []*affine.Atom {
		var used affine.VarSet
		values := loops.Values(s)
		for _, value := range values {
			used = used.Union(value.Vars) // which leaves out the counters of its folds
		}
		for _, store := range loops.Stores(s) {
			used = used.Union(store.Index.Vars)
		}
		if len(values) == 0 {
			for _, index := range loops.Indexes(s) {
				used = used.Union(index.Vars)
			}
		}
		nest, _ := s.(loops.Nest)
		return used.Without(nest.Vars...)
	})
}

// AtomsDefined says that each term of an index, linear or not, is computed before it is used. The program is linear.
func AtomsDefined(p *loops.Program) error {
	return checkAtoms(p, func(s loops.Stmt) (used []*affine.Atom) {
		for _, index := range loops.Indexes(s) {
			for _, term := range index.Terms {
				used = append(used, term.Atom)
			}
		}
		return used
	})
}

// LocalsDefined says that each local is declared before it is read or assigned.
func LocalsDefined(p *loops.Program) error {
	return checkScopes(p, nothing, func(s loops.Stmt, in *scope[*loops.Local]) error {
		for _, read := range loops.Find(loops.Read, loops.Values(s)...) {
			if !in.has(read.Local) && !slices.Contains(p.Literals, read.Local) {
				return fmt.Errorf("a %T reads %s before its definition", s, read.Local.Name)
			}
		}
		switch s := s.(type) {
		case loops.Let:
			in.define(s.Local)
		case loops.Assign:
			if !in.has(s.Local) {
				return fmt.Errorf("%s is assigned before its definition", s.Local.Name)
			}
		}
		return nil
	})
}

func isTemporary(a *loops.Array) bool { return a.Home != loops.Caller && a.Home != loops.Table }

// WrittenBeforeRead says that some earlier statement zeroes or writes each temporary that is read.
func WrittenBeforeRead(p *loops.Program) error {
	written := map[*loops.Array]bool{}
	return firstError(p, func(s loops.Stmt) error {
		var read []*loops.Array
		for _, e := range loops.Nodes(loops.Values(s)...) {
			if e.Array != nil {
				read = append(read, e.Array)
			}
		}
		switch s := s.(type) {
		case loops.Declare:
			written[s.Array] = s.Zero
		case loops.ExactSum:
			read = append(read, loops.Arrays(s)...)
		case *loops.Call:
			for _, span := range s.Reads {
				read = append(read, span.Array)
			}
			for _, span := range s.Writes {
				written[span.Array] = true
			}
		case loops.StreamCopy:
			read, written[s.To.Array] = append(read, s.From.Array), true
		}
		for _, a := range read {
			if isTemporary(a) && !written[a] {
				return fmt.Errorf("a %T reads %s before anything writes it", s, a.Name)
			}
		}
		for _, store := range loops.Stores(s) {
			written[store.Array] = true
		}
		return nil
	})
}

// ArraysDeclared says that each temporary is declared before it is used. A call finds its own in the arena.
func ArraysDeclared(p *loops.Program) error {
	return checkScopes(p, nothing, func(s loops.Stmt, in *scope[*loops.Array]) error {
		switch s := s.(type) {
		case loops.Declare:
			in.define(s.Array)
		case *loops.Call:
			return nil
		}
		for _, a := range loops.Arrays(s) {
			if isTemporary(a) && !in.has(a) {
				return fmt.Errorf("a %T uses %s before its declaration", s, a.Name)
			}
		}
		return nil
	})
}
