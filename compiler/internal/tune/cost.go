package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// The model is a core that issues two loads and three arithmetic ops a cycle.
const (
	loadCycles   = 0.5
	opsPerCycle  = 3
	foldLatency  = 4 // of the add that carries a fold from one step to the next
	acrossCycles = 16
	// cacheBytesPerCycle is what comes from beyond the first cache.
	cacheBytesPerCycle = 32
)

// access is how the lanes of a vector lie in memory.
type access uint8

const (
	uniform   access = iota // all at one place
	adjacent                // side by side
	crosswise               // apart, but side by side along another loop, so that blocks can be transposed
	scattered
)

// accessOf classifies an index along lane. cross lists the loops that could be unrolled to transpose it.
func accessOf(index *affine.Expr, lane *affine.Var, cross ...*affine.Var) access {
	stride, linear := index.Stride(lane)
	switch {
	case !linear:
		return scattered
	case stride == 0:
		return uniform
	case stride == 1:
		return adjacent
	case slices.ContainsFunc(cross, func(v *affine.Var) bool { return v != nil && v.Extent() >= minLanes && unitAlong(index, v) }):
		return crosswise
	}
	return scattered
}

func unitAlong(index *affine.Expr, v *affine.Var) bool {
	stride, linear := index.Stride(v)
	return linear && stride == 1
}

func (a access) cycles(lanes int) float64 {
	return [...]float64{uniform: loadCycles, adjacent: loadCycles, crosswise: 1 + float64(lanes)/8, scattered: 1.5 * float64(lanes)}[a]
}

// estimate returns the cycles that e takes for one vector along lane, or for one scalar if lane is nil.
func estimate(e *loops.Expr, lane *affine.Var, lanes int, cross ...*affine.Var) float64 {
	repeats, innermost := map[*loops.Expr]float64{e: 1}, map[*loops.Expr]*affine.Var{}
	total := 0.0
	for _, n := range slices.Backward(loops.Nodes(e)) {
		for i, arg := range n.Args {
			times, k := repeats[n], innermost[n]
			if n.Kind == loops.Fold && i > 0 && arg.Vars.HasAny(n.Over...) {
				times, k = times*float64(affine.Volume(n.Over)), last(n.Over)
			}
			if times > repeats[arg] {
				repeats[arg], innermost[arg] = times, k
			}
		}
		total += repeats[n] * nodeCycles(n, lane, lanes, append([]*affine.Var{innermost[n]}, cross...))
	}
	return total
}

func nodeCycles(n *loops.Expr, lane *affine.Var, lanes int, cross []*affine.Var) float64 {
	switch {
	case n.Kind == loops.Fold && lane == nil && n.DType == ir.F32:
		return foldLatency * float64(affine.Volume(n.Over))
	case n.Kind == loops.Fold:
		return n.Op.Record().Cost / opsPerCycle * float64(affine.Volume(n.Over))
	case n.Kind == loops.Apply && n.Fault != 0 && n.Op != ir.Cast:
		return n.Op.Record().Cost / opsPerCycle * float64(lanes)
	case n.Kind == loops.Apply:
		return n.Op.Record().Cost / opsPerCycle
	case n.Index != nil && lane != nil:
		return accessOf(n.Index, lane, cross...).cycles(lanes)
	case n.Index != nil:
		return loadCycles
	}
	return 0
}

// cycles estimates how long a nest takes on one thread under a schedule.
func (t *Tuner) cycles(nest loops.Nest, s Schedule) float64 {
	points, traffic := float64(affine.Volume(nest.Vars)), 0.0
	if bytes := footprint(nest); bytes > t.L1 {
		traffic = float64(bytes) / cacheBytesPerCycle
	}
	switch {
	case s.Along == InLanes:
		return traffic + points*t.inLanesCycles(value(nest))
	case s.Lane == nil:
		return traffic + points*(1+estimate(value(nest), nil, 1))
	}
	store := accessOf(nest.Stores[0].Index, s.Lane).cycles(s.Lanes) + loadCycles
	vectors := points / float64(s.Lane.Extent()) * float64(ceilDiv(s.Lane.Extent(), s.Lanes))
	return traffic + vectors*(store+estimate(value(nest), s.Lane, s.Lanes, s.Row))
}

// footprint is the memory that a nest reads and writes, counting one term of each fold.
func footprint(nest loops.Nest) int {
	bytes := affine.Volume(nest.Vars) * laneBytes
	for _, load := range loops.Find(loops.Load, value(nest)) {
		bytes += affine.Volume(among(nest.Vars, load)) * laneBytes
	}
	return bytes
}

// lanesFor returns the widest vector that fits an extent, or 0.
func (t *Tuner) lanesFor(extent int) int {
	for lanes := t.Lanes; lanes >= minLanes; lanes /= 2 {
		if lanes <= extent {
			return lanes
		}
	}
	return 0
}

// weight is the size of an expression's code, in simple instructions.
func weight(roots ...*loops.Expr) int {
	total := 0.0
	for _, n := range loops.Nodes(roots...) {
		if n.Kind == loops.Apply {
			total += n.Op.Record().Cost
		} else if n.Index != nil {
			total++
		}
	}
	return int(total)
}
