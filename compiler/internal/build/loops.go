package build

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// maxUpcast is the longest loop that axis=upcast may unroll.
const maxUpcast = 32

func (s *statement) loopRange() *ir.Node {
	s.closed(0)
	n := ir.Node{Op: ir.Range, DType: ir.I32, Args: []*ir.Node{s.scalar(0)}, Axis: s.Axis}
	if bound := n.Args[0]; n.Axis == ir.AxisUpcast && (bound.Op != ir.Const || bound.Int() < 1 || bound.Int() > maxUpcast) {
		ir.Refuse(s.operandError(0, "is not a literal from 1 to %d, as the bound of an upcast loop must be", maxUpcast))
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
		ir.Refuse(s.operandError(last, "is open in none of the effects of this end"))
	}
	n := s.graph.Op(ir.End, append(effects, r)...)
	if other := s.Ends[r]; other != nil && other != n {
		ir.Refuse(s.operandError(last, "is already closed by %%%s on line %d", other.Name, other.Pos.Line).
			WithHint("list all the effects in one end, or give each loop its own range"))
	}
	s.Ends[r] = n
	return n
}

// landings gives, for each storage that a loop lists a store into, the versions from before the loop that those stores
// build on. An after can follow the loop only if there is just one.
type landings map[*ir.Node][]*ir.Node

func (b *Builder) landingsOf(end *ir.Node) landings {
	if found := b.landings[end]; found != nil {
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
	b.graph.Spend(len(seen))
	b.landings[end] = found
	return found
}
