package build

import (
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

func (s *statement) alloc() *ir.Node {
	return s.graph.Make(ir.Node{Op: ir.Alloc, Shape: ir.Shape{s.Size}, DType: s.DType})
}

func (s *statement) buffer() *ir.Node {
	if other := s.slots[s.Slot]; other != nil {
		ir.Refuse(s.fieldError(edition.Slot, "slot %d already belongs to %%%s on line %d", s.Slot, other.Name, other.Pos.Line))
	}
	s.slots[s.Slot] = s.graph.Make(ir.Node{Op: ir.Buffer, Shape: ir.Shape{s.Size}, DType: s.DType, Slot: s.Slot})
	return s.slots[s.Slot]
}

func (s *statement) memory() *ir.Node { return s.operand(0, ir.Op.IsMemory, "memory or a view of it") }

func (s *statement) effect(i int) *ir.Node { return s.operand(i, ir.Op.IsEffect, "a store or an end") }

func (s *statement) load() *ir.Node { return s.graph.Op(ir.Load, s.memory()) }

func (s *statement) store() *ir.Node {
	target, value := s.memory(), s.value(1)
	s.sameDType(0, target, 1, value)
	s.sameShape(0, target, 1, value)
	n := s.graph.Op(ir.Store, target, value)
	version := n.Version()
	if other := s.Stores[version]; other != nil && other != n {
		ir.Refuse(s.errorf("%%%s on line %d already stores into the version %%%s", other.Name, other.Pos.Line, version.Name).
			WithHint("store into the next version: after %%%s %%%s", version.Name, other.Name))
	}
	s.Stores[version] = n
	return n
}

func (s *statement) after() *ir.Node {
	m := s.operand(0, func(op ir.Op) bool { return op.IsMemory() && op != ir.View }, "a buffer, an alloc or an after")
	effect := s.effect(1)
	var versions []*ir.Node
	if effect.Op == ir.Store {
		versions = append(versions, effect.Version())
	} else if versions = s.landingsOf(effect)[m.Storage]; len(versions) == 0 {
		ir.Refuse(s.operandError(1, "lists no store into %%%s", m.Storage.Name).
			WithHint("name the store, or the inner loop that holds it, among the effects of the end"))
	}
	for _, version := range versions {
		if version != m {
			ir.Refuse(s.operandError(0, "is not the version that %s stores into, which is %%%s", s.spelling(1), version.Name))
		}
	}
	n := s.graph.Op(ir.After, m, effect)
	if s.edition.OneOutputChain && len(n.Open) == 0 {
		if other := s.outputs[m]; other != nil && other != n {
			ir.Refuse(s.operandError(0, "already has a next version, %%%s on line %d", other.Name, other.Pos.Line).
				WithHint("outside loops the versions of memory make one chain: build on %%%s", other.Name))
		}
		s.outputs[m] = n
	}
	return n
}
