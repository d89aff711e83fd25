package randprog

import (
	"slices"
	"strings"
)

// The weeks of the course in which a compiler learns something new.
const (
	FirstWeek    = 1 // scalars and calls
	memoryWeek   = 2
	loopWeek     = 3
	vectorWeek   = 4
	movementWeek = 5
	sugarWeek    = 6
	LastWeek     = 7 // upcast and thread loops
)

var newWords = map[int][]string{
	memoryWeek:   strings.Fields("buffer alloc shrink load store after"),
	loopWeek:     {"range", "end"},
	vectorWeek:   {"expand", "reduce", "stage"},
	movementWeek: {"reshape", "permute", "pad"},
	sugarWeek:    strings.Fields("neg sub relu fdiv exp log cmpeq floor matmul exp2 log2 sqrt sin gradient bitcast detach"),
}

// taught picks one of the words that the week knows.
func (g *generator) taught(words ...string) string {
	return oneOf(g, slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		for week, added := range newWords {
			if week > g.week && slices.Contains(added, word) {
				return true
			}
		}
		return false
	})...)
}

// hasFloats is false for the narrow language of the second edition's week 1.
func (g *generator) hasFloats() bool { return g.week > FirstWeek || g.edition == First }

func (g *generator) anyNumber() dtype {
	if g.hasFloats() {
		return oneOf(g, f32, i32)
	}
	return i32
}

// onlyLast names the last value %out, and drops what it does not need, as a test of asserts must.
func (g *generator) onlyLast() {
	last := g.pool[len(g.pool)-1]
	words := []string{"where", "true", last.name, last.name}
	g.program = append(g.program, statement{value: value{"%out", last.dtype, nil}, words: words})
	needed := map[string]bool{"%out": true}
	for _, s := range slices.Backward(g.program) {
		for _, word := range s.words {
			needed[word] = needed[word] || needed[s.name]
		}
	}
	g.program = slices.DeleteFunc(g.program, func(s statement) bool { return !needed[s.name] })
}

// mostAxes is the highest rank of the values that steps start from. With no reshape, only a vector can be stored.
func (g *generator) mostAxes() int {
	switch {
	case g.week < vectorWeek:
		return 0
	case g.week < movementWeek:
		return 1
	}
	return 8
}

// narrowed takes axes off a step's result until the week's ops can work on it.
func (g *generator) narrowed(x value) value {
	if len(x.shape) == 1 && g.mostAxes() == 0 && g.scope == topLevel && g.week >= memoryWeek {
		g.output(x) // or all but one element would go unseen
	}
	for g.week < movementWeek && len(x.shape) > g.mostAxes() {
		if g.week == vectorWeek && x.dtype != boolean && !g.oneIn(3) {
			x = g.reduce(x, g.fold(), 1)
		} else {
			x = g.element(x, g.offset(x.shape[0]-1))
		}
	}
	return x
}

func (g *generator) element(x, at value) value {
	return g.emit(x.dtype, x.shape[1:], "index %s %s", x, at)
}

func (g *generator) neg(x value) value {
	if g.week < sugarWeek {
		return g.like(x, "mul %s %s", x, g.constant(map[dtype]string{i32: "-1", f32: "-1.0"}[x.dtype], x))
	}
	return g.like(x, "neg %s", x)
}

func (g *generator) relu(x value) value {
	if g.week < sugarWeek {
		return g.like(x, "max %s %s", x, g.constant(map[dtype]string{i32: "0", f32: "0.0"}[x.dtype], x))
	}
	return g.like(x, "relu %s", x)
}

func (g *generator) sub(a, b value) value {
	if g.week < sugarWeek {
		return g.like(a, "add %s %s", a, g.neg(b))
	}
	return g.like(a, "sub %s %s", a, b)
}

// copyOf is x as a computed value, which unlike a load stays where it is.
func (g *generator) copyOf(x value) value {
	if g.week < sugarWeek {
		return g.like(x, "where %s %s %[2]s", g.expand(value{name: "true", dtype: boolean}, x.shape), x)
	}
	return g.like(x, "detach %s", x)
}
