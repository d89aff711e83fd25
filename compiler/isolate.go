package compiler

import (
	"context"

	"github.com/uirjit/uirjit/compiler/internal/isolate"
)

// Statement is one statement of a program: its Name without the %, its Line, and its Text on one line.
type Statement = isolate.Origin

// Trial is what another compiler did with a program that [Program.Isolate] made. Its fields are:
//
//	Fails        bool        // in the way that is being looked for
//	Inconclusive bool        // it failed in another way, or could not be tried
//	Set          int         // the inputs on which it fails
//	Wrong        map[int]int // for a wrong result: the first wrong element of each wrong buffer, by position in slot order
type Trial = isolate.Outcome

// Isolation is where another compiler goes wrong, with a small program that shows it.
type Isolation struct {
	Culprit *Statement  // the first that is computed wrongly; nil if there was no time to find it
	Calls   []Statement // those whose body it is in, the outermost first
	Others  []Statement // the computations besides it that the failure needs

	Program    *Program
	Statements int    // in that program
	Inputs     []Data // on which it fails
}

// Isolate finds the first statement that another compiler gets wrong, given inputs on which it fails, and shrinks the
// program in statements and sizes. It calls try with edited programs, each with sets of inputs, on some of which the
// program may have a runtime error. When the context ends, it returns what it has by then.
//
// The result is nil if the failure goes away when the program is written with one statement on each line.
func (p *Program) Isolate(ctx context.Context, inputs []Data, try func(*Program, [][]Data) Trial) (*Isolation, error) {
	if _, err := p.bind(inputs); err != nil {
		return nil, err
	}
	result := isolate.Run(ctx, p.checked, p.text, untyped(inputs), func(text string, sets [][][]byte) Trial {
		edited, err := p.withText(ctx, text)
		if err != nil || edited.runnable() != nil {
			return Trial{Inconclusive: true}
		}
		typed := make([][]Data, len(sets))
		for i, set := range sets {
			typed[i] = edited.typed(set)
		}
		return try(edited, typed)
	})
	return p.isolation(ctx, result)
}

// IsolateAsserts is like [Program.Isolate], for a compiler that fails a program whose asserts hold. Each program that it
// gives to try has one assert, which holds. The result is nil if no asserted value fails by itself.
func (p *Program) IsolateAsserts(ctx context.Context, try func(*Program) Trial) (*Isolation, error) {
	declared, err := p.Initial()
	if err != nil {
		return nil, err
	}
	return p.isolation(ctx, isolate.RunAsserts(ctx, p.checked, p.text, untyped(declared), func(text string) Trial {
		edited, err := p.withText(ctx, text)
		if err != nil {
			return Trial{Inconclusive: true}
		}
		return try(edited)
	}))
}

func untyped(data []Data) (buffers [][]byte) {
	for _, d := range data {
		buffers = append(buffers, d.Bytes)
	}
	return buffers
}

func (p *Program) isolation(ctx context.Context, result *isolate.Result) (*Isolation, error) {
	if result == nil {
		return nil, nil
	}
	small, err := p.withText(context.WithoutCancel(ctx), result.Text)
	if err != nil {
		return nil, err
	}
	return &Isolation{result.Culprit, result.Calls, result.Others, small, result.Length, small.typed(result.Inputs)}, nil
}

func (p *Program) withText(ctx context.Context, text string) (*Program, error) {
	return source{p.path, text}.parse(ctx, p.checked.Edition)
}

func (p *Program) typed(buffers [][]byte) []Data {
	data := make([]Data, len(buffers))
	for i, n := range p.checked.Buffers {
		data[i] = NewData(DType(n.DType), n.Shape[0])
		copy(data[i].Bytes, buffers[i])
	}
	return data
}

// Expose returns a program that also stores each named value, or version of memory, in row-major order. The new buffers
// are its last, in the order of the names, and shapes has the shape of each. A name has no %.
func (p *Program) Expose(ctx context.Context, names ...string) (exposed *Program, shapes [][]int, err error) {
	text, err := isolate.Expose(p.checked, p.text, names)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		shapes = append(shapes, append([]int{}, p.checked.Named(name).Shape...))
	}
	exposed, err = p.withText(ctx, text)
	return exposed, shapes, err
}
