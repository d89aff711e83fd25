package check

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/place"
)

// checkLoopsClosed refuses a range that is open in a store, and so in any after of it, and has no end.
func (c *checker) checkLoopsClosed() *ir.Error {
	for _, n := range c.written {
		if n.Op != ir.Store {
			continue
		}
		for _, r := range n.Open {
			if c.builder.Ends[r] == nil {
				return ir.Errorf(n.Pos, "the store %%%s depends on the range %%%s, which no end closes", n.Name, r.Name).
					WithHint("add %%loop = end %%%s %%%s, and name %%loop in the after", n.Name, r.Name)
			}
		}
	}
	return nil
}

// layOut places all that lies beneath the statements that have no open range, whether an output needs them or not. A
// program runs with its calls inlined. Where ends hold what they list, it must also have a layout as it is written,
// since there an argument that is never used can still draw a call into a loop.
func (c *checker) layOut() (err *ir.Error) {
	roots := slices.DeleteFunc(slices.Clone(c.statements), func(n *ir.Node) bool { return len(n.Open) > 0 || !n.Has(ir.HasMemory) })
	if c.Edition.EndsHold && slices.ContainsFunc(roots, func(n *ir.Node) bool { return n.Has(ir.HasCall) }) {
		if _, err := c.layOutAs(roots, func(n *ir.Node) *ir.Node { return n }); err != nil {
			return err
		}
	}
	for i, n := range roots {
		if roots[i], err = c.lazy.Inline(n); err != nil {
			return err
		}
	}
	c.layout, err = c.layOutAs(roots, c.lazy.Of)
	return err
}

// layOutAs lays out roots, in which each node of the program as written has become what placed gives for it.
func (c *checker) layOutAs(roots []*ir.Node, placed func(*ir.Node) *ir.Node) (*place.Layout, *ir.Error) {
	layout, err := place.New(roots, c.Edition.EndsHold)
	if err != nil {
		return nil, err
	}
	return layout, c.checkThreadSlices(layout, placed)
}
