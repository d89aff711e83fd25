// Package affine is the index algebra: integer sums of loop variables and of the few non-linear forms that movement
// ops leave behind. Expressions are interned, so equal forms are equal pointers, and each knows its bounds.
package affine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// Kind says how an Atom gets its value.
type Kind uint8

const (
	Variable  Kind = iota // from a loop or a binding
	Quotient              // Of / By, with Of ≥ 0
	Remainder             // Of % By, with Of ≥ 0
	Clamped               // Of, held within [Lo, Hi]
	Lookup                // Values[Of]
)

// Atom is what a sum cannot see into.
type Atom struct {
	ID     int
	Kind   Kind
	Name   string // a hint for printing
	Of     *Expr
	By     int
	Values []int
	Lo, Hi int
	Vars   VarSet

	space *Space
}

// Var is an Atom of kind Variable.
type Var = Atom

// Term is one multiple of an atom.
type Term struct {
	Atom *Atom
	Coef int
}

// Expr is Const plus its Terms, which are ordered by atom and have no zero coefficient.
type Expr struct {
	ID     int
	Terms  []Term
	Const  int
	Lo, Hi int
	Vars   VarSet

	space *Space
}

// Space interns the expressions of one compilation. It is not safe for concurrent use.
type Space struct {
	// Tuned allows the simplifications, of indexes and of the expressions around them, that the frozen baseline lacks.
	Tuned bool

	exprs  map[string]*Expr
	atoms  map[string]*Atom
	nextID int
}

// NewSpace returns an empty space.
func NewSpace() *Space { return &Space{exprs: map[string]*Expr{}, atoms: map[string]*Atom{}} }

func (s *Space) id() int {
	s.nextID++
	return s.nextID
}

// Symbol returns a new variable that takes values in [lo, hi].
func (s *Space) Symbol(name string, lo, hi int) *Var {
	v := &Var{ID: s.id(), Name: name, Lo: lo, Hi: hi, space: s}
	v.Vars = VarSet{v}
	return v
}

// Counter returns a new variable that counts from 0 up to, but not including, extent.
func (s *Space) Counter(name string, extent int) *Var { return s.Symbol(name, 0, extent-1) }

// Const returns the constant c.
func (s *Space) Const(c int) *Expr { return s.sum(nil, c) }

// Extent is the number of values that a counter takes.
func (a *Atom) Extent() int { return a.Hi + 1 }

// Expr returns the atom as an expression.
func (a *Atom) Expr() *Expr { return a.space.sum([]Term{{a, 1}}, 0) }

// sum normalizes terms, which it may overwrite, and interns the result.
func (s *Space) sum(terms []Term, constant int) *Expr {
	slices.SortFunc(terms, func(a, b Term) int { return cmp.Compare(a.Atom.ID, b.Atom.ID) })
	merged := terms[:0]
	for _, t := range terms {
		switch last := len(merged) - 1; {
		case t.Atom.Lo == t.Atom.Hi:
			constant += t.Coef * t.Atom.Lo
		case last >= 0 && merged[last].Atom == t.Atom:
			merged[last].Coef += t.Coef
		default:
			merged = append(merged, t)
		}
	}
	merged = slices.DeleteFunc(merged, func(t Term) bool { return t.Coef == 0 })

	key := appendInts(make([]byte, 0, 64), constant)
	for _, t := range merged {
		key = appendInts(key, t.Atom.ID, t.Coef)
	}
	if e := s.exprs[string(key)]; e != nil {
		return e
	}
	e := &Expr{ID: s.id(), Terms: merged, Const: constant, Lo: constant, Hi: constant, space: s}
	for _, t := range merged {
		e.Lo += min(t.Coef*t.Atom.Lo, t.Coef*t.Atom.Hi)
		e.Hi += max(t.Coef*t.Atom.Lo, t.Coef*t.Atom.Hi)
		e.Vars = e.Vars.Union(t.Atom.Vars)
	}
	s.exprs[string(key)] = e
	return e
}

