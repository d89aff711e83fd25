package schedule

import (
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Parallelize shares out the outermost loops, Axes, among the threads. A task takes one iteration of each axis but the
// last, and Chunk iterations of that one. Without Chunk there is one axis, and its own loop runs in parallel.
//
// In the Partitioning pass it only marks the loop as one of independent iterations, and Tuning decides.
type Parallelize struct {
	Axes  []Axis
	Chunk int
}

func (step Parallelize) syntax(t *text) Step {
	t.word("parallelize").axes(&step.Axes)
	t.numberAfter("by", &step.Chunk)
	return step
}

// The inner loop's tasks would share the private temporaries of the thread that runs them.
var errThreaded = errors.New("it lies inside a parallel loop")

// check holds what is required of nests and of written loops alike.
func (step Parallelize) check(site *Site) error {
	switch {
	case site.Threaded:
		return errThreaded
	case len(step.Axes) == 0 || step.Chunk < 0 || step.Chunk == 0 && len(step.Axes) > 1:
		return errors.New("want one axis, or several and the size of a chunk")
	}
	return nil
}

func (step Parallelize) apply(s *state) error {
	if err := step.check(s.site); err != nil {
		return err
	}
	if s.relayed {
		return errors.New("a relay has the threads already")
	}
	if len(step.Axes) > len(s.outer) {
		if err := s.open(last(step.Axes)); err != nil {
			return err
		}
	}
	if len(step.Axes) > len(s.outer) || !slices.EqualFunc(step.Axes, s.outer[:len(step.Axes)], func(a Axis, v *affine.Var) bool { return a == s.axisOf(v) }) {
		return errors.New("the axes must be the outermost output loops, in order")
	}
	s.tasks = step
	s.tasks.Chunk = min(step.Chunk, s.outer[len(step.Axes)-1].Extent())
	return nil
}

// outerLoops wraps body in the open loops.
func (s *state) outerLoops(body []loops.Stmt) []loops.Stmt {
	n := len(s.tasks.Axes)
	// An interleaved nest is a routine. If a task runs nothing else, its loops move in too, and it makes only one call.
	var routine loops.Routine
	if s.interleaved && len(body) == 1 && n > 0 {
		routine, _ = body[0].(loops.Routine)
	}
	if routine.Interleaved {
		body = routine.Body
	}
	if body = s.Loops(s.outer[n:], body...); n == 0 {
		return body
	}
	whole, chunked := s.outer[:n-1], s.outer[n-1]
	loop := s.Loop(chunked, body...)
	if s.tasks.Chunk > 0 {
		var shape []int
		for _, v := range whole {
			shape = append(shape, v.Extent())
		}
		shape = append(shape, CeilDiv(chunked.Extent(), s.tasks.Chunk))
		task := s.Space.Counter("task", affine.Volume(whole)*last(shape))
		position := affine.Unflatten(task.Expr(), shape)
		var binds []loops.Stmt
		for i, v := range whole {
			binds = append(binds, loops.Bind{Atom: v, Index: position[i]})
		}
		loop = s.Loop(task, append(binds, chunk(s.Builder, loop, last(position), s.tasks.Chunk)...)...)
	}
	if loop.Mode = loops.Parallel; routine.Interleaved {
		routine.Body = loop.Body
		loop.Body = []loops.Stmt{routine}
	}
	return []loops.Stmt{loop}
}

// chunk returns the code for one stretch of a loop's iterations.
func chunk(b *loops.Builder, loop loops.For, which *affine.Expr, size int) []loops.Stmt {
	first, step := which.Times(size), b.Space.Counter(loop.Var.Name, size)
	body := append([]loops.Stmt{loops.Bind{Atom: loop.Var, Index: first.Add(step.Expr())}}, loop.Body...)
	if size == 1 {
		return body
	}
	return []loops.Stmt{loops.For{Var: step, Count: loop.Count.Sub(first).Clamp(0, size), Body: body}}
}
