package compiler

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// invariants holds what is true of every statement from a pass on.
var invariants = map[string]func(loops.Stmt, *lowering) error{
	"rangeify":  accessesInBounds,
	"split":     noDividedCounter,
	"unroll":    noLoopWhereForbidden,
	"tune":      vectorsAreContiguous,
	"linearize": noNestOrFold,
	"prefetch":  prefetchesAreSingleLines,
	"place":     arraysHaveHomes,
}

func TestInvariantsAfterEachPass(t *testing.T) {
	small := Target{VectorBytes: 32, L1Bytes: 1 << 10, L2Bytes: 1 << 12, L3Bytes: 1 << 14, Threads: 3}
	for name, program := range samplePrograms(t) {
		for _, plan := range Plans() {
			for _, target := range []*Target{nil, {VectorBytes: 64, VectorRegisters: 32, Threads: 2}, &small} {
				l, err := program.newLowering(plan, target)
				if err != nil {
					t.Fatal(err)
				}
				var checks []func(loops.Stmt, *lowering) error
				l.run(func(pass string) bool {
					if l.loops == nil {
						return true
					}
					if check := invariants[pass]; check != nil {
						checks = append(checks, check)
					}
					err := variablesInScope(l.loops.Body, map[*affine.Var]bool{})
					loops.EachStmt(l.loops.Body, func(s loops.Stmt) {
						for _, check := range checks {
							if err == nil {
								err = check(s, l)
							}
						}
					})
					if err != nil {
						t.Errorf("%s, %v, %+v, after %s: %v", name, plan, target, pass, err)
					}
					return err == nil
				})
			}
		}
	}
}

func variablesInScope(body []loops.Stmt, around map[*affine.Var]bool) error {
	bound := maps.Clone(around)
	for _, s := range body {
		var used affine.VarSet
		for _, index := range loops.Indexes(s) {
			used = used.Union(index.Vars)
		}
		for _, v := range used.Without(slices.Concat(loops.Counters(s)...)...) {
			if !bound[v] {
				return fmt.Errorf("%v has no value in a %T", v, s)
			}
		}
		inside := bound
		switch s := s.(type) {
		case loops.Symbol:
			bound[s.Var] = true
		case loops.Bind:
			bound[s.Atom] = true
		case loops.For:
			inside = maps.Clone(bound)
			inside[s.Var] = true
		}
		for _, block := range loops.Blocks(s) {
			if err := variablesInScope(block, inside); err != nil {
				return err
			}
		}
	}
	return nil
}

func accessesInBounds(s loops.Stmt, _ *lowering) error {
	var spans []loops.Span
	for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
		spans = append(spans, loops.Span{Array: load.Array, Index: load.Index, Len: load.Lanes})
	}
	for _, store := range loops.Stores(s) {
		spans = append(spans, loops.Span{Array: store.Array, Index: store.Index, Len: store.Value.Lanes})
		if store.Stream && !store.Index.MultipleOf(store.Value.Lanes) {
			return fmt.Errorf("%s[%v] is streamed but not aligned", store.Array.Name, store.Index)
		}
	}
	if copied, ok := s.(loops.StreamCopy); ok {
		spans = append(spans, copied.To, copied.From)
	}
	for _, span := range spans {
		if span.Index.Lo < 0 || span.Index.Hi+span.Len > span.Array.Len {
			return fmt.Errorf("%v may leave its %d elements", span, span.Array.Len)
		}
	}
	return nil
}

func noDividedCounter(s loops.Stmt, l *lowering) (err error) {
	counters, seen := slices.Concat(loops.Counters(s)...), map[*affine.Atom]bool{}
	for _, index := range loops.Indexes(s) {
		index.EachAtom(seen, func(a *affine.Atom) {
			if a.Kind != affine.Quotient || l.tuned {
				return
			}
			for _, v := range counters {
				if a.Of == v.Expr() && v.Extent()%a.By == 0 {
					err = fmt.Errorf("%v could be a loop of its own", a)
				}
			}
		})
	}
	return err
}

func noLoopWhereForbidden(s loops.Stmt, l *lowering) error {
	if _, loop := s.(loops.For); l.loopless && !l.tuned && (loop || len(slices.Concat(loops.Counters(s)...)) > 0) {
		return fmt.Errorf("a %T loops", s)
	}
	return nil
}

func vectorsAreContiguous(s loops.Stmt, _ *lowering) error {
	for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
		if load.Lanes > 1 && load.Stride != 1 {
			return fmt.Errorf("a load of %s has stride %d", load.Array.Name, load.Stride)
		}
	}
	return nil
}

func noNestOrFold(s loops.Stmt, _ *lowering) error {
	if _, nest := s.(loops.Nest); nest || len(loops.Find(loops.Fold, loops.Values(s)...)) > 0 {
		return fmt.Errorf("a %T is not linear", s)
	}
	return nil
}

func prefetchesAreSingleLines(s loops.Stmt, _ *lowering) error {
	if prefetch, ok := s.(loops.Prefetch); ok && prefetch.Len != 1 {
		return fmt.Errorf("the prefetch of %v was not spread", prefetch.Span)
	}
	return nil
}

func arraysHaveHomes(s loops.Stmt, l *lowering) error {
	for _, a := range loops.Arrays(s) {
		room := map[loops.Home]int{loops.Shared: l.loops.Memory.SharedBytes, loops.Private: l.loops.Memory.PrivateBytes}
		if size, inArena := room[a.Home]; a.Home == loops.Unplaced || inArena && a.Offset+a.Bytes() > size {
			return fmt.Errorf("%s has no place of its own", a.Name)
		}
	}
	return nil
}
