package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// What one thread has just written lies in its core's cache. A light nest that reads it takes longer to bring it to the
// other cores than to run on that one.

// weighLocality notes the arrays that are written only in pieces too small for threads, and the parameters that get them.
func (t *Target) weighLocality(program *loops.Program) {
	t.writtenAlone = map[*loops.Array]bool{}
	small := func(body ...loops.Stmt) bool { return t.Cycles(body) < 2*t.ThreadCycles }
	write := func(a *loops.Array, alone bool) {
		before, written := t.writtenAlone[a]
		t.writtenAlone[a] = alone && (before || !written)
	}
	smallFunctions := map[*loops.Program]bool{}
	for _, function := range program.Functions {
		smallFunctions[function] = len(function.Functions) == 0 && small(function.Body...)
	}
	for _, s := range program.Body {
		switch s := s.(type) {
		case loops.Nest:
			write(s.Stores[0].Array, small(s))
		case *loops.Call:
			for i, span := range s.Reads {
				write(s.Function.Buffers[i], t.writtenAlone[span.Array])
			}
			for _, span := range s.Writes {
				write(span.Array, smallFunctions[s.Function])
			}
		}
	}
}

// staysOnOneCore reports whether other threads would lose more in fetching a nest's operands than they could save.
func (p *proposal) staysOnOneCore() bool {
	bytes, counted := 0, map[*loops.Array]bool{}
	for _, load := range loops.Find(loops.Load, p.value()) {
		if a := load.Array; p.writtenAlone[a] && !counted[a] && a.Bytes() <= p.L2 {
			bytes, counted[a] = bytes+a.Bytes(), true
		}
	}
	if bytes == 0 {
		return false
	}
	_, cycles := p.cheapestCandidate()
	return float64(bytes)/p.CoreToCoreBytesPerCycle > cycles/2
}
