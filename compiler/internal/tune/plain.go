package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// minReorderCycles leaves small nests as they are written, which is easier to read.
	minReorderCycles = 1 << 14
	// maxTotalsRow bounds the row of running totals, which is meant to stay in the first cache.
	maxTotalsRow = 1 << 12
	// maxStreams is how many places in memory a fold can read in turn while the hardware still prefetches each.
	maxStreams = 32
)

// Reorder gives scalar, portable loops an order that reads memory in sequence.
func (t *Tuner) Reorder() {
	t.program.Body = loops.MapNests(t.program.Body, func(nest loops.Nest) []loops.Stmt {
		if len(nest.Vars) == 0 || t.cycles(nest, Schedule{}) < minReorderCycles {
			return []loops.Stmt{nest}
		}
		if fold := heaviestFold(value(nest)); fold != nil {
			return t.foldOutside(nest, fold)
		}
		return []loops.Stmt{t.blocked(nest)}
	})
}

// jumps counts the loads of terms that skip through memory as v advances.
func jumps(terms []*loops.Expr, v *affine.Var) int {
	count := 0
	for _, load := range loops.Find(loops.Load, terms...) {
		if accessOf(load.Index, v) == scattered {
			count++
		}
	}
	return count
}

// foldOutside moves a fold's loops outside the output axis that its terms are contiguous along, with a row of totals.
func (t *Tuner) foldOutside(nest loops.Nest, fold *loops.Expr) []loops.Stmt {
	best, fewest := last(fold.Over), jumps(fold.Terms(), last(fold.Over))
	for _, v := range slices.Backward(among(nest.Vars, fold)) {
		if n := jumps(fold.Terms(), v); n < fewest && v.Extent() >= 2*minLanes {
			best, fewest = v, n
		}
	}
	if best == last(fold.Over) || len(fold.Terms()) > 1 || affine.Volume(fold.Over) <= maxStreams {
		return []loops.Stmt{nest}
	}
	if best.Extent() > maxTotalsRow && !inPlace(nest) {
		nest, _, best = t.split(nest, best, lineLanes*ceilDiv(best.Extent(), lineLanes*ceilDiv(best.Extent(), maxTotalsRow)))
		fold = heaviestFold(value(nest))
	}
	row := []*affine.Var{best}
	totals, begin := t.stage(fold.Start(), row, foldName(nest, fold), "a row of running totals")
	step := loops.NewNest(row, totals.Array, totals.Index, t.Combine(fold.Op, totals, fold.Terms()[0]))
	finish := t.Replacing(fold, totals).Nest(loops.Nest{Vars: row, Stores: nest.Stores})
	return t.Loops(without(nest.Vars, best), slices.Concat([]loops.Stmt{begin}, t.Loops(fold.Over, t.wholeVectorsFirst(step, fold)...), []loops.Stmt{finish})...)
}

// wholeVectorsFirst cuts the row of a fold with a simple term in two, since at -O2 GCC vectorizes only loops that leave nothing over.
func (t *Tuner) wholeVectorsFirst(step loops.Nest, fold *loops.Expr) []loops.Stmt {
	v := step.Vars[0]
	cut := v.Extent() - v.Extent()%minLanes
	if cut == v.Extent() || weight(fold.Terms()...) > lineLanes {
		return []loops.Stmt{step}
	}
	return []loops.Stmt{t.part(v, 0, cut).Nest(step), t.part(v, cut, v.Extent()).Nest(step)}
}

// blocked runs a transposing nest in square blocks, so that it uses up each cache line while it has it.
func (t *Tuner) blocked(nest loops.Nest) loops.Nest {
	inner := last(nest.Vars)
	for _, row := range without(nest.Vars, inner) {
		if transposes(value(nest), inner, row) && min(inner.Extent(), row.Extent()) >= 2*lineLanes && !inPlace(nest) {
			nest, _, row = t.split(nest, row, lineLanes)
			nest, _, inner = t.split(nest, inner, lineLanes/2)
			nest.Vars = append(without(nest.Vars, row, inner), row, inner)
			break
		}
	}
	return nest
}
