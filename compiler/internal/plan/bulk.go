package plan

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// A sum over all the steps of a recurrence would be one nest with code for every step. Cut into pieces, it is a run of
// like nests, which share one function.

// pieceBulk is the code of one such piece, in simple instructions. It is also about that of a tiled fold.
const pieceBulk = 128

// bulk is how much code a value takes if all that can be is fused into it.
type bulk struct {
	own      float64 // with the operands that only it uses
	beneath  float64 // the longest chain of shared values that it builds on
	hasFolds bool
}

func (b bulk) total() float64 { return b.own + b.beneath }

func (p *planner) bulkOf(n *ir.Node) bulk {
	var b bulk
	switch {
	case len(n.Shape) == 0 && n.Op != ir.Reduce:
		return b
	case n.Op == ir.Reduce:
		b = bulk{own: pieceBulk, hasFolds: true}
	case n.Op.Elementwise():
		b.own = n.Op.Record().Cost
	case n.Op != ir.Reshape && n.Op != ir.Permute:
		return bulk{own: 1} // it is likely to be loaded
	}
	for _, arg := range n.Args {
		// A shared value with a fold in it is kept anyway.
		if operand := p.bulk[arg]; p.users[arg] == 1 {
			b = bulk{b.own + operand.own, max(b.beneath, operand.beneath), b.hasFolds || operand.hasFolds}
		} else if !operand.hasFolds {
			b.beneath = max(b.beneath, operand.total())
		}
	}
	return b
}

// bulky reports whether some nest has a whole piece of code before it comes to n, and n would add two more. The dearer
// it is to store n, the longer the pieces.
func (p *planner) bulky(n *ir.Node, uses []use) bool {
	size, piece := p.bulk[n].total(), pieceBulk*p.traffic(n.Shape.Size()*n.DType.Size())
	return size >= 2*piece && n.Shape.Size() <= p.cache.L3 &&
		slices.ContainsFunc(uses, func(u use) bool { return u.nest.bulk-size >= piece })
}
