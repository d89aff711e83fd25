package compiler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/build"
	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// CheckSimplified judges a simplification of p by the course's contract. It returns how many statements the candidate's
// %out reaches, literals, bare atoms and params not counted, and an error unless that %out has the type of p's and the
// same bits on edge and random values of the params, within their limits. Values on which p has a runtime error are skipped.
func (p *Program) CheckSimplified(ctx context.Context, candidate *Program, seed uint64) (ops int, err error) {
	original, err := p.newFunction()
	if err != nil {
		return 0, err
	}
	simplified, err := candidate.newFunction()
	if err != nil {
		return 0, err
	}
	ops = candidate.countOps()
	if !simplified.out.SameType(original.out) {
		return ops, fmt.Errorf("%%out is %s, but must be %s", simplified.out.Type(), original.out.Type())
	}
	for _, param := range simplified.params {
		if !slices.ContainsFunc(original.params, func(own *ir.Node) bool { return own.Slot == param.Slot && own.SameType(param) }) {
			return ops, fmt.Errorf("%%out uses param %d as %s, which the original does not", param.Slot, param.Type())
		}
		if !slices.ContainsFunc(original.params, func(own *ir.Node) bool { return own.Slot == param.Slot && own.Range.Within(param.Range) }) {
			return ops, fmt.Errorf("%%out limits param %d to %v, which the original does not", param.Slot, param.Range)
		}
	}
	if err := ir.CheckMemory(original.params); err != nil {
		return ops, p.invalid(err)
	}
	// Small functions get enough trials to meet every pair of edge values; large ones, what a fixed effort allows.
	const mostTrials, fewestTrials, effort = 4000, 8, 4_000_000
	inputs := newParamSource(seed, original, simplified)
	for trial := range max(min(effort/(original.work+simplified.work), mostTrials), fewestTrials) {
		if err := original.compare(ctx, simplified, inputs.draw(trial)); err != nil {
			return ops, err
		}
	}
	return ops, nil
}

// countOps counts statements as written, where a repeated one counts again and sugar counts once.
func (p *Program) countOps() int {
	statements := map[string]*syntax.Statement{}
	for statement := range syntax.Statements(p.checked.Edition, p.text) {
		statements["%"+statement.Name.Text] = statement
	}
	ops := 0
	for pending := []syntax.Atom{{Token: syntax.Token{Text: "%" + check.OutName}}}; len(pending) > 0; pending = pending[1:] {
		pending = append(pending, pending[0].Items...)
		if statement := statements[pending[0].Text]; statement != nil {
			delete(statements, pending[0].Text)
			pending = append(pending, statement.Operands...)
			if form, hasOp := p.checked.Edition.Forms[statement.Op.Text]; hasOp && !form.Is(ir.Const) && !form.Is(ir.Param) {
				ops++
			}
		}
	}
	return ops
}

// function is the %out of a program.
type function struct {
	out               *ir.Node
	listing           *ir.Listing
	params, constants []*ir.Node
	work              int // elements in all its values
}

func (p *Program) newFunction() (*function, error) {
	roots, err := p.out()
	if err != nil {
		return nil, err
	}
	f := &function{out: roots[len(roots)-1], listing: p.checked.Listing(roots)}
	for _, n := range ir.PostOrder(roots, nil) {
		f.work = min(f.work+n.Shape.Size(), ir.MaxElements)
		switch n.Op {
		case ir.Param:
			f.params = append(f.params, n)
		case ir.Const:
			f.constants = append(f.constants, n)
		}
	}
	if a, b := build.Clash(f.params); a != nil {
		return nil, p.invalidAt(b, "%%out has two params in slot %d, so no call can bind it: the other is on line %d", a.Slot, a.Pos.Line)
	}
	return f, nil
}

