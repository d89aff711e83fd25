package interp

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// translate returns the closure that runs one item.
func (m *machine) translate(item ir.Item) func() {
	n := item.Node
	switch {
	case item.Loop != nil:
		return m.loop(item.Loop)
	case n.Op == ir.Load:
		return m.load(n)
	case n.Op == ir.Store:
		return m.store(n)
	case n.Op.Elementwise() && len(n.Shape) == 0:
		return m.scalar(n)
	case n.Op == ir.Assert:
		a, b := m.cell(n.Args[0]), m.cell(n.Args[1])
		return func() { m.assert(n, a.value(), b.value()) }
	}
	out, evaluate := m.cell(n), m.shaped(n)
	return func() {
		if n.Op == ir.Reshape && out.mentions == 1 {
			return // nothing reads it
		}
		m.running = n
		m.set(out, evaluate())
	}
}

func (m *machine) cellsOf(nodes []*ir.Node) []*cell {
	cells := make([]*cell, len(nodes))
	for i, n := range nodes {
		cells[i] = m.cell(n)
	}
	return cells
}

func (m *machine) loop(b *ir.Block) func() {
	counter, bound := m.cell(b.Range), m.cell(b.Range.Args[0])
	cost := 1 + len(b.Items)
	var body []func()
	for _, alloc := range b.Allocs {
		private := m.storage(alloc)
		cost += alloc.Shape.Size()
		body = append(body, func() {
			clear(private.words)
			clear(private.bools)
		})
	}
	for _, item := range b.Items {
		body = append(body, m.translate(item))
	}
	return func() {
		for i := range int32(bound.word) {
			m.spend(cost)
			counter.word = uint32(i)
			for _, step := range body {
				step()
			}
		}
	}
}

func (m *machine) scalar(n *ir.Node) func() {
	o, operands := m.Mistake.elementwise(n)
	out, apply := m.cell(n), o.apply
	a, b, c := three(m.cellsOf(operands))
	if o.fault == nil {
		return func() { out.word = apply(a.word, b.word, c.word) }
	}
	return func() {
		m.running = n
		m.guard(o, a.word, b.word)
		out.word = apply(a.word, b.word, c.word)
	}
}

func (m *machine) shaped(n *ir.Node) func() *tensor {
	if mistaken := m.mistaken(n); mistaken != nil {
		return mistaken
	}
	if n.Op.Elementwise() {
		o, operands := m.Mistake.elementwise(n)
		cells := m.cellsOf(operands)
		return func() *tensor { return m.elementwise(o, tensorsIn(cells)) }
	}
	if n.Op == ir.Reduce {
		// A fold needs only the order of its terms, so it reads past a reshape, which might have to copy them all.
		operand := n.Args[0]
		if operand.Op == ir.Reshape {
			operand = operand.Args[0]
		}
		o, _ := m.Mistake.elementwise(n)
		terms := m.cell(operand)
		return func() *tensor { return m.reduce(n, o, terms.value()) }
	}
	args := m.cellsOf(n.Args)
	switch n.Op {
	case ir.Param:
		return func() *tensor {
			if m.Params[n.Slot] == nil {
				m.fail(fmt.Sprintf("param %d is evaluated outside a call", n.Slot))
			}
			return dense(n.Shape, m.Params[n.Slot])
		}
	case ir.Stack:
		return func() *tensor { return m.stack(n, args) }
	}
	return func() *tensor { return m.move(n, args[0].value(), args[1:]) }
}

func tensorsIn(cells []*cell) []*tensor {
	tensors := make([]*tensor, len(cells))
	for i, c := range cells {
		tensors[i] = c.tensor
	}
	return tensors
}
