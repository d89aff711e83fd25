package randprog

import "slices"

// memory is a buffer or an alloc, with its versions so far.
type memory struct {
	dtype    dtype
	size     int
	versions []value
}

func (m *memory) current() value { return m.versions[len(m.versions)-1] }

func (g *generator) advance(m *memory, effect value) {
	m.versions = append(m.versions, g.effect("after %s %s", m.current(), effect))
}

func (g *generator) buffer(dtype dtype, n int, filled bool) *memory {
	const mostDeclared = 100
	var data []value
	if filled && n <= mostDeclared {
		edgeOdds := oneOf(g, 4, 1000, 1000)
		for range n {
			data = append(data, g.literal(dtype, edgeOdds))
		}
	}
	g.slots += oneOf(g, 1, 1, 3)
	return &memory{dtype, n, []value{g.effect("%s", g.edition.buffer(dtype, n, g.slots, data))}}
}

func (g *generator) alloc(dtype dtype, n int) *memory {
	return &memory{dtype, n, []value{g.effect("alloc %d dtype=%s", n, dtype)}}
}

// input loads a new buffer, or a part of one.
func (g *generator) input(dtype dtype, shape []int) value {
	if g.week < memoryWeek {
		return g.literal(dtype, 3)
	}
	m := g.buffer(dtype, size(shape)+oneOf(g, 0, 0, 0, 1, 5), true)
	g.memories = append(g.memories, m)
	if len(shape) == 0 {
		return g.load(m, g.view(m.current(), integer(g.below(m.size)), nil), nil)
	}
	flat, from := []int{size(shape)}, m.current()
	if m.size > flat[0] {
		from = g.view(from, integer(g.between(0, m.size-flat[0])), flat)
	}
	return g.reshape(g.load(m, from, flat), shape...)
}

func (g *generator) view(of, offset value, shape []int) value {
	return g.effect("shrink %s %s %s", of, offset, g.edition.list("shape", shape))
}

func (g *generator) load(m *memory, from value, shape []int) value {
	return g.emit(m.dtype, shape, "load %s", from)
}

// target is memory with room for n elements: most often some that is in use, so that stores overlap what was loaded.
func (g *generator) target(dtype dtype, n int) *memory {
	roomy := slices.DeleteFunc(slices.Clone(g.memories), func(m *memory) bool { return m.dtype != dtype || m.size < n })
	if len(roomy) > 0 && !g.oneIn(4) {
		return oneOf(g, roomy...)
	}
	var m *memory
	if n += oneOf(g, 0, 0, 3); g.oneIn(2) {
		m = g.alloc(dtype, n)
	} else {
		m = g.buffer(dtype, n, true)
	}
	g.memories = append(g.memories, m)
	return m
}

// overwrite stores x, and loads the new version of the memory or an old one.
func (g *generator) overwrite(x value) value {
	stored := x
	if len(x.shape) > 0 {
		stored = g.flatten(x)
	}
	m := g.target(x.dtype, size(x.shape))
	into, room := m.current(), m.size
	if g.oneIn(3) {
		room = g.between(size(x.shape), m.size)
		into = g.view(into, g.offset(m.size-room), []int{room})
	}
	g.advance(m, g.effect("store %s %s", g.view(into, g.offset(room-size(x.shape)), stored.shape), stored))

	version := oneOf(g, m.current(), m.current(), oneOf(g, m.versions...))
	if g.oneIn(2) {
		return g.load(m, version, []int{m.size})
	}
	from := g.view(version, integer(g.between(0, m.size-size(x.shape))), stored.shape)
	return g.reshape(g.load(m, from, stored.shape), x.shape...)
}
