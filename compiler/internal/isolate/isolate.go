// Package isolate finds the first statement of a program that a compiler gets wrong, and shrinks the program around it.
// It knows the compiler only by trials of edited programs.
//
// To locate, it adds probes that store intermediate values. Probes change what is compiled, and can be compiled wrongly
// themselves, so a statement is blamed only if it is also wrong when probed alone, and when probed in another way. In a
// loop each iteration is probed, and a call is written out in place.
//
// To shrink, it loads the culprit's operands from buffers that hold their right values, does without other statements
// one by one, and solves for smaller shapes. Every edit is checked by the front end before it costs a trial, and is
// kept only if the culprit is still there and the failure is the same.
package isolate

import (
	"cmp"
	"context"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Outcome is what a compiler did with a program.
type Outcome struct {
	Fails        bool        // in the way that is being looked for
	Inconclusive bool        // it failed in another way, or could not be tried
	Set          int         // the inputs on which it fails
	Wrong        map[int]int // for a wrong result: the first wrong element of each wrong buffer, by position in slot order
}

// Test tries a compiler on a valid program. Each set of inputs has the contents of every buffer, in slot order.
type Test func(text string, sets [][][]byte) Outcome

// Result is a small program that fails.
type Result struct {
	Culprit *Origin  // nil if there was no time to find it
	Calls   []Origin // those whose body it is in, the outermost first
	Others  []Origin // the computations besides it that the failure needs
	Text    string
	Length  int // in statements
	Inputs  [][]byte
}

// A failure is a program that fails on its draft's data.
type failure struct {
	*program
	wrong map[int]int
	test  *program // where asserts are tried, the one that fails
}

type search struct {
	ctx         context.Context
	test        Test
	testAsserts func(text string) Outcome // if not nil, it takes the place of test

	flatten bool // the program shows that the compiler should know reshape
	calls   []Origin
}

// Run returns nil if the failure does not survive respelling the program.
func Run(ctx context.Context, checked *check.Program, text string, inputs [][]byte, test Test) *Result {
	s, whole := newSearch(ctx, checked, text, inputs)
	s.test = test
	if f := s.start(whole, checked); f != nil {
		return s.isolate(f)
	}
	return nil
}

func newSearch(ctx context.Context, checked *check.Program, text string, inputs [][]byte) (*search, draft) {
	whole := draft{edition: checked.Edition, statements: parse(checked.Edition, text), data: contents{}, keepSlots: true}
	for i, buffer := range checked.Buffers {
		whole.data[buffer.Name] = inputs[i]
	}
	moves := func(n *ir.Node) bool { return n.Op == ir.Reshape || n.Op == ir.Permute || n.Op == ir.Pad }
	return &search{ctx: ctx, flatten: slices.ContainsFunc(checked.Written(), moves)}, whole
}

func (s *search) isolate(f *failure) *Result {
	if f.isLarge() {
		f = (&shrinker{search: s, best: f}).keepingRemainders()
	}
	result := new(Result)
	for range 2 {
		culprit, located := s.locate(f, func(statement) bool { return true })
		if s.ctx.Err() != nil || result.Culprit != nil && located.named(culprit).origin == result.Culprit {
			break
		}
		result.Culprit, result.Calls = located.named(culprit).origin, s.calls
		f = s.shrink(located, culprit)
		// A store is blamed for want of a wrong value. If it still needs some, one may show now that little else is left.
		if result.Others = f.computations(culprit); f.named(culprit).word != "store" || result.Others == nil {
			break
		}
	}
	small := cmp.Or(f.test, f.program)
	result.Text, result.Length, result.Inputs = small.text, small.length, small.buffers(f.data)
	return result
}

// start drops what a compiler seldom trips over: statements that no output needs, declared data, and gaps in the slots.
func (s *search) start(whole draft, checked *check.Program) *failure {
	used, replaced := map[string]bool{}, map[*ir.Node]bool{}
	var outputs []string
	for _, st := range slices.Backward(whole.statements) {
		if n := checked.Named(st.name); st.word == "after" && len(n.Open) == 0 && n.Storage.Op == ir.Buffer {
			if replaced[n.Args[0]] = true; !replaced[n] {
				outputs = append(outputs, st.name)
			}
		}
		if !used[st.name] {
			whole.roots = append(whole.roots, st.name)
		}
		for _, name := range st.uses() {
			used[name] = true
		}
	}
	slices.Reverse(outputs)
	slices.Reverse(whole.roots)
	steps := []func(draft) draft{
		func(d draft) draft { return d.rootedAt(outputs...) },
		func(d draft) draft { return d.edited(func(s statement) statement { return s.undeclared(d.edition) }) },
		func(d draft) draft { d.keepSlots = false; return d },
	}
	if f := s.fails(steps[0](steps[1](steps[2](whole)))); f != nil {
		return f
	}
	f := s.fails(whole)
	for _, step := range steps {
		if f == nil {
			break
		} else if simpler := s.fails(step(f.draft)); simpler != nil {
			f = simpler
		}
	}
	return f
}

// try tests a program on its draft's data, or else on that with each of the variations.
func (s *search) try(p *program, variations ...contents) (*failure, Outcome) {
	if p == nil || len(p.statements) == 0 || s.ctx.Err() != nil || ir.CheckMemory(p.checked.Buffers) != nil {
		return nil, Outcome{Inconclusive: true}
	}
	if s.testAsserts != nil {
		p.data = p.data.with(append(variations, nil)[0])
		return s.tryAsserts(p)
	} else if variations == nil {
		variations = []contents{nil}
	}
	sets := make([][][]byte, len(variations))
	for i, variation := range variations {
		sets[i] = p.buffers(p.data.with(variation))
	}
	outcome := s.test(p.text, sets)
	if !outcome.Fails {
		return nil, outcome
	}
	p.data = p.data.with(variations[outcome.Set])
	return &failure{program: p, wrong: outcome.Wrong}, outcome
}

func (s *search) fails(d draft, variations ...contents) *failure {
	f, _ := s.try(d.build(s.ctx), variations...)
	return f
}

func (s *search) passes(d draft) bool {
	f, outcome := s.try(d.build(s.ctx))
	return f == nil && !outcome.Inconclusive
}

// mostProbed is the size of the largest value that is stored to be looked at.
const mostProbed = 1 << 22

// isLarge reports whether it pays to shrink sizes before storing every value.
func (p *program) isLarge() bool {
	elements := 0
	for _, s := range p.statements {
		elements += p.node(s.name).Shape.Size()
	}
	for _, loop := range p.nest().loops {
		elements += volume(chainOf(loop))
	}
	return elements > mostProbed/8
}

// computations lists the original statements, but for one, that do more than load, store or name a constant.
func (p *program) computations(except string) (origins []Origin) {
	for _, s := range p.statements {
		n := p.node(s.name)
		_, constant := n.Splat()
		carries := n.Op == ir.Load || n.Op == ir.Param || n.Op == ir.Reshape && n.Args[0].Op == ir.Load
		if s.origin != nil && s.name != except && s.word != "" && n.Op.IsValue() && !constant && !carries {
			origins = append(origins, *s.origin)
		}
	}
	return origins
}
