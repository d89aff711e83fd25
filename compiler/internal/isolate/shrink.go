package isolate

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// A shrinker keeps the smallest failure so far.
type shrinker struct {
	*search
	best    *failure
	culprit string // empty until it is known
	careful bool   // each step must pass the control
	tried   map[string]bool
}

// shrink makes a failure small. The loads, stores and sizes that shrinking brings in may meet another fault of the
// compiler, which then hides this one. If the control shows that, it starts again and controls every step.
func (s *search) shrink(f *failure, culprit string) *failure {
	k := &shrinker{search: s, best: f, culprit: culprit}
	k.run()
	if !k.passesControl(k.best) && s.ctx.Err() == nil && k.passesControl(f) {
		k = &shrinker{search: s, best: f, culprit: culprit, careful: true}
		k.run()
	}
	if s.testAsserts == nil {
		k.declareInputs()
	}
	return k.best
}

func (k *shrinker) run() {
	k.cutOperands()
	if k.best.named(k.culprit).word == "gradient" {
		k.shortenGradient()
	}
	for first := true; ; first = false {
		before := k.best
		k.dropStatements()
		k.flattenInputs()
		if k.best == before && !first {
			return
		}
		k.shrinkSizes()
	}
}

// passesControl reports whether the compiler can load and store values of the types of the culprit and of the inputs.
func (k *shrinker) passesControl(f *failure) bool {
	if !slices.ContainsFunc(f.probes, func(p probe) bool { return p.name == k.culprit }) {
		return true
	}
	control := f.cut(k.ctx, k.culprit)
	for _, s := range f.statements {
		if s.input != nil {
			control.probes = append(slices.Clip(control.probes), probe{name: s.name})
		}
	}
	return k.fails(control) == nil
}

// adopt takes a draft as the best, if it is better and still fails.
func (k *shrinker) adopt(d draft, better func(*program) bool, variations ...contents) bool {
	p := d.build(k.ctx)
	if p == nil || k.tried[p.text] || !better(p) {
		return false
	}
	if st, kept := p.find(k.culprit); k.culprit != "" && (!kept || st.input != nil) {
		return false
	}
	f, _ := k.try(p, variations...)
	if f == nil || k.best.showsWrong(k.culprit) && !f.showsWrong(k.culprit) || k.careful && !k.passesControl(f) {
		if k.tried == nil {
			k.tried = map[string]bool{}
		}
		k.tried[p.text] = true
		return false
	}
	k.best = f
	return true
}

// showsWrong reports whether what a statement computes or stores is among the buffers that are known to be wrong.
func (f *failure) showsWrong(name string) bool {
	if i := slices.IndexFunc(f.probes, func(p probe) bool { return p.name == name }); i >= 0 {
		return f.isWrong(f.outputs[i])
	}
	n := f.node(name)
	return n != nil && n.Op == ir.Store && f.isWrong(slices.Index(f.checked.Buffers, n.Storage))
}

func anyway(*program) bool { return true }

// shorter counts what is not plain input first, so that each of several operands with one source can be cut off in turn.
func (k *shrinker) shorter(p *program) bool {
	measure := func(p *program) []int {
		computed, uses := 0, 0
		for _, s := range p.statements {
			if s.input == nil {
				computed, uses = computed+1, uses+len(s.uses())+len(s.atoms)
			}
		}
		return []int{computed, p.length, uses}
	}
	return slices.Compare(measure(p), measure(k.best.program)) < 0
}

// cut has closed values loaded from buffers that hold their right elements. If there are none, the draft is empty.
func (p *program) cut(ctx context.Context, names ...string) draft {
	values := p.evaluate(ctx, names...)
	if values == nil {
		return p.rootedAt()
	}
	d := p.draft
	d.data = d.data.with(values)
	for _, name := range names {
		d = d.with(statement{name: name, input: new(typeOf(p.node(name)))})
	}
	return d
}

