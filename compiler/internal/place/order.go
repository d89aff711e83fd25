package place

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Listing puts what lies beneath the roots in running order: depth first, so that the roots come in the order given
// and a value comes as late as it can. Any root that touches memory must have been a root of the layout.
func (l *Layout) Listing(buffers, roots []*ir.Node) *ir.Listing {
	roots, nodes := l.withEnclosingLoops(roots)
	order, _ := l.order(roots, nodes) // New found an order for the whole, so each part has one
	blocks := map[*Loop]*ir.Block{}
	block := func(loop *Loop) *ir.Block {
		if blocks[loop] == nil {
			blocks[loop] = &ir.Block{Range: loop.Range}
		}
		return blocks[loop]
	}
	for _, n := range order {
		b := block(l.of(n))
		switch {
		case n.Op == ir.Alloc:
			if l.Private(n) {
				b = block(l.owners[n])
			}
			b.Allocs = append(b.Allocs, n)
		case n.Op == ir.End:
			b.Items = append(b.Items, ir.Item{Loop: block(l.loops[n.Args[len(n.Args)-1]])})
		case n.Op.Listed():
			b.Items = append(b.Items, ir.Item{Node: n, DrawnIn: l.drawn[n.ID] != nil})
		}
	}
	return &ir.Listing{Buffers: buffers, Root: block(l.top)}
}

// withEnclosingLoops adds to the roots the end of each loop that something beneath them is drawn into, and returns them
// with all that lies beneath them.
func (l *Layout) withEnclosingLoops(roots []*ir.Node) (all, nodes []*ir.Node) {
	added := map[*Loop]bool{l.top: true}
	for all = slices.Clone(roots); ; {
		nodes = ir.PostOrder(all, nil)
		before := len(all)
		for _, n := range nodes {
			for loop := l.drawn[n.ID]; loop != nil && !added[loop]; loop = loop.Parent {
				all, added[loop] = append(all, loop.End), true
			}
		}
		if len(all) == before {
			return all, nodes
		}
	}
}

// order sorts nodes, which are all that lies beneath the roots, so that the items of each loop are in running order.
func (l *Layout) order(roots, nodes []*ir.Node) ([]*ir.Node, *ir.Error) {
	if !slices.ContainsFunc(roots, func(n *ir.Node) bool { return n.Has(ir.HasStore) }) {
		return nodes, nil
	}
	before := l.constraints(nodes)
	order := make([]*ir.Node, 0, len(nodes))
	finished := make(map[*ir.Node]bool, len(nodes)) // present but false while a node is on the stack
	stack := []frame{{rest: roots}}
	for {
		top := &stack[len(stack)-1]
		switch {
		case len(top.rest) > 0:
			next := top.rest[0]
			top.rest = top.rest[1:]
			if done, seen := finished[next]; !seen {
				finished[next] = false
				stack = append(stack, frame{next, before[next]})
			} else if !done {
				return nil, cycleError(stack, next)
			}
		case top.node == nil:
			return order, nil
		default:
			finished[top.node] = true
			order = append(order, top.node)
			stack = stack[:len(stack)-1]
		}
	}
}

type frame struct {
	node *ir.Node
	rest []*ir.Node
}

// constraints lists what must come before each node: its operands, and for a store the loads of the version that it
// overwrites. A constraint between nodes of different loops binds the two items that hold them in their common loop.
func (l *Layout) constraints(nodes []*ir.Node) map[*ir.Node][]*ir.Node {
	loads := map[*ir.Node][]*ir.Node{}
	for _, n := range nodes {
		if n.Op == ir.Load {
			loads[n.Version()] = append(loads[n.Version()], n)
		}
	}
	before := make(map[*ir.Node][]*ir.Node, len(nodes))
	require := func(first, then *ir.Node) {
		shared := common(l.of(first), l.of(then))
		item := l.item(then, shared)
		if held := l.item(first, shared); held != item {
			first, then = held, item
		}
		// Otherwise then is the end of the loop that holds first, and the constraint leads the search into its body.
		before[then] = append(before[then], first)
	}
	for _, n := range nodes {
		for _, operand := range n.Operands() {
			require(operand, n)
		}
		if n.Op == ir.Store {
			for _, load := range loads[n.Version()] {
				require(load, n)
			}
		}
	}
	return before
}

// item returns n if it runs directly in outer, and otherwise the end of the loop in outer that holds it.
func (l *Layout) item(n *ir.Node, outer *Loop) *ir.Node {
	if own := l.of(n); own != outer {
		return own.ancestor(outer.depth + 1).End
	}
	return n
}

// cycleError blames the store or loop on the cycle that comes last in the file.
func cycleError(stack []frame, repeated *ir.Node) *ir.Error {
	blamed := repeated
	for _, f := range stack[slices.IndexFunc(stack, func(f frame) bool { return f.node == repeated }):] {
		if f.node.Op.IsEffect() && (!blamed.Op.IsEffect() || f.node.Pos.Line > blamed.Pos.Line) {
			blamed = f.node
		}
	}
	return ir.Errorf(blamed.Pos, "no order exists for %%%s: a load that it needs, or that needs it, would read a version of memory that is already overwritten", blamed.Name).
		WithHint("every load of a version runs before the store into it, and a loop runs as one item; load the old values whole, outside the loop")
}
