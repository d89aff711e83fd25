package isolate

import (
	"maps"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

const (
	probesAtOnce = 256
	mostSuspects = 8 // that are wrong among other probes, and are then tried alone
)

// A locator looks for the culprit among the statements outside loops.
type locator struct {
	*search
	*failure
	points    []string // the statements that can be probed, in order
	acquitted []probe  // wrong when stored whole, but right when one element is stored
}

// locate returns the first of the eligible statements that is computed wrongly, and a failure that shows it.
func (s *search) locate(f *failure, eligible func(statement) bool) (string, *failure) {
	l := &locator{search: s, failure: f}
	nest := f.nest()
	for _, st := range f.statements {
		n := f.node(st.name)
		alias := st.word == "" && st.atoms != nil && st.atoms[0].IsReference()
		computed := n.Op.IsValue() && n.Op != ir.Empty || n.Op == ir.After
		if eligible(st) && computed && !alias && !n.Has(ir.HasParam) && !nest.inLoop(n) && n.Shape.Size() <= mostProbed {
			l.points = append(l.points, st.name)
		}
	}
	name, shown := l.firstWrong()
	if shown == nil {
		name, shown = l.descend()
	}
	name, shown = l.reconsider(name, shown)
	switch st := shown.named(name); st.word {
	case "after":
		effect := shown.node(name).Args[1]
		if effect.Op == ir.End {
			return s.locateInLoop(shown, name)
		}
		return effect.Name, shown
	case "call":
		return s.locateInCall(shown, st)
	}
	return name, shown
}

// probesOf returns what shows a statement's elements: one probe, or for a compiler with no reshape, one for each row.
func (l *locator) probesOf(name string) (probes []probe) {
	const mostRows = 16
	shape := l.node(name).Shape
	if l.flatten || len(shape) < 2 || l.testAsserts != nil {
		return []probe{{name: name}}
	}
	outer := shape[:len(shape)-1]
	for row := range outer.Size() {
		if row < mostRows/2 || row >= outer.Size()-mostRows/2 {
			probes = append(probes, probe{name, coordinates(row, outer)})
		}
	}
	return probes
}

func coordinates(index int, shape ir.Shape) []int {
	at := make([]int, len(shape))
	for axis, extent := range slices.Backward(shape) {
		at[axis], index = index%extent, index/extent
	}
	return at
}

func (l *locator) firstWrong() (string, *failure) {
	var probes []probe
	for _, name := range l.points {
		probes = append(probes, l.probesOf(name)...)
	}
	tried, onlyStores := 0, false
	for group := range slices.Chunk(probes, probesAtOnce) {
		for len(group) > 0 && tried < mostSuspects {
			if onlyStores {
				group = slices.DeleteFunc(slices.Clone(group), func(p probe) bool { return l.node(p.name).Op != ir.After })
			}
			var suspects []probe
			suspects, group = l.suspects(group)
			for _, p := range suspects[:min(len(suspects), mostSuspects-tried)] {
				tried++
				f := l.alone(p)
				if f == nil && l.node(p.name).Op == ir.Load {
					f = l.besideOutputs(p)
				}
				// What fails on a mere load, and not on one element of it, is the probe's store.
				if n := l.node(p.name); f != nil && f.wrong == nil && n.Op == ir.Load && len(n.Shape) > 0 {
					onlyStores = l.passes(l.probing(probe{p.name, []int{n.Shape[0] - 1}}))
				}
				if f != nil && (!onlyStores || l.node(p.name).Op == ir.After) {
					return p.name, f
				}
			}
		}
	}
	return "", nil
}

// suspects returns the first of the probes that fail, and those after them that it has not judged. One trial shows all
// wrong values. Any other failure, or a compiler that refuses some probe, takes a binary search.
func (l *locator) suspects(probes []probe) (suspects, rest []probe) {
	if len(probes) == 0 {
		return nil, nil
	}
	f, outcome := l.try(l.probing(probes...).build(l.ctx))
	switch {
	case f == nil && (!outcome.Inconclusive || len(probes) == 1 || l.ctx.Err() != nil):
		return nil, nil
	case f != nil && f.wrong != nil:
		return l.secondOpinion(f), nil
	case len(probes) == 1:
		return probes, nil
	}
	half := len(probes) / 2
	if suspects, rest = l.suspects(probes[:half]); suspects != nil {
		return suspects, slices.Concat(rest, probes[half:])
	}
	return l.suspects(probes[half:])
}

// secondOpinion returns the probes that are wrong, less those whose wrong element is right when it is stored by itself.
// There the fault may lie in the reshape or the store of the probe.
func (l *locator) secondOpinion(f *failure) (confirmed []probe) {
	var wrong, elements []probe
	for i, p := range f.probes {
		index, isWrong := f.wrong[f.outputs[i]]
		if n := f.node(p.name); isWrong && n.Op == ir.After {
			wrong, elements = append(wrong, p), append(elements, p)
		} else if isWrong {
			wrong = append(wrong, p)
			elements = append(elements, probe{p.name, slices.Concat(p.at, coordinates(index, n.Shape[len(p.at):]))})
		}
	}
	if len(wrong) == 0 || len(wrong[0].at) == len(elements[0].at) {
		return wrong
	}
	again, outcome := l.try(f.probing(elements...).build(l.ctx))
	if outcome.Inconclusive {
		return wrong
	}
	for i, p := range wrong {
		if again != nil && again.isWrong(again.outputs[i]) {
			confirmed = append(confirmed, p)
		} else {
			l.acquitted = append(l.acquitted, p)
		}
	}
	return confirmed
}

func (f *failure) isWrong(buffer int) bool {
	_, wrong := f.wrong[buffer]
	return wrong
}

// alone tries a statement with only what it needs.
func (l *locator) alone(p probe) *failure {
	if n := l.node(p.name); n.Op == ir.After && n.Storage.Op == ir.Buffer {
		return l.fails(l.rootedAt(p.name))
	}
	return l.fails(l.probing(p))
}

// besideOutputs is for a load that is wrong only if a store follows it, which it does not need.
func (l *locator) besideOutputs(p probe) *failure {
	d := l.draft
	d.probes = []probe{p}
	if f := l.fails(d); f != nil && f.isWrong(f.outputs[0]) {
		return f
	}
	return nil
}

// descend is for a fault that storing every value hides, as one in fusing does. From an output that fails, it moves to
// an operand that fails by itself, for as long as there is one.
func (l *locator) descend() (name string, shown *failure) {
	if len(l.roots) == 0 {
		return l.probes[0].name, l.failure
	}
	name, shown = l.roots[len(l.roots)-1], l.failure
	for _, root := range slices.Backward(l.roots) {
		if n := l.node(root); n.Op == ir.After && l.isWrong(slices.Index(l.checked.Buffers, n.Storage)) {
			name = root
		}
	}
	for _, root := range l.roots[:min(len(l.roots), mostSuspects)] {
		if len(l.roots) == 1 {
			break
		} else if f := l.fails(l.rootedAt(root)); f != nil {
			name, shown = root, f
			break
		}
	}
	for moved := true; moved; {
		moved = false
		for _, p := range l.operandProbes(name) {
			if f := l.alone(p); f != nil && (f.wrong == nil || f.probes == nil || l.secondOpinion(f) != nil) {
				name, shown, moved = p.name, f, true
				break
			}
		}
	}
	return name, shown
}

// operandProbes probes the nearest statements beneath one that can be probed.
func (l *locator) operandProbes(name string) (probes []probe) {
	near := l.beneath(func(s statement) bool { return !slices.Contains(l.points, s.name) }, l.named(name).uses()...)
	for _, point := range l.points {
		if near[point] {
			probes = append(probes, l.probesOf(point)...)
		}
	}
	return probes
}

// reconsider goes back to an acquitted value beneath the statement, if the statement is right once it is given that
// value's right elements. The value is then wrong only when computed whole. A reshape keeps the blame, since the probes
// that failed have one too.
func (l *locator) reconsider(name string, shown *failure) (string, *failure) {
	beneath := shown.beneath(nil, name)
	i := slices.IndexFunc(l.acquitted, func(p probe) bool { return beneath[p.name] && p.name != name })
	if i < 0 || shown.named(name).word == "reshape" {
		return name, shown
	}
	suspects := map[string]bool{}
	for _, p := range l.acquitted {
		if beneath[p.name] && p.name != name {
			suspects[p.name] = true
		}
	}
	if l.passes(shown.cut(l.ctx, slices.Sorted(maps.Keys(suspects))...)) {
		if f := l.alone(l.acquitted[i]); f != nil {
			return l.acquitted[i].name, f
		}
	}
	return name, shown
}
