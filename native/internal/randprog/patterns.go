package randprog

// These steps build the shapes of program that the tuner treats specially, which single ops would seldom hit upon.

// matrix gives x two axes, keeping those that it has if it can.
func (g *generator) matrix(x value) value {
	x = g.numeric(x)
	if len(x.shape) >= 2 && size(x.shape) > 3 {
		split := g.between(1, len(x.shape)-1)
		return g.reshape(x, size(x.shape[:split]), size(x.shape[split:]))
	}
	rows := g.extent(g.elements)
	shape := []int{rows, g.extent(g.elements / rows)}
	if size(x.shape) < size(shape) {
		return g.like(value{dtype: x.dtype, shape: shape}, "add %s %s", g.fit(x, shape), g.source(x.dtype, shape))
	}
	return g.fit(x, shape)
}

// contract is a matmul, or the same nest with another product or fold.
func (g *generator) contract(x value) value {
	a := g.matrix(x)
	m, k := a.shape[0], a.shape[1]
	n := g.extent(min(g.terms/(m*k), g.elements/max(m, k)))
	switch g.below(6) {
	case 0:
		return g.emit(a.dtype, []int{n, k}, "matmul %s %s", g.partner(a.dtype, []int{n, m}), a)
	case 1:
		n = 1
	case 2:
		all := []int{m, k, n}
		left, right := g.expand(g.reshape(a, m, k, 1), all), g.expand(g.reshape(g.partner(a.dtype, []int{k, n}), 1, k, n), all)
		terms := g.like(left, "%s %s %s", oneOf(g, "mul", "sub", "max"), left, right)
		return g.reduce(g.permute(terms, []int{1, 0, 2}), g.fold(), 1)
	}
	return g.emit(a.dtype, []int{m, n}, "matmul %s %s", a, g.partner(a.dtype, []int{k, n}))
}

// convolve slides a window over a padded image, and sums over its taps and channels.
func (g *generator) convolve(x value) value {
	x = g.numeric(x)
	tall, wide := g.between(1, 3), g.between(2, 3)
	taps := tall * wide
	in, out := g.between(1, g.extent(12)), g.between(1, g.extent(20))
	room := min(g.terms/(taps*in*out), g.elements/max(taps*in, out))
	width := g.extent(room)
	height := g.extent(room / width)

	image := g.source(x.dtype, []int{in, height, width})
	if size(x.shape) > 3 && g.oneIn(2) {
		image = g.fit(x, image.shape)
	}
	padded := g.pad(image, 0, 0, tall/2, (tall-1)/2, wide/2, (wide-1)/2)
	windows := make([]value, taps)
	for tap := range windows {
		windows[tap] = g.shrink(padded, image.shape, integer(0), integer(tap/wide), integer(tap%wide))
	}
	if g.oneIn(5) { // pooling
		return g.reduce(g.stack(windows...), g.fold(), 1)
	}
	all := []int{taps, in, out, height, width}
	pixels := g.expand(g.reshape(g.stack(windows...), taps, in, 1, height, width), all)
	weights := g.expand(g.source(x.dtype, []int{taps, in, out, 1, 1}), all)
	return g.reduce(g.like(pixels, "mul %s %s", pixels, weights), "add", 2)
}

// normalize folds each row, or all the elements, and combines the result with them again, once or twice as softmax does.
func (g *generator) normalize(x value) value {
	if g.oneIn(3) {
		x = g.reshape(g.numeric(x), 1, size(x.shape))
	} else {
		x = g.matrix(x)
	}
	for range g.between(1, 2) {
		totals := g.reduce(g.permute(x, []int{1, 0}), g.fold(), 1)
		spread := g.expand(g.reshape(totals, x.shape[0], 1), x.shape)
		if x = g.like(x, "%s %s %s", oneOf(g, "sub", "mul", "add"), x, spread); g.oneIn(2) {
			x = g.unary(x)
		}
	}
	return x
}

// call builds a body over params like x, and calls it.
func (g *generator) call(x value) value {
	arguments := []value{g.flatten(x), g.source(g.anyDType(), nil)}
	params := []value{
		g.like(arguments[1], "param 1 dtype=%s", arguments[1].dtype),
		g.reshape(g.like(arguments[0], "param 0 dtype=%s shape=%v", x.dtype, arguments[0].shape), x.shape...),
	}
	body := g.within(callBody, g.between(0, 3), params...)
	if g.oneIn(4) {
		arguments = append(arguments, g.recent())
	}
	return g.like(body, "call %s %s", body, spaced(arguments))
}

// gradient differentiates a few steps from x, and now and then the result again.
func (g *generator) gradient(x value) value {
	x = g.as(f32, x)
	x = g.like(x, "add %s %s", x, g.input(f32, x.shape)) // a new node, which no earlier call or store has used
	result := g.within(smooth, g.between(1, 4), x)
	for range oneOf(g, 1, 1, 1, 2) {
		result = g.as(f32, result)
		loss := g.like(result, "mul %s %s", result, oneOf(g, result, g.input(f32, result.shape)))
		result = g.like(x, "gradient %s %s", g.reduce(g.flatten(loss), "add", 1), x)
	}
	return result
}