// canCut leaves out constants, which are shorter as they are, and what a gradient must pass through.
func (p *program) canCut(name string) bool {
	const inputStatements = 3
	n := p.node(name)
	switch {
	case !n.Op.IsValue() || n.Op == ir.Empty || n.Has(ir.HasParam) || n.Shape.Size() > mostProbed:
		return false
	case p.named(name).input != nil || p.nest().inLoop(n):
		return false
	case !n.Has(ir.HasMemory) && len(p.beneath(nil, name)) <= inputStatements:
		return false
	}
	return !slices.ContainsFunc(p.statements, func(s statement) bool {
		return s.word == "gradient" && s.name != name && slices.Contains(p.gradientPath(s), name)
	})
}

// cutOperands is the step that most often does nearly all.
func (k *shrinker) cutOperands() {
	p := cmp.Or(k.best.withListsNamed(k.culprit).build(k.ctx), k.best.program)
	names := slices.DeleteFunc(p.named(k.culprit).uses(), func(name string) bool { return !p.canCut(name) })
	if len(names) > 0 {
		k.adopt(p.cut(k.ctx, slices.Compact(slices.Sorted(slices.Values(names)))...), k.shorter)
	}
}

// withListsNamed gives a statement of its own to each stack that a statement writes in brackets.
func (d draft) withListsNamed(name string) draft {
	st, namer := d.named(name), d.namer()
	operands := slices.Clone(st.operands(d.edition))
	for i, operand := range operands {
		if operand.IsList && st.word != "" && namesIn(operand) != nil {
			list := statement{name: namer.fresh(name + "_items"), atoms: []syntax.Atom{operand}}
			d, operands[i] = d.with(list), reference(list.name)
		}
	}
	return d.with(st.withOperands(d.edition, operands...))
}

func (k *shrinker) dropStatements() {
	for _, root := range k.best.roots {
		d := k.best.draft
		d.roots = slices.DeleteFunc(slices.Clone(d.roots), func(name string) bool { return name == root })
		k.adopt(d, k.shorter)
	}
	for _, st := range slices.Backward(k.best.statements) {
		if current, kept := k.best.find(st.name); kept && k.ctx.Err() == nil {
			for d := range k.alternatives(current) {
				if k.adopt(d, k.shorter) {
					break
				}
			}
		}
	}
}

// alternatives yields ways to do without a statement, or with less of it, the boldest first. Many are invalid.
func (k *shrinker) alternatives(st statement) iter.Seq[draft] {
	p, n := k.best.program, k.best.node(st.name)
	return func(yield func(draft) bool) {
		if st.name != k.culprit && p.canCut(st.name) && !yield(p.cut(k.ctx, st.name)) {
			return
		}
		var drafts []draft
		if st.name != k.culprit {
			drafts = k.replacements(st)
		}
		switch items := st.atoms; {
		case st.word == "end":
			for i := range len(items) - 1 {
				drafts = append(drafts, p.with(st.withOperands(p.edition, slices.Delete(slices.Clone(items), i, i+1)...)))
			}
		case n.Op == ir.Stack && st.word == "" && items[0].IsList:
			for _, fewer := range parts(items[0].Items) {
				drafts = append(drafts, p.with(st.withOperands(p.edition, syntax.Atom{IsList: true, Items: fewer})))
			}
		case st.word == "stack":
			for _, fewer := range parts(items) {
				drafts = append(drafts, p.with(st.withOperands(p.edition, fewer...)))
			}
		case st.word == "call":
			drafts = append(drafts, p.with(st.withOperands(p.edition, items[:len(items)-1]...)))
		}
		for _, d := range drafts {
			if !yield(d) {
				return
			}
		}
	}
}

// parts returns both halves of a stack's items, and the stack less either end.
func parts(items []syntax.Atom) [][]syntax.Atom {
	if n := len(items); n > 1 {
		return [][]syntax.Atom{items[:n/2], items[n/2:], items[1:], items[:n-1]}
	}
	return nil
}

