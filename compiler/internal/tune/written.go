package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file tunes the loops that a program writes out with range and end.

// unknownTrips stands in for a count that is only known at run time.
const unknownTrips = 1024

func trips(loop loops.For) int {
	if loop.Count.IsConst() {
		return max(loop.Count.Const, 0)
	}
	return min(max(loop.Count.Hi, 0), unknownTrips)
}

// blockCycles estimates how long untuned statements take.
func (t *Tuner) blockCycles(body []loops.Stmt) float64 {
	total := 0.0
	for _, s := range body {
		switch s := s.(type) {
		case loops.For:
			total += float64(trips(s)) * (1 + t.blockCycles(s.Body))
		case loops.Nest:
			total += t.cycles(s, Schedule{})
		case loops.Let:
			total += estimate(s.Value, nil, 1)
		}
	}
	return total
}

// subject names a loop by the first array that it writes.
func subject(loop loops.For) string {
	var names []string
	loops.EachStmt(loop.Body, func(s loops.Stmt) {
		for _, store := range loops.Stores(s) {
			names = append(names, store.Array.Name)
		}
	})
	return append(names, loop.Var.Name)[0]
}

func (t *Tuner) writtenLoop(loop loops.For, in setting) []loops.Stmt {
	cycles := t.blockCycles([]loops.Stmt{loop})
	threads := 1
	if loop.Mode == loops.Parallel {
		if threads = threadsFor(cycles, in); threads > 1 {
			t.note(subject(loop), "%d threads", threads)
			in = in.serial()
		}
		loop.Mode = loops.Serial
	}
	lanes := t.lanesFor(loop.Count.Hi)
	if lanes == 0 || !vectorizable(loop) {
		loop.Body = t.block(loop.Body, in)
		return t.spreadLoop(loop, cycles, threads)
	}
	t.note(subject(loop), "%d lanes across its iterations", lanes)
	count := loop.Count.Clamp(0, loop.Count.Hi)
	vectors, tail := t.Space.Counter(loop.Var.Name, count.Hi/lanes), t.Space.Counter(loop.Var.Name, lanes)
	body := t.vectorizeBlock(loop.Body, t.vectorizer(loop.Var, vectors.Expr().Times(lanes), lanes))
	result := t.spreadLoop(loops.For{Var: vectors, Count: count.Div(lanes), Body: body}, cycles, threads)
	if left := count.Mod(lanes); left.Hi > 0 {
		first := loops.Bind{Atom: loop.Var, Index: count.Sub(left).Add(tail.Expr())}
		result = append(result, loops.For{Var: tail, Count: left, Body: append([]loops.Stmt{first}, loop.Body...)})
	}
	return result
}

// spreadLoop runs a loop of independent iterations as tasks of several iterations each.
func (t *Tuner) spreadLoop(loop loops.For, cycles float64, threads int) []loops.Stmt {
	if threads == 1 {
		return []loops.Stmt{loop}
	}
	size := max(1, trips(loop)/tasksFor(cycles, threads))
	count := loop.Count.Clamp(0, loop.Count.Hi)
	task := t.Space.Counter("task", ceilDiv(count.Hi, size))
	body := t.chunk(loop.Var, count, task.Expr(), size, loop.Body)
	return []loops.Stmt{loops.For{Var: task, Count: count.Plus(size - 1).Div(size), Mode: loops.Parallel, Body: body}}
}

// vectorizable reports whether a loop is scalar straight-line code whose stores have unit stride, and in which no
// iteration touches an element that another stores.
func vectorizable(loop loops.For) bool {
	var stores []loops.Store
	var inner []*affine.Var
	accesses := map[*loops.Array][]*affine.Expr{}
	for _, s := range loop.Body {
		switch s := s.(type) {
		case loops.Symbol:
			inner = append(inner, s.Var)
		case loops.Let, loops.Nest:
		default:
			return false
		}
		if len(slices.Concat(loops.Counters(s)...)) > 0 {
			return false
		}
		for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
			accesses[load.Array] = append(accesses[load.Array], load.Index)
		}
		for _, store := range loops.Stores(s) {
			stores, accesses[store.Array] = append(stores, store), append(accesses[store.Array], store.Index)
		}
	}
	return len(stores) > 0 && !slices.ContainsFunc(stores, func(store loops.Store) bool {
		return !unitAlong(store.Index, loop.Var) || store.Index.Vars.HasAny(inner...) ||
			slices.ContainsFunc(accesses[store.Array], func(other *affine.Expr) bool { return mayCollide(store.Index, other, loop.Var) })
	})
}

// mayCollide reports whether a store of unit stride in one iteration and an access in another may meet.
func mayCollide(store, other *affine.Expr, counter *affine.Var) bool {
	if other == store {
		return false
	}
	// From where the store begins, the other access must stay out of the stretch that the store covers.
	distance := other.Sub(store.Sub(counter.Expr()))
	return distance.Hi >= 0 && distance.Lo < counter.Extent()
}

// vectorizeBlock vectorizes straight-line statements one by one, so they keep their order.
func (t *Tuner) vectorizeBlock(body []loops.Stmt, v *vectorizer) []loops.Stmt {
	perLane := map[*affine.Var][]*affine.Var{}
	for _, s := range body {
		if symbol, ok := s.(loops.Symbol); ok {
			v.symbols = append(v.symbols, symbol.Var)
			for _, lane := range v.lanes {
				own := t.Space.Symbol(symbol.Var.Name, symbol.Var.Lo, symbol.Var.Hi)
				lane.Set(symbol.Var, own.Expr())
				perLane[symbol.Var] = append(perLane[symbol.Var], own)
			}
		}
	}
	var result []loops.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case loops.Let:
			vector := v.vector(s.Value)
			v.locals[s.Local] = &loops.Local{Name: s.Local.Name, DType: s.Local.DType, Lanes: len(v.lanes)}
			result = append(result, loops.Let{Local: v.locals[s.Local], Value: t.lowerStrides(vector).Expr(vector)})
		case loops.Symbol:
			vector := v.vector(s.Value)
			held := &loops.Local{Name: s.Var.Name, DType: vector.DType, Lanes: vector.Lanes}
			result = append(result, loops.Let{Local: held, Value: t.lowerStrides(vector).Expr(vector)})
			for lane, own := range perLane[s.Var] {
				result = append(result, loops.Symbol{Var: own, Value: laneOf(t.Builder, t.Read(held), lane)})
			}
		case loops.Nest:
			nest := loops.Nest{Stores: v.stores(s.Stores)}
			result = append(result, t.lowerStrides(loops.Values(nest)...).Nest(nest))
		}
	}
	return result
}
