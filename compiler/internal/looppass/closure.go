package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// ConvertClosures lists the captures of all that becomes a C function: the kernel, each routine and each parallel loop.
func ConvertClosures(p *loops.Program) {
	p.Body = loops.MapStmts(p.Body, func(s loops.Stmt) []loops.Stmt {
		switch closure := s.(type) {
		case loops.Routine:
			closure.Captures = capturesOf(s)
			s = closure
		case loops.For:
			if closure.Mode == loops.Parallel {
				closure.Captures = capturesOf(s)
				s = closure
			}
		}
		return []loops.Stmt{s}
	})
	// The kernel's own calls take its buffers from their table.
	p.Captures = capturesOf(loops.Routine{Body: slices.DeleteFunc(slices.Clone(p.Body), loops.IsCall)})
}

func capturesOf(s loops.Stmt) *loops.Captures {
	free := loops.FreeIn(s)
	// A table of constants is global.
	arrays := slices.DeleteFunc(free.Arrays, func(a *loops.Array) bool { return a.Home == loops.Table })
	return &loops.Captures{Arrays: arrays, Locals: free.Locals, Atoms: free.Atoms}
}
