// Package randprog generates valid random programs over both editions of the language. Its tests run those programs
// natively beside the interpreter.
//
// The generator keeps a pool of values and of memories, and each step adds a few statements that use them. Programs are
// valid by construction: it shares no code with the checker, so each of the two tests the other.
package randprog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Program is a list of statements in one edition.
type Program struct {
	Edition    Edition
	statements statements
}

type statements []statement

type statement struct {
	value
	words  []string // what follows the =
	layout layout
}

// String gives the program's text.
func (p Program) String() string {
	var text strings.Builder
	for _, s := range p.statements {
		text.WriteString(s.text())
	}
	return text.String()
}

type dtype string

const (
	boolean dtype = "bool"
	i32     dtype = "i32"
	f32     dtype = "f32"
)

// value is an operand: a %name, a literal or a stack in brackets. Memory and effects have a name and nothing else.
type value struct {
	name  string
	dtype dtype
	shape []int
}

func (v value) String() string { return v.name }

func size(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

// scale is how large the values of a program get.
type scale struct {
	extents  []int // on both sides of vector widths and tile edges
	elements int   // in a value
	terms    int   // in a product that is folded at once
	length   int   // the most steps
}

var (
	small = scale{[]int{1, 2, 3, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33}, 700, 4000, 14}
	large = scale{[]int{3, 8, 13, 16, 31, 32, 33, 47, 48, 63, 64, 65, 96, 100, 127, 128, 129, 200, 257, 400, 513}, 270_000, 6_000_000, 6}
)

// Small generates a program of many statements on small values, with declared data. It keeps to the ops that the course
// has taught by a week, from FirstWeek to LastWeek. With no memory yet, a program of the first has a scalar %out.
func Small(e Edition, week int, seed uint64) Program { return generate(e, small, week, seed) }

// Large generates a program of a few statements on values large enough for tiles, packing and threads.
func Large(e Edition, seed uint64) Program { return generate(e, large, LastWeek, seed) }

func generate(e Edition, s scale, week int, seed uint64) Program {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), edition: e, week: week, scale: s, used: map[string]bool{}}
	g.keep(g.input(g.anyDType(), g.newShape()))
	g.run(g.between(1, s.length))
	if week < memoryWeek {
		g.onlyLast()
	} else {
		g.storeResults()
	}
	return Program{e, g.program}
}

// scope is a kind of place in a program, which allows only some of the steps.
type scope int

const (
	topLevel scope = iota
	smooth         // what a gradient is taken through
	callBody       // no memory
	loopBody       // scalar ops alone
)

type generator struct {
	random *rand.Rand
	scale
	scope    scope
	edition  Edition
	week     int
	program  statements
	pool     []value
	memories []*memory
	used     map[string]bool
	slots    int
}

func (g *generator) below(n int) int { return g.random.IntN(n) }

func (g *generator) between(least, most int) int { return least + g.below(most-least+1) }

func (g *generator) oneIn(n int) bool { return g.below(n) == n-1 }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.below(len(choices))] }

func (g *generator) anyDType() dtype {
	if !g.hasFloats() {
		return oneOf(g, i32, i32, i32, boolean)
	}
	return oneOf(g, f32, f32, f32, f32, i32, i32, boolean)
}

// extent draws the size of an axis, no more than most.
func (g *generator) extent(most int) int {
	if extent := oneOf(g, g.extents...); extent <= most {
		return extent
	}
	return g.between(1, max(most, 1))
}

func (g *generator) newShape() []int {
	rank := min(oneOf(g, 0, 1, 1, 2, 2, 2, 3, 3, 4), g.mostAxes())
	if rank == 1 && g.oneIn(2) {
		return []int{g.between(1, g.elements)}
	}
	var shape []int
	for range rank {
		shape = slices.Insert(shape, g.below(len(shape)+1), g.extent(g.elements/size(shape)))
	}
	return shape
}

