package isolate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// An extent is an unknown: the size of an axis, an amount of padding, or a literal offset.
type extent struct {
	old     int
	same    *extent // the one that stands for it, if any
	fixed   bool
	derived bool // a sum or a product of others, so better solved for than chosen
}

func (x *extent) root() *extent {
	for x.same != nil {
		x = x.same
	}
	return x
}

func unify(a, b []*extent) {
	for i := range min(len(a), len(b)) {
		if x, y := a[i].root(), b[i].root(); x != y {
			y.same, x.fixed, x.derived = x, x.fixed || y.fixed, x.derived || y.derived
		}
	}
}

// An equation has equal sums on its sides, or equal products.
type equation struct {
	product     bool
	left, right []*extent
}

// A bound has an axis hold a window at an offset, with room to spare.
type bound struct{ axis, offset, window *extent }

// extents is how the sizes in a program hang together.
type extents struct {
	*program
	all       []*extent
	shapes    map[string][]*extent // by statement
	amounts   map[string][]*extent // by statement: its pads, or its offsets
	equations []equation
	bounds    []bound
}

func (p *program) extents() *extents {
	x := &extents{program: p, shapes: map[string][]*extent{}, amounts: map[string][]*extent{}}
	for _, s := range p.statements {
		for _, size := range p.node(s.name).Shape {
			x.shapes[s.name] = append(x.shapes[s.name], x.unknown(size))
		}
		if s.input == nil {
			x.relate(s)
		}
	}
	return x
}

// unknown keeps 0 and 1 as they are, and nothing becomes either: such sizes are corner cases, with faults of their own.
func (x *extents) unknown(old int) *extent {
	x.all = append(x.all, &extent{old: old, fixed: old <= 1})
	return x.all[len(x.all)-1]
}

func (x *extents) constant(n int) *extent {
	c := x.unknown(n)
	c.fixed = true
	return c
}

func (x *extents) shapeOf(a syntax.Atom) []*extent {
	if a.IsList {
		return x.stackOf(a.Items)
	} else if a.IsReference() {
		return x.shapes[a.Text[1:]]
	}
	return nil
}

func (x *extents) stackOf(items []syntax.Atom) []*extent {
	var shape []*extent
	for _, item := range items {
		next := x.shapeOf(item)
		unify(shape, next)
		shape = next
	}
	return append([]*extent{x.constant(len(items))}, shape...)
}

func (x *extents) relate(s statement) {
	n, result, operands := x.node(s.name), x.shapes[s.name], s.operands(x.edition)
	if len(operands) == 0 {
		return
	}
	first := x.shapeOf(operands[0])
	switch s.word {
	case "stack":
		unify(result, x.stackOf(operands))
	case "reshape":
		x.regroup(first, result)
	case "permute":
		for k, axis := range n.Ints {
			unify(result[k:k+1], first[axis:])
		}
	case "expand":
		for axis, from := range first {
			if from.old > 1 {
				unify(result[axis:axis+1], first[axis:])
			}
		}
	case "pad":
		for axis := range first {
			pads := []*extent{x.unknown(n.Ints[2*axis]), x.unknown(n.Ints[2*axis+1])}
			x.amounts[s.name] = append(x.amounts[s.name], pads...)
			x.equate(false, result[axis:axis+1], append(pads, first[axis]))
		}
	case "shrink", "index":
		x.relateWindow(s, first)
	case "reduce":
		unify(result, first[n.Pop:])
	case "matmul":
		second := x.shapeOf(operands[1])
		unify([]*extent{result[0], first[1], result[1]}, []*extent{first[0], second[0], second[1]})
	case "gradient":
		unify(result, x.shapeOf(operands[1]))
	case "call":
		unify(result, first)
		for _, st := range x.body(s) {
			if st.word == "param" {
				unify(x.shapes[st.name], x.shapeOf(operands[1+x.node(st.name).Slot]))
			}
		}
	case "after":
		unify(result, first)
	case "end", "range":
	default:
		unify(result, first)
		for _, operand := range operands[1:] {
			unify(first, x.shapeOf(operand))
		}
	}
}

func (x *extents) equate(product bool, left, right []*extent) {
	if len(left) == 1 && len(right) == 1 {
		unify(left, right)
		return
	}
	for _, side := range [][]*extent{left, right} {
		if len(side) == 1 {
			side[0].root().derived = true
		}
	}
	x.equations = append(x.equations, equation{product, left, right})
}

// regroup pairs the shortest runs of axes that have equal sizes before and after a reshape.
func (x *extents) regroup(from, to []*extent) {
	isOne := func(e *extent) bool { return e.old == 1 }
	from, to = slices.DeleteFunc(slices.Clone(from), isOne), slices.DeleteFunc(slices.Clone(to), isOne)
	for len(from) > 0 {
		i, j := 1, 1
		for a, b := from[0].old, to[0].old; a != b; {
			if a < b {
				a, i = a*from[i].old, i+1
			} else {
				b, j = b*to[j].old, j+1
			}
		}
		x.equate(true, from[:i], to[:j])
		from, to = from[i:], to[j:]
	}
}