// replacements has a statement's users take something that needs less.
func (k *shrinker) replacements(st statement) (drafts []draft) {
	p, n := k.best.program, k.best.node(st.name)
	switch st.word {
	case "end":
		if last := len(st.atoms) - 1; last == 1 { // one iteration, with no loop
			drafts = append(drafts, p.replaced(st.name, st.atoms[0]).replaced(st.atoms[last].Text[1:], number(0)))
		}
		return drafts
	case "after":
		earlier := p.replaced(st.name, st.atoms[0])
		if n.Storage.Op == ir.Buffer && len(n.Open) == 0 && st.atoms[0].Text[1:] == n.Storage.Name {
			if filled := p.evaluate(k.ctx, st.name); filled != nil {
				earlier.data = earlier.data.with(contents{n.Storage.Name: filled[st.name]})
			}
		}
		return []draft{earlier}
	}
	for _, name := range st.uses() {
		if operand := p.node(name); operand.SameType(n) && operand.Op.IsMemory() == n.Op.IsMemory() && n.DType != ir.Void {
			drafts = append(drafts, p.replaced(st.name, reference(name)))
		}
	}
	if n.Op.IsValue() && len(n.Shape) == 0 && n.Op != ir.Empty && st.word != "param" && st.input == nil {
		for _, literal := range k.literalsFor(st) {
			drafts = append(drafts, p.replaced(st.name, literal))
		}
	}
	if st.word == "" && st.atoms != nil { // a second name, or a list that can stand in place
		drafts = append(drafts, p.replaced(st.name, st.atoms[0]))
	}
	return drafts
}

// literalsFor gives a scalar's own value, or if it has many, some plain ones.
func (k *shrinker) literalsFor(st statement) []syntax.Atom {
	n := k.best.node(st.name)
	if len(n.Open) == 0 && !n.Has(ir.HasParam) {
		if value := k.best.evaluate(k.ctx, st.name); value != nil {
			return literals(n.DType, value[st.name]).Items
		}
	}
	return map[ir.DType][]syntax.Atom{ir.Bool: {word("true"), word("false")}, ir.I32: {number(0), number(1)}, ir.F32: {word("1.5")}}[n.DType]
}

// flattenInputs gives every value one axis, which is valid where all is elementwise.
func (k *shrinker) flattenInputs() {
	p := k.best.program
	d := p.edited(func(s statement) statement {
		switch n := p.node(s.name); {
		case s.word == "reduce" && len(n.Shape) == 0:
			s = s.with(p.edition, edition.Pop)
		case len(n.Shape) < 2:
		case s.input != nil:
			s.input = &tensor{n.DType, ir.Shape{n.Shape.Size()}}
		case s.word == "expand":
			s = s.with(p.edition, edition.Shape, numbers([]int{n.Shape.Size()}))
		}
		return s
	})
	d.probes = slices.Clone(d.probes)
	for i := range d.probes {
		d.probes[i].at = nil
	}
	k.adopt(d, k.shorter)
}

// declareInputs writes the failing inputs into the text. It prefers 1, 2, 3 and so on, which show where each element went.
func (k *shrinker) declareInputs() {
	d := k.best.draft
	d.declare = true
	counting, count := contents{}, uint32(0)
	for _, buffer := range k.best.checked.Buffers {
		if !k.best.reads(buffer) || buffer.DType == ir.Bool || buffer.Shape[0] > mostDeclared {
			continue
		}
		var data []byte
		for range buffer.Shape[0] {
			bits := count + 1
			if count++; buffer.DType == ir.F32 {
				bits = math.Float32bits(float32(count))
			}
			data = binary.LittleEndian.AppendUint32(data, bits)
		}
		counting[k.best.dataName(buffer)] = data
	}
	counted := d
	counted.data = d.data.with(counting)
	changed := func(p *program) bool { return p.text != k.best.text }
	if !k.adopt(counted, changed) {
		k.adopt(d, changed)
	}
}
