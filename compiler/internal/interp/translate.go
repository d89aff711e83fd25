package interp

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// translate appends the instructions of one item to m.code.
func (m *machine) translate(item ir.Item) {
	if item.Loop != nil {
		m.loop(item.Loop)
		return
	}
	if m.Substitute != nil {
		if s := m.Substitute(item.Node); s != nil {
			m.substitute(item.Node, s)
			return
		}
	}
	m.translateNode(item.Node)
}

func (m *machine) translateNode(n *ir.Node) {
	switch {
	case n.Op == ir.Load:
		m.load(n)
	case n.Op == ir.Store:
		m.store(n)
	case n.Op == ir.Assert:
		a, b := m.cell(n.Args[0]), m.cell(n.Args[1])
		m.emitCall(func() { m.assert(n, a.value(), b.value()) })
	case isArithmetic(n):
		m.arithmetic(n)
	case n.Op.Elementwise() || n.Op == ir.Reduce:
		m.translateOperation(n, operationOf(n))
	case n.Op == ir.Index && len(n.Shape) == 0:
		m.element(n)
	default:
		m.emitValue(n, m.shaped(n))
	}
}

// isArithmetic reports whether n is a scalar add or mul of numbers, which cannot fail and has an opcode.
func isArithmetic(n *ir.Node) bool {
	return len(n.Shape) == 0 && (n.Op == ir.Add || n.Op == ir.Mul) && (n.DType == ir.I32 || n.DType == ir.F32)
}

// arithmetic emits an add or a mul. An add of a product reads the factors itself, which saves an instruction.
func (m *machine) arithmetic(n *ir.Node) {
	x, y := n.Args[0], n.Args[1]
	if y.Op == ir.Mul { // both ops commute
		x, y = y, x
	}
	in := instruction{opcode: opMulAddI32, out: m.word(n)}
	switch isFloat := n.DType == ir.F32; {
	case n.Op == ir.Add && x.Op == ir.Mul && (m.Substitute == nil || m.Substitute(x) == nil):
		if in.a, in.b, in.c = m.word(x.Args[0]), m.word(x.Args[1]), m.word(y); isFloat {
			in.opcode = opMulAddF32
		}
	case n.Op == ir.Add && isFloat:
		in.opcode, in.a, in.b = opAddF32, m.word(x), m.word(y)
	case isFloat:
		in.opcode, in.a, in.b = opMulF32, m.word(x), m.word(y)
	case n.Op == ir.Add:
		in.a, in.b, in.c = m.word(x), new(uint32(1)), m.word(y)
	default:
		in.a, in.b, in.c = m.word(x), m.word(y), new(uint32(0))
	}
	m.emit(in)
}

func (m *machine) word(n *ir.Node) *uint32 { return &m.cell(n).word }

func (m *machine) emit(in instruction) { m.code = append(m.code, in) }

func (m *machine) emitCall(call func()) { m.emit(instruction{opcode: opCall, call: call}) }

// emitValue sets the cell of n to what evaluate returns.
func (m *machine) emitValue(n *ir.Node, evaluate func() *tensor) {
	out := m.cell(n)
	m.emitCall(func() {
		if n.Op == ir.Reshape && out.mentions == 1 {
			return // nothing reads it
		}
		m.running = n
		m.set(out, evaluate())
	})
}

func (m *machine) cellsOf(nodes []*ir.Node) []*cell {
	cells := make([]*cell, len(nodes))
	for i, n := range nodes {
		cells[i] = m.cell(n)
	}
	return cells
}

// loop translates a body from its last item to its first. The users of a value come after it in the same body, so
// arithmetic that has no cell by its turn was taken into their instructions, and is left out.
func (m *machine) loop(b *ir.Block) {
	before, pieces := m.code, make([][]instruction, len(b.Items))
	for i, item := range slices.Backward(b.Items) {
		if n := item.Node; n == nil || !isArithmetic(n) || m.cells[n] != nil {
			m.code = nil
			m.translate(item)
			pieces[i] = m.code
		}
	}
	m.code = nil
	for _, alloc := range b.Allocs {
		private := m.storage(alloc)
		m.emitCall(func() {
			clear(private.words)
			clear(private.bools)
		})
	}
	body := append(m.code, slices.Concat(pieces...)...)
	enter := instruction{opcode: opEnter, out: m.word(b.Range), a: m.word(b.Range.Args[0]), steps: iterationSteps(b), jump: len(body) + 1}
	repeat := enter
	repeat.opcode, repeat.jump = opRepeat, -enter.jump
	m.code = append(append(append(before, enter), body...), repeat)
}

// iterationSteps is what one iteration of a loop costs, apart from its inner loops and the elements of shaped values.
func iterationSteps(b *ir.Block) int {
	steps := 1 + len(b.Items)
	for _, alloc := range b.Allocs {
		steps += alloc.Shape.Size()
	}
	return steps
}

// translateOperation translates an elementwise node or a reduce, whose meaning is o.
func (m *machine) translateOperation(n *ir.Node, o operation) {
	switch {
	case n.Op == ir.Reduce:
		// A fold needs only the order of its terms, so it reads past a reshape, which might have to copy them all.
		operand := n.Args[0]
		if operand.Op == ir.Reshape {
			operand = operand.Args[0]
		}
		terms := m.cell(operand)
		m.emitValue(n, func() *tensor { return m.reduce(n, o, terms.value()) })
	case len(n.Shape) > 0:
		cells := m.cellsOf(n.Args)
		m.emitValue(n, func() *tensor { return m.elementwise(o, tensorsIn(cells)) })
	default:
		m.scalar(n, o)
	}
}

func (m *machine) scalar(n *ir.Node, o operation) {
	a, b, c := three(m.cellsOf(n.Args))
	apply := o.apply
	if o.fault != nil {
		apply = func(a, b, c uint32) uint32 {
			if cause := o.fault(a, b); cause != "" {
				m.stop(&Fault{n, cause})
			}
			return o.apply(a, b, c)
		}
	}
	m.emit(instruction{opcode: opApply, apply: apply, out: &m.cell(n).word, a: &a.word, b: &b.word, c: &c.word})
}

// element translates an index of a single element, which a loop should not have to make a view for.
func (m *machine) element(n *ir.Node) {
	out, args := m.cell(n), m.cellsOf(n.Args)
	m.emitCall(func() {
		m.running = n
		x := args[0].value()
		if x.deferred() {
			m.set(out, m.move(n, x, args[1:]))
			return
		}
		at := x.offset
		for axis, offset := range args[1:] {
			at += m.index(offset, x.shape[axis]) * x.strides[axis]
		}
		out.word = x.words[at]
	})
}

// shaped returns how to evaluate a param, a stack or a movement op.
func (m *machine) shaped(n *ir.Node) func() *tensor {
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
