package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Spell writes what follows the = in a statement that defines n. It prints literals in place, and asks name for what to
// call any other operand, without the %.
func Spell(e *edition.Edition, n *ir.Node, name func(*ir.Node) string) string {
	operands := make([]string, len(n.Args))
	for i, arg := range n.Args {
		if arg.Op == ir.Const {
			operands[i] = ir.Literal(arg.DType, arg.Bits)
		} else {
			operands[i] = "%" + name(arg)
		}
	}
	switch {
	case n.Op == ir.Const:
		return e.Spell(e.Word(n.Op), []string{ir.Literal(n.DType, n.Bits)}, edition.Fields{})
	case n.Op == ir.Stack && e.FreeForm:
		return "[" + strings.Join(operands, " ") + "]"
	}
	return e.Spell(e.Word(n.Op), operands, fieldsOf(n))
}

// fieldsOf gives more than any one statement needs. Its form picks among them.
func fieldsOf(n *ir.Node) edition.Fields {
	fields := edition.Fields{
		edition.Size:  strconv.Itoa(n.Shape.Size()),
		edition.Slot:  strconv.FormatInt(n.Slot, 10),
		edition.DType: n.DType.String(),
		edition.Shape: n.Shape.String(),
		edition.Order: fmt.Sprint(n.Ints),
		edition.Pads:  fmt.Sprint(n.Ints),
		edition.Fold:  n.Fold.String(),
		edition.Pop:   strconv.Itoa(n.Pop),
		edition.Axis:  [...]string{ir.AxisUpcast: "upcast", ir.AxisThread: "thread"}[n.Axis],
	}
	if n.Op == ir.Param && n.Ints != nil {
		fields[edition.Limits] = fmt.Sprintf("[%s %s]", ir.Literal(n.DType, uint32(n.Ints[0])), ir.Literal(n.DType, uint32(n.Ints[1])))
	}
	return fields
}

// SpellListing prints a listing in running order, with loops indented and each node named by its ID.
func SpellListing(e *edition.Edition, listing *ir.Listing) string {
	p := listingPrinter{edition: e, printed: map[*ir.Node]bool{}}
	for _, buffer := range listing.Buffers {
		p.node(buffer, "")
	}
	p.block(listing.Root, "")
	return p.text.String()
}

type listingPrinter struct {
	edition *edition.Edition
	text    strings.Builder
	printed map[*ir.Node]bool
}

func (p *listingPrinter) block(b *ir.Block, indent string) {
	for _, alloc := range b.Allocs {
		p.node(alloc, indent)
	}
	for _, item := range b.Items {
		if item.Loop == nil {
			p.node(item.Node, indent)
			continue
		}
		p.node(item.Loop.Range, indent)
		p.block(item.Loop, indent+"  ")
	}
}

// node prints n after the views that it is built on, which no block lists.
func (p *listingPrinter) node(n *ir.Node, indent string) {
	unprintedView := func(m *ir.Node) bool { return m == n || m.Op == ir.View && !p.printed[m] }
	for _, m := range ir.PostOrder([]*ir.Node{n}, unprintedView) {
		p.printed[m] = true
		fmt.Fprintf(&p.text, "%s%%%s = %s\n", indent, numbered(m), Spell(p.edition, m, numbered))
	}
}

func numbered(n *ir.Node) string {
	if n.Op == ir.After {
		n = n.Storage
	}
	return fmt.Sprintf("%s_%d", n.Name, n.ID)
}
