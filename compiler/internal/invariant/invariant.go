// Package invariant holds the postconditions of the passes over the loop IR. A broken one is a fault of the compiler,
// never of the program.
package invariant

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Rule returns an error if a program lacks some property.
type Rule func(*loops.Program) error

// All returns the rule that each of rules holds.
func All(rules ...Rule) Rule {
	return func(p *loops.Program) (err error) {
		for _, rule := range rules {
			err = errors.Join(err, rule(p))
		}
		return err
	}
}

// firstError checks each statement, at any depth, until one fails.
func firstError(p *loops.Program, check func(loops.Stmt) error) (err error) {
	loops.EachStmt(p.Body, func(s loops.Stmt) {
		if err == nil {
			err = check(s)
		}
	})
	return err
}

// InBounds says that no access can leave its array, and that streamed stores are aligned.
func InBounds(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		var spans []loops.Span
		for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
			spans = append(spans, loops.Span{Array: load.Array, Index: load.Index, Len: load.Lanes})
		}
		for _, store := range loops.Stores(s) {
			lastLane := store.Index.Plus((store.Value.Lanes - 1) * cmp.Or(store.Stride, 1))
			spans = append(spans, loops.Span{Array: store.Array, Index: store.Index, Len: 1}, loops.Span{Array: store.Array, Index: lastLane, Len: 1})
			if store.Stream && (store.Array.Unaligned || !store.Index.MultipleOf(store.Value.Lanes)) {
				return fmt.Errorf("%s[%v] is streamed but not aligned", store.Array.Name, store.Index)
			}
		}
		switch s := s.(type) {
		case loops.StreamCopy:
			spans = append(spans, s.To, s.From)
		case loops.ExactSum:
			spans = append(spans, s.Terms)
		}
		if call, ok := s.(*loops.Call); ok {
			spans = slices.Concat(call.Reads, call.Writes)
		}
		for _, span := range spans {
			if span.Index.Lo < 0 || span.Index.Hi+span.Len > span.Array.Len {
				return fmt.Errorf("%v may leave its %d elements", span, span.Array.Len)
			}
		}
		return nil
	})
}

// NoDividedCounter says that no index divides a counter by a factor of its extent.
func NoDividedCounter(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) (err error) {
		counters, seen := slices.Concat(loops.Counters(s)...), map[*affine.Atom]bool{}
		for _, index := range loops.Indexes(s) {
			index.EachAtom(seen, func(a *affine.Atom) {
				if a.Kind == affine.Quotient && slices.ContainsFunc(counters, func(v *affine.Var) bool { return a.Of == v.Expr() && v.Extent()%a.By == 0 }) {
					err = fmt.Errorf("%v could be a loop of its own", a)
				}
			})
		}
		return err
	})
}

// CallsMatch says that each call passes what its function takes, and that it can see no write through two parameters.
func CallsMatch(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		call, ok := s.(*loops.Call)
		if !ok {
			return nil
		}
		fits := func(span loops.Span, parameter *loops.Array) bool {
			aligned := !span.Array.Unaligned && span.Index.MultipleOf(loops.LineElements)
			return span.Index.IsConst() && span.Array.DType == parameter.DType && span.Len == parameter.Len && (aligned || parameter.Unaligned)
		}
		if !slices.EqualFunc(slices.Concat(call.Reads, call.Writes), call.Function.Buffers, fits) || len(call.Literals) != len(call.Function.Literals) {
			return fmt.Errorf("%v and %v do not fit the function", call.Reads, call.Writes)
		}
		uses := loops.CountUses([]loops.Stmt{s})
		if slices.ContainsFunc(call.Writes, func(span loops.Span) bool { return uses[span.Array] > 1 }) {
			return fmt.Errorf("a call passes an array of %v twice", call.Writes)
		}
		return nil
	})
}

// NoLoops says that the program is straight-line code.
func NoLoops(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		if _, loop := s.(loops.For); loop || len(slices.Concat(loops.Counters(s)...)) > 0 {
			return fmt.Errorf("a %T loops", s)
		}
		return nil
	})
}

// NoVectors says that every value is a scalar, as portable C needs.
func NoVectors(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		if slices.ContainsFunc(loops.Nodes(loops.Values(s)...), func(e *loops.Expr) bool { return e.Lanes > 1 }) {
			return fmt.Errorf("a %T computes a vector", s)
		}
		return nil
	})
}

// OneStorePerNest says that no nest is unrolled yet.
func OneStorePerNest(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		if nest, ok := s.(loops.Nest); ok && len(nest.Stores) != 1 {
			return fmt.Errorf("a nest has %d stores", len(nest.Stores))
		}
		return nil
	})
}

