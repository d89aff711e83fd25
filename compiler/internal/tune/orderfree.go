package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// orderFree reports whether every order of a fold's terms gives the same bits. i32 arithmetic is a ring, and f32 max
// is a true maximum once NaN counts as the greatest value and -0.0 as less than +0.0.
func orderFree(fold *loops.Expr) bool { return fold.DType == ir.I32 || fold.Op == ir.Max }

// foldLane returns the counter along which an order-free fold is best vectorized, or nil.
func (t *Tuner) foldLane(fold *loops.Expr) *affine.Var {
	if !orderFree(fold) || len(fold.Terms()) > 1 {
		return nil
	}
	var best *affine.Var
	least := estimate(fold.Terms()[0], nil, 1) + 1
	for _, k := range slices.Backward(fold.Over) {
		if lanes := t.lanesFor(k.Extent() / 2); lanes > 0 {
			if cycles := (estimate(fold.Terms()[0], k, lanes) + 1) / float64(lanes); cycles < least {
				best, least = k, cycles
			}
		}
	}
	return best
}

func (t *Tuner) inLanesCycles(e *loops.Expr) float64 {
	fold := heaviestFold(e)
	k := t.foldLane(fold)
	lanes := t.lanesFor(k.Extent() / 2)
	rest := estimate(t.Replacing(fold, fold.Start()).Expr(e), nil, 1)
	return rest + acrossCycles + float64(affine.Volume(fold.Over)/lanes)*(estimate(fold.Terms()[0], k, lanes)+1)
}

// foldInLanes vectorizes each order-free fold of a nest along its own terms.
func (t *Tuner) foldInLanes(nest loops.Nest) loops.Nest {
	r, outer := t.Rewriter(), outerFolds(value(nest))
	r.Replace = func(e *loops.Expr) *loops.Expr {
		if !slices.Contains(outer, e) || t.foldLane(e) == nil {
			return nil
		}
		return t.inLanes(e, r.Expr(e.Start()))
	}
	nest = r.Nest(nest)
	return t.lowerStrides(value(nest)).Nest(nest)
}

func (t *Tuner) inLanes(fold, start *loops.Expr) *loops.Expr {
	k, term := t.foldLane(fold), fold.Terms()[0]
	lanes, totals := t.lanesFor(k.Extent()/2), 1
	for totals < 2*foldLatency && 16*totals*lanes <= k.Extent() && 2*totals*(weight(term)+minLanes) <= tileWeight {
		totals *= 2
	}
	// A maximum may take a term twice, so its last tile can overlap. Other folds finish with a scalar tail.
	covered := k.Extent()
	if fold.Op != ir.Max {
		covered -= covered % (totals * lanes)
	}
	tile, origin := t.tiles(k.Name, covered, totals*lanes)
	over := append(without(fold.Over, k), tile)
	var all *loops.Expr
	for i := range totals {
		v := t.vectorizer(k, origin.Plus(i*lanes), lanes)
		total := t.Fold(fold.Op, over, v.vector(t.Identity(fold.Op, fold.DType)), v.vector(term)).Named(fold.Name)
		if all != nil {
			total = t.Combine(fold.Op, all, total)
		}
		all = total
	}
	result := t.Combine(fold.Op, start, t.Make(loops.Form{Kind: loops.Horizontal, Op: fold.Op, DType: fold.DType}, all))
	if covered < k.Extent() {
		result = t.part(k, covered, k.Extent()).Refold(fold, result)
	}
	return result
}

// splitOrderFree gives a long order-free fold with too few outputs for the threads a partial result for each task.
func (t *Tuner) splitOrderFree(nest loops.Nest, fold *loops.Expr, in setting) (*loops.Nest, loops.Nest) {
	cycles := t.cycles(nest, Schedule{}) / float64(t.Lanes)
	threads, k := threadsFor(cycles, in), fold.Over[0]
	parts := min(tasksFor(cycles, threads), k.Extent()/2)
	if !orderFree(fold) || threads == 1 || affine.Volume(nest.Vars) >= 2*threads || parts < 2*threads {
		return nil, nest
	}
	size := k.Extent() / parts
	if size > 16*lineLanes {
		size -= size % (8 * lineLanes)
	}
	part, step := t.Space.Counter("part", k.Extent()/size), t.Space.Counter(k.Name, size)
	partial := t.Rewriter().Set(k, part.Expr().Times(size).Add(step.Expr()), step).Refold(fold, t.Identity(fold.Op, fold.DType))
	load, partials := t.stage(partial, append(among(nest.Vars, fold), part), nest.Stores[0].Array.Name, "each task's share of an order-free fold")
	total := t.Fold(fold.Op, []*affine.Var{part}, fold.Start(), load)
	if covered := part.Extent() * size; covered < k.Extent() {
		total = t.part(k, covered, k.Extent()).Refold(fold, total)
	}
	return &partials, t.Replacing(fold, total).Nest(nest)
}
