package isolate

import (
	"context"
	"slices"
	"strconv"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// RunAsserts is [Run] for a compiler that only says whether asserts hold, and denies it of this program. Each text that
// test gets has no inputs and one assert, which holds. So does the result's.
func RunAsserts(ctx context.Context, checked *check.Program, text string, declared [][]byte, test func(text string) Outcome) *Result {
	s, whole := newSearch(ctx, checked, text, declared)
	s.testAsserts, whole.keepSlots = test, false
	for _, st := range whole.statements {
		if st.word != "assert" {
			continue
		}
		// A stack in brackets is probed as one value, since that may be what goes wrong.
		named := whole.withListsNamed(st.name)
		for _, name := range named.named(st.name).uses() {
			if n := checked.Named(name); (n == nil || !n.IsLiteral()) && !slices.ContainsFunc(whole.probes, func(p probe) bool { return p.name == name }) {
				whole.statements, whole.probes = named.statements, append(whole.probes, probe{name: name})
			}
		}
	}
	for _, p := range whole.probes {
		if f := s.fails(whole.probing(p)); f != nil {
			return s.isolate(f)
		}
	}
	return nil
}

// tryAsserts tests each output of a program in turn, as an assert.
func (s *search) tryAsserts(p *program) (*failure, Outcome) {
	results, outcome := p.interpret(s.ctx), Outcome{Inconclusive: true}
	if results == nil {
		return nil, outcome
	}
	outputs, inconclusive := slices.Clone(p.probes), false
	for _, root := range p.roots {
		if p.node(root).Op == ir.After {
			outputs = append(outputs, probe{name: root})
		}
	}
	for i, output := range outputs {
		buffer := slices.Index(p.checked.Buffers, p.node(output.name).Storage)
		if i < len(p.probes) {
			buffer = p.outputs[i]
		}
		test := (*program)(nil)
		if buffer >= 0 {
			test = p.asserting(s.ctx, output, results[buffer])
		}
		if outcome = (Outcome{Inconclusive: true}); test != nil {
			outcome = s.testAsserts(test.text)
		}
		if outcome.Fails {
			return &failure{program: p, test: test}, outcome
		}
		inconclusive = inconclusive || outcome.Inconclusive
	}
	return nil, Outcome{Inconclusive: inconclusive}
}

// mostAsserted is the size of the largest value that is written out as literals.
const mostAsserted = 4096

// asserting returns a program that asserts the elements of one output, and has literals for inputs, or nil.
func (p *program) asserting(ctx context.Context, output probe, elements []byte) *program {
	d, w, n, none := p.draft, p.writer(), p.node(output.name), edition.Fields{}
	if len(elements) > mostAsserted*n.DType.Size() {
		return nil
	}
	for _, s := range p.statements {
		switch t := typeOf(p.node(s.name)); {
		case s.input == nil && s.word != "buffer":
		case t.shape.Size() > mostAsserted:
			return nil
		case s.input != nil:
			d = d.replaced(s.name, word(w.literal(s.name+"_value", t, p.data[s.name])))
		case slices.ContainsFunc(p.data[s.name], func(b byte) bool { return b != 0 }):
			d = d.with(s.undeclared(p.edition).with(p.edition, edition.Data, literals(t.dtype, p.data[s.name])))
		}
	}
	value := "%" + output.name
	if p.named(output.name).input != nil {
		value = w.literal(output.name+"_value", typeOf(n), p.data[output.name])
	} else if n.Op.IsMemory() {
		value = w.add(output.name+"_loaded", "load", none, value)
	}
	value = w.part(output, value, n.Shape)
	right := w.literal(output.name+"_right", tensor{n.DType, n.Shape[len(output.at):]}, elements)
	d = d.rootedAt(w.add(output.name+"_ok", "assert", none, value, right)[1:])
	d.statements, d.declare = slices.Concat(d.statements, w.statements), false
	return d.build(ctx)
}

// literal returns an operand that has these elements.
func (w *writer) literal(name string, t tensor, elements []byte) string {
	if len(t.shape) == 0 {
		return literals(t.dtype, elements).Items[0].Text
	}
	var items []string
	for row := range slices.Chunk(elements, len(elements)/t.shape[0]) {
		items = append(items, w.literal(name+"_"+strconv.Itoa(len(items)), tensor{t.dtype, t.shape[1:]}, row))
	}
	return w.add(name, "stack", edition.Fields{}, items...)
}