// ContiguousVectors says that every vector load has unit stride.
func ContiguousVectors(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
			if load.Lanes > 1 && load.Stride != 1 {
				return fmt.Errorf("a load of %s has stride %d", load.Array.Name, load.Stride)
			}
		}
		return nil
	})
}

// Linear says that no nest or fold is left.
func Linear(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		if _, nest := s.(loops.Nest); nest || len(loops.Find(loops.Fold, loops.Values(s)...)) > 0 {
			return fmt.Errorf("a %T is not linear", s)
		}
		return nil
	})
}

// SingleLinePrefetches says that each prefetch asks for one cache line.
func SingleLinePrefetches(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		if prefetch, ok := s.(loops.Prefetch); ok && prefetch.Len != 1 {
			return fmt.Errorf("the prefetch of %v was not spread", prefetch.Span)
		}
		return nil
	})
}

// UnrollsWithin returns the rule that no loop unrolls to more than that many statements.
func UnrollsWithin(most int) Rule {
	return func(p *loops.Program) error {
		return firstError(p, func(s loops.Stmt) error {
			if loop, ok := s.(loops.For); ok && loop.Mode == loops.Unrolled && (!loop.Count.IsConst() || loop.Count.Const*len(loop.Body) > most) {
				return fmt.Errorf("the loop over %v unrolls to %v copies of %d statements", loop.Var, loop.Count, len(loop.Body))
			}
			return nil
		})
	}
}

// Allocated says that every array has storage, which lies within its region of the arena.
func Allocated(p *loops.Program) error {
	room := map[loops.Home]int{loops.Shared: p.Memory.SharedBytes, loops.Private: p.Memory.PrivateBytes}
	return firstError(p, func(s loops.Stmt) error {
		for _, a := range loops.Arrays(s) {
			if size, inArena := room[a.Home]; a.Home == loops.Unallocated || inArena && a.Offset+a.Bytes() > size {
				return fmt.Errorf("%s has no storage of its own", a.Name)
			}
		}
		return nil
	})
}

// NoAssignmentEscapes says that no routine or thread loop assigns a local from outside it, of which it has only a copy.
func NoAssignmentEscapes(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		loop, _ := s.(loops.For)
		if _, routine := s.(loops.Routine); routine || loop.Mode == loops.Parallel {
			if assigned := loops.FreeIn(s).Assigned; len(assigned) > 0 {
				return fmt.Errorf("a %T assigns its copy of %s", s, assigned[0].Name)
			}
		}
		return nil
	})
}

// Fenced says that in a program that streams, a fence ends the kernel and each task, and comes before each parallel loop.
func Fenced(p *loops.Program) error {
	if !p.Streams() {
		return nil
	}
	endsInFence := func(block []loops.Stmt) bool {
		if len(block) == 0 {
			return false
		}
		_, fence := block[len(block)-1].(loops.Fence)
		return fence
	}
	checkLoops := func(block []loops.Stmt) error {
		for i, s := range block {
			if loop, _ := s.(loops.For); loop.Mode == loops.Parallel && !(endsInFence(block[:i]) && endsInFence(loop.Body)) {
				return fmt.Errorf("the parallel loop over %v lacks a fence", loop.Var)
			}
		}
		return nil
	}
	if !endsInFence(p.Body) {
		return errors.New("the kernel ends without a fence")
	}
	return errors.Join(checkLoops(p.Body), firstError(p, func(s loops.Stmt) (err error) {
		for _, block := range loops.Blocks(s) {
			err = errors.Join(err, checkLoops(block))
		}
		return err
	}))
}

// Closed says that each routine and parallel loop captures all that it uses from outside.
func Closed(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		loop, _ := s.(loops.For)
		captures := loop.Captures
		if routine, ok := s.(loops.Routine); ok {
			captures = routine.Captures
		} else if loop.Mode != loops.Parallel {
			return nil
		}
		free := loops.FreeIn(s)
		arrays := slices.DeleteFunc(free.Arrays, func(a *loops.Array) bool { return a.Home == loops.Table })
		if captures == nil || !subset(arrays, captures.Arrays) || !subset(free.Locals, captures.Locals) || !subset(free.Atoms, captures.Atoms) {
			return fmt.Errorf("a %T uses something that it does not capture", s)
		}
		return nil
	})
}

func subset[T comparable](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(item T) bool { return !slices.Contains(whole, item) })
}

// Expanded says that no loop is left to unroll.
func Expanded(p *loops.Program) error {
	return firstError(p, func(s loops.Stmt) error {
		if loop, _ := s.(loops.For); loop.Mode == loops.Unrolled {
			return fmt.Errorf("the loop over %v is not unrolled yet", loop.Var)
		}
		return nil
	})
}
