package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Literal spells a constant so that it reads back with the same type and bits, or as some NaN.
func Literal(dtype DType, bits uint32) string {
	switch dtype {
	case Bool:
		return strconv.FormatBool(bits != 0)
	case I32:
		return strconv.Itoa(int(int32(bits)))
	}
	v := float64(math.Float32frombits(bits))
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))
	}
	text := strconv.FormatFloat(v, 'g', -1, 32)
	// A literal is read as a double and then rounded again, which can miss by a place where one rounding would not.
	if back, _ := strconv.ParseFloat(text, 64); float64(float32(back)) != v {
		text = strconv.FormatFloat(v, 'g', -1, 64)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// Statement spells what follows the = in a statement that defines n. It prints literals in place, and asks name for
// what to call any other operand, without the %.
func (n *Node) Statement(name func(*Node) string) string {
	words := []string{n.Op.String()}
	for _, arg := range n.Args {
		if arg.Op == Const {
			words = append(words, Literal(arg.DType, arg.Bits))
		} else {
			words = append(words, "%"+name(arg))
		}
	}
	if attributes := n.attributes(); attributes != "" {
		words = append(words, attributes)
	}
	return strings.Join(words, " ")
}

func (n *Node) attributes() string {
	switch n.Op {
	case Const:
		return Literal(n.DType, n.Bits)
	case Param:
		if len(n.Shape) > 0 {
			return fmt.Sprintf("%d dtype=%v shape=%v", n.Slot, n.DType, n.Shape)
		}
		return fmt.Sprintf("%d dtype=%v", n.Slot, n.DType)
	case Cast, Bitcast:
		return fmt.Sprintf("dtype=%v", n.DType)
	case Reshape, Expand, Shrink, View:
		return fmt.Sprintf("shape=%v", n.Shape)
	case Permute:
		return fmt.Sprintf("order=%v", n.Ints)
	case Pad:
		return fmt.Sprintf("pads=%v", n.Ints)
	case Reduce:
		return fmt.Sprintf("op=%v pop=%d", n.Fold, n.Pop)
	case Buffer:
		return fmt.Sprintf("%d dtype=%v slot=%d", n.Shape[0], n.DType, n.Slot)
	case Alloc:
		return fmt.Sprintf("%d dtype=%v", n.Shape[0], n.DType)
	case Range:
		return [...]string{AxisUpcast: "axis=upcast", AxisThread: "axis=thread"}[n.Axis]
	}
	return ""
}

// String prints the listing in running order, with loops indented and each node named by its ID.
func (s *Listing) String() string {
	p := listingPrinter{printed: map[*Node]bool{}}
	for _, buffer := range s.Buffers {
		p.node(buffer, "")
	}
	p.block(s.Root, "")
	return p.text.String()
}

type listingPrinter struct {
	text    strings.Builder
	printed map[*Node]bool
}

func (p *listingPrinter) block(b *Block, indent string) {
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
func (p *listingPrinter) node(n *Node, indent string) {
	unprintedView := func(m *Node) bool { return m == n || m.Op == View && !p.printed[m] }
	for _, m := range PostOrder([]*Node{n}, unprintedView) {
		p.printed[m] = true
		fmt.Fprintf(&p.text, "%s%%%s = %s\n", indent, numbered(m), m.Statement(numbered))
	}
}

func numbered(n *Node) string {
	if n.Op == After {
		n = n.Storage
	}
	return fmt.Sprintf("%s_%d", n.Name, n.ID)
}
