package check

import (
	"encoding/binary"

	"github.com/uirjit/uirjit/compiler/internal/datafile"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Contents is what a buffer is declared to hold: the bytes of its data=, or else the file of its url=.
type Contents struct {
	Bytes []byte
	File  *datafile.File
	Pos   ir.Pos // of the attribute's value
}

func (s *statement) alloc() *ir.Node {
	return s.graph.Make(ir.Node{Op: ir.Alloc, Shape: ir.Shape{size(s.Operands[0])}, DType: s.dtype()})
}

func (s *statement) buffer() *ir.Node {
	n := s.graph.Make(ir.Node{Op: ir.Buffer, Shape: ir.Shape{size(s.Operands[0])}, DType: s.dtype(), Slot: number(s.word("slot"))})
	if other := s.slots[n.Slot]; other != nil {
		refuse(s.attributeError("slot", "slot %d already belongs to %%%s on line %d", n.Slot, other.Name, other.Pos.Line))
	}
	switch {
	case s.given("data") && s.given("url"):
		refuse(s.attributeError("url", "a buffer takes data= or url=, not both"))
	case s.given("sha256") && !s.given("url"):
		refuse(s.attributeError("sha256", "sha256= goes only with url="))
	case s.given("data"):
		s.Contents[n] = s.data(n)
	case s.given("url"):
		s.Contents[n] = s.file(n)
	}
	s.slots[n.Slot] = n
	s.Buffers = append(s.Buffers, n)
	return n
}

func (s *statement) data(buffer *ir.Node) Contents {
	attribute := s.attribute("data")
	items := attribute.List
	if !attribute.IsList {
		items = []syntax.Token{attribute.Value}
	}
	bytes := make([]byte, 0, len(items)*buffer.DType.Size())
	for _, item := range items {
		dtype, bits, err := item.Literal()
		refuse(err)
		if dtype != buffer.DType {
			err := ir.Errorf(item.Pos, "%s is %v, but the buffer holds %v", syntax.Abridge(item.Text), dtype, buffer.DType)
			if dtype == ir.I32 && buffer.DType == ir.F32 {
				err.WithHint("write %s.0 for an f32", syntax.Abridge(item.Text))
			}
			refuse(err)
		}
		if dtype == ir.Bool {
			bytes = append(bytes, byte(bits))
		} else {
			bytes = binary.LittleEndian.AppendUint32(bytes, bits)
		}
	}
	if len(items) != buffer.Shape[0] {
		refuse(s.attributeError("data", "data= has %d values, but the buffer has %d elements", len(items), buffer.Shape[0]))
	}
	return Contents{Bytes: bytes, Pos: attribute.Value.Pos}
}

func (s *statement) file(buffer *ir.Node) Contents {
	url := s.word("url")
	if err := datafile.CheckURL(url.Text); err != nil {
		refuse(s.attributeError("url", "%v", err))
	}
	if !s.given("sha256") {
		refuse(s.errorf("url= needs sha256=").WithHint("sha256sum prints it"))
	}
	hash := s.word("sha256").Text
	if err := datafile.CheckHash(hash); err != nil {
		refuse(s.attributeError("sha256", "%v", err))
	}
	return Contents{File: &datafile.File{URL: url.Text, SHA256: hash, Size: int64(buffer.Bytes())}, Pos: url.Pos}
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
	if other := s.stores[version]; other != nil && other != n {
		refuse(s.errorf("%%%s on line %d already stores into the version %%%s", other.Name, other.Pos.Line, version.Name).
			WithHint("store into the next version: after %%%s %%%s", version.Name, other.Name))
	}
	s.stores[version] = n
	return n
}

func (s *statement) after() *ir.Node {
	m := s.operand(0, func(op ir.Op) bool { return op.IsMemory() && op != ir.View }, "a buffer, an alloc or an after")
	effect := s.effect(1)
	var versions []*ir.Node
	if effect.Op == ir.Store {
		versions = append(versions, effect.Version())
	} else if versions = s.landingsOf(effect)[m.Storage]; len(versions) == 0 {
		refuse(s.operandError(1, "lists no store into %%%s", m.Storage.Name).
			WithHint("name the store, or the inner loop that holds it, among the effects of the end"))
	}
	for _, version := range versions {
		if version != m {
			refuse(s.operandError(0, "is not the version that %s stores into, which is %%%s", s.spelling(1), version.Name))
		}
	}
	return s.graph.Op(ir.After, m, effect)
}

// checkStoresSequenced refuses a store that lies beneath no after.
func (c *checker) checkStoresSequenced() *ir.Error {
	sequenced := make([]bool, len(c.written))
	var first *ir.Node
	for id := len(c.written) - 1; id >= 0; id-- {
		n := c.written[id]
		if sequenced[id] || n.Op == ir.After {
			for _, operand := range n.Args {
				sequenced[operand.ID] = true
			}
		} else if n.Op == ir.Store {
			first = n
		}
	}
	if first == nil {
		return nil
	}
	err := ir.Errorf(first.Pos, "the store %%%s lies beneath no after, so it would never run", first.Name)
	if len(first.Open) > 0 {
		return err.WithHint("close its loops with end, and name the outermost end in an after")
	}
	return err.WithHint("add %%next = after %%%s %%%s", first.Version().Name, first.Name)
}
