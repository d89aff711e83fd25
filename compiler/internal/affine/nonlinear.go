package affine

import (
	"cmp"
	"slices"
)

// safeMagnitude bounds the intermediate values that a rewrite may introduce, far from overflow.
const safeMagnitude = 1 << 50

// Div returns e / d, rounded down, for d > 0.
func (e *Expr) Div(d int) *Expr {
	quotient, rest := e.divide(d)
	if rest.Hi < d {
		return quotient
	}
	if whole, left := rest.residues(d); left.Hi < d {
		return quotient.Add(whole)
	}
	if factor, high, _ := rest.factor(d); factor > 1 {
		return quotient.Add(high.Div(d / factor))
	}
	switch a := rest.only(); {
	case a != nil && a.Kind == Quotient:
		return quotient.Add(a.Of.Div(a.By * d))
	case a != nil && a.Kind == Remainder && a.By%d == 0:
		return quotient.Add(a.Of.Div(d).Mod(a.By / d))
	}
	return quotient.Add(e.space.atom(Atom{Kind: Quotient, Of: rest, By: d, Hi: rest.Hi / d}))
}

// Mod returns what Div leaves over, in [0, d).
func (e *Expr) Mod(d int) *Expr {
	_, rest := e.divide(d)
	if rest.Hi < d {
		return rest
	}
	if _, left := rest.residues(d); left.Hi < d {
		return left
	}
	if factor, high, low := rest.factor(d); factor > 1 {
		return high.Mod(d / factor).Times(factor).Add(low)
	}
	if a := rest.only(); a != nil && a.Kind == Remainder && a.By%d == 0 {
		return a.Of.Mod(d)
	}
	return e.space.atom(Atom{Kind: Remainder, Of: rest, By: d, Hi: d - 1})
}

// divide writes e as d*quotient + rest, where no term of rest is a multiple of d and 0 ≤ rest.Lo < d.
func (e *Expr) divide(d int) (quotient, rest *Expr) {
	var whole, left []Term
	for _, t := range e.Terms {
		if t.Coef%d == 0 {
			whole = append(whole, Term{t.Atom, t.Coef / d})
		} else {
			left = append(left, t)
		}
	}
	rest = e.space.sum(left, e.Const)
	carry := rest.Lo / d
	if rest.Lo%d < 0 {
		carry--
	}
	return e.space.sum(whole, carry), rest.Plus(-carry * d)
}

// residues is like divide, but also takes from each coefficient the nearest multiple of d. Sliding windows need that: a
// row of d elements that is repeated, and read in rows of d + 1, has (d+1)*k + i at k + i.
func (e *Expr) residues(d int) (quotient, rest *Expr) {
	var terms []Term
	if e.space.Tuned {
		for _, t := range e.Terms {
			nearest := (2*max(t.Coef, -t.Coef) + d - 1) / (2 * d)
			terms = append(terms, Term{t.Atom, cmp.Compare(t.Coef, 0) * nearest})
		}
	}
	whole := e.space.sum(terms, 0)
	quotient, rest = e.Sub(whole.Times(d)).divide(d)
	return quotient.Add(whole), rest
}

