package plan

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Pins says, by label, which values the auto plan is to keep and which it is to fuse, whatever they cost. It counts
// only where both are open to the planner, so no pin changes a result or makes the work blow up.
type Pins map[string]bool

// An Option is a value that the auto plan was free to keep or to fuse.
type Option struct {
	Node  *ir.Node
	Label string
	Costs
}

// Costs are the estimates for one element of a value, or zeros where a rule decides.
type Costs struct{ Fused, Stored float64 }

// tie has equal costs store, which makes less code, whichever way they were rounded.
const tie = 1 + 1e-9

// choose decides for a value that may go either way.
func (p *planner) choose(n *ir.Node, uses []use) Reason {
	reason, costs := keepIf(uses[0].folded, NestedReduce), Costs{}
	if n.Op != ir.Reduce {
		costs = p.costs(n, uses)
		reason = keepIf(costs.Stored < costs.Fused*tie, Cheaper)
	}
	if p.foldedProduct(n) && expanded(n.Args[0]) && expanded(n.Args[1]) { // it is far larger than its factors
		return reason
	}
	p.Options = append(p.Options, Option{n, p.labels[n], costs})
	if keep, pinned := p.pins[p.labels[n]]; pinned && keep != (reason != Inlined) {
		return keepIf(keep, Pinned)
	}
	return reason
}

// labels tells apart the nodes that one statement expands to. The last has its name, and the others "name.1" and so on.
func labels(nodes []*ir.Node) map[*ir.Node]string {
	labelled, later := map[*ir.Node]string{}, map[string]int{}
	for _, n := range slices.Backward(nodes) {
		if labelled[n] = n.Name; later[n.Name] > 0 {
			labelled[n] = fmt.Sprintf("%s.%d", n.Name, later[n.Name])
		}
		later[n.Name]++
	}
	return labelled
}

// Labels returns the label by which a pin would name each value of a listing.
func Labels(listing *ir.Listing) map[*ir.Node]string {
	return labels(newTimeline(listing.Root, newViews()).nodes)
}
