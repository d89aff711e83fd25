package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// minPartitionWork is the fewest cycles for which more code is worth it.
	minPartitionWork = 512
	// maxPartitionNodes bounds the expression nodes in all the parts of one nest.
	maxPartitionNodes = 2048
)

// partition is the recipe that cuts loops where a pad begins or ends, or where a stack turns to its next item. In each
// part the choice is constant and goes, which leaves plain strided views. It cuts one axis, and the parts may cut more.
func (p *proposal) partition() {
	site := p.site
	if len(loops.Find(loops.Negative, p.value())) == 0 || site.Parent == nil && p.cycles(p.nest, tile{}) < minPartitionWork {
		return
	}
	copies := nodeBudget(site) / len(site.Values())
	if p.shortFolds() && !p.contracts() && p.unrollChoice(copies) {
		return
	}
	for _, v := range without(p.nest.Vars, p.uncutAxes()...) {
		if cuts := p.affordableCuts(v, copies); len(cuts) > 0 {
			p.add(schedule.Cut{Axis: site.Axis(v), At: cuts})
			if p.takesTurns() {
				p.add(schedule.Reschedule{Inside: p.outputs[0]}, schedule.Parallelize{Axes: p.outputs[:1]})
			} else {
				p.add(schedule.Reschedule{})
			}
			return
		}
	}
	if p.unrollChoice(copies) {
		return
	}
	// Cutting a fold's first axis keeps the order of its terms.
	for _, fold := range schedule.OuterFolds(p.value()) {
		if cuts := cutsOf(fold.Over[0], fold.Terms()...); len(cuts) > 0 && len(cuts) < copies {
			p.add(schedule.Cut{Axis: site.Axis(fold.Over[0]), At: cuts}, schedule.Reschedule{})
			return
		}
	}
}

// unrollChoice unrolls the last axis of a fold, if a condition changes along it and that many copies will do.
func (p *proposal) unrollChoice(copies int) bool {
	for _, fold := range schedule.OuterFolds(p.value()) {
		k := last(fold.Over)
		chooses := slices.ContainsFunc(loops.Find(loops.Negative, fold.Terms()...), func(condition *loops.Expr) bool { return condition.Vars.Has(k) })
		if chooses && k.Extent() <= min(copies, lineLanes) {
			p.add(schedule.Unroll{Axis: p.site.Axis(k)}, schedule.Reschedule{})
			return true
		}
	}
	return false
}

// affordableCuts returns where to cut an output axis, if that many copies of the nest are all it may have. Pieces that
// each keep their own share of the expression, as those of a concatenation do, are no copies: they are halved until few
// enough cuts are left.
func (p *proposal) affordableCuts(v *affine.Var, copies int) []int {
	cuts := p.widenEdges(v, cutsOf(v, p.value()))
	if len(cuts) < max(copies, 1) {
		return cuts
	}
	const slack = 16
	middle, nodes := cuts[len(cuts)/2], len(p.site.Values())
	left, _ := p.site.Between(v, 0, middle)
	right, _ := p.site.Between(v, middle, v.Extent())
	if len(loops.Nodes(left))+len(loops.Nodes(right)) > nodes+nodes/slack+slack {
		return nil
	}
	return []int{middle}
}

// widenEdges moves the cuts of a stencil's thin edges a vector inwards. An edge then takes one vector with constant masks,
// where a column of its own would take its elements one by one.
func (p *proposal) widenEdges(v *affine.Var, cuts []int) []int {
	lanes, extent := p.Lanes, v.Extent()
	if v != last(p.nest.Vars) || extent < 3*lanes || len(loops.Find(loops.Load, p.value())) < 2 || !p.mayMerge() || !p.fits(1) {
		return cuts
	}
	var widened []int
	for _, at := range cuts {
		if at < lanes {
			at = lanes
		} else if at > extent-lanes {
			at = extent - lanes
		}
		widened = append(widened, at)
	}
	slices.Sort(widened)
	return slices.Compact(widened)
}

// nodeBudget is a site's share of maxPartitionNodes. The parts of a nest share its budget, and a cut fold halves it.
func nodeBudget(site *schedule.Site) int {
	parent := site.Parent
	if parent == nil {
		return maxPartitionNodes
	}
	if cut, found := schedule.Find[schedule.Cut](parent.Steps); found && int(cut.Axis) <= len(parent.Nest.Vars) {
		return nodeBudget(parent) / (len(cut.At) + 1)
	}
	return nodeBudget(parent) / 2
}

// takesTurns reports whether the nest is a large plain copy whose parts can take turns inside its first loop. Each cache
// line is then filled at one time, by one thread.
func (p *proposal) takesTurns() bool {
	if p.site.Parent != nil || len(p.nest.Vars) < 2 || p.fold != nil || footprint(p.nest) < 4*p.L1 {
		return false
	}
	first := p.nest.Vars[0]
	return len(cutsOf(first, p.value())) == 0 && first.Extent() >= 4*p.Threads && !transposes(p.value(), last(p.nest.Vars), first)
}

// cutsOf returns each value of v at which a condition that depends on v alone changes.
func cutsOf(v *affine.Var, roots ...*loops.Expr) []int {
	var cuts []int
	for _, condition := range loops.Find(loops.Negative, roots...) {
		if terms := condition.Index.Terms; len(terms) == 1 && terms[0].Atom == v && terms[0].Coef > 0 {
			cuts = append(cuts, schedule.CeilDiv(-condition.Index.Const, terms[0].Coef))
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}
