package interp

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

const (
	// smallTensor is the number of elements up to which a value is never worth deferring.
	smallTensor = 1 << 16
	// maxDeferredCost bounds the work that each reader of a deferred value repeats for an element.
	maxDeferredCost = 32
)

// elementwise computes a shaped elementwise op, unless the result would dwarf its operands. That is a broadcast product
// or the like, and the reduce that follows it can fold it in pieces.
func (m *machine) elementwise(o operation, operands []*tensor) *tensor {
	t := &tensor{shape: operands[0].shape, operation: o, operands: operands}
	distinct := t.distinctShape()
	if o.fault != nil {
		a, b, _ := three(operands)
		m.scan(func(_ int, rows [][]uint32) {
			for i := range rows[0] {
				m.guard(o, rows[0][i], rows[1][i])
			}
		}, a.window(nil, distinct), b.window(nil, distinct))
	}
	outgrown := func(view *tensor) bool { return 2*view.distinctShape().Size() <= distinct.Size() }
	if distinct.Size() > smallTensor && t.cost() <= maxDeferredCost && all(t.views(nil), outgrown) {
		return t
	}
	return m.compute(t)
}

func all(views []*tensor, holds func(*tensor) bool) bool {
	return !slices.ContainsFunc(views, func(view *tensor) bool { return !holds(view) })
}

// move evaluates a shaped op that is neither elementwise nor a reduce, given its first operand.
func (m *machine) move(n *ir.Node, x *tensor, offsets []*cell) *tensor {
	switch n.Op {
	case ir.Reshape:
		return m.reshape(x, n.Shape)
	case ir.Permute:
		return x.permuted(n.Ints)
	case ir.Expand:
		return x.expanded(n.Shape)
	case ir.Pad:
		return m.pad(x, n)
	case ir.Stage:
		return x
	}
	start := make([]int, len(offsets))
	for axis, offset := range offsets {
		start[axis] = m.index(offset, x.shape[axis])
	}
	return x.window(start, n.Shape)
}

func (m *machine) index(offset *cell, extent int) int {
	i := int(int32(offset.word))
	if i < 0 || i >= extent {
		m.fail(fmt.Sprintf("the index %d is out of range for an axis of %d", i, extent))
	}
	return i
}

func (m *machine) reshape(x *tensor, shape ir.Shape) *tensor {
	if view := x.reshaped(shape); view != nil {
		return view
	}
	return dense(shape, m.flatten(x))
}

func (m *machine) pad(x *tensor, n *ir.Node) *tensor {
	padded := dense(n.Shape, m.allocate(n.Shape.Size()))
	m.spend(len(padded.words))
	m.scan(func(at int, rows [][]uint32) {
		for row := rows[0]; len(row) > 0; {
			target, run := 0, len(row)
			for axis, rest := len(x.shape)-1, at; axis >= 0; axis-- {
				i := rest % x.shape[axis]
				if axis == len(x.shape)-1 {
					run = min(run, x.shape[axis]-i)
				}
				target += (n.Ints[2*axis] + i) * padded.strides[axis]
				rest /= x.shape[axis]
			}
			copy(padded.words[target:], row[:run])
			row, at = row[run:], at+run
		}
	}, x)
	return padded
}

func (m *machine) stack(n *ir.Node, items []*cell) *tensor {
	words := m.allocate(n.Shape.Size())
	m.spend(len(items))
	for i, item := range items {
		if item.tensor == nil {
			words[i] = item.word
		} else {
			m.copyInto(words[i*len(words)/len(items):], item.tensor)
		}
	}
	return dense(n.Shape, words)
}

// reduce reads x in row-major order, which meets the terms of each total in the order that they are to be folded in.
func (m *machine) reduce(n *ir.Node, o operation, x *tensor) *tensor {
	totals := m.allocate(n.Shape.Size())
	m.scan(func(at int, rows [][]uint32) {
		row := rows[0]
		if at < len(totals) { // a fold starts from its first term
			started := copy(totals[at:], row)
			row, at = row[started:], at+started
		}
		if len(totals) == 1 {
			total := totals[0]
			for _, term := range row {
				total = o.apply(total, term, 0)
			}
			totals[0] = total
			return
		}
		for at %= len(totals); len(row) > 0; at = 0 {
			run := totals[at:min(at+len(row), len(totals))]
			o.rows(run, run, row, row)
			row = row[len(run):]
		}
	}, m.inReadingOrder(x))
	return dense(n.Shape, totals)
}

// inReadingOrder copies each strided view that a scan of t would pass over many times, such as the transposed operand
// of a matmul, so that it is gathered only once.
func (m *machine) inReadingOrder(t *tensor) *tensor {
	if !t.deferred() {
		return t
	}
	const manyTimes = 4
	result := *t
	result.operands = slices.Clone(t.operands)
	for i, operand := range t.operands {
		switch {
		case operand.deferred():
			result.operands[i] = m.inReadingOrder(operand)
		case operand.strides[len(t.shape)-1] > 1 && operand.distinctShape().Size()*manyTimes <= t.shape.Size():
			result.operands[i] = m.compute(operand)
		}
	}
	return &result
}

// assert notes the first element in which a and b differ. In a loop, only its last iteration counts.
func (m *machine) assert(n *ir.Node, a, b *tensor) {
	m.failure = nil
	dtype := n.Args[0].DType
	distinct := (&tensor{shape: a.shape, operands: []*tensor{a, b}}).distinctShape()
	m.scan(func(at int, rows [][]uint32) {
		for i, x := range rows[0] {
			y := rows[1][i]
			if m.failure != nil || Same(dtype, x, y) || dtype == ir.F32 && float(x) == float(y) {
				continue
			}
			index := make([]int, len(distinct))
			for axis, rest := len(index)-1, at+i; axis >= 0; axis-- {
				index[axis], rest = rest%distinct[axis], rest/distinct[axis]
			}
			m.failure = &AssertFailure{Node: n, Index: index, Left: x, Right: y}
		}
	}, a.window(nil, distinct), b.window(nil, distinct))
}

// Same reports whether two elements have the same bits, any NaN matching any NaN.
func Same(dtype ir.DType, a, b uint32) bool {
	return a == b || dtype == ir.F32 && float(a) != float(a) && float(b) != float(b)
}
