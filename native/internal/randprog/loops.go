package randprog

import "slices"

// counter is the range of a hand-written loop.
type counter struct {
	value
	extent  int  // the most iterations
	ignored bool // by the effects that its loop holds, which the second edition then repeats
}

func volume(counters []counter) int {
	n := 1
	for _, c := range counters {
		n *= c.extent
	}
	return n
}

// nest is the state of a nest of hand-written loops while it is built.
type nest struct {
	*generator
	outer     []counter // each iteration of these has its own part of the target
	threaded  bool      // the first of them is a thread loop
	into      *memory
	offLimits bool  // read must keep away from the target
	outside   value // computed before the loops
}

// loop writes a nest of loops that stores into some memory, and returns that memory's contents.
func (g *generator) loop(x value) value {
	n := &nest{generator: g, threaded: g.week == LastWeek && g.oneIn(3)}
	n.outside = g.copyOf(x) // so that no load sinks into a thread loop, where it could race
	for i := range g.between(1, 3) {
		n.outer = append(n.outer, g.counter(g.elements/4/volume(n.outer), n.threaded && i == 0))
	}
	body := oneOf(g, (*nest).mapped, (*nest).mapped, (*nest).accumulated, (*nest).throughScratch, (*nest).vectors, (*nest).runningTotal)
	effects := body(n, g.anyDType())
	ranges := n.outer
	if !n.threaded && g.edition == Second && g.oneIn(3) {
		repeats := g.counter(3, false)
		repeats.ignored = true
		depth := g.below(len(ranges) + 1)
		if n.offLimits {
			depth = max(depth, 1) // the outermost range must be open in the version that a reset makes
		}
		ranges = slices.Insert(slices.Clone(ranges), depth, repeats)
	}
	g.advance(n.into, g.end(effects, ranges...))
	return g.load(n.into, n.into.current(), []int{n.into.size})
}

// end closes loops around effects. The first counter is the outermost.
func (g *generator) end(effects []value, counters ...counter) value {
	for _, c := range slices.Backward(counters) {
		if c.ignored { // but one effect must use it
			tick := g.effect("store %s %s", g.view(g.buffer(i32, c.extent, false).current(), c.value, nil), c)
			effects = slices.Insert(effects, g.below(len(effects)+1), tick)
		}
		effects = []value{g.effect("end %s %s", spaced(effects), c)}
	}
	return effects[0]
}

// slide copies a window of some memory onto itself, in steps shorter than the window, so that vectors of one iteration
// overlap those of the next in part. In the second edition the window may also stay where it is.
func (g *generator) slide(x value) value {
	const farthest = 4
	shape, i := []int{oneOf(g, 2, 3, 4, 4, 5, 7, 8, 9, 16, 17, 33)}, g.counter(40, false)
	position, stride := i.value, oneOf(g, 1, 1, 1, 2, 3)
	room := stride*i.extent + farthest + shape[0]
	var m *memory
	if g.edition == Second && g.oneIn(4) {
		// The memory is new, since a load that sinks into this loop must have no other user.
		position, m, i.ignored = integer(0), g.buffer(x.dtype, room, true), true
	} else {
		m = g.target(x.dtype, room)
	}
	if stride > 1 {
		position = g.like(position, "mul %s %d", position, stride)
	}
	window := func() value {
		return g.view(m.current(), g.like(position, "add %s %d", position, g.between(0, farthest)), shape)
	}
	g.advance(m, g.end([]value{g.effect("store %s %s", window(), g.load(m, window(), shape))}, i))
	return g.load(m, m.current(), []int{m.size})
}

func (g *generator) counter(most int, thread bool) counter {
	extent := g.extent(most)
	bound, axis := integer(extent), "loop"
	switch {
	case g.oneIn(5):
		bound = g.like(bound, "add %s -1", g.bounded(g.input(i32, nil), extent+1))
	case extent <= 9 && g.oneIn(3):
		axis = "upcast"
	}
	if thread {
		axis = "thread"
	}
	if g.week < LastWeek {
		return counter{g.emit(i32, nil, "range %s", bound), extent, false}
	}
	return counter{g.emit(i32, nil, "range %s axis=%s", bound, axis), extent, false}
}

// position gives each iteration its own width elements, in any order of the counters but the first pinned.
func (n *nest) position(counters []counter, width, pinned int) value {
	ordered := slices.Clone(counters[:pinned])
	for _, i := range n.order(len(counters) - pinned) {
		ordered = append(ordered, counters[pinned+i])
	}
	if !n.oneIn(3) {
		ordered = counters
	}
	var sum value
	for i, c := range ordered {
		term := c.value
		if i >= pinned && n.oneIn(10) {
			term = n.sub(integer(c.extent-1), term)
		}
		if stride := width * volume(ordered[i+1:]); stride > 1 {
			term = n.like(term, "mul %s %d", term, stride)
		}
		if i > 0 {
			term = n.like(term, "add %s %s", sum, term)
		}
		sum = term
	}
	return sum
}

