package tune

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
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
	case slices.ContainsFunc(cross, func(v *affine.Var) bool { return v != nil && v.Extent() >= minLanes && schedule.UnitAlong(index, v) }):
		return crosswise
	}
	return scattered
}

// transposes reports whether e has a load that is crosswise along lane, by row or by the last counter of a fold.
func transposes(e *loops.Expr, lane, row *affine.Var) bool {
	cross := []*affine.Var{row}
	for _, fold := range loops.Find(loops.Fold, e) {
		cross = append(cross, last(fold.Over))
	}
	return slices.ContainsFunc(loops.Find(loops.Load, e), func(load *loops.Expr) bool {
		return accessOf(load.Index, lane, cross...) == crosswise
	})
}

func (c *Core) accessCycles(a access, lanes int) float64 {
	switch a {
	case crosswise:
		return 1 + c.ShuffleCycles*float64(lanes)
	case scattered:
		return c.GatherCycles * float64(lanes)
	}
	return c.LoadCycles
}

// storeCycles is the cost of storing one vector of a tile. If it is the rows that lie side by side, each four of them are
// transposed, and stored in groups of four lanes.
func (c *Core) storeCycles(index *affine.Expr, t tile) float64 {
	if t.rows < minLanes || accessOf(index, t.lane, t.row) != crosswise {
		return c.accessCycles(accessOf(index, t.lane), t.lanes)
	}
	stored := schedule.CeilDiv(t.rows, minLanes) * minLanes
	return (c.accessCycles(crosswise, t.lanes) + c.GatherCycles*float64(t.lanes/minLanes)) * float64(stored) / float64(t.rows)
}

// stridedCycles is the cost of a vector that is shuffled together from whole loads. It is infinite if the lanes are not
// evenly spaced.
func (c *Core) stridedCycles(index *affine.Expr, lane *affine.Var, lanes int) float64 {
	stride, linear := index.Stride(lane)
	if !linear {
		return math.Inf(1)
	}
	return c.gatherCycles(schedule.Strided(stride, lanes))
}

// gatherCycles is the cost of a vector whose lanes lie at fixed offsets from one place.
func (c *Core) gatherCycles(offsets schedule.Offsets) float64 {
	if offsets.Plain() {
		return c.LoadCycles
	}
	return c.windowCycles(offsets.Windows(), len(offsets))
}

// windowCycles is the cost of a vector whose lanes lie in that many windows.
func (c *Core) windowCycles(windows, lanes int) float64 {
	if windows > schedule.MostWindows(lanes) {
		return c.GatherCycles * float64(lanes)
	}
	return float64(windows)*c.LoadCycles + float64(max(windows-1, 1))*c.PermuteCycles
}

// estimate returns the cycles that e takes for one vector along lane, or for one scalar if lane is nil.
func (c *Core) estimate(e *loops.Expr, lane *affine.Var, lanes int, cross ...*affine.Var) float64 {
	return sumOver(e, func(n *loops.Expr, k *affine.Var) float64 {
		return c.nodeCycles(n, lane, lanes, append([]*affine.Var{k}, cross...))
	})
}

// sumOver adds up the cost of each node of e, as often as it is computed. cost also gets the innermost counter of the
// folds around the node, or nil.
func sumOver(e *loops.Expr, cost func(*loops.Expr, *affine.Var) float64) float64 {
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
		total += repeats[n] * cost(n, innermost[n])
	}
	return total
}

func (c *Core) nodeCycles(n *loops.Expr, lane *affine.Var, lanes int, cross []*affine.Var) float64 {
	switch {
	case n.Kind == loops.Fold && lane == nil && n.DType == ir.F32:
		return float64(c.AddLatency * affine.Volume(n.Over))
	case n.Kind == loops.Fold:
		return n.Op.Record().Cost / c.OpsPerCycle * float64(affine.Volume(n.Over))
	case n.Kind == loops.Apply && n.Fault != 0 && n.Op != ir.Cast:
		return n.Op.Record().Cost / c.OpsPerCycle * float64(lanes)
	case n.Kind == loops.Apply:
		return n.Op.Record().Cost / c.OpsPerCycle
	case n.Kind == loops.Load && lane != nil:
		return min(c.accessCycles(accessOf(n.Index, lane, cross...), lanes), c.stridedCycles(n.Index, lane, lanes))
	case n.Index != nil && lane != nil:
		return c.accessCycles(accessOf(n.Index, lane, cross...), lanes)
	case n.Index != nil:
		return c.LoadCycles
	}
	return 0
}

// cycles estimates how long a nest takes on one thread with a tile.
func (p *proposal) cycles(nest loops.Nest, t tile) float64 {
	points, traffic, value := float64(affine.Volume(nest.Vars)), p.trafficCycles(nest), schedule.ValueOf(nest)
	switch {
	case t.alongFold:
		return traffic + points*p.alongFoldCycles(value)
	case t.lane == nil:
		return traffic + points*(1+p.estimate(value, nil, 1))
	}
	store := p.accessCycles(accessOf(nest.Stores[0].Index, t.lane), t.lanes) + p.LoadCycles
	vectors := points / float64(t.lane.Extent()) * float64(schedule.CeilDiv(t.lane.Extent(), t.lanes))
	return traffic + vectors*(store+p.estimate(value, t.lane, t.lanes, t.row))
}

// trafficCycles is how long a nest waits for memory beyond L1.
func (t *Target) trafficCycles(nest loops.Nest) float64 {
	if bytes := footprint(nest); bytes > t.L1 {
		return float64(bytes) / t.L2BytesPerCycle
	}
	return 0
}

// footprint is the memory that a nest reads and writes, counting one term of each fold.
func footprint(nest loops.Nest) int {
	bytes, read := len(nest.Stores)*affine.Volume(nest.Vars)*laneBytes, map[*loops.Array]int{}
	for _, load := range loops.Find(loops.Load, schedule.ValueOf(nest)) {
		// The taps of a stencil read the same elements.
		fresh := min(affine.Volume(schedule.Among(nest.Vars, load)), load.Array.Len-read[load.Array])
		read[load.Array] += fresh
		bytes += fresh * laneBytes
	}
	return bytes
}

// lanesFor returns the widest vector that fits an extent, or 0.
func (t *Target) lanesFor(extent int) int {
	for lanes := t.Lanes; lanes >= minLanes; lanes /= 2 {
		if lanes <= extent {
			return lanes
		}
	}
	return 0
}
