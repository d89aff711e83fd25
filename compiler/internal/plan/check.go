package plan

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Check is the postcondition of planning: only values are kept, and a scalar that an index needs is one of them.
func (p *Choices) Check() error {
	for item := range p.Listing.Root.All() {
		switch n := item.Node; {
		case n == nil:
		case n.Op == ir.Store && p.Kept[n] != Inlined:
			return fmt.Errorf("the store %%%s has a temporary", n.Name)
		case p.Symbols[n] != nil && p.Kept[n] != Scalar:
			return fmt.Errorf("an index needs %%%s, which has no variable", n.Name)
		case p.Kept[n] != Inlined && (p.Kept[n] == Scalar) != (len(n.Shape) == 0):
			return fmt.Errorf("%%%s has the shape %v, but is kept as: %v", n.Name, n.Shape, p.Kept[n])
		}
	}
	return nil
}
