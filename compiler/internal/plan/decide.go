package plan

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

const (
	// maxCopies bounds how many places compute one value, which keeps the code linear in the program.
	maxCopies = 12
	// maxSlices is the same for a single op whose uses do not overlap.
	maxSlices = 64
	// maxChoices is the most items of a stack that are computed only to choose one.
	maxChoices = 4
	// maxDepth bounds a chain of fused ops, and with it the recursion of every later pass.
	maxDepth = 1024
)

// decide is the one place that chooses between fusing n and keeping it.
func (p *planner) decide(n *ir.Node, uses []use) Reason {
	switch {
	case len(n.Shape) == 0:
		return p.decideScalar(n, uses)
	case len(uses) == 0:
		return Inlined
	case n.Op == ir.Stage:
		return Staged
	case n.Op == ir.Load:
		return keepIf(p.overwritten(n, uses), Overwritten)
	case slices.ContainsFunc(uses, use.tooDeep):
		return Deep
	case uses[0].direct, n.Op.Moves() && n.Op != ir.Pad, n.Op == ir.Stack && Constants(n):
		return Inlined
	case n.Op == ir.Pad && p.plan == Auto && freePad(n, uses):
		return Inlined
	case n.Op == ir.Stack && p.choices(n, uses) > maxChoices && !p.windows[n]:
		return WideStack
	case p.plan == Materialized && n.Op != ir.Stack && n.Op != ir.Pad && !p.foldedProduct(n):
		return Computed
	case n.Op == ir.Reduce && (len(uses) > 1 || uses[0].repeated || !p.order.sameBlock(n, uses[0].nest.root)):
		return RepeatedReduce
	case len(uses) > maxCopies && !p.takenInSlices(n, uses):
		return Growth
	case p.bulky(n, uses):
		return Bulky
	case p.plan != Auto:
		return Inlined
	}
	return p.choose(n, uses)
}

func (u use) tooDeep() bool { return u.depth > maxDepth }

func keepIf(keep bool, reason Reason) Reason {
	if keep {
		return reason
	}
	return Inlined
}

// decideScalar gives a scalar a variable, unless just one other scalar or scalar store needs it, in the same block.
func (p *planner) decideScalar(n *ir.Node, uses []use) Reason {
	switch {
	case p.Symbols[n] != nil:
		return Scalar
	case len(uses) == 0, p.offsets[n] != nil:
		return Inlined
	case n.Op == ir.Load, n.Op == ir.Reduce, n.Op == ir.Stage, len(uses) > 1:
		return Scalar
	}
	u := uses[0]
	return keepIf(u.repeated || u.folded || u.tooDeep() || !p.order.sameBlock(n, u.nest.root), Scalar)
}

// Arithmetic reports whether the index algebra already holds the value of the scalar n.
func (p *Choices) Arithmetic(n *ir.Node) bool { return p.offsets[n] != nil && p.Symbols[n] == nil }

// recomputation is how many times over the uses compute n.
func (p *planner) recomputation(n *ir.Node, uses []use) float64 {
	var count float64
	for _, u := range uses {
		count += u.count
	}
	return count / (float64(n.Shape.Size()) * p.order.runs(n))
}

// choices is the most items of the stack n that one use leaves open.
func (p *planner) choices(n *ir.Node, uses []use) int {
	most := 0
	for _, u := range uses {
		first, last := Items(n, u.at)
		most = max(most, last-first+1)
	}
	return most
}

// takenInSlices reports whether the many uses of n each take a part of their own, and n is so simple that they hardly grow
// by computing it. The gradient of a stack of windows is taken apart in that way.
func (p *planner) takenInSlices(n *ir.Node, uses []use) bool {
	return p.plan == Auto && len(uses) <= maxSlices && p.effort[n].ops <= 1 && p.recomputation(n, uses) <= 1
}

// foldedProduct reports whether n is a broadcast product that only a reduce needs.
func (p *planner) foldedProduct(n *ir.Node) bool {
	return n.Op == ir.Mul && p.reduced[n] && slices.ContainsFunc(n.Args, expanded)
}

// expanded reports whether n is a view of a broadcast.
func expanded(n *ir.Node) bool {
	for n.Op.Moves() && n.Op != ir.Expand && n.Op != ir.Stage {
		n = n.Args[0]
	}
	return n.Op == ir.Expand
}

// overwritten reports whether some use of the load n would find its memory changed.
func (p *planner) overwritten(n *ir.Node, uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool {
		root := u.nest.root
		// An element may be read by the very iteration that overwrites it.
		inPlace := p.order.sameBlock(n, root) && u.nest.wrote == p.Start(n.Args[0]).Add(u.at.Axes[0])
		stores := p.order.storesBetween(n, root)
		return len(stores) > maxCopies || slices.ContainsFunc(stores, func(store *ir.Node) bool {
			return !(store == root && inPlace) && p.overlap(n, store)
		})
	})
}

// overlap reports whether a load and a later store may touch one element.
func (p *planner) overlap(load, store *ir.Node) bool {
	// Loop variables that both offsets share cancel, and rightly: the snapshot is taken anew in each such iteration.
	distance := p.Start(store.Args[0]).Sub(p.Start(load.Args[0]))
	return distance.Lo < load.Shape.Size() && -distance.Hi < store.Args[1].Shape.Size()
}
