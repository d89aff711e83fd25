package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// minPartitionWork is the fewest cycles for which more code is worth it.
	minPartitionWork = 512
	// maxPartitionNodes bounds the expression nodes in all the parts of one nest.
	maxPartitionNodes = 2048
)

// Partition cuts loops where a pad begins or ends, or where a stack turns to its next item. In each part the choice is
// constant and goes, which leaves plain strided views.
func (t *Tuner) Partition() {
	t.program.Body = loops.MapStmts(t.program.Body, func(s loops.Stmt) []loops.Stmt {
		nest, ok := s.(loops.Nest)
		if !ok || t.cycles(nest, Schedule{}) < minPartitionWork {
			return []loops.Stmt{s}
		}
		outer := t.keptOutside(nest)
		parts := t.partition(loops.Nest{Vars: without(nest.Vars, outer), Stores: nest.Stores}, maxPartitionNodes)
		if len(parts) == 1 && outer != nil {
			return []loops.Stmt{s}
		}
		if len(parts) > 1 {
			t.note(nest.Stores[0].Array.Name, "cut into %d parts at the edges of pads and stacks", len(parts))
		}
		if outer == nil {
			return parts
		}
		loop := t.Loop(outer, parts...)
		loop.Mode = loops.Parallel
		return []loops.Stmt{loop}
	})
}

// keptOutside returns the first counter of a large plain copy, if the parts can take turns inside its loop. Each cache
// line is then filled at one time, by one thread.
func (t *Tuner) keptOutside(nest loops.Nest) *affine.Var {
	if len(nest.Vars) < 2 || heaviestFold(value(nest)) != nil || footprint(nest) < 4*t.L1 {
		return nil
	}
	first := nest.Vars[0]
	if len(cutsOf(value(nest), first)) > 2 || first.Extent() < 4*t.Threads || transposes(value(nest), last(nest.Vars), first) {
		return nil
	}
	return first
}

func (t *Tuner) partition(nest loops.Nest, budget int) []loops.Stmt {
	size := len(loops.Nodes(value(nest)))
	for _, v := range nest.Vars {
		if cuts := cutsOf(value(nest), v); len(cuts) > 2 && size*(len(cuts)-1) <= budget {
			var parts []loops.Stmt
			for i := 1; i < len(cuts); i++ {
				parts = append(parts, t.partition(t.part(v, cuts[i-1], cuts[i]).Nest(nest), budget/(len(cuts)-1))...)
			}
			return parts
		}
	}
	for _, fold := range outerFolds(value(nest)) {
		if cut := t.partitionFold(fold, budget/size); cut != nil {
			return t.partition(t.Replacing(fold, cut).Nest(nest), budget/2)
		}
	}
	return []loops.Stmt{nest}
}

// partitionFold makes a chain of folds by cutting the outermost counter, or unrolls the innermost. Either keeps the
// order of the terms. It returns nil if neither removes a choice.
func (t *Tuner) partitionFold(fold *loops.Expr, maxCopies int) *loops.Expr {
	terms := t.Fold(fold.Op, fold.Over, t.Identity(fold.Op, fold.DType), fold.Terms()...)
	if k := last(fold.Over); len(cutsOf(terms, k)) > 2 && k.Extent() <= min(maxCopies, lineLanes) {
		return t.unrollFold(fold, fold.Start(), k.Extent())
	}
	cuts := cutsOf(terms, fold.Over[0])
	if len(cuts) <= 2 || len(cuts)-1 > maxCopies {
		return nil
	}
	total := fold.Start()
	for i := 1; i < len(cuts); i++ {
		total = t.part(fold.Over[0], cuts[i-1], cuts[i]).Refold(fold, total)
	}
	return total
}

// cutsOf returns 0, each value of v at which a condition in e that depends on v alone changes, and v's extent.
func cutsOf(e *loops.Expr, v *affine.Var) []int {
	cuts := []int{0, v.Extent()}
	for _, condition := range loops.Find(loops.Negative, e) {
		if terms := condition.Index.Terms; len(terms) == 1 && terms[0].Atom == v && terms[0].Coef > 0 {
			cuts = append(cuts, ceilDiv(-condition.Index.Const, terms[0].Coef))
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}
