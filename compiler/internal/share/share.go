// Package share turns a long program into calls, with one function for each distinct nest.
//
// A block is first cut into groups of statements: a nest with those that it will fuse with, a written loop, or a run of
// scalar statements. Scalars that pass between groups go through memory, so that a group needs only arrays from outside.
// Groups of one shape then become calls of one function, and the later passes work on each function once.
package share

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// minCallCycles is the average work of a group beside which the cost of a call is lost.
	minCallCycles = 2000
	// A block with many groups makes calls whatever they cost, for the sake of compile time. A loop's body pays that cost
	// on every trip, so it takes this many times as many.
	loopTolerance = 10
)

// Tuner is what sharing needs to know of the pass that follows it.
type Tuner interface {
	// Fused returns the places of the statements that the first one will be fused with, among the first Reach.
	Fused(b *loops.Builder, uses map[*loops.Array]int, statements []loops.Stmt) []int
	Reach() int
	// MaxInline is the most nests that one function should hold.
	MaxInline() int
	// Cycles estimates how long statements will take once they are tuned.
	Cycles(body []loops.Stmt) float64
}

// Nests replaces the statements of each long block by calls. A function that is a loop may come to make calls in turn.
func Nests(p *loops.Program, tuner Tuner) {
	s := &sharer{Program: p, tuner: tuner, uses: loops.CountUses(p.Body), shapes: newShaper(), classes: map[string]*class{}}
	if p.Calls == 0 {
		p.Body = s.block(p.Body, p.Runs, tuner.MaxInline())
	} else {
		p.Body = s.insideLoops(p.Body, p.Runs) // it is one group already
	}
	for _, c := range s.ordered {
		c.define()
		p.Functions = append(p.Functions, c.function)
		Nests(c.function, tuner)
	}
}

type sharer struct {
	*loops.Program
	tuner   Tuner
	uses    map[*loops.Array]int
	shapes  *shaper
	classes map[string]*class // by the key of their shape
	ordered []*class
}

// class is the groups of one shape.
type class struct {
	function *loops.Program
	members  []*shape
	calls    []*loops.Call
}

// block shares the groups of a block that runs that many times, if there are enough of them or they are long enough.
func (s *sharer) block(body []loops.Stmt, runs float64, maxInline int) []loops.Stmt {
	if countFunc(body, hasLoops) < 2 {
		return s.insideLoops(body, runs)
	}
	groups := s.groupsOf(body)
	looped := countFunc(groups, func(g *group) bool { return g.kind == loopGroup })
	if looped <= maxInline && (looped < 2 || s.tuner.Cycles(body) < minCallCycles*float64(len(groups))) {
		return s.insideLoops(body, runs)
	}
	result := passScalars(s.Builder, groups)
	for _, g := range groups {
		if g.kind == declaration {
			result = append(result, g.body...)
		} else {
			result = append(result, s.call(s.shapes.of(g.body, s.uses), runs))
		}
	}
	return result
}

// insideLoops shares within the serial loops of a block. Calls never run side by side, so all functions can keep their
// own temporaries in one part of the arena.
func (s *sharer) insideLoops(body []loops.Stmt, runs float64) []loops.Stmt {
	body = slices.Clone(body)
	for i, stmt := range body {
		if loop, ok := stmt.(loops.For); ok && loop.Mode == loops.Serial {
			loop.Body = s.block(loop.Body, runs*float64(loop.Trips()), loopTolerance*s.tuner.MaxInline())
			body[i] = loop
		}
	}
	return body
}

func (s *sharer) call(member *shape, runs float64) *loops.Call {
	c := s.classes[member.key]
	if c == nil {
		c = &class{function: &loops.Program{Builder: s.Builder}}
		s.classes[member.key], s.ordered = c, append(s.ordered, c)
	}
	call := &loops.Call{Function: c.function, FaultBase: member.faultBase}
	for _, w := range member.windows {
		if span := (loops.Span{Array: w.array, Index: s.Space.Const(w.begin), Len: w.end - w.begin}); w.written {
			call.Writes = append(call.Writes, span)
		} else {
			call.Reads = append(call.Reads, span)
		}
	}
	c.members, c.calls = append(c.members, member), append(c.calls, call)
	c.function.Calls++
	c.function.Runs += runs
	return call
}

// define writes the function from the first member. Its windows become parameters, and so do the literals that differ
// among the members.
func (c *class) define() {
	f, first := c.function, c.members[0]
	parameters := map[*window]*loops.Array{}
	for i, w := range first.windows {
		parameters[w] = &loops.Array{
			Name: w.array.Name, DType: w.array.DType, Len: w.end - w.begin, Home: loops.Caller,
			Unaligned: slices.ContainsFunc(c.members, func(m *shape) bool { return !m.windows[i].aligned() }),
			Scratch:   slices.ContainsFunc(c.members, func(m *shape) bool { return !m.windows[i].array.IsBuffer() }),
		}
		f.Buffers = append(f.Buffers, parameters[w])
	}
	varying := map[operand]*loops.Expr{}
	for i, literal := range first.literals {
		if slices.ContainsFunc(c.members, func(m *shape) bool { return m.literals[i].value() != literal.value() }) {
			local := &loops.Local{Name: "literal", DType: literal.value().DType, Lanes: 1}
			f.Literals, varying[literal] = append(f.Literals, local), f.Read(local)
			for k, call := range c.calls {
				call.Literals = append(call.Literals, c.members[k].literals[i].value().Bits)
			}
		}
	}

	r := f.Rewriter()
	r.Replace = func(e *loops.Expr) *loops.Expr {
		form, args := first.relative(e.Form), r.Exprs(e.Args)
		if w := first.windowAt(e.Array, e.Index); w != nil {
			form.Array, form.Index = parameters[w], e.Index.Plus(-w.begin)
		}
		for i := range args {
			if parameter := varying[operand{e, i}]; parameter != nil {
				args[i] = parameter
			}
		}
		return f.Like(e, form, args)
	}
	f.Body = loops.MapStmts(first.body, func(s loops.Stmt) []loops.Stmt {
		s = r.Stmt(s)
		stores := loops.Stores(s)
		for i, store := range stores {
			if w := first.windowAt(store.Array, store.Index); w != nil {
				stores[i].Array, stores[i].Index = parameters[w], store.Index.Plus(-w.begin)
			}
		}
		return []loops.Stmt{s}
	})
}

func countFunc[T any](list []T, counts func(T) bool) (n int) {
	for _, item := range list {
		if counts(item) {
			n++
		}
	}
	return n
}
