package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// This file is what recipes are written with. It numbers new axes, follows their extents and order, and leaves out
// steps that would change nothing. A loop of one iteration is the zero axis, which every helper passes over.

// tasksPerThread leaves tasks to steal, so that a slow thread does not hold up the others.
const tasksPerThread = 16

// axis is what a proposal knows of one axis.
type axis struct {
	source *affine.Var // the site's counter that it is, or was split from
	extent int
}

func (p *proposal) add(steps ...schedule.Step) { p.steps = append(p.steps, steps...) }

// allows reports whether a step would be legal next.
func (p *proposal) allows(step schedule.Step) bool {
	return p.site.Check(append(slices.Clip(p.steps), step)) == nil
}

func (p *proposal) axesOf(counters ...*affine.Var) []schedule.Axis {
	var axes []schedule.Axis
	for _, v := range counters {
		axes = append(axes, p.site.Axis(v))
	}
	return axes
}

func (p *proposal) nextAxis() schedule.Axis { return schedule.Axis(len(p.axes) + 1) }

// newAxis returns a new axis that takes over a part of another.
func (p *proposal) newAxis(from schedule.Axis, extent int) schedule.Axis {
	p.axes = append(p.axes, axis{p.axes[from-1].source, extent})
	return schedule.Axis(len(p.axes))
}

// volume is the number of points that some axes span together.
func (p *proposal) volume(axes ...schedule.Axis) int {
	volume := 1
	for _, a := range moving(axes...) {
		volume *= p.axes[a-1].extent
	}
	return volume
}

// moving returns the axes that have more than one iteration.
func moving(axes ...schedule.Axis) []schedule.Axis { return without(axes, 0) }

// varying returns those of axes that e depends on.
func (p *proposal) varying(axes []schedule.Axis, e *loops.Expr) []schedule.Axis {
	return slices.DeleteFunc(moving(axes...), func(a schedule.Axis) bool { return !e.Vars.Has(p.axes[a-1].source) })
}

// innermost returns the last of some axes, or zero.
func innermost(axes []schedule.Axis) schedule.Axis { return last(append([]schedule.Axis{0}, axes...)) }

// split splits an axis, with that tail strategy if the size does not divide it.
func (p *proposal) split(a schedule.Axis, size int, tail schedule.Tail) (outer, inner schedule.Axis) {
	extent := p.volume(a)
	switch {
	case a == 0 || size >= extent:
		return 0, a
	case size == 1:
		return a, 0
	case extent%size == 0:
		tail = schedule.Exact
	case tail == schedule.Peel:
		extent -= extent % size
	}
	inner = p.newAxis(a, size)
	p.add(schedule.Split{Axis: a, Size: size, Inner: inner, Tail: tail})
	p.axes[a-1].extent = schedule.CeilDiv(extent, size)
	if i := slices.Index(p.outputs, a); i >= 0 {
		p.outputs = slices.Insert(p.outputs, i+1, inner)
	}
	return a, inner
}

// merge makes one axis of neighbouring output axes.
func (p *proposal) merge(axes []schedule.Axis) schedule.Axis {
	if len(axes) > 1 {
		p.add(schedule.Merge{Axes: axes})
		p.axes[axes[0]-1].extent, p.outputs = p.volume(axes...), without(p.outputs, axes[1:]...)
	}
	return axes[0]
}

// mayOverlap reports whether tiles of that size can cover an axis with none left partial.
func (p *proposal) mayOverlap(a schedule.Axis, size int) bool {
	return p.volume(a)%size == 0 || p.allows(schedule.Split{Axis: a, Size: size, Inner: p.nextAxis(), Tail: schedule.Overlap})
}

// reorder puts all the output loops in a new order.
func (p *proposal) reorder(groups ...[]schedule.Axis) {
	if order := moving(slices.Concat(groups...)...); !slices.Equal(order, p.outputs) {
		p.add(schedule.Reorder{Axes: order})
		p.outputs = order
	}
}

func (p *proposal) unroll(axes ...schedule.Axis) {
	for _, a := range moving(axes...) {
		p.add(schedule.Unroll{Axis: a})
	}
}

// threadsFor returns how many threads that much work repays.
func (p *proposal) threadsFor(cycles float64) int {
	return int(max(1, min(float64(p.Threads), cycles/p.ThreadCycles)))
}

func (p *proposal) tasksFor(cycles float64) int {
	threads := p.threadsFor(cycles)
	return threads * int(max(1, min(tasksPerThread, cycles/p.ThreadCycles/float64(threads))))
}

// parallelize makes tasks of as many of the outermost loops as it takes, if the work repays more than one thread.
func (p *proposal) parallelize(outer []schedule.Axis, cycles float64) {
	if p.threadsFor(cycles) == 1 || len(outer) == 0 {
		return
	}
	wanted, n := p.tasksFor(cycles), 1
	for n < len(outer) && p.volume(outer[:n]...) < wanted {
		n++
	}
	chunk := max(1, p.volume(outer[n-1])/schedule.CeilDiv(wanted, p.volume(outer[:n-1]...)))
	p.add(schedule.Parallelize{Axes: outer[:n], Chunk: chunk})
}