// factor looks for a divisor of d with e = factor*high + low and 0 ≤ low < factor. It returns 1 if there is none.
func (e *Expr) factor(d int) (factor int, high, low *Expr) {
	for _, t := range e.Terms {
		if g := gcd(t.Coef, d); g > 1 {
			if high, low = e.divide(g); low.Hi < g {
				return g, high, low
			}
		}
	}
	return 1, nil, nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// only returns the atom that e is, or nil.
func (e *Expr) only() *Atom {
	if len(e.Terms) == 1 && e.Terms[0].Coef == 1 && e.Const == 0 {
		return e.Terms[0].Atom
	}
	return nil
}

// Clamp returns e held within [lo, hi].
func (e *Expr) Clamp(lo, hi int) *Expr {
	if lo <= e.Lo && e.Hi <= hi {
		return e
	}
	return e.space.atom(Atom{Kind: Clamped, Of: e, Lo: min(max(e.Lo, lo), hi), Hi: min(max(e.Hi, lo), hi)})
}

// Lookup returns values[e]. e must always be a valid position.
func (e *Expr) Lookup(values []int) *Expr {
	lo, hi := max(e.Lo, 0), min(e.Hi, len(values)-1)
	reached := values[lo : hi+1]
	step := reached[min(1, len(reached)-1)] - reached[0]
	for i, v := range reached {
		if v != reached[0]+i*step {
			return e.space.atom(Atom{Kind: Lookup, Of: e, Values: values, Lo: slices.Min(reached), Hi: slices.Max(reached)})
		}
	}
	return e.Plus(-lo).Times(step).Plus(reached[0])
}

// Flatten returns the row-major position of index in shape.
func (s *Space) Flatten(index []*Expr, shape []int) *Expr {
	flat := s.Const(0)
	for axis, at := range index {
		flat = flat.Times(shape[axis]).Add(at)
	}
	return flat.rejoin()
}

// Unflatten is the inverse of Flatten. flat must always lie within shape.
func Unflatten(flat *Expr, shape []int) []*Expr {
	index := make([]*Expr, len(shape))
	outermost := slices.IndexFunc(shape, func(extent int) bool { return extent > 1 })
	for axis, extent := range slices.Backward(shape) {
		if axis == outermost {
			index[axis], flat = flat, flat.space.Const(0)
		} else {
			index[axis], flat = flat.Mod(extent), flat.Div(extent)
		}
	}
	return index
}

// rejoin undoes a division whose two halves meet again: d*(x/d) + x%d is x, and d*(x/d%m) + x%d is x%(d*m).
func (e *Expr) rejoin() *Expr {
	for _, low := range e.Terms {
		if low.Atom.Kind != Remainder || max(low.Coef, -low.Coef) > safeMagnitude/low.Atom.Of.Hi {
			continue
		}
		x, d := low.Atom.Of, low.Atom.By
		quotient := x.Div(d)
		for _, high := range e.Terms {
			if high.Coef != low.Coef*d {
				continue
			}
			var joined *Expr
			if a := high.Atom; quotient.only() == a {
				joined = x
			} else if a.Kind == Remainder && quotient.Mod(a.By).only() == a {
				joined = x.Mod(d * a.By)
			} else {
				continue
			}
			halves := e.space.sum([]Term{low, high}, 0)
			if next := e.Sub(halves).Add(joined.Times(low.Coef)); next != e {
				return next.rejoin()
			}
		}
	}
	return e
}

// Substitution replaces variables by expressions, and simplifies with the bounds that result.
type Substitution struct {
	atoms map[*Atom]*Expr
	vars  []*Var
}

// Set replaces v by e. All calls of Set come before the first of Apply.
func (s *Substitution) Set(v *Var, e *Expr) {
	if s.atoms == nil {
		s.atoms = map[*Atom]*Expr{}
	}
	s.atoms[v] = e
	s.vars = append(s.vars, v)
}

// Apply returns e with the replacements made.
func (s *Substitution) Apply(e *Expr) *Expr {
	if !e.Vars.HasAny(s.vars...) {
		return e
	}
	result := e.space.Const(e.Const)
	for _, t := range e.Terms {
		result = result.Add(s.applyAtom(t.Atom).Times(t.Coef))
	}
	return result.rejoin()
}

func (s *Substitution) applyAtom(a *Atom) *Expr {
	if done := s.atoms[a]; done != nil {
		return done
	}
	var result *Expr
	switch a.Kind {
	case Variable:
		result = a.Expr()
	case Quotient:
		result = s.Apply(a.Of).Div(a.By)
	case Remainder:
		result = s.Apply(a.Of).Mod(a.By)
	case Clamped:
		result = s.Apply(a.Of).Clamp(a.Lo, a.Hi)
	case Lookup:
		result = s.Apply(a.Of).Lookup(a.Values)
	}
	s.atoms[a] = result
	return result
}

// EachAtom visits the atoms of e, inner ones first, skipping those in seen and adding the others to it.
func (e *Expr) EachAtom(seen map[*Atom]bool, visit func(*Atom)) {
	for _, t := range e.Terms {
		if a := t.Atom; !seen[a] {
			seen[a] = true
			if a.Kind != Variable {
				a.Of.EachAtom(seen, visit)
			}
			visit(a)
		}
	}
}
