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
	kind := g.below(6)
	if g.week < sugarWeek {
		kind = 2
	}
	switch kind {
	case 0:
		return g.emit(a.dtype, []int{n, k}, "matmul %s %s", g.partner(a.dtype, []int{n, m}), a)
	case 1:
		n = 1
	case 2:
		all := []int{m, k, n}
		left, right := g.expand(g.reshape(a, m, k, 1), all), g.expand(g.reshape(g.partner(a.dtype, []int{k, n}), 1, k, n), all)
		terms := g.like(left, "%s %s %s", g.taught("mul", "sub", "max"), left, right)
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
		if x = g.like(x, "%s %s %s", g.taught("sub", "mul", "add"), x, spread); g.oneIn(2) {
			x = g.unary(x)
		}
	}
	return x
}

// fanOut stores several results of one matrix and one row. The tuner runs those together by blocks of rows, which it
// streams out and prefetches if they outgrow the caches. It streams only whole cache lines.
func (g *generator) fanOut(x value) value {
	columns := oneOf(g, 16, 32, 48, 64, 256, g.extent(g.elements))
	shape := []int{g.between(1, g.elements/columns), columns}
	dtype := oneOf(g, f32, f32, i32)
	shared := g.source(dtype, shape)
	row := g.expand(g.source(dtype, []int{1, columns}), shape)
	for range g.between(2, 3) {
		result := g.like(shared, "%s %s %s", g.taught("add", "mul", "sub", "max"), shared, row)
		if g.oneIn(4) {
			result = oneOf(g, (*generator).unary, (*generator).binary, (*generator).normalize)(g, result)
		}
		g.output(result)
	}
	return x
}

// call builds a body over params like x, and calls it.
func (g *generator) call(x value) value {
	if g.week == FirstWeek {
		return g.scalarCall(x)
	}
	arguments := []value{g.flatten(x), g.source(g.anyDType(), nil)}
	var limits []value
	if g.edition == Second && arguments[1].dtype != f32 && !g.oneIn(4) {
		arguments[1], limits = g.limited(arguments[1], size(x.shape)-1)
	}
	scalar, flat := g.like(arguments[1], "%s", g.edition.param(1, arguments[1], limits...)), g.like(arguments[0], "%s", g.edition.param(0, arguments[0]))
	params := []value{scalar, g.reshape(flat, x.shape...)}
	if limits != nil && limits[0].name == "0" {
		// Only the limits make this index valid.
		params[0] = g.emit(x.dtype, nil, "index %s %s", flat, scalar)
		params[1] = g.like(x, "%s %s %s", oneOf(g, "add", "max"), params[1], g.splat(params[0], x))
	}
	body := g.within(callBody, g.between(0, 3), params...)
	if g.oneIn(4) {
		arguments = append(arguments, g.recent())
	}
	return g.like(body, "call %s %s", body, spaced(arguments))
}

func (g *generator) scalarCall(x value) value {
	y := g.source(g.anyDType(), nil)
	params := []value{g.like(y, "%s", g.edition.param(1, y)), g.like(x, "%s", g.edition.param(0, x))}
	body := g.within(callBody, g.between(1, 3), params...)
	return g.like(body, "call %s %s %s", body, x, y)
}

// limited returns a scalar made from x, and limits that its interval lies within. If they start at 0, they end at most.
func (g *generator) limited(x value, most int) (value, []value) {
	if x.dtype == boolean {
		return x, []value{{name: "false"}, {name: "true"}}
	}
	x = g.bounded(x, most)
	if g.oneIn(2) {
		return x, []value{integer(0), integer(most)}
	}
	shift := g.between(1, 9)
	return g.like(x, "add %s %d", x, -shift), []value{integer(-shift), integer(most + g.below(3))}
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
