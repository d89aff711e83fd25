package loops

import "slices"

// has reports whether some statement, at any depth, matches.
func (p *Program) has(matches func(Stmt) bool) (found bool) {
	EachStmt(p.Body, func(s Stmt) { found = found || matches(s) })
	return found
}

// HasParallelLoop reports whether some loop runs on several threads, here or in a function.
func (p *Program) HasParallelLoop() bool {
	return slices.ContainsFunc(p.Functions, (*Program).HasParallelLoop) || p.has(func(s Stmt) bool {
		loop, _ := s.(For)
		return loop.Mode == Parallel
	})
}

// Streams reports whether some store goes past the caches.
func (p *Program) Streams() bool {
	return p.has(func(s Stmt) bool {
		_, copies := s.(StreamCopy)
		return copies || slices.ContainsFunc(Stores(s), func(store Store) bool { return store.Stream })
	})
}
