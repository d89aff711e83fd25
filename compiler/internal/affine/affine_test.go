package affine

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// sample is an expression beside a plain computation of the same value.
type sample struct {
	expr  *Expr
	value func(point map[*Var]int) int
}

func floorDiv(a, b int) int { return (a - ((a%b)+b)%b) / b }

func drawSample(t *rapid.T, vars []*Var, depth int) sample {
	if depth == 0 {
		v := rapid.SampledFrom(vars).Draw(t, "var")
		return sample{v.Expr(), func(point map[*Var]int) int { return point[v] }}
	}
	a, c := drawSample(t, vars, depth-1), rapid.IntRange(1, 12).Draw(t, "constant")
	unary := func(e *Expr, f func(int) int) sample {
		return sample{e, func(point map[*Var]int) int { return f(a.value(point)) }}
	}
	switch rapid.IntRange(0, 7).Draw(t, "op") {
	case 0:
		return unary(a.expr.Plus(c-6), func(x int) int { return x + c - 6 })
	case 1:
		return unary(a.expr.Times(c-3), func(x int) int { return x * (c - 3) })
	case 2:
		return unary(a.expr.Div(c), func(x int) int { return floorDiv(x, c) })
	case 3:
		return unary(a.expr.Mod(c), func(x int) int { return x - c*floorDiv(x, c) })
	case 4:
		return unary(a.expr.Clamp(1, c), func(x int) int { return min(max(x, 1), c) })
	case 5:
		table := rapid.SliceOfN(rapid.IntRange(-3, 3), c, c).Draw(t, "table")
		return unary(a.expr.Mod(c).Lookup(table), func(x int) int { return table[x-c*floorDiv(x, c)] })
	}
	b := drawSample(t, vars, depth-1)
	return sample{a.expr.Times(c).Add(b.expr).rejoin(), func(point map[*Var]int) int { return c*a.value(point) + b.value(point) }}
}

func drawSpace(t *rapid.T) *Space {
	space := NewSpace()
	space.Tuned = rapid.Bool().Draw(t, "tuned")
	return space
}

func drawVars(t *rapid.T, space *Space, n int) []*Var {
	var vars []*Var
	for range n {
		vars = append(vars, space.Counter("v", rapid.IntRange(1, 9).Draw(t, "extent")))
	}
	return vars
}

func eachPoint(vars []*Var, point map[*Var]int, visit func()) {
	if len(vars) == 0 {
		visit()
		return
	}
	for i := range vars[0].Extent() {
		point[vars[0]] = i
		eachPoint(vars[1:], point, visit)
	}
}

func checkSample(t *rapid.T, s sample, vars []*Var) {
	point := map[*Var]int{}
	eachPoint(vars, point, func() {
		got, want := s.expr.Eval(func(v *Var) int { return point[v] }), s.value(point)
		if got != want || want < s.expr.Lo || want > s.expr.Hi || s.expr.MultipleOf(2) && want%2 != 0 {
			t.Fatalf("%v at %v is %d, in [%d, %d]; want %d", s.expr, point, got, s.expr.Lo, s.expr.Hi, want)
		}
	})
}

func TestValuesAndBoundsMatchEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		vars := drawVars(t, drawSpace(t), 3)
		for range 20 {
			checkSample(t, drawSample(t, vars, rapid.IntRange(1, 5).Draw(t, "depth")), vars)
		}
	})
}

func TestSubstitutionMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space := drawSpace(t)
		old, vars := drawVars(t, space, 1)[0], drawVars(t, space, 2)
		for range 20 {
			outer, inner := drawSample(t, append(vars[:1:1], old), 4), drawSample(t, vars, 2)
			var s Substitution
			s.Set(old, inner.expr.Clamp(0, old.Hi))
			checkSample(t, sample{s.Apply(outer.expr), func(point map[*Var]int) int {
				point[old] = min(max(inner.value(point), 0), old.Hi)
				return outer.value(point)
			}}, vars)
		}
	})
}

func TestReshapesLeaveNoDivision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		factors := rapid.SliceOfN(rapid.IntRange(1, 7), 1, 6).Draw(t, "factors")
		regroup := func() []int {
			shape := []int{1}
			for _, f := range factors {
				if rapid.Bool().Draw(t, "new axis") {
					shape = append(shape, 1)
				}
				shape[len(shape)-1] *= f
			}
			return shape
		}
		space, shape := NewSpace(), regroup()
		var index []*Expr
		for _, extent := range shape {
			index = append(index, space.Counter("i", extent).Expr())
		}
		want := space.Flatten(index, shape)
		flat := want
		for range 3 {
			shape = regroup()
			flat = space.Flatten(Unflatten(flat, shape), shape)
		}
		if flat != want || slices.ContainsFunc(flat.Terms, func(term Term) bool { return term.Atom.Kind != Variable }) {
			t.Fatalf("got %v, want %v", flat, want)
		}
	})
}

func TestSlidingWindowsLeaveNoDivisionInTunedCode(t *testing.T) {
	for _, tuned := range []bool{false, true} {
		space := NewSpace()
		space.Tuned = tuned
		tap, at := space.Counter("tap", 5).Expr(), space.Counter("at", 10).Expr()
		// A row of 40 is repeated and read in rows of 43, which dilates the taps by 3.
		flat := tap.Times(43).Add(at.Times(2))
		if reduced := flat.Mod(40) == tap.Times(3).Add(at.Times(2)) && flat.Div(40) == tap; reduced != tuned {
			t.Errorf("tuned %v: got %v and %v", tuned, flat.Div(40), flat.Mod(40))
		}
	}
}
