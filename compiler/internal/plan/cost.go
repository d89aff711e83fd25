package plan

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Cache gives the sizes, in bytes, that the cost model weighs temporaries against.
type Cache struct{ L2, L3 int }

// Costs are in units of one vector add.
const (
	foldCost  = 64 // stands for any fold: enough to be worth keeping
	padCost   = 8  // masks keep a loop from being vectorized whole
	storeCost = 3  // beyond that of a load from the same cache
	nestCost  = 64 // of one more loop nest, whatever its size
	// worthSharing is the cost above which a value with several users is assumed to get a temporary.
	worthSharing = 8
	// plainLanes is the width of a vector at the baseline's flags, at which a math function is not vectorized.
	plainLanes = 4
	// maxReads is the most operands that an estimate tells apart, which keeps planning linear in the program.
	maxReads = 8
	// maxTaps is the most terms that tuned C unrolls around a pad.
	maxTaps = 16
)

// effort is what it takes to compute one element of a value from what is likely to be in memory.
type effort struct {
	ops   float64
	reads []read
}

// A read is an operand that comes from some arrays as large as the value. Ops that share it read those once.
type read struct {
	operand *ir.Node
	arrays  float64
}

func fromMemory(n *ir.Node) effort { return effort{reads: []read{{n, 1}}} }

func (e effort) streams() (arrays float64) {
	for _, r := range e.reads {
		arrays += r.arrays
	}
	return arrays
}

// behind makes all the reads those of n, so that none is shared with another way to the same arrays.
func (e effort) behind(n *ir.Node) effort { return effort{e.ops, []read{{n, e.streams()}}} }

func (p *planner) estimate(n *ir.Node) effort {
	switch {
	case len(n.Shape) == 0 || n.Op == ir.Store:
		return effort{}
	case n.Op == ir.Load || n.Op == ir.Stage || n.Op == ir.Stack && (p.windows[n] || Constants(n)):
		return fromMemory(n)
	case n.Op == ir.Reduce:
		return effort{ops: foldCost}
	case n.Op == ir.Pad:
		e := p.operandEffort(n.Args[0]).behind(n)
		return effort{e.ops + padCost, e.reads}
	case n.Op == ir.Expand && n.Shape.Size() > n.Args[0].Shape.Size():
		return effort{} // the smaller operand is kept, if it costs anything
	case n.Op.Moves():
		return p.operandEffort(n.Args[0]).behind(n)
	}
	total := effort{ops: n.Op.Record().Cost}
	if n.Op == ir.Stack {
		total.ops = padCost
	} else if n.Op.Record().Math && !p.Space.Tuned {
		total.ops *= plainLanes
	}
	for i, arg := range n.Args {
		if i > 0 && arg == n.Args[i-1] {
			continue
		}
		e := p.operandEffort(arg)
		total.ops += e.ops
		for _, r := range e.reads {
			if !slices.Contains(total.reads, r) {
				total.reads = append(total.reads, r)
			}
		}
		if len(total.reads) > maxReads {
			total = total.behind(n)
		}
	}
	return total
}

func (p *planner) operandEffort(n *ir.Node) effort {
	if e := p.effort[n]; p.users[n] == 1 || e.ops <= worthSharing {
		return e
	}
	return fromMemory(n)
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
	compute := e.ops + e.streams()*traffic
	stored := compute + storeCost + traffic + times*traffic + nestCost/size
	// A copy costs code as well as time, which decides for small values.
	copies := float64(len(uses)-1) * e.ops * nestCost / worthSharing / size
	return Costs{times*compute - p.readAnyway(n, uses)*traffic + copies, stored}
}

// readAnyway counts the reads for each element of n that fusing it gets for nothing, since a use's nest makes them too.
func (p *planner) readAnyway(n *ir.Node, uses []use) (reads float64) {
	near := slices.Clone(n.Args)
	for i := 0; i < len(near) && len(near) < maxReads; i++ {
		if near[i].Op.Elementwise() {
			near = append(near, near[i].Args...)
		}
	}
	for _, u := range uses {
		for _, r := range p.effort[n].reads {
			if slices.ContainsFunc(near, func(m *ir.Node) bool { return slices.Contains(p.operandEffort(m).reads, r) && p.needs(u, m) }) {
				reads += r.arrays * p.recomputation(n, []use{u})
			}
		}
	}
	return reads
}

// needs reports whether the nest of a use has also asked for that element of n. It looks only at the latest to ask.
func (p *planner) needs(u use, n *ir.Node) bool {
	others := p.uses[n]
	return slices.ContainsFunc(others[max(0, len(others)-maxCopies):], func(other use) bool { return other.nest == u.nest && other.at == u.at })
}

// fewTaps reports whether each use of n is that of one small filter, whose fold tuned C unrolls.
func (p *planner) fewTaps(n *ir.Node, uses []use) bool {
	return p.Space.Tuned && !slices.ContainsFunc(uses, func(u use) bool { return u.terms > maxTaps || p.recomputation(n, []use{u}) > u.terms })
}

// traffic is the cost of reading a vector of an array of that size.
func (p *planner) traffic(bytes int) float64 {
	switch {
	case bytes <= p.cache.L2/2:
		return 1
	case bytes <= p.cache.L3/2:
		return 3
	}
	return 8
}
