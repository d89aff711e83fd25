// Package tune makes loop nests fast without changing a bit.
//
// For each nest it chooses a Schedule, which is plain data, from the strides and extents of the nest and the shape of
// the CPU. It then applies the schedule as a series of rewrites of the loop IR. All of them reorder only independent
// outputs, or the terms of folds whose order cannot matter.
package tune

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Target describes a CPU.
type Target struct {
	Lanes      int // 32-bit lanes in a vector: 4, 8 or 16
	Registers  int
	L1, L2, L3 int // bytes
	Stream     int // the bytes that a loop must touch before its output is better written past the caches
	Threads    int
}

const (
	minLanes  = 4
	lineLanes = 16 // in a cache line
	pageLanes = 1024
	laneBytes = 4
)

// Note says what was done to the loops that write one array.
type Note struct {
	Subject string
	Text    string
}

// Tuner rewrites one program.
type Tuner struct {
	Target
	*loops.Builder
	program *loops.Program
	uses    map[*loops.Array]int
	Notes   []Note
}

// New returns a tuner for a program.
func New(program *loops.Program, target Target) *Tuner {
	return &Tuner{Target: target, Builder: program.Builder, program: program}
}

func (t *Tuner) note(subject, format string, args ...any) {
	t.Notes = append(t.Notes, Note{subject, fmt.Sprintf(format, args...)})
}

// setting is what the loops around a nest allow.
type setting struct {
	threads int
	// group is set inside a block of rows, for work that is the same in every block.
	group *rowGroup
	// cached is set for a nest whose output is about to be read, and small enough to wait in cache.
	cached bool
}

func (s setting) serial() setting {
	s.threads = 1
	return s
}

// runs is how many times a nest in this setting runs.
func (s setting) runs() float64 {
	if s.group == nil {
		return 1
	}
	return float64(s.group.block.Extent())
}

// Schedule tiles, vectorizes and threads every loop.
func (t *Tuner) Schedule() {
	t.program.Body = t.block(t.program.Body, setting{threads: t.Threads})
}

func (t *Tuner) block(body []loops.Stmt, in setting) []loops.Stmt {
	var result []loops.Stmt
	for len(body) > 0 {
		if group, rest := t.groupRows(body, in); group != nil {
			result = append(result, t.block(group.before, in)...)
			result = append(result, t.fuseRows(group, in)...)
			body = rest
			continue
		}
		result = append(result, t.stmt(body[0], in)...)
		body = body[1:]
	}
	return result
}

func (t *Tuner) stmt(s loops.Stmt, in setting) []loops.Stmt {
	switch s := s.(type) {
	case loops.Nest:
		return t.nest(s, in)
	case loops.For:
		return t.writtenLoop(s, in)
	case loops.Let:
		if heaviestFold(s.Value) != nil {
			// As a nest with one output, the fold can be taken apart like any other.
			load, nest := t.stage(s.Value, nil, s.Local.Name, "the result of a fold")
			return append(t.nest(nest, in), loops.Let{Local: s.Local, Value: load})
		}
	}
	return []loops.Stmt{s}
}

func (t *Tuner) nest(nest loops.Nest, in setting) []loops.Stmt {
	nest = t.merge(nest)
	fold := heaviestFold(value(nest))
	if len(nest.Vars) == 0 && fold == nil {
		return []loops.Stmt{nest}
	}
	if before, rest := t.restructure(nest, fold, in); before != nil {
		return append(t.nest(*before, in), t.nest(rest, in)...)
	}
	schedule := t.choose(nest, fold, in)
	if whole, tail := t.peel(nest, schedule); tail != nil {
		return append(t.nest(whole, in), t.nest(*tail, in)...)
	}
	if t.transposesOffLines(nest, fold, schedule, in) {
		return t.throughBlocks(nest, schedule, in)
	}
	threads := threadsFor(t.cycles(nest, schedule), in)
	t.note(nest.Stores[0].Array.Name, "%s", schedule.describe(nest, fold, threads))
	in.threads = threads
	switch schedule.Along {
	case InLanes:
		return t.spreadNest(t.foldInLanes(nest), in)
	case InBlocks:
		return t.sumInBlocks(nest, fold, in)
	}
	return t.tile(nest, fold, schedule, in)
}

// restructure may move part of a nest's work to a nest before it.
func (t *Tuner) restructure(nest loops.Nest, fold *loops.Expr, in setting) (before *loops.Nest, rest loops.Nest) {
	if fold == nil {
		return nil, nest
	}
	if before, rest = t.splitOrderFree(nest, fold, in); before != nil {
		return before, rest
	}
	return t.transposeRowOperand(nest, fold)
}

// value is what a nest stores. Until it is unrolled, a nest has one store.
func value(nest loops.Nest) *loops.Expr { return nest.Stores[0].Value }

// inPlace reports whether a nest reads the array that it writes, so that no point may be computed twice.
func inPlace(nest loops.Nest) bool {
	return slices.ContainsFunc(loops.Find(loops.Load, value(nest)), func(load *loops.Expr) bool {
		return load.Array == nest.Stores[0].Array
	})
}

// outerFolds lists the folds of e that are not among another's terms.
func outerFolds(e *loops.Expr) []*loops.Expr {
	folds := loops.Find(loops.Fold, e)
	var inner []*loops.Expr
	for _, fold := range folds {
		inner = append(inner, loops.Find(loops.Fold, fold.Terms()...)...)
	}
	return slices.DeleteFunc(folds, func(fold *loops.Expr) bool { return slices.Contains(inner, fold) })
}

// heaviestFold returns the outer fold of e that has the most terms, or nil.
func heaviestFold(e *loops.Expr) *loops.Expr {
	var heaviest *loops.Expr
	for _, fold := range outerFolds(e) {
		if heaviest == nil || affine.Volume(fold.Over) > affine.Volume(heaviest.Over) {
			heaviest = fold
		}
	}
	return heaviest
}

func last[T any](list []T) T { return list[len(list)-1] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func without(vars []*affine.Var, drop ...*affine.Var) []*affine.Var {
	return affine.VarSet(vars).Without(drop...)
}

// among returns those of vars that e depends on.
func among(vars []*affine.Var, e *loops.Expr) []*affine.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v *affine.Var) bool { return !e.Vars.Has(v) })
}
