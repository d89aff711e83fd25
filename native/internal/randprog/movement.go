package randprog

import "slices"

func (g *generator) reshape(x value, shape ...int) value {
	if slices.Equal(x.shape, shape) {
		return x
	}
	if g.week < movementWeek && len(shape) == 0 { // in those weeks it is asked only to add or drop an axis of 1
		return g.element(x, integer(0))
	} else if g.week < movementWeek {
		return g.stack(x)
	}
	return g.emit(x.dtype, shape, "reshape %s %s", x, g.edition.list("shape", shape))
}

func (g *generator) flatten(x value) value { return g.reshape(x, size(x.shape)) }

func (g *generator) expand(x value, shape []int) value {
	if slices.Equal(x.shape, shape) {
		return x
	}
	return g.emit(x.dtype, shape, "expand %s %s", x, g.edition.list("shape", shape))
}

func (g *generator) permute(x value, order []int) value {
	if g.week < movementWeek { // no step has two axes to swap yet
		return x
	}
	shape := make([]int, len(order))
	for k, axis := range order {
		shape[k] = x.shape[axis]
	}
	return g.emit(x.dtype, shape, "permute %s %s", x, g.edition.list("order", order))
}

func (g *generator) pad(x value, pads ...int) value {
	shape := slices.Clone(x.shape)
	for i, amount := range pads {
		shape[i/2] += amount
	}
	return g.emit(x.dtype, shape, "pad %s %s", x, g.edition.list("pads", pads))
}

func (g *generator) shrink(x value, shape []int, offsets ...value) value {
	return g.emit(x.dtype, shape, "shrink %s %s %s", x, spaced(offsets), g.edition.list("shape", shape))
}

func (g *generator) stack(items ...value) value {
	stacked := value{bracketed(items...), items[0].dtype, slices.Concat([]int{len(items)}, items[0].shape)}
	const longestInPlace = 200
	switch {
	case g.edition == First || g.oneIn(3):
		return g.like(stacked, "stack %s", spaced(items))
	case len(stacked.name) > longestInPlace || g.oneIn(3):
		return g.like(stacked, "%s", stacked)
	}
	return stacked // its users write it in place, so brackets come to nest
}

func (g *generator) reduce(x value, op string, pop int) value {
	if pop == 1 && g.week < LastWeek {
		return g.emit(x.dtype, x.shape[pop:], "reduce %s op=%s", x, op)
	}
	return g.emit(x.dtype, x.shape[pop:], "reduce %s op=%s pop=%d", x, op, pop)
}

// fit gives x any shape, by repeating its elements and cutting off what is left over.
func (g *generator) fit(x value, shape []int) value {
	if g.week < movementWeek && !slices.Equal(x.shape, shape) {
		for len(x.shape) > 0 {
			x = g.element(x, integer(g.below(x.shape[0])))
		}
		return g.expand(x, shape)
	}
	have, want := size(x.shape), size(shape)
	if have < want {
		x = g.expand(g.reshape(x, 1, have), []int{(want + have - 1) / have, have})
	}
	if have = size(x.shape); have > want {
		x = g.shrink(g.flatten(x), []int{want}, integer(g.below(have-want+1)))
	}
	return g.reshape(x, shape...)
}

// offset is an i32 scalar from 0 to most: a literal, or now and then one that depends on the data.
func (g *generator) offset(most int) value {
	if g.scope == smooth || !g.oneIn(4) {
		return integer(g.between(0, most))
	}
	return g.bounded(g.source(i32, nil), most)
}

// anyReshape distributes the prime factors of the size among new axes.
func (g *generator) anyReshape(x value) value {
	shape := slices.Repeat([]int{1}, g.between(1, 4))
	for rest, factor := size(x.shape), 2; rest > 1; {
		if rest%factor == 0 {
			shape[g.below(len(shape))] *= factor
			rest /= factor
		} else {
			factor++
		}
	}
	return g.reshape(x, shape...)
}

func (g *generator) anyPermute(x value) value {
	if len(x.shape) < 2 {
		x = g.anyReshape(x)
	}
	return g.permute(x, g.order(len(x.shape)))
}

// grow broadcasts x along a new axis.
func (g *generator) grow(x value) value {
	axis := g.below(len(x.shape) + 1)
	narrow := g.reshape(x, slices.Insert(slices.Clone(x.shape), axis, 1)...)
	return g.expand(narrow, slices.Insert(slices.Clone(x.shape), axis, g.extent(g.elements/size(x.shape))))
}

func (g *generator) anyPad(x value) value {
	pads := make([]int, 2*len(x.shape))
	room := 2 * g.elements / size(x.shape)
	for i := range pads {
		if amount := oneOf(g, 0, 0, 1, 1, 2, 5); room*x.shape[i/2]/(x.shape[i/2]+amount) >= 1 {
			pads[i], room = amount, room*x.shape[i/2]/(x.shape[i/2]+amount)
		}
	}
	return g.pad(x, pads...)
}

func (g *generator) anyShrink(x value) value {
	shape, offsets := make([]int, len(x.shape)), make([]value, len(x.shape))
	for axis, extent := range x.shape {
		shape[axis] = oneOf(g, extent, max(extent-1, 1), g.between(1, extent))
		offsets[axis] = g.offset(extent - shape[axis])
	}
	return g.shrink(x, shape, offsets...)
}

func (g *generator) anyIndex(x value) value {
	if len(x.shape) == 0 {
		x = g.anyStack(x)
	}
	indices := make([]value, oneOf(g, 1, g.between(1, len(x.shape))))
	for axis := range indices {
		if indices[axis] = g.offset(x.shape[axis] - 1); g.edition == First && g.scope != smooth && g.oneIn(12) {
			indices[axis] = g.source(i32, nil) // may be out of range
		}
	}
	return g.emit(x.dtype, x.shape[len(indices):], "index %s %s", x, spaced(indices))
}

func (g *generator) anyStack(x value) value {
	items := []value{x}
	for range min(g.below(5), g.elements/size(x.shape)) {
		items = slices.Insert(items, g.below(len(items)+1), g.partner(x.dtype, x.shape))
	}
	stacked := g.stack(items...)
	if 2*size(stacked.shape) <= g.elements && g.oneIn(4) {
		slices.Reverse(items)
		return g.stack(stacked, g.stack(items...))
	}
	return stacked
}

func (g *generator) fold() string {
	if g.scope != smooth && g.oneIn(8) {
		return "mul"
	}
	return oneOf(g, "add", "add", "max")
}

func (g *generator) anyReduce(x value) value {
	if x = g.numeric(x); len(x.shape) == 0 {
		x = g.anyStack(x)
	}
	if g.oneIn(2) {
		x = g.permute(x, g.order(len(x.shape)))
	}
	return g.reduce(x, g.fold(), oneOf(g, 1, g.between(1, len(x.shape))))
}

func (g *generator) stage(x value) value { return g.like(x, "stage %s", x) }
