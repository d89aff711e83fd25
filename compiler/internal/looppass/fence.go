package looppass

import "github.com/uirjit/uirjit/compiler/internal/loops"

// InsertFences orders streamed stores, which other threads may otherwise see late. A program that has any gets a fence
// wherever one thread's work passes to another: before a parallel loop, after each of its tasks, and at the end.
func InsertFences(p *loops.Program) {
	if !p.Streams() {
		return
	}
	p.Body = loops.MapStmts(p.Body, func(s loops.Stmt) []loops.Stmt {
		loop, ok := s.(loops.For)
		if !ok || loop.Mode != loops.Parallel {
			return []loops.Stmt{s}
		}
		loop.Body = append(loop.Body, loops.Fence{})
		return []loops.Stmt{loops.Fence{}, loop}
	})
	p.Body = append(p.Body, loops.Fence{})
}