func (f *function) compare(ctx context.Context, candidate *function, params map[int64][]uint32) error {
	want, err := interp.Evaluate(ctx, f.listing, f.out, interp.Options{Params: params})
	if _, undefined := errors.AsType[*interp.Fault](err); undefined {
		return nil
	} else if err != nil {
		return err
	}
	// A candidate that takes a hundred times the work is no simplification, and must not be able to stall its judge.
	got, err := interp.Evaluate(ctx, candidate.listing, candidate.out, interp.Options{Params: params, MaxSteps: int64(1e6 + 100*f.work)})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("%%out fails where the original does not%s: %v", f.describe(params), err)
	}
	for i, dtype := 0, f.out.DType; i < len(want); i++ {
		if !interp.Same(dtype, got[i], want[i]) {
			element := "%out"
			if len(f.out.Shape) > 0 {
				element = fmt.Sprintf("element %d of %%out", i)
			}
			return fmt.Errorf("%s is %s, but must be %s%s", element, withBits(dtype, got[i]), withBits(dtype, want[i]), f.describe(params))
		}
	}
	return nil
}

// describe spells the values of the params, as the end of a sentence.
func (f *function) describe(params map[int64][]uint32) string {
	const most = 16
	var parts []string
	for _, param := range f.params[:min(len(f.params), most)] {
		var items []string
		for _, bits := range params[param.Slot][:min(param.Shape.Size(), most)] {
			items = append(items, ir.Literal(param.DType, bits))
		}
		if param.Shape.Size() > most {
			items = append(items, "...")
		}
		value := items[0]
		if len(param.Shape) > 0 {
			value = fmt.Sprint(items)
		}
		parts = append(parts, fmt.Sprintf("param %d = %s", param.Slot, value))
	}
	if len(parts) == 0 {
		return ""
	}
	return ", with " + strings.Join(parts, ", ")
}

// paramSource draws values for params: edge values, the neighbours of the programs' own constants, and random ones.
type paramSource struct {
	*rand.Rand
	params []*ir.Node
	edges  map[ir.DType][]uint32
}

func newParamSource(seed uint64, original, candidate *function) *paramSource {
	edges := map[ir.DType][]uint32{ir.Bool: {0, 1}}
	for _, v := range []int32{0, 1, 2, 7, 31, 32, 1 << 16, 1<<24 + 1, 1 << 30, math.MaxInt32} {
		edges[ir.I32] = append(edges[ir.I32], uint32(v), uint32(^v))
	}
	for _, v := range []float64{0, 1, 0.1, 3, 1 << 24, 1 << 31, math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32, math.Inf(1), math.NaN()} {
		edges[ir.F32] = append(edges[ir.F32], math.Float32bits(float32(v)), math.Float32bits(float32(-v)))
	}
	for _, param := range original.params {
		for _, limit := range param.Ints {
			edges[param.DType] = append(edges[param.DType], uint32(limit))
		}
	}
	for _, n := range slices.Concat(original.constants, candidate.constants) {
		for _, near := range []uint32{n.Bits, n.Bits - 1, n.Bits + 1} {
			if n.DType != ir.Bool && len(edges[n.DType]) < 256 && !slices.Contains(edges[n.DType], near) {
				edges[n.DType] = append(edges[n.DType], near)
			}
		}
	}
	return &paramSource{rand.New(rand.NewPCG(seed, 0)), original.params, edges}
}

// draw returns the params of one trial. Even trials count through the combinations of edge values.
func (s *paramSource) draw(trial int) map[int64][]uint32 {
	params := map[int64][]uint32{}
	combination := trial / 2
	for _, param := range s.params {
		words := make([]uint32, param.Shape.Size())
		edges := s.edges[param.DType]
		for i := range words {
			if trial%2 == 0 {
				words[i], combination = edges[combination%len(edges)], combination/len(edges)
			} else {
				words[i] = s.random(param.DType)
			}
			words[i] = within(param.Range, words[i])
		}
		params[param.Slot] = words
	}
	return params
}

// within folds a value into a param's limits, and leaves one that is within them as it is.
func within(limits ir.Interval, bits uint32) uint32 {
	width := limits.Hi - limits.Lo + 1
	return uint32(limits.Lo + ((int64(int32(bits))-limits.Lo)%width+width)%width)
}

func (s *paramSource) random(dtype ir.DType) uint32 {
	switch kind := s.IntN(3); {
	case kind == 0 || dtype == ir.Bool:
		return s.edges[dtype][s.IntN(len(s.edges[dtype]))]
	case kind == 1:
		return s.Uint32()
	case dtype == ir.I32:
		return uint32(s.IntN(81) - 40)
	}
	return math.Float32bits(float32(s.NormFloat64()))
}
