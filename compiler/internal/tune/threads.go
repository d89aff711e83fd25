package tune

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// threadCycles is the least work that repays waking one more thread.
	threadCycles = 8000
	// tasksPerThread leaves tasks to steal, so that a slow thread does not hold up the others.
	tasksPerThread = 16
)

func threadsFor(cycles float64, in setting) int {
	return int(max(1, min(float64(in.threads), cycles/threadCycles)))
}

func tasksFor(cycles float64, threads int) int {
	return threads * int(max(1, min(tasksPerThread, cycles/threadCycles/float64(threads))))
}

// spread shares out independent loops among threads. The outermost become tasks; inside gives the code for the rest.
func (t *Tuner) spread(vars []*affine.Var, cycles float64, in setting, inside func(rest []*affine.Var) []loops.Stmt) []loops.Stmt {
	if in.threads == 1 || len(vars) == 0 {
		return inside(vars)
	}
	wanted, n := tasksFor(cycles, in.threads), 1
	for n < len(vars) && affine.Volume(vars[:n]) < wanted {
		n++
	}
	whole, cut := vars[:n-1], vars[n-1]
	chunk := max(1, cut.Extent()/ceilDiv(wanted, affine.Volume(whole)))
	shape := []int{}
	for _, v := range whole {
		shape = append(shape, v.Extent())
	}
	shape = append(shape, ceilDiv(cut.Extent(), chunk))
	task := t.Space.Counter("task", affine.Volume(whole)*last(shape))
	position := affine.Unflatten(task.Expr(), shape)

	var body []loops.Stmt
	for i, v := range whole {
		body = append(body, loops.Bind{Atom: v, Index: position[i]})
	}
	body = append(body, t.chunk(cut, t.Space.Const(cut.Extent()), last(position), chunk, inside(vars[n:]))...)
	loop := t.Loop(task, body...)
	loop.Mode = loops.Parallel
	return []loops.Stmt{loop}
}

// chunk runs body for one stretch of the values of v below count.
func (t *Tuner) chunk(v *affine.Var, count, which *affine.Expr, size int, body []loops.Stmt) []loops.Stmt {
	first, step := which.Times(size), t.Space.Counter(v.Name, size)
	body = append([]loops.Stmt{loops.Bind{Atom: v, Index: first.Add(step.Expr())}}, body...)
	if size == 1 {
		return body
	}
	return []loops.Stmt{loops.For{Var: step, Count: count.Sub(first).Clamp(0, size), Body: body}}
}

func (t *Tuner) spreadTiles(nest loops.Nest, cycles float64, in setting) []loops.Stmt {
	return t.spread(nest.Vars, cycles, in, func(rest []*affine.Var) []loops.Stmt {
		body := []loops.Stmt{loops.Nest{Vars: rest, Stores: nest.Stores}}
		if values := loops.Values(nest); len(values) > 1 && loops.HasVectorMath(values...) && len(loops.Find(loops.Fold, values...)) == 0 {
			return []loops.Stmt{loops.Routine{Body: body, Interleaved: true}}
		}
		return body
	})
}

func (t *Tuner) spreadNest(nest loops.Nest, in setting) []loops.Stmt {
	return t.spreadTiles(nest, t.cycles(nest, Schedule{}), in)
}

func onThreads(threads int) string {
	if threads == 1 {
		return "on one thread"
	}
	return fmt.Sprintf("on %d threads", threads)
}
