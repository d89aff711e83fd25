package share

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	maxWindows = 4 // on one array, since each takes a register
	// maxLiterals is how many of a group's literals may vary. Those that do become parameters, and the rest cost nothing.
	maxLiterals = 256
)

// shape is a group that needs nothing from outside but arrays, taken apart into a key and the rest. Groups with equal
// keys compute the same function of their windows and literals.
type shape struct {
	key       string
	body      []loops.Stmt
	windows   []*window // those that are only read come first
	literals  []operand
	faultBase int32 // what its fault codes count from

	byArray map[*loops.Array][]*window
}

// window is a stretch of an outside array that a group uses. An array that it writes has only one, so that no
// parameter can change what another shows.
type window struct {
	array      *loops.Array
	begin, end int
	written    bool
}

func (w *window) aligned() bool { return !w.array.Unaligned && w.begin%loops.LineElements == 0 }

// operand is one operand of one node.
type operand struct {
	of    *loops.Expr
	place int
}

func (o operand) value() *loops.Expr { return o.of.Args[o.place] }

// mayVary reports whether the operand is a literal that a function can take as a parameter. A rate, a threshold or the
// step's own number often differs from step to step. A divisor stays, since dividing by a constant is many times quicker.
func (o operand) mayVary() bool {
	divisor := o.place == 1 && slices.Contains([]ir.Op{ir.Div, ir.Mod, ir.FloorDiv, ir.FloorMod}, o.of.Op)
	return o.of.Kind == loops.Apply && o.value().Kind == loops.Const && o.value().DType != ir.Bool && !divisor
}

// windowAt returns the window that an access lies in, or nil if the array is a table or the group's own.
func (s *shape) windowAt(a *loops.Array, index *affine.Expr) *window {
	for _, w := range s.byArray[a] {
		if index.Lo < w.end {
			return w
		}
	}
	return nil
}

// relative returns a form with its fault code counted from the group's base.
func (s *shape) relative(form loops.Form) loops.Form {
	if form.Fault != 0 {
		form.Fault -= s.faultBase
	}
	return form
}

// shaper finds the shapes of groups. Only keys from one shaper can be compared.
type shaper struct {
	forms  loops.Numbering[loops.Form]
	tables loops.Numbering[string]
}

func newShaper() *shaper {
	return &shaper{forms: loops.Numbering[loops.Form]{}, tables: loops.Numbering[string]{}}
}

// of returns the shape of a group, given how often the whole program uses each array.
func (sh *shaper) of(body []loops.Stmt, uses map[*loops.Array]int) *shape {
	s := &shape{body: body, byArray: map[*loops.Array][]*window{}}
	s.findWindows(uses)
	k := &keyWriter{
		shaper: sh, shape: s, nodes: map[*loops.Expr]int{}, atoms: loops.Numbering[*affine.Atom]{},
		locals: loops.Numbering[*loops.Local]{}, arrays: loops.Numbering[*loops.Array]{}, seen: loops.Numbering[*window]{},
	}
	k.block(body)
	slices.SortStableFunc(s.windows, func(a, b *window) int { return flag(a.written) - flag(b.written) })
	s.key = string(k.text)
	return s
}

// findWindows also finds the fault base.
func (s *shape) findWindows(uses map[*loops.Array]int) {
	inside := loops.CountUses(s.body)
	access := func(a *loops.Array, index *affine.Expr, written bool) {
		if own := a.Home == loops.Unallocated && inside[a] == uses[a]; !own && a.Home != loops.Table {
			s.byArray[a] = append(s.byArray[a], &window{a, index.Lo, index.Hi + 1, written})
		}
	}
	var faults []int32
	loops.EachStmt(s.body, func(stmt loops.Stmt) {
		for _, e := range loops.Nodes(loops.Values(stmt)...) {
			if e.Array != nil {
				access(e.Array, e.Index, false)
			}
			if e.Fault != 0 {
				faults = append(faults, e.Fault)
			}
		}
		for _, store := range loops.Stores(stmt) {
			access(store.Array, store.Index, true)
		}
	})
	if len(faults) > 0 {
		s.faultBase = slices.Min(faults) - 1
	}
	for a, accesses := range s.byArray {
		s.byArray[a] = joined(accesses)
	}
}

// joined makes one window of those on an array that overlap or touch, in the order of their places.
func joined(accesses []*window) []*window {
	slices.SortFunc(accesses, func(a, b *window) int { return cmp.Compare(a.begin, b.begin) })
	whole, windows := *accesses[0], []*window{accesses[0]}
	for _, next := range accesses[1:] {
		whole.end, whole.written = max(whole.end, next.end), whole.written || next.written
		if last := windows[len(windows)-1]; next.begin <= last.end {
			last.end = max(last.end, next.end)
		} else {
			windows = append(windows, next)
		}
	}
	if whole.written || len(windows) > maxWindows {
		return []*window{&whole}
	}
	return windows
}

