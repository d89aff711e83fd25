package looppass

import "github.com/uirjit/uirjit/compiler/internal/loops"

// maxInlineLoops is how many top-level loops a program may have before each becomes a routine.
const maxInlineLoops = 48

// Outline makes a routine of each top-level loop of a long, linearized program. That keeps the C compiler's time
// linear, and lets steps that repeat share their code.
func Outline(p *loops.Program) {
	var outlined []int
	for i, s := range p.Body {
		if loop, ok := s.(loops.For); ok && loop.Mode != loops.Parallel && len(loops.FreeIn(s).Assigned) == 0 {
			outlined = append(outlined, i)
		}
	}
	if len(outlined) > maxInlineLoops {
		for _, i := range outlined {
			p.Body[i] = loops.Routine{Body: []loops.Stmt{p.Body[i]}}
		}
	}
}
