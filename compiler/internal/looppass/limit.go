package looppass

import "github.com/uirjit/uirjit/compiler/internal/loops"

// maxThreadStack is the most that the private allocs of a thread loop may take of a thread's stack.
const maxThreadStack = 1 << 20

// LimitUnrolling keeps an upcast loop a loop if unrolling it would give more than that many statements.
func LimitUnrolling(p *loops.Program, most int) {
	p.Body = loops.MapStmts(p.Body, func(s loops.Stmt) []loops.Stmt {
		if loop, ok := s.(loops.For); ok && loop.Mode == loops.Unrolled && printedSize([]loops.Stmt{s}) > most {
			loop.Mode = loops.Serial
			s = loop
		}
		return []loops.Stmt{s}
	})
}

func printedSize(body []loops.Stmt) int {
	size := len(body)
	for _, s := range body {
		copies := 1
		if loop, ok := s.(loops.For); ok && loop.Mode == loops.Unrolled {
			copies = loop.Count.Const
		}
		for _, block := range loops.Blocks(s) {
			size += copies * (1 + printedSize(block))
		}
	}
	return size
}

// LimitThreadStacks runs a thread loop on one thread if its temporaries would not fit a stack. They can then be
// static, which is all that portable C offers besides.
func LimitThreadStacks(p *loops.Program) {
	private := map[*loops.Stmt]int{} // bytes, by the body of their thread loop
	for _, l := range findLifetimes(p.Body) {
		if l.widen(); l.first.thread != nil {
			private[l.first.thread] += l.array.Bytes()
		}
	}
	var limit func([]loops.Stmt)
	limit = func(body []loops.Stmt) {
		for i, s := range body {
			if loop, ok := s.(loops.For); ok && len(loop.Body) > 0 && private[&loop.Body[0]] > maxThreadStack {
				loop.Mode = loops.Serial
				body[i] = loop
			}
			for _, block := range loops.Blocks(s) {
				limit(block)
			}
		}
	}
	limit(p.Body)
}
