package loops

// maxThreadStack is the most that the private allocs of a thread loop may take of a thread's stack.
const maxThreadStack = 1 << 20

// LimitUnrolling keeps an upcast loop a loop if unrolling it would give more than that many statements.
func (p *Program) LimitUnrolling(most int) {
	p.Body = MapStmts(p.Body, func(s Stmt) []Stmt {
		if loop, ok := s.(For); ok && loop.Mode == Unrolled && printedSize([]Stmt{s}) > most {
			loop.Mode = Serial
			s = loop
		}
		return []Stmt{s}
	})
}

func printedSize(body []Stmt) int {
	size := len(body)
	for _, s := range body {
		copies := 1
		if loop, ok := s.(For); ok && loop.Mode == Unrolled {
			copies = loop.Count.Const
		}
		for _, block := range Blocks(s) {
			size += copies * (1 + printedSize(block))
		}
	}
	return size
}

// LimitThreadStacks runs a thread loop on one thread if its temporaries would not fit a stack. They can then be
// static, which is all that portable C offers besides.
func (p *Program) LimitThreadStacks() {
	private := map[*Stmt]int{} // bytes, by the body of their thread loop
	for _, l := range findLives(p.Body) {
		if l.widen(); l.first.thread != nil {
			private[l.first.thread] += l.array.Bytes()
		}
	}
	var limit func([]Stmt)
	limit = func(body []Stmt) {
		for i, s := range body {
			if loop, ok := s.(For); ok && len(loop.Body) > 0 && private[&loop.Body[0]] > maxThreadStack {
				loop.Mode = Serial
				body[i] = loop
			}
			for _, block := range Blocks(s) {
				limit(block)
			}
		}
	}
	limit(p.Body)
}
