package loops

import (
	"slices"
	"sync/atomic"

	"github.com/uirjit/uirjit/compiler/internal/affine"
)

// Blocks returns the blocks directly inside s.
func Blocks(s Stmt) [][]Stmt {
	switch s := s.(type) {
	case For:
		return [][]Stmt{s.Body}
	case Routine:
		return [][]Stmt{s.Body}
	case Scope:
		return [][]Stmt{s.Body}
	}
	return nil
}

// MapBlocks returns s with each block directly inside it rewritten.
func MapBlocks(s Stmt, rewrite func([]Stmt) []Stmt) Stmt {
	switch s := s.(type) {
	case For:
		s.Body = rewrite(s.Body)
		return s
	case Routine:
		s.Body = rewrite(s.Body)
		return s
	case Scope:
		return Scope{rewrite(s.Body)}
	}
	return s
}

// MapStmts replaces each statement, at any depth and inner ones first, by what rewrite gives for it.
func MapStmts(body []Stmt, rewrite func(Stmt) []Stmt) []Stmt {
	var result []Stmt
	for _, s := range body {
		result = append(result, rewrite(MapBlocks(s, func(block []Stmt) []Stmt { return MapStmts(block, rewrite) }))...)
	}
	return result
}

// MapNests replaces each nest, at any depth, by what rewrite gives for it.
func MapNests(body []Stmt, rewrite func(Nest) []Stmt) []Stmt {
	return MapStmts(body, func(s Stmt) []Stmt {
		if nest, ok := s.(Nest); ok {
			return rewrite(nest)
		}
		return []Stmt{s}
	})
}

// EachStmt visits every statement at any depth, outer ones first.
func EachStmt(body []Stmt, visit func(Stmt)) {
	for _, s := range body {
		visit(s)
		for _, block := range Blocks(s) {
			EachStmt(block, visit)
		}
	}
}

// Stores returns what s itself writes to memory.
func Stores(s Stmt) []Store {
	switch s := s.(type) {
	case Nest:
		return s.Stores
	case Store:
		return []Store{s}
	}
	return nil
}

// StoredArrays returns the arrays that s itself writes to, each once.
func StoredArrays(s Stmt) []*Array {
	var arrays []*Array
	for _, store := range Stores(s) {
		if !slices.Contains(arrays, store.Array) {
			arrays = append(arrays, store.Array)
		}
	}
	return arrays
}

// spans returns the stretches of memory that s itself names.
func spans(s Stmt) []Span {
	switch s := s.(type) {
	case Prefetch:
		return []Span{s.Span}
	case StreamCopy:
		return []Span{s.To, s.From}
	case *Call:
		return slices.Concat(s.Reads, s.Writes)
	case ExactSum:
		return append([]Span{s.Terms}, s.Ahead...)
	}
	return nil
}

// Values returns the expressions that s itself computes.
func Values(s Stmt) []*Expr {
	switch s := s.(type) {
	case Let:
		return []*Expr{s.Value}
	case Assign:
		return []*Expr{s.Value}
	case Symbol:
		return []*Expr{s.Value}
	}
	var values []*Expr
	for _, store := range Stores(s) {
		values = append(values, store.Value)
	}
	return values
}

// walks numbers the calls of Nodes. Marking nodes is several times quicker than a set, and the tuner walks a great deal.
var walks atomic.Uint64

// Nodes lists the expressions at and beneath roots, each once and after its operands.
func Nodes(roots ...*Expr) []*Expr {
	var nodes []*Expr
	walk := walks.Add(1)
	var visit func(*Expr)
	visit = func(e *Expr) {
		if e.lastWalk != walk {
			e.lastWalk = walk
			for _, arg := range e.Args {
				visit(arg)
			}
			nodes = append(nodes, e)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return nodes
}

// Find lists the expressions of one kind at and beneath roots, inner ones first.
func Find(kind Kind, roots ...*Expr) []*Expr {
	return slices.DeleteFunc(Nodes(roots...), func(e *Expr) bool { return e.Kind != kind })
}

// Indexes returns every index expression in s itself.
func Indexes(s Stmt) []*affine.Expr {
	var indexes []*affine.Expr
	switch s := s.(type) {
	case For:
		indexes = append(indexes, s.Count)
	case ExactSum:
		if indexes = append(indexes, s.Skip); s.Turn != nil {
			indexes = append(indexes, s.Turn)
		}
	case Bind:
		if s.Index == nil {
			return []*affine.Expr{s.Atom.Of}
		}
		return []*affine.Expr{s.Index}
	}
	for _, store := range Stores(s) {
		indexes = append(indexes, store.Index)
	}
	for _, span := range spans(s) {
		indexes = append(indexes, span.Index)
	}
	for _, e := range Nodes(Values(s)...) {
		if e.Index != nil {
			indexes = append(indexes, e.Index)
		}
	}
	return indexes
}

// Arrays returns every array that s itself reads, writes or declares, some perhaps more than once.
func Arrays(s Stmt) []*Array {
	if declare, ok := s.(Declare); ok {
		return []*Array{declare.Array}
	}
	var arrays []*Array
	if sum, ok := s.(ExactSum); ok {
		if arrays = append(arrays, sum.Total); sum.Misses != nil {
			arrays = append(arrays, sum.Misses)
		}
	}
	for _, e := range Nodes(Values(s)...) {
		if e.Array != nil {
			arrays = append(arrays, e.Array)
		}
	}
	for _, store := range Stores(s) {
		arrays = append(arrays, store.Array)
	}
	for _, span := range spans(s) {
		arrays = append(arrays, span.Array)
	}
	return arrays
}

// CountUses counts how often statements, at any depth, name each array.
func CountUses(body []Stmt) map[*Array]int {
	uses := map[*Array]int{}
	EachStmt(body, func(s Stmt) {
		for _, a := range Arrays(s) {
			uses[a]++
		}
	})
	return uses
}

// Numbering numbers things from 1, in the order of their first use.
type Numbering[T comparable] map[T]int

// Of returns the number of item.
func (n Numbering[T]) Of(item T) int {
	if n[item] == 0 {
		n[item] = len(n) + 1
	}
	return n[item]
}

// Counters returns the counters of each loop nest in s: a nest's own, then those of each fold.
func Counters(s Stmt) [][]*affine.Var {
	var lists [][]*affine.Var
	if nest, ok := s.(Nest); ok {
		lists = append(lists, nest.Vars)
	}
	for _, fold := range Find(Fold, Values(s)...) {
		lists = append(lists, fold.Over)
	}
	return lists
}

// HasVectorMath reports whether one of the four math ops is applied to a vector at or beneath roots.
func HasVectorMath(roots ...*Expr) bool {
	return slices.ContainsFunc(Nodes(roots...), IsVectorMath)
}

// IsVectorMath reports whether e itself applies one of those ops to a vector.
func IsVectorMath(e *Expr) bool { return e.Kind == Apply && e.Lanes > 1 && e.Op.Record().Math }
