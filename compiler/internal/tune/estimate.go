package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// This file looks at a whole program before any of it is tuned.

// instructionShare is the part of a run that one more instruction of code must save, to repay its compile time.
const instructionShare = 4e-5

// Fused returns the places of the statements that the first one will be fused with.
func (t Target) Fused(b *loops.Builder, uses map[*loops.Array]int, statements []loops.Stmt) []int {
	if _, nest := statements[0].(loops.Nest); !nest {
		return nil
	}
	if _, places := t.proposal(schedule.SiteAt(b, uses, statements)).longestFusion(); len(places) > 0 {
		return places[1:]
	}
	return nil
}

// Reach is how many statements Fused looks at.
func (Target) Reach() int { return max(maxFused, maxChained) }

// MaxInline is about how many nests' code fits the first cache.
func (t Target) MaxInline() int {
	const nestBytes = 1300
	return t.L1 / nestBytes
}

// Cycles estimates how long statements will take on one thread, once they are vectorized. Calls count for nothing.
func (t Target) Cycles(body []loops.Stmt) float64 {
	return (&proposal{Target: t}).blockCycles(body, func(nest loops.Nest) float64 {
		p := &proposal{Target: t, nest: nest, fold: schedule.HeaviestFold(schedule.ValueOf(nest))}
		_, cycles := p.cheapestCandidate()
		return cycles
	})
}

// Weigh fits the target to one program. Code is dearer the longer the whole of it runs.
func (t *Target) Weigh(program *loops.Program) {
	for _, function := range program.WithFunctions() {
		t.instructionCycles += instructionShare * function.Runs * t.Cycles(function.Body)
	}
	t.weighClock(program)
	t.weighLocality(program)
}

// codeCycles is what that many instructions cost, as cycles in each run of the site.
func (p *proposal) codeCycles(instructions int) float64 {
	return float64(instructions) * p.instructionCycles / max(p.site.Runs, 1)
}
