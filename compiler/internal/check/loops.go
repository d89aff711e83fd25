package check

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/place"
)

// maxUpcast is the longest loop that axis=upcast may unroll.
const maxUpcast = 32

func (s *statement) loopRange() *ir.Node {
	s.closed(0)
	n := ir.Node{Op: ir.Range, DType: ir.I32, Args: []*ir.Node{s.scalar(0)}}
	if s.given("axis") {
		n.Axis = [...]ir.Axis{ir.AxisLoop, ir.AxisUpcast, ir.AxisThread}[s.choice("axis", "loop", "upcast", "thread")]
	}
	if bound := n.Args[0]; n.Axis == ir.AxisUpcast && (bound.Op != ir.Const || bound.Int() < 1 || bound.Int() > maxUpcast) {
		refuse(s.operandError(0, "is not a literal from 1 to %d, as the bound of an upcast loop must be", maxUpcast))
	}
	return s.graph.Make(n)
}

func (s *statement) end() *ir.Node {
	last := len(s.Operands) - 1
	effects := make([]*ir.Node, last)
	for i := range effects {
		effects[i] = s.effect(i)
	}
	r := s.operand(last, func(op ir.Op) bool { return op == ir.Range }, "a range")
	if !slices.ContainsFunc(effects, func(effect *ir.Node) bool { return effect.DependsOn(r) }) {
		refuse(s.operandError(last, "is open in none of the effects of this end"))
	}
	n := s.graph.Op(ir.End, append(effects, r)...)
	if other := s.ends[r]; other != nil && other != n {
		refuse(s.operandError(last, "is already closed by %%%s on line %d", other.Name, other.Pos.Line).
			WithHint("list all the effects in one end, or give each loop its own range"))
	}
	s.ends[r] = n
	return n
}

// landings gives, for each storage that a loop lists a store into, the versions from before the loop that those stores
// build on. An after can follow the loop only if there is just one.
type landings map[*ir.Node][]*ir.Node

func (c *checker) landingsOf(end *ir.Node) landings {
	if found := c.landings[end]; found != nil {
		return found
	}
	r := end.Args[len(end.Args)-1]
	found := landings{}
	seen := map[*ir.Node]bool{}
	for pending := []*ir.Node{end}; len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[n] {
			continue
		}
		seen[n] = true
		switch {
		case n.Op == ir.End:
			pending = append(pending, n.Args[:len(n.Args)-1]...)
		case n.Op == ir.Store:
			pending = append(pending, n.Version())
		case n.DependsOn(r):
			pending = append(pending, n.Args[0])
		default:
			found[n.Storage] = append(found[n.Storage], n)
		}
	}
	c.graph.Spend(len(seen))
	c.landings[end] = found
	return found
}

// checkLoopsClosed refuses a range that is open in a store, and so in any after of it, and has no end.
func (c *checker) checkLoopsClosed() *ir.Error {
	for _, n := range c.written {
		if n.Op != ir.Store {
			continue
		}
		for _, r := range n.Open {
			if c.ends[r] == nil {
				return ir.Errorf(n.Pos, "the store %%%s depends on the range %%%s, which no end closes", n.Name, r.Name).
					WithHint("add %%loop = end %%%s %%%s, and name %%loop in the after", n.Name, r.Name)
			}
		}
	}
	return nil
}

// layOut places all that lies beneath the statements that have no open range, whether an output needs them or not.
func (c *checker) layOut() (err *ir.Error) {
	var roots []*ir.Node
	for _, n := range c.statements {
		if len(n.Open) > 0 || !n.Has(ir.HasMemory) {
			continue
		}
		if n, err = c.lazy.Inline(n); err != nil {
			return err
		}
		roots = append(roots, n)
	}
	c.layout, err = place.New(roots)
	return err
}
