package interp

import (
	"cmp"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Substitute is another meaning for one node, which a caller may give through Options.Substitute.
type Substitute struct {
	// Nodes are evaluated in order, and the last gives the value. They may read any value that precedes the original.
	Nodes []*ir.Node
	// Changed is the one of them whose meaning the fields below give; by default the last.
	Changed *ir.Node
	// Element, if not nil, is the operation of a node that is elementwise or a reduce.
	Element func(a, b, c uint32) uint32
	// Fold, if not nil, gives each total of a reduce from the terms of each of its Args. It may
	// overwrite the terms. Step is Element, or else the reduce's own operation.
	Fold func(step func(a, b uint32) uint32, terms [][]uint32) uint32
	// Source, if not nil, gives for each element the element of its operand that it copies, both in
	// row-major order.
	Source func(index int) int
}

// substitute translates s in place of n.
func (m *machine) substitute(n *ir.Node, s *Substitute) {
	last := s.Nodes[len(s.Nodes)-1]
	m.cells[last] = m.cell(n)
	for _, node := range s.Nodes {
		if node == cmp.Or(s.Changed, last) {
			m.translateChanged(node, s)
		} else {
			m.translateNode(node)
		}
	}
}

func (m *machine) translateChanged(n *ir.Node, s *Substitute) {
	switch {
	case s.Fold != nil:
		operands := m.cellsOf(n.Args)
		m.emitValue(n, func() *tensor { return m.reduceBy(n, s, tensorsIn(operands)) })
	case s.Source != nil:
		operand := m.cell(n.Args[0])
		m.emitValue(n, func() *tensor {
			from, to := m.flatten(operand.tensor), m.allocate(n.Shape.Size())
			for i := range to {
				to[i] = from[s.Source(i)]
			}
			return dense(n.Shape, to)
		})
	case s.Element != nil:
		m.translateOperation(n, operation{apply: s.Element})
	default:
		m.translateNode(n)
	}
}

// reduceBy gathers the terms of one total after another, and hands each lot to the substitute.
func (m *machine) reduceBy(n *ir.Node, s *Substitute, operands []*tensor) *tensor {
	shape := operands[0].shape
	order := make([]int, len(shape))
	for k := range order {
		order[k] = (k + n.Pop) % len(order)
	}
	count, terms := shape[:n.Pop].Size(), make([][]uint32, len(operands))
	for i, operand := range operands {
		operands[i], terms[i] = m.inReadingOrder(operand.permuted(order)), m.allocate(count)
	}
	totals, apply := m.allocate(n.Shape.Size()), operationOf(n).apply
	if s.Element != nil {
		apply = s.Element
	}
	step := func(a, b uint32) uint32 { return apply(a, b, 0) }
	m.scan(func(at int, rows [][]uint32) {
		for from, copied := 0, 0; from < len(rows[0]); from += copied {
			for i, row := range rows {
				copied = copy(terms[i][at%count:], row[from:])
			}
			if at += copied; at%count == 0 {
				totals[at/count-1] = s.Fold(step, terms)
			}
		}
	}, operands...)
	return dense(n.Shape, totals)
}
