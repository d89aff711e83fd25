package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// UnrollNests leaves no loop in a program whose only loops are nests without folds.
func UnrollNests(p *loops.Program) {
	p.Body = loops.MapNests(p.Body, func(nest loops.Nest) []loops.Stmt {
		for _, v := range slices.Backward(nest.Vars) {
			nest = p.Unroll(nest, v)
		}
		return []loops.Stmt{nest}
	})
}

// ExpandUnrolled replaces each unrolled loop of a linearized program by a copy of its body for each iteration. The
// copies share their locals and temporaries, so each has a scope of its own.
func ExpandUnrolled(p *loops.Program) {
	p.Body = loops.MapStmts(p.Body, func(s loops.Stmt) []loops.Stmt {
		loop, ok := s.(loops.For)
		if !ok || loop.Mode != loops.Unrolled {
			return []loops.Stmt{s}
		}
		var copies []loops.Stmt
		for i := range loop.Count.Const {
			counter := loops.Bind{Atom: loop.Var, Index: p.Space.Const(i)}
			copies = append(copies, loops.Scope{Body: append([]loops.Stmt{counter}, loop.Body...)})
		}
		return copies
	})
}
