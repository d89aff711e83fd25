package randprog

import (
	"fmt"
	"slices"
	"strconv"
)

var edges = map[dtype][]string{
	f32: {"0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "inf", "-inf", "nan", "1e-45", "-1.1754944e-38", "3.4028235e38", "16777216.0", "1e8", "-2147483648.0"},
	i32: {"0", "1", "-1", "2", "4", "8", "31", "32", "65536", "16777217", "2147483647", "-2147483648"},
}

// literal draws a literal, which is an edge value once in so many times.
func (g *generator) literal(dtype dtype, edgeOdds int) value {
	switch {
	case dtype == boolean:
		return value{name: oneOf(g, "false", "true"), dtype: dtype}
	case g.oneIn(edgeOdds):
		return value{name: oneOf(g, edges[dtype]...), dtype: dtype}
	case dtype == i32:
		return integer(g.between(-9, 9))
	}
	return value{name: fmt.Sprintf("%.3f", float64(g.between(-2500, 2500))/1000), dtype: dtype}
}

func integer(n int) value { return value{name: strconv.Itoa(n), dtype: i32} }

// splat gives a scalar the shape of x.
func (g *generator) splat(scalar, x value) value { return g.expand(scalar, x.shape) }

// constant is a literal with the type of x.
func (g *generator) constant(literal string, x value) value {
	return g.splat(value{name: literal, dtype: x.dtype}, x)
}

// partner returns a value of the given type to combine another with.
func (g *generator) partner(dtype dtype, shape []int) value {
	matching := slices.DeleteFunc(slices.Clone(g.pool), func(v value) bool { return v.dtype != dtype || !slices.Equal(v.shape, shape) })
	switch kind := g.below(8); {
	case kind < 3 && len(matching) > 0:
		return oneOf(g, matching...)
	case kind == 3:
		return g.expand(g.literal(dtype, 3), shape)
	case g.scope == loopBody:
		return g.as(dtype, oneOf(g, g.pool...))
	case kind == 4:
		narrow := slices.Clone(shape)
		for axis := range narrow {
			narrow[axis] = oneOf(g, 1, narrow[axis])
		}
		return g.expand(g.source(dtype, narrow), shape)
	case kind == 5:
		order, from := g.order(len(shape)), make([]int, len(shape))
		for k, axis := range order {
			from[axis] = shape[k]
		}
		return g.permute(g.source(dtype, from), order)
	}
	return g.source(dtype, shape)
}

// source is a new input, or else a value of the pool made to fit.
func (g *generator) source(dtype dtype, shape []int) value {
	if g.scope == callBody || g.oneIn(4) {
		return g.fit(g.as(dtype, oneOf(g, g.pool...)), shape)
	}
	return g.input(dtype, shape)
}

// unguarded says whether to use an operand as it comes. In the first edition that is rare, since it may be a runtime
// error, which leaves nothing to compare. The second defines every result.
func (g *generator) unguarded() bool {
	if g.edition == First {
		return g.oneIn(10)
	}
	return g.oneIn(2)
}

// as casts x. A float is most often brought into range for a cast to i32 first.
func (g *generator) as(dtype dtype, x value) value {
	if x.dtype == dtype {
		return x
	}
	if x.dtype == f32 && dtype == i32 && !g.unguarded() {
		scaled := g.like(x, "mul %s %s", x, g.constant("7.0", x))
		magnitude := g.like(x, "max %s %s", scaled, g.neg(scaled))
		safe := g.emit(boolean, x.shape, "cmplt %s %s", magnitude, g.constant("2e9", x))
		x = g.like(x, "where %s %s %s", safe, scaled, g.constant("3.0", x))
	}
	return g.emit(dtype, x.shape, "cast %s dtype=%s", x, dtype)
}

func (g *generator) numeric(x value) value {
	if x.dtype == boolean {
		return g.as(g.anyNumber(), x)
	}
	return x
}

// bounded maps any i32 to one that is provably from 0 to most.
func (g *generator) bounded(x value, most int) value {
	if g.edition == First {
		x = g.relu(x) // its mod has the sign of the dividend
	}
	return g.like(x, "mod %s %s", x, g.splat(integer(most+1), x))
}

func (g *generator) unary(x value) value {
	switch x.dtype {
	case boolean:
		return g.like(x, "xor %s %s", x, g.constant("true", x))
	case i32:
		return oneOf(g, g.neg, g.relu, g.copyOf)(x)
	}
	op := g.taught("neg", "relu", "recip", "floor", "detach", "exp2", "exp", "sin", "log2", "log", "sqrt")
	if (op == "log2" || op == "log" || op == "sqrt") && !g.oneIn(4) {
		x = g.like(x, "mul %s %[1]s", x) // or half the elements would be NaN, which hides faults further on
	}
	return g.like(x, "%s %s", op, x)
}

var binaryOps = map[dtype][]string{
	boolean: {"xor", "cmpeq"},
	i32:     {"add", "mul", "sub", "max", "xor", "div", "mod", "shl"},
	f32:     {"add", "add", "mul", "mul", "sub", "max", "fdiv"},
}

// changedOps are new in the second edition, or mean something else there.
var changedOps = map[dtype][]string{boolean: {"add", "mul", "max", "cmplt"}, i32: {"div", "mod", "shl", "div", "mod"}}

func (g *generator) binary(x value) value {
	ops := binaryOps[x.dtype]
	if g.edition == Second {
		ops = slices.Concat(ops, changedOps[x.dtype])
	}
	op, y := g.taught(ops...), g.partner(x.dtype, x.shape)
	if g.oneIn(3) {
		x, y = y, x
	}
	switch {
	case g.edition == Second && (op == "shl" || op == "div" || op == "mod") && g.oneIn(2):
		y = g.constant(oneOf(g, "0", "-1", "-2147483648", "2147483647", "1", "3", "-7", "8", "-8", "32", "33"), y)
	case g.unguarded():
	case op == "shl":
		y = g.bounded(y, 31)
	case op == "div" || op == "mod":
		if g.oneIn(2) {
			y = g.constant(oneOf(g, "1", "-1", "2", "3", "-7", "8", "-2147483648"), y)
		} else {
			y = g.like(y, "where %s %s %s", g.as(boolean, y), y, g.constant("-1", y))
		}
	}
	return g.like(x, "%s %s %s", op, x, y)
}

func (g *generator) compare(x value) value {
	if x.dtype == boolean {
		return x
	}
	op := "cmplt"
	if x.dtype == i32 && g.week >= sugarWeek && g.oneIn(3) {
		op = "cmpeq"
	}
	return g.emit(boolean, x.shape, "%s %s %s", op, x, g.partner(x.dtype, x.shape))
}

func (g *generator) choose(x value) value {
	condition := g.compare(oneOf(g, x, g.partner(g.anyDType(), x.shape)))
	return g.like(x, "where %s %s %s", condition, x, g.partner(x.dtype, x.shape))
}

func (g *generator) convert(x value) value {
	switch kind := g.below(5); {
	case kind == 0:
		return g.compare(x)
	case kind == 1 && x.dtype != boolean && g.week >= sugarWeek:
		to := oneOf(g, f32, i32)
		return g.emit(to, x.shape, "bitcast %s dtype=%s", x, to)
	}
	return g.as(g.anyDType(), x)
}