// place chooses the target, and returns the offset in it of this iteration's width elements.
func (n *nest) place(dtype dtype, width int) value {
	n.into = n.target(dtype, width*volume(n.outer))
	if n.threaded {
		return n.position(n.outer, width, 1)
	}
	return n.shifted(n.position(n.outer, width, 0), n.into.size-width*volume(n.outer))
}

func (n *nest) shifted(offset value, slack int) value {
	if shift := n.between(0, min(slack, 5)); shift > 0 {
		return n.like(offset, "add %s %d", offset, shift)
	}
	return offset
}

// read loads elements that depend on all the counters. Outside a thread loop they may be those of the target.
func (n *nest) read(dtype dtype, counters []counter, shape []int) value {
	need := size(shape) * volume(counters)
	m := n.target(dtype, need)
	if (n.threaded || n.offLimits) && m == n.into {
		m = n.buffer(dtype, need, true)
	}
	offset := n.shifted(n.position(counters, size(shape), 0), m.size-need)
	return n.load(m, n.view(m.current(), offset, shape), shape)
}

// term is a scalar expression that depends on all the counters.
func (n *nest) term(dtype dtype, counters []counter) value {
	pool := []value{oneOf(n.generator, counters...).value, n.read(dtype, counters[n.below(len(counters)):], nil)}
	if n.oneIn(2) {
		flat := n.flatten(n.outside)
		pool = append(pool, n.emit(flat.dtype, nil, "index %s %s", flat, n.bounded(n.position(counters, 1, 0), flat.shape[0]-1)))
	}
	other := n.as(dtype, n.within(loopBody, n.between(0, 3), pool...))
	return n.combine(n.read(dtype, counters, nil), other)
}

func (n *nest) combine(a, b value) value {
	op := "xor"
	if a.dtype != boolean || n.edition == Second && n.oneIn(2) {
		op = oneOf(n.generator, "add", "add", "mul", "max")
	}
	return n.like(a, "%s %s %s", op, a, b)
}

func (n *nest) mapped(dtype dtype) []value {
	offset := n.place(dtype, 1)
	return []value{n.effect("store %s %s", n.view(n.into.current(), offset, nil), n.term(dtype, n.outer))}
}

// accumulate adds an inner loop that folds terms into a view of m, and returns its end.
func (n *nest) accumulate(m *memory, cell value) value {
	inner := n.counter(n.elements/volume(n.outer), false)
	total := n.combine(n.load(m, cell, nil), n.term(m.dtype, append(slices.Clone(n.outer), inner)))
	return n.end([]value{n.effect("store %s %s", cell, total)}, inner)
}

func (n *nest) accumulated(dtype dtype) []value {
	offset := n.place(dtype, 1)
	version := n.into.current()
	if n.oneIn(2) {
		reset := n.effect("store %s %s", n.view(version, offset, nil), n.literal(dtype, 2))
		version = n.effect("after %s %s", version, reset)
		n.offLimits = true // the inner loop comes too late to load the version before the reset
	}
	return []value{n.accumulate(n.into, n.view(version, offset, nil))}
}

// throughScratch accumulates in an alloc, which a thread loop has to itself and any other loop carries over.
func (n *nest) throughScratch(dtype dtype) []value {
	offset := n.place(dtype, 1)
	scratch := n.alloc(dtype, n.between(1, 3))
	element := integer(n.below(scratch.size))
	n.advance(scratch, n.accumulate(scratch, n.view(scratch.current(), element, nil)))
	total := n.load(scratch, n.view(scratch.current(), element, nil), nil)
	return []value{n.effect("store %s %s", n.view(n.into.current(), offset, nil), total)}
}

// vectors stores several elements at once.
func (n *nest) vectors(dtype dtype) []value {
	shape := []int{n.between(1, 4)}
	offset := n.place(dtype, shape[0])
	var stored value
	switch kind := n.below(3); {
	case kind == 0:
		stored = n.read(dtype, n.outer, shape)
	case kind == 1 && n.edition == First && n.week >= movementWeek: // the second allows no shrink of a value in a loop
		stored = n.shrink(n.input(dtype, []int{shape[0] + volume(n.outer)}), shape, n.position(n.outer, 1, 0))
	default:
		items := make([]value, shape[0])
		for i := range items {
			items[i] = n.term(dtype, n.outer)
		}
		stored = n.stack(items...)
	}
	return []value{n.effect("store %s %s", n.view(n.into.current(), offset, shape), stored)}
}

// runningTotal lists two stores in one end.
func (n *nest) runningTotal(dtype dtype) []value {
	offset := n.place(dtype, 1)
	carried := n.alloc(dtype, 1)
	if !n.threaded && n.oneIn(2) {
		carried = n.buffer(dtype, 1, true) // it changes though it has no after
	}
	cell := n.view(carried.current(), integer(0), nil)
	total := n.combine(n.load(carried, cell, nil), n.term(dtype, n.outer))
	return []value{n.effect("store %s %s", cell, total), n.effect("store %s %s", n.view(n.into.current(), offset, nil), total)}
}