func (s *Space) atom(a Atom) *Expr {
	key := string(appendInts(appendInts(nil, int(a.Kind), a.Of.ID, a.By, a.Lo, a.Hi), a.Values...))
	if s.atoms[key] == nil {
		a.ID, a.Name, a.Vars, a.space = s.id(), "at", a.Of.Vars, s
		s.atoms[key] = &a
	}
	return s.atoms[key].Expr()
}

func appendInts(key []byte, values ...int) []byte {
	for _, v := range values {
		key = binary.AppendVarint(key, int64(v))
	}
	return key
}

// IsConst reports whether e is just e.Const.
func (e *Expr) IsConst() bool { return len(e.Terms) == 0 }

// Add returns e + other.
func (e *Expr) Add(other *Expr) *Expr {
	return e.space.sum(slices.Concat(e.Terms, other.Terms), e.Const+other.Const)
}

// Sub returns e - other.
func (e *Expr) Sub(other *Expr) *Expr { return e.Add(other.Times(-1)) }

// Plus returns e + c.
func (e *Expr) Plus(c int) *Expr { return e.space.sum(slices.Clone(e.Terms), e.Const+c) }

// Times returns e * c.
func (e *Expr) Times(c int) *Expr {
	terms := slices.Clone(e.Terms)
	for i := range terms {
		terms[i].Coef *= c
	}
	return e.space.sum(terms, e.Const*c)
}

// Stride returns how far e moves when v grows by one. It is not linear if v also hides inside an atom.
func (e *Expr) Stride(v *Var) (stride int, linear bool) {
	linear = true
	for _, t := range e.Terms {
		if t.Atom == v {
			stride = t.Coef
		} else if t.Atom.Vars.Has(v) {
			linear = false
		}
	}
	return stride, linear
}

// MultipleOf reports whether every value of e is known to be a multiple of n.
func (e *Expr) MultipleOf(n int) bool {
	for _, t := range e.Terms {
		a := t.Atom
		clampedMultiple := a.Kind == Clamped && a.Of.MultipleOf(n) && a.Lo%n == 0 && a.Hi%n == 0
		if t.Coef%n != 0 && !clampedMultiple {
			return false
		}
	}
	return e.Const%n == 0
}

// Eval computes e, given the value of each variable.
func (e *Expr) Eval(value func(*Var) int) int {
	total := e.Const
	for _, t := range e.Terms {
		total += t.Coef * t.Atom.eval(value)
	}
	return total
}

func (a *Atom) eval(value func(*Var) int) int {
	switch a.Kind {
	case Quotient:
		return a.Of.Eval(value) / a.By
	case Remainder:
		return a.Of.Eval(value) % a.By
	case Clamped:
		return min(max(a.Of.Eval(value), a.Lo), a.Hi)
	case Lookup:
		return a.Values[a.Of.Eval(value)]
	}
	return value(a)
}

// Format writes e as infix text, with the largest strides first and each atom as name gives it.
func (e *Expr) Format(name func(*Atom) string) string {
	terms := slices.Clone(e.Terms)
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(b.Coef, a.Coef) })
	var parts []string
	for _, t := range terms {
		if t.Coef == 1 {
			parts = append(parts, name(t.Atom))
		} else {
			parts = append(parts, fmt.Sprintf("%d*%s", t.Coef, name(t.Atom)))
		}
	}
	if e.Const != 0 || len(parts) == 0 {
		parts = append(parts, fmt.Sprint(e.Const))
	}
	return strings.ReplaceAll(strings.Join(parts, " + "), "+ -", "- ")
}

func (e *Expr) String() string { return e.Format((*Atom).String) }

func (a *Atom) String() string {
	switch a.Kind {
	case Quotient:
		return fmt.Sprintf("div(%v, %d)", a.Of, a.By)
	case Remainder:
		return fmt.Sprintf("mod(%v, %d)", a.Of, a.By)
	case Clamped:
		return fmt.Sprintf("clamp(%v, %d, %d)", a.Of, a.Lo, a.Hi)
	case Lookup:
		return fmt.Sprintf("%v[%v]", a.Values, a.Of)
	}
	return fmt.Sprintf("%s%d", a.Name, a.ID)
}