func (x *extents) relateWindow(s statement, whole []*extent) {
	n, result := x.node(s.name), x.shapes[s.name]
	if len(whole) < len(n.Args)-1 { // a view of a scalar view
		return
	}
	for axis, arg := range n.Args[1:] {
		offset, window := x.constant(int(max(0, min(arg.Interval.Hi, int64(whole[axis].old-1))))), x.constant(1)
		if arg.Op == ir.Const && arg.Int() == offset.old {
			offset = x.unknown(offset.old)
		}
		if s.word == "shrink" && len(result) > 0 {
			window = result[axis]
		}
		x.amounts[s.name] = append(x.amounts[s.name], offset)
		if offset.old == 0 && window.old == whole[axis].old {
			unify([]*extent{window}, whole[axis:])
		} else {
			x.bounds = append(x.bounds, bound{whole[axis], offset, window})
		}
	}
	if s.word == "index" {
		unify(result, whole[len(n.Args)-1:])
	}
}

// free lists the unknowns in the order in which they are chosen.
func (x *extents) free() (free []*extent) {
	for _, derived := range []bool{false, true} {
		start := len(free)
		for _, e := range x.all {
			if e.same == nil && !e.fixed && e.derived == derived {
				free = append(free, e)
			}
		}
		slices.SortStableFunc(free[start:], func(a, b *extent) int { return cmp.Compare(a.old, b.old) })
	}
	return free
}

// choices lists the present values of the unknowns that are chosen, from the least.
func (x *extents) choices() []int {
	olds := map[int]bool{}
	x.solve(func(old int) int {
		olds[old] = true
		return old
	})
	return slices.Sorted(maps.Keys(olds))
}

// A solution has a value for each root.
type solution map[*extent]int

func (s solution) of(list []*extent) []int {
	values := make([]int, len(list))
	for i, e := range list {
		values[i] = s[e.root()]
	}
	return values
}

// solve gives one unknown after another the value that choose maps its old one to, and works out what follows from
// that. Where the choices contradict each other, the resized program is invalid.
func (x *extents) solve(choose func(old int) int) solution {
	s := solution{}
	for _, e := range x.all {
		if e.same == nil && e.fixed {
			s[e] = e.old
		}
	}
	for _, e := range x.free() {
		for slices.ContainsFunc(x.equations, s.deduce) {
		}
		if _, known := s[e]; known {
			continue
		}
		value := min(e.old, choose(e.old))
		for _, b := range x.bounds {
			if b.axis.root() == e {
				value = max(value, s[b.offset.root()]+s[b.window.root()])
			}
		}
		s[e] = value
	}
	for _, b := range x.bounds { // an axis that follows from others may have become too short
		if offset := b.offset.root(); !offset.fixed {
			s[offset] = max(0, min(s[offset], s[b.axis.root()]-s[b.window.root()]))
		}
	}
	return s
}

// deduce solves an equation that has one unknown left, and reports whether it did.
func (s solution) deduce(eq equation) bool {
	var unknown []*extent
	var totals [2]int
	own := 0
	for side, terms := range [][]*extent{eq.left, eq.right} {
		if eq.product {
			totals[side] = 1
		}
		for _, term := range terms {
			if value, known := s[term.root()]; !known {
				unknown, own = append(unknown, term.root()), side
			} else if eq.product {
				totals[side] *= value
			} else {
				totals[side] += value
			}
		}
	}
	if len(unknown) != 1 {
		return false
	}
	if s[unknown[0]] = max(1, totals[1-own]-totals[own]); eq.product {
		s[unknown[0]] = max(1, totals[1-own]/max(1, totals[own]))
	}
	return true
}

// resized writes a solution into the statements. The data stays as it is.
func (x *extents) resized(values solution) draft {
	e := x.edition
	return x.edited(func(s statement) statement {
		n, shape := x.node(s.name), values.of(x.shapes[s.name])
		if s.word == "pad" {
			return s.with(e, edition.Pads, numbers(values.of(x.amounts[s.name])))
		}
		for axis, offset := range x.amounts[s.name] {
			if value := values[offset.root()]; value != offset.old {
				s.atoms = slices.Replace(slices.Clone(s.atoms), 1+axis, 2+axis, number(value))
			}
		}
		switch {
		case slices.Equal(shape, n.Shape):
		case s.input != nil:
			s.input = &tensor{n.DType, shape}
		case s.word == "buffer" || s.word == "alloc":
			s = s.undeclared(e).with(e, edition.Size, number(shape[0]))
		case s.word == "reshape" || s.word == "expand" || s.word == "shrink" || s.word == "param":
			s = s.with(e, edition.Shape, numbers(shape))
		}
		return s
	})
}
