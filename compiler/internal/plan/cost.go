package plan

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Cache gives the sizes, in bytes, that the cost model weighs temporaries against.
type Cache struct{ L2, L3 int }

// Costs are in units of one vector add.
const (
	foldCost = 64 // stands for any fold: enough to be worth keeping
	padCost  = 8  // masks keep a loop from being vectorized whole
	nestCost = 64 // of one more loop nest, whatever its size
	// worthSharing is the cost above which a value with several users is assumed to get a temporary.
	worthSharing = 8
	// maxTaps is the most terms that tuned C unrolls around a pad.
	maxTaps = 16
)

// effort is what it takes to compute one element of a value from what is likely to be in memory.
type effort struct {
	ops     float64
	streams float64 // arrays read that are as large as the value
}

var fromMemory = effort{streams: 1}

func (p *planner) estimate(n *ir.Node) effort {
	switch {
	case len(n.Shape) == 0 || n.Op == ir.Store:
		return effort{}
	case n.Op == ir.Load || n.Op == ir.Stage || n.Op == ir.Stack && (p.windows[n] || Constants(n)):
		return fromMemory
	case n.Op == ir.Reduce:
		return effort{ops: foldCost}
	case n.Op == ir.Pad:
		e := p.operandEffort(n.Args[0])
		return effort{e.ops + padCost, e.streams}
	case n.Op == ir.Expand && n.Shape.Size() > n.Args[0].Shape.Size():
		return effort{} // the smaller operand is kept, if it costs anything
	case n.Op.Moves():
		return p.operandEffort(n.Args[0])
	}
	total := effort{ops: n.Op.Record().Cost}
	if n.Op == ir.Stack {
		total.ops = padCost
	}
	for i, arg := range n.Args {
		if i == 0 || arg != n.Args[i-1] {
			e := p.operandEffort(arg)
			total = effort{total.ops + e.ops, total.streams + e.streams}
		}
	}
	return total
}

func (p *planner) operandEffort(n *ir.Node) effort {
	if e := p.effort[n]; p.users[n] == 1 || e.ops <= worthSharing {
		return e
	}
	return fromMemory
}

// costs weighs computing n at each use against computing it once, writing it, and reading it at each use.
func (p *planner) costs(n *ir.Node, uses []use) Costs {
	times, e := p.recomputation(n, uses), p.effort[n]
	if n.Op == ir.Pad && (!slices.ContainsFunc(uses, func(u use) bool { return u.folded || u.repeated }) || p.fewTaps(n, uses)) {
		e.ops -= padCost // such loops are cut at the pad's edges, which leaves at most a constant mask
	}
	if e.ops == 0 {
		return Costs{}
	}
	size := float64(n.Shape.Size())
	traffic := p.traffic(n.Shape.Size() * n.DType.Size())
	compute := e.ops + e.streams*traffic
	stored := compute + 2*traffic + times*traffic + nestCost/size
	// A copy costs code as well as time, which decides for small values.
	copies := float64(len(uses)-1) * e.ops * nestCost / worthSharing / size
	return Costs{times*compute + copies, stored}
}

// fewTaps reports whether each use of n is that of one small filter, whose fold tuned C unrolls.
func (p *planner) fewTaps(n *ir.Node, uses []use) bool {
	return p.Space.Tuned && !slices.ContainsFunc(uses, func(u use) bool { return u.terms > maxTaps || p.recomputation(n, []use{u}) > u.terms })
}

// traffic is the cost of reading a vector of an array of that size. Writing one costs twice as much.
func (p *planner) traffic(bytes int) float64 {
	switch {
	case bytes <= p.cache.L2/2:
		return 1
	case bytes <= p.cache.L3/2:
		return 3
	}
	return 8
}