// keyWriter writes all that decides what a group computes. Whatever has an identity is numbered by its first use.
type keyWriter struct {
	*shaper
	*shape
	text   []byte
	nodes  map[*loops.Expr]int
	atoms  loops.Numbering[*affine.Atom]
	locals loops.Numbering[*loops.Local]
	arrays loops.Numbering[*loops.Array]
	seen   loops.Numbering[*window]
}

// write adds a tagged list, so that no two sequences of lists have one text.
func (k *keyWriter) write(tag byte, numbers ...int) {
	k.text = binary.AppendUvarint(append(k.text, tag), uint64(len(numbers)))
	for _, n := range numbers {
		k.text = binary.AppendVarint(k.text, int64(n))
	}
}

func (k *keyWriter) block(body []loops.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case loops.Nest:
			k.write('N', k.counters(s.Vars)...)
			for _, store := range s.Stores {
				k.write('S', k.node(store.Value))
				k.access(store.Array, store.Index)
			}
		case loops.Let:
			k.write('L', k.node(s.Value), k.locals.Of(s.Local))
		case loops.Symbol:
			k.write('V', k.node(s.Value), k.atom(s.Var))
		case loops.Bind:
			k.write('B', k.atom(s.Atom))
			k.index(s.Index, 0)
		case loops.Declare:
			k.write('D', flag(s.Zero))
			k.array(s.Array)
		case loops.For:
			k.write('F', k.atom(s.Var), int(s.Mode), len(s.Body))
			k.index(s.Count, 0)
			k.block(s.Body)
		default:
			panic(fmt.Sprintf("share: a %T comes before tuning", s))
		}
	}
}

// node writes e and its operands, unless they are written, and returns its number.
func (k *keyWriter) node(e *loops.Expr) int {
	if number := k.nodes[e]; number != 0 {
		return number
	}
	form := k.relative(e.Form)
	form.Local, form.Array, form.Index = nil, nil, nil
	numbers := append([]int{k.forms.Of(form), len(e.Over)}, k.counters(e.Over)...)
	for i, arg := range e.Args {
		if o := (operand{e, i}); o.mayVary() && len(k.literals) < maxLiterals {
			k.literals, numbers = append(k.literals, o), append(numbers, -int(arg.DType))
		} else {
			numbers = append(numbers, k.node(arg))
		}
	}
	k.write('e', numbers...)
	switch {
	case e.Array != nil:
		k.access(e.Array, e.Index)
	case e.Index != nil:
		k.index(e.Index, 0)
	case e.Local != nil:
		k.write('l', k.locals.Of(e.Local))
	}
	k.nodes[e] = len(k.nodes) + 1
	return k.nodes[e]
}

func (k *keyWriter) access(a *loops.Array, index *affine.Expr) {
	w := k.windowAt(a, index)
	if w == nil {
		k.array(a)
		k.index(index, 0)
		return
	}
	if k.seen[w] == 0 {
		k.windows = append(k.windows, w)
	}
	k.write('w', k.seen.Of(w), int(a.DType))
	k.index(index, w.begin)
}

func (k *keyWriter) array(a *loops.Array) {
	if k.arrays[a] == 0 {
		k.write('A', int(a.DType), a.Len, flag(a.Pinned), k.tables.Of(fmt.Sprint(a.Values)))
	}
	k.write('a', k.arrays.Of(a))
}

func (k *keyWriter) index(index *affine.Expr, origin int) {
	terms := make([][]int, len(index.Terms))
	for i, t := range index.Terms {
		terms[i] = []int{k.atom(t.Atom), t.Coef}
	}
	slices.SortFunc(terms, slices.Compare)
	k.write('i', append(slices.Concat(terms...), index.Const-origin)...)
}

func (k *keyWriter) counters(vars []*affine.Var) []int {
	numbers := make([]int, len(vars))
	for i, v := range vars {
		numbers[i] = k.atom(v)
	}
	return numbers
}

// atom writes what a is, unless that is written, and returns its number.
func (k *keyWriter) atom(a *affine.Atom) int {
	if k.atoms[a] == 0 {
		k.write('t', append([]int{k.atoms.Of(a), int(a.Kind), a.By, a.Lo, a.Hi}, a.Values...)...)
		if a.Of != nil {
			k.index(a.Of, 0)
		}
	}
	return k.atoms[a]
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
