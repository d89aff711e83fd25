package compiler

import (
	"context"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/equivalence"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/simplify"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Simplify returns a program of the same edition that defines %out with the same type and the same bits, on every value
// of its params that is within their limits and on which the original has no runtime error. The error is an
// [*InvalidError] if there is no %out over params alone.
func (p *Program) Simplify() (string, error) {
	roots, err := p.out()
	if err != nil {
		return "", err
	}
	out := simplify.Value(roots[len(roots)-1], p.checked.Edition.Intervals)
	names, taken := map[*ir.Node]string{out: check.OutName}, map[string]int{check.OutName: 1}
	var text strings.Builder
	for _, n := range ir.PostOrder([]*ir.Node{out}, func(n *ir.Node) bool { return n == out || n.Op != ir.Const }) {
		if n != out {
			names[n] = freshName(n.Name, taken)
		}
		fmt.Fprintf(&text, "%%%s = %s\n", names[n], syntax.Spell(p.checked.Edition, n, func(operand *ir.Node) string { return names[operand] }))
	}
	return text.String(), nil
}

// CheckSimplified judges a simplification of p by the course's contract. It returns how many statements the candidate's
// %out reaches, literals, bare atoms and params not counted, and an error unless that %out has the type of p's and the
// same bits on edge and random values of the params, within their limits. Values on which p has a runtime error are skipped.
func (p *Program) CheckSimplified(ctx context.Context, candidate *Program, seed uint64) (ops int, err error) {
	original, err := p.function()
	if err != nil {
		return 0, err
	}
	simplified, err := candidate.function()
	if err != nil {
		return 0, err
	}
	return equivalence.CountOps(candidate.checked.Edition, candidate.text), p.public(equivalence.Check(ctx, original, simplified, seed))
}

func (p *Program) function() (*equivalence.Function, error) {
	roots, err := p.out()
	if err != nil {
		return nil, err
	}
	f, clash := equivalence.NewFunction(p.checked, roots)
	if clash != nil {
		return nil, p.invalid(clash)
	}
	return f, nil
}

// freshName returns base, with a number after it if it is taken. Taken counts the tries at each name.
func freshName(base string, taken map[string]int) string {
	name := base
	for taken[name] > 0 {
		taken[base]++
		name = fmt.Sprintf("%s_%d", base, taken[base])
	}
	taken[name] = 1
	return name
}

// inlineOut returns the roots that evaluate %out, which is the last of them.
func (p *Program) inlineOut() ([]*ir.Node, error) {
	out := p.checked.Named(check.OutName)
	switch {
	case out == nil:
		return nil, p.invalid(ir.Errorf(ir.Pos{}, "no statement defines %%out").WithHint("simplify works on a value named %%out, defined over params"))
	case !out.Op.IsValue() || out.Has(ir.HasMemory) || len(out.Open) > 0:
		return nil, p.invalidAt(out, "%%out must be a value over params, with no memory or range beneath it")
	}
	roots, err := p.checked.Inline(out)
	if err != nil {
		return nil, p.invalid(err)
	}
	return roots, nil
}
