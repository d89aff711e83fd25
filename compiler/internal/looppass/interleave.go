package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// rank is what the like steps of several chains of arithmetic have in common. At one height, none needs another's result.
type rank struct {
	op            ir.Op
	lanes, height int
}

// interleave computes the vector arithmetic that roots need in the innermost scope. It takes the chains in turns, an op
// of each at a time, so that the CPU always has independent work within its reach.
func (l *linearizer) interleave(roots []*loops.Expr) {
	if !l.interleaved || !loops.HasVectorMath(roots...) {
		return
	}
	heights, ranks, waiting := map[*loops.Expr]int{}, map[*loops.Expr]rank{}, map[rank][]*loops.Expr{}
	for _, e := range loops.Nodes(roots...) {
		for _, arg := range e.Args {
			heights[e] = max(heights[e], heights[arg]+1)
		}
		if e.Kind == loops.Apply && e.Lanes > 1 && l.home(e.Vars) == len(l.scopes)-1 {
			ranks[e] = rank{e.Op, e.Lanes, heights[e]}
			waiting[ranks[e]] = append(waiting[ranks[e]], e)
		}
	}
	visited := map[*loops.Expr]bool{}
	var visit func(*loops.Expr)
	visit = func(e *loops.Expr) {
		if visited[e] {
			return
		}
		group := []*loops.Expr{e}
		r, ranked := ranks[e]
		if ranked {
			others := slices.DeleteFunc(waiting[r], func(other *loops.Expr) bool { return other == e })
			n := min(len(others), loops.MaxInterleaved-1)
			group, waiting[r] = append(group, others[:n]...), others[n:]
		}
		var operands []*loops.Expr
		for _, member := range group {
			visited[member] = true
			operands = append(operands, member.Args...)
		}
		for _, operand := range operands {
			visit(operand)
		}
		if ranked {
			if e.Op.Record().Math {
				l.declare(operands) // so that nothing comes between the calls, which then become one
			}
			l.declare(group)
		}
	}
	for _, root := range roots {
		visit(root)
	}
}

// declare gives each of some values a variable.
func (l *linearizer) declare(values []*loops.Expr) {
	for _, value := range values {
		l.uses[value]++
		l.value(value)
	}
}
