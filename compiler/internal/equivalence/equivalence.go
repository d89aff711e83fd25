// Package equivalence judges a simplified program by the course's contract.
package equivalence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/build"
	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Check returns an error unless simplified has the type of original, and the same bits on edge and random values of the
// params, within their limits. Values on which original has a runtime error are skipped.
func Check(ctx context.Context, original, simplified *Function, seed uint64) error {
	if !simplified.out.SameType(original.out) {
		return fmt.Errorf("%%out is %s, but must be %s", simplified.out.Type(), original.out.Type())
	}
	for _, param := range simplified.params {
		if !slices.ContainsFunc(original.params, func(own *ir.Node) bool { return own.Slot == param.Slot && own.SameType(param) }) {
			return fmt.Errorf("%%out uses param %d as %s, which the original does not", param.Slot, param.Type())
		}
		if !slices.ContainsFunc(original.params, func(own *ir.Node) bool { return own.Slot == param.Slot && own.Interval.Within(param.Interval) }) {
			return fmt.Errorf("%%out limits param %d to %v, which the original does not", param.Slot, param.Interval)
		}
	}
	if limit := ir.CheckMemory(original.params); limit != nil {
		return limit
	}
	// Small functions get enough trials to meet every pair of edge values; large ones, what a fixed effort allows.
	const mostTrials, fewestTrials, effort = 4000, 8, 4_000_000
	inputs := newParamSource(seed, original, simplified)
	for trial := range max(min(effort/(original.work+simplified.work), mostTrials), fewestTrials) {
		if err := original.compare(ctx, simplified, inputs.draw(trial)); err != nil {
			return err
		}
	}
	return nil
}

// CountOps counts the statements of a valid program that %out reaches, as written: a repeated one counts again, and
// sugar counts once. Literals, bare atoms and params are free.
func CountOps(e *edition.Edition, text string) int {
	statements := map[string]*syntax.Statement{}
	for statement := range syntax.Statements(e, text) {
		statements["%"+statement.Name.Text] = statement
	}
	ops := 0
	for pending := []syntax.Atom{{Token: syntax.Token{Text: "%" + check.OutName}}}; len(pending) > 0; pending = pending[1:] {
		pending = append(pending, pending[0].Items...)
		if statement := statements[pending[0].Text]; statement != nil {
			delete(statements, pending[0].Text)
			pending = append(pending, statement.Operands...)
			if form, hasOp := e.Forms[statement.Op.Text]; hasOp && !form.Is(ir.Const) && !form.Is(ir.Param) {
				ops++
			}
		}
	}
	return ops
}

// Function is the %out of a program.
type Function struct {
	out               *ir.Node
	listing           *ir.Listing
	params, constants []*ir.Node
	work              int // elements in all its values
}

// NewFunction takes the roots that evaluate a program's %out, which is the last of them.
func NewFunction(p *check.Program, roots []*ir.Node) (*Function, *ir.Error) {
	f := &Function{out: roots[len(roots)-1], listing: p.Listing(roots)}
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
		return nil, ir.Errorf(b.Pos, "%%out has two params in slot %d, so no call can bind it: the other is on line %d", a.Slot, a.Pos.Line)
	}
	return f, nil
}

func (f *Function) compare(ctx context.Context, candidate *Function, params map[int64][]uint32) error {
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
			return fmt.Errorf("%s is %s, but must be %s%s", element, ir.WithBits(dtype, got[i]), ir.WithBits(dtype, want[i]), f.describe(params))
		}
	}
	return nil
}

// describe spells the values of the params, as the end of a sentence.
func (f *Function) describe(params map[int64][]uint32) string {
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
