package written

import "github.com/uirjit/uirjit/compiler/internal/ir"

// Size counts the nodes, reachable or not, and their operands.
func (g *Graph) Size() (nodes, edges int) {
	for _, n := range g.nodes {
		edges += len(n.args)
	}
	return len(g.nodes), edges
}

// Cost is what week 1 charges for evaluating a statement, or most if it is more than that. The program must be valid in
// the language of that week, where only a stack has a shape of its own.
func (g *Graph) Cost(name string, most int) int {
	elements := make([]int, len(g.nodes))
	own := make([]int, len(g.nodes))
	total := func(root *node) (sum int) {
		for id, reached := range g.beneath(root, false) {
			if reached {
				sum = min(sum+own[id], most)
			}
		}
		return sum
	}
	for _, n := range g.nodes {
		elements[n.id] = 1
		switch op := n.form.Op; {
		case op == ir.Stack:
			elements[n.id] = max(len(n.args), 1)
			own[n.id] = elements[n.id]
		case op.Elementwise():
			elements[n.id] = elements[n.args[0].id]
			own[n.id] = elements[n.id]
		case op == ir.Index:
			own[n.id] = 1
		case op == ir.Call:
			own[n.id] = 1 + total(n.args[0])
		}
	}
	return total(g.names[name])
}