func (g *generator) order(rank int) []int {
	var order []int
	for axis := range rank {
		order = slices.Insert(order, g.below(axis+1), axis)
	}
	return order
}

// emit adds a statement, and returns its value.
func (g *generator) emit(dtype dtype, shape []int, format string, args ...any) value {
	v, words := value{dtype: dtype, shape: shape}, strings.Fields(fmt.Sprintf(format, args...))
	if g.edition == First {
		return g.add(v, words...)
	}
	for i, word := range words {
		words[i] = g.respell(word)
	}
	if v = g.add(v, words...); g.oneIn(16) {
		return g.add(v, v.name) // a second name
	}
	return v
}

// add appends a statement with the type of v, and returns v under its new name.
func (g *generator) add(v value, words ...string) value {
	v.name = fmt.Sprintf("%%v%d", len(g.program))
	for _, word := range words {
		g.used[word] = true
	}
	s := statement{value: v, words: words}
	if g.edition == Second && g.oneIn(4) {
		s.layout = layout(g.below(int(layouts)))
	}
	g.program = append(g.program, s)
	return v
}

// like emits a statement with the type of x.
func (g *generator) like(x value, format string, args ...any) value {
	return g.emit(x.dtype, x.shape, format, args...)
}

// effect emits a statement that gives memory or an effect.
func (g *generator) effect(format string, args ...any) value { return g.emit("", nil, format, args...) }

func (g *generator) keep(v value) { g.pool = append(g.pool, v) }

// recent draws from the pool, most often the last value, so that chains grow long.
func (g *generator) recent() value {
	if g.oneIn(3) {
		return oneOf(g, g.pool...)
	}
	return g.pool[len(g.pool)-1]
}

// step makes a new value from x.
type step func(g *generator, x value) value

func (g *generator) steps() []step {
	steps := []step{(*generator).unary, (*generator).binary, (*generator).binary, (*generator).binary, (*generator).choose, (*generator).convert}
	if g.scope == loopBody {
		return steps
	}
	from := func(week int, more ...step) {
		if g.week >= week {
			steps = append(steps, more...)
		}
	}
	from(FirstWeek, (*generator).anyIndex, (*generator).anyStack)
	from(vectorWeek, (*generator).anyReduce, (*generator).anyReduce, (*generator).stage)
	from(movementWeek, (*generator).anyReshape, (*generator).anyPermute, (*generator).anyPermute, (*generator).grow, (*generator).anyPad,
		(*generator).anyShrink, (*generator).contract, (*generator).convolve, (*generator).normalize)
	if g.scope != smooth {
		from(FirstWeek, (*generator).call)
	}
	if g.scope == topLevel {
		from(memoryWeek, (*generator).overwrite, (*generator).overwrite)
		from(loopWeek, (*generator).loop, (*generator).loop, (*generator).slide)
		from(movementWeek, (*generator).fanOut)
		from(sugarWeek, (*generator).gradient)
	}
	return steps
}

func (g *generator) run(count int) value {
	for range count {
		g.keep(g.narrowed(oneOf(g, g.steps()...)(g, g.recent())))
	}
	return g.pool[len(g.pool)-1]
}

// within runs some steps in another scope, on a pool of its own, and returns the last value.
func (g *generator) within(s scope, count int, pool ...value) value {
	outerScope, outerPool := g.scope, g.pool
	g.scope, g.pool = s, pool
	defer func() { g.scope, g.pool = outerScope, outerPool }()
	return g.run(count)
}

// storeResults gives a buffer to each value that nothing uses, and now and then to one that something does.
func (g *generator) storeResults() {
	for i, v := range g.pool {
		if !g.used[v.name] || i == len(g.pool)-1 || g.oneIn(12) {
			g.output(v)
		}
	}
}

// output stores v in a buffer of its own.
func (g *generator) output(v value) {
	flat := g.flatten(v)
	m := g.buffer(v.dtype, flat.shape[0], false)
	g.advance(m, g.effect("store %s %s", m.current(), flat))
}
