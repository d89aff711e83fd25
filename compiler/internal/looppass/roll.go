package looppass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	maxPeriod  = 16 // statements
	minRepeats = 64 // a shorter run compiles quickly, and may be unrolled on purpose
)

// Roll makes a loop of each long run of straight-line code that repeats but for its offsets and literals, such as the
// items of a stack. What differs comes from the counter, or from a table. The program is linear.
func Roll(p *loops.Program) { p.Body = roll(p.Builder, p.Body) }

func roll(b *loops.Builder, block []loops.Stmt) []loops.Stmt {
	block = slices.Clone(block)
	for i, s := range block {
		block[i] = loops.MapBlocks(s, func(inner []loops.Stmt) []loops.Stmt { return roll(b, inner) })
	}
	if len(block) < minRepeats {
		return block
	}
	var result []loops.Stmt
	for patterns := patternsOf(block); len(block) > 0; {
		period, repeats := repetition(patterns)
		if repeats == 1 {
			result = append(result, block[0])
		} else {
			result = append(result, rolled(b, block[:period], patterns[:period*repeats]))
		}
		block, patterns = block[period*repeats:], patterns[period*repeats:]
	}
	return result
}

// pattern is a statement without the numbers that may differ from one repeat to the next.
type pattern struct {
	number int   // equal for equal patterns, and 0 for a statement that cannot be rolled
	holes  []int // the numbers left out
	// back is how far back the furthest short-lived local that it reads is defined, and ahead is how far on its own is last read.
	back, ahead int
}

func patternsOf(block []loops.Stmt) []pattern {
	defined, lastUse := map[*loops.Local]int{}, map[*loops.Local]int{}
	for i, s := range block {
		free := loops.FreeIn(s)
		for _, local := range slices.Concat(free.Locals, free.Assigned) {
			lastUse[local] = i
		}
	}
	patterns, texts := make([]pattern, len(block)), loops.Numbering[string]{}
	forms, atoms := loops.Numbering[loops.Form]{}, loops.Numbering[*affine.Atom]{}
	for i, s := range block {
		p := &patterns[i]
		var text strings.Builder
		index := func(index *affine.Expr) {
			for _, t := range index.Terms {
				fmt.Fprint(&text, atoms.Of(t.Atom), "*", t.Coef, "+")
			}
			p.holes = append(p.holes, index.Const)
		}
		var value func(e *loops.Expr, mayVary bool)
		value = func(e *loops.Expr, mayVary bool) {
			form := e.Form
			if at, shortLived := defined[e.Local]; shortLived {
				form.Local, form.Number, p.back = nil, i-at, max(p.back, i-at)
			} else if e.Kind == loops.Const && mayVary {
				form.Bits, p.holes = 0, append(p.holes, int(e.Bits))
			} else if e.Index != nil {
				form.Index = nil
				index(e.Index)
			}
			fmt.Fprint(&text, forms.Of(form), "(")
			for _, arg := range e.Args {
				value(arg, literalsMayVary(e, mayVary))
			}
			text.WriteByte(')')
		}
		switch s := s.(type) {
		case loops.Store:
			if s.Stream {
				continue
			}
			fmt.Fprint(&text, "store ", forms.Of(loops.Form{Array: s.Array}), " ")
			index(s.Index)
			value(s.Value, true)
		case loops.Let:
			if p.ahead = max(lastUse[s.Local]-i, 0); p.ahead >= maxPeriod {
				continue
			}
			fmt.Fprint(&text, "let ", p.ahead, " ")
			value(s.Value, true)
			defined[s.Local] = i
		default:
			continue
		}
		p.number = texts.Of(text.String())
	}
	return patterns
}

// literalsMayVary reports whether e's C is the same whatever literals its operands are, given the same of e itself.
func literalsMayVary(e *loops.Expr, itself bool) bool {
	return e.Kind == loops.Broadcast && itself || e.Kind == loops.Apply && (e.Op == ir.Add || e.Op == ir.Mul)
}

// repetition returns the shortest stretch that patterns begin with many repeats of, or else 1 and 1. No local may pass
// from one repeat to another.
func repetition(patterns []pattern) (period, repeats int) {
	reach := 0
	for period = 1; period <= maxPeriod && period*minRepeats <= len(patterns); period++ {
		last := patterns[period-1]
		if last.number == 0 || last.back >= period {
			break
		}
		if reach = max(reach, period+last.ahead); reach > period {
			continue
		}
		length := period
		for length < len(patterns) && patterns[length].number == patterns[length-period].number {
			length++
		}
		if length/period >= minRepeats {
			return period, length / period
		}
	}
	return 1, 1
}

// rolled returns the loop whose first trip is body, given the patterns of all trips.
func rolled(b *loops.Builder, body []loops.Stmt, patterns []pattern) loops.For {
	loop := b.Loop(b.Space.Counter("item", len(patterns)/len(body)))
	bound := map[*affine.Atom]bool{}
	for place, s := range body {
		// The holes come in the order in which patternsOf met them.
		next := 0
		hole := func() (values []int) {
			for i := place; i < len(patterns); i += len(body) {
				values = append(values, patterns[i].holes[next])
			}
			next++
			return values
		}
		index := func(index *affine.Expr) *affine.Expr {
			offset := loop.Var.Expr().Lookup(hole())
			offset.EachAtom(bound, func(a *affine.Atom) {
				if a != loop.Var {
					loop.Body = append(loop.Body, loops.Bind{Atom: a})
				}
			})
			return index.Plus(-index.Const).Add(offset)
		}
		var value func(e *loops.Expr, mayVary bool) *loops.Expr
		value = func(e *loops.Expr, mayVary bool) *loops.Expr {
			if e.Kind == loops.Const && mayVary {
				return literal(b, e, hole(), loop.Var)
			}
			form, args := e.Form, make([]*loops.Expr, len(e.Args))
			if e.Index != nil {
				form.Index = index(e.Index)
			}
			for i, arg := range e.Args {
				args[i] = value(arg, literalsMayVary(e, mayVary))
			}
			return b.Like(e, form, args)
		}
		switch s := s.(type) {
		case loops.Store:
			s.Index = index(s.Index)
			s.Value = value(s.Value, true)
			loop.Body = append(loop.Body, s)
		case loops.Let:
			s.Value = value(s.Value, true)
			loop.Body = append(loop.Body, s)
		}
	}
	return loop
}

// literal returns what has each of some bits in turn, where first has the first of them.
func literal(b *loops.Builder, first *loops.Expr, bits []int, counter *affine.Var) *loops.Expr {
	if slices.Min(bits) == slices.Max(bits) {
		return first
	}
	table := &loops.Array{Name: "literals", DType: first.DType, Len: len(bits), Home: loops.Table}
	for _, word := range bits {
		table.Values = append(table.Values, uint32(word))
	}
	return b.Load(table, counter.Expr())
}
