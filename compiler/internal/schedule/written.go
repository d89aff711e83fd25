package schedule

import (
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// writtenLoop is a loop that the program writes out with range and end, part of the way through its schedule. It takes
// fewer steps than a nest, since its count may be unknown and its iterations may depend on each other: a Split that
// peels, followed by a Vectorize of the inner axis, a Carry, and a Parallelize. Unless it is vectorized, the statements in its
// body get schedules of their own.
type writtenLoop struct {
	site       *Site
	split      Split
	vectorized bool
	carries    bool
	tasks      Parallelize
}

func (w *writtenLoop) apply(step Step) error {
	loop := *w.site.Loop
	switch step := step.(type) {
	case Split:
		if w.split.Size != 0 || step.Axis != 1 || step.Inner <= 1 || step.Tail != Peel || step.Size < 1 || step.Size > loop.Count.Hi {
			return errors.New("a written loop takes one split of a1 into a new axis, which peels and is no longer than the loop")
		}
		w.split = step
		return nil
	case Vectorize:
		if w.split.Size == 0 || step.Axis != w.split.Inner || w.vectorized {
			return errors.New("the axis must be the inner one of a split")
		}
		if !vectorizable(loop, w.split.Size) {
			return errors.New("the body must be straight-line code with unit-stride stores, which no other iteration touches within a vector")
		}
		w.vectorized = true
		return w.site.run.checkLanes(w.split.Size)
	case Carry:
		w.carries = true
		return step.check(loop)
	case Parallelize:
		if loop.Mode != loops.Parallel || !slices.Equal(step.Axes, []Axis{1}) {
			return errors.New("only a1 can run in parallel, and only if the program says that its iterations are independent")
		}
		w.tasks = step
		return step.check(w.site)
	}
	return errors.New("a written loop takes no such step")
}

// check fails if the steps, each of them legal, are incomplete.
func (w *writtenLoop) check() error {
	if w.split.Size != 0 && !w.vectorized {
		return errors.New("a written loop is split only to be vectorized")
	}
	return nil
}

func (w *writtenLoop) finish() []loops.Stmt {
	loop, r := *w.site.Loop, w.site.run
	if w.carries && !w.vectorized {
		return carried(r.Builder, loop)
	}
	if loop.Mode == loops.Parallel {
		loop.Mode = loops.Serial
	}
	if !w.vectorized {
		loop.Body = r.block(loop.Body, Site{Parent: w.site, Threaded: w.site.Threaded || len(w.tasks.Axes) > 0, Runs: w.site.Runs * float64(loop.Trips())})
		return []loops.Stmt{w.inTasks(loop)}
	}
	count, lanes := loop.Count.Clamp(0, loop.Count.Hi), w.split.Size
	vectors, tail := r.Space.Counter(loop.Var.Name, count.Hi/lanes), r.Space.Counter(loop.Var.Name, lanes)
	body := newVectorizer(r.Builder, loop.Var, vectors.Expr().Times(lanes), lanes).block(loop.Body)
	result := []loops.Stmt{w.inTasks(loops.For{Var: vectors, Count: count.Div(lanes), Body: body})}
	if left := count.Mod(lanes); left.Hi > 0 {
		first := loops.Bind{Atom: loop.Var, Index: count.Sub(left).Add(tail.Expr())}
		result = append(result, loops.For{Var: tail, Count: left, Body: append([]loops.Stmt{first}, loop.Body...)})
	}
	return result
}

// inTasks returns the loop as the schedule's Parallelize, if any, has it run.
func (w *writtenLoop) inTasks(loop loops.For) loops.For {
	if len(w.tasks.Axes) == 0 || loop.Count.Hi <= 0 {
		return loop
	}
	b, size := w.site.run.Builder, min(max(w.tasks.Chunk, 1), loop.Count.Hi)
	loop.Count = loop.Count.Clamp(0, loop.Count.Hi)
	task := b.Space.Counter("task", CeilDiv(loop.Count.Hi, size))
	return loops.For{Var: task, Count: loop.Count.Plus(size - 1).Div(size), Mode: loops.Parallel, Body: chunk(b, loop, task.Expr(), size)}
}

// vectorizable reports whether a loop is scalar straight-line code whose stores have unit stride, and in which no
// iteration touches an element that another stores, unless they are at least a vector apart.
func vectorizable(loop loops.For, lanes int) bool {
	inner := map[*affine.Var]bool{}
	accesses, stored := map[*loops.Array][]*affine.Expr{}, map[*loops.Array][]*affine.Expr{}
	for _, s := range loop.Body {
		switch s := s.(type) {
		case loops.Symbol:
			inner[s.Var] = true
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
			if !UnitAlong(store.Index, loop.Var) || slices.ContainsFunc(store.Index.Vars, func(v *affine.Var) bool { return inner[v] }) {
				return false
			}
			stored[store.Array], accesses[store.Array] = append(stored[store.Array], store.Index), append(accesses[store.Array], store.Index)
		}
	}
	for a, stores := range stored {
		if mayCollide(stores, accesses[a], loop.Var, lanes) {
			return false
		}
	}
	return len(stored) > 0
}

// mayCollide reports whether a store of unit stride in one iteration and an access in another of the same vector may meet.
func mayCollide(stores, accesses []*affine.Expr, counter *affine.Var, lanes int) bool {
	// Stores that differ only in their constants are searched together, which keeps a long body from taking quadratic time.
	constants := map[*affine.Expr][]int{}
	for _, store := range stores {
		moving := store.Plus(-store.Const)
		constants[moving] = append(constants[moving], store.Const)
	}
	for moving, starts := range constants {
		starts = slices.Compact(slices.Sorted(slices.Values(starts)))
		for _, other := range accesses {
			// From where a store begins, the other access must stay out of the stretch that the store covers.
			distance := other.Sub(moving.Sub(counter.Expr()))
			lowest, highest := distance.Lo-counter.Extent()+1, distance.Hi
			if other.Sub(moving).IsConst() { // it moves along with the stores
				lowest, highest = max(lowest, other.Const-lanes+1), min(highest, other.Const+lanes-1)
			}
			first, _ := slices.BinarySearch(starts, lowest)
			for _, start := range starts[first:] {
				if start > highest {
					break
				}
				if moving.Plus(start) != other {
					return true
				}
			}
		}
	}
	return false
}

// block vectorizes straight-line statements one by one, so they keep their order.
func (v *vectorizer) block(body []loops.Stmt) []loops.Stmt {
	perLane := map[*affine.Var][]*affine.Var{}
	for _, s := range body {
		if symbol, ok := s.(loops.Symbol); ok {
			v.symbols = append(v.symbols, symbol.Var)
			for _, lane := range v.lanes {
				own := v.Space.Symbol(symbol.Var.Name, symbol.Var.Lo, symbol.Var.Hi)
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
			result = append(result, loops.Let{Local: v.locals[s.Local], Value: lowerStrides(v.Builder, vector).Expr(vector)})
		case loops.Symbol:
			vector := v.vector(s.Value)
			held := &loops.Local{Name: s.Var.Name, DType: vector.DType, Lanes: vector.Lanes}
			result = append(result, loops.Let{Local: held, Value: lowerStrides(v.Builder, vector).Expr(vector)})
			for lane, own := range perLane[s.Var] {
				result = append(result, loops.Symbol{Var: own, Value: laneOf(v.Builder, v.Read(held), lane)})
			}
		case loops.Nest:
			nest := loops.Nest{Stores: v.stores(s.Stores)}
			result = append(result, lowerStrides(v.Builder, loops.Values(nest)...).Nest(nest))
		}
	}
	return result
}
