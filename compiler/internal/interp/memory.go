package interp

import "github.com/uirjit/uirjit/compiler/internal/ir"

// storage is a buffer or an alloc: bools if that is its dtype, and otherwise words.
type storage struct {
	words []uint32
	bools []byte
}

func (m *machine) storage(n *ir.Node) *storage {
	s := m.storages[n]
	if s != nil {
		return s
	}
	s = new(storage)
	switch {
	case n.Op == ir.Alloc && n.DType == ir.Bool:
		s.bools = make([]byte, n.Shape[0])
	case n.Op == ir.Alloc:
		s.words = make([]uint32, n.Shape[0])
	case n.DType == ir.Bool:
		s.bools = m.Buffers[n]
	default:
		s.words = elements[uint32](m.Buffers[n])
	}
	m.storages[n] = s
	return s
}

func (s *storage) get(i int) uint32 {
	if s.bools != nil {
		return truth(s.bools[i] != 0)
	}
	return s.words[i]
}

func (s *storage) put(i int, w uint32) {
	if s.bools != nil {
		s.bools[i] = byte(w)
	} else {
		s.words[i] = w
	}
}

// address is the offsets along a chain of views.
type address []*cell

func (m *machine) address(access *ir.Node) address {
	var a address
	for view := access.Args[0]; view.Op == ir.View; view = view.Args[0] {
		a = append(a, m.cell(view.Args[1]))
	}
	return a
}

func (a address) start() int {
	start := 0
	for _, offset := range a {
		start += int(offset.word)
	}
	return start
}

func (m *machine) load(n *ir.Node) func() {
	out, from, at := m.cell(n), m.storage(n.Storage), m.address(n)
	switch {
	case len(n.Shape) == 0:
		return func() { out.word = from.get(at.start()) }
	case from.words != nil && !m.written[n.Storage]: // what never changes is its own snapshot
		return func() {
			out.tensor = dense(n.Shape, from.words)
			out.tensor.offset = at.start()
		}
	}
	return func() {
		m.running = n
		snapshot, start := m.allocate(n.Shape[0]), at.start()
		m.spend(len(snapshot))
		for i := range snapshot {
			snapshot[i] = from.get(start + i)
		}
		out.tensor = dense(n.Shape, snapshot)
	}
}

func (m *machine) store(n *ir.Node) func() {
	value, to, at := m.cell(n.Args[1]), m.storage(n.Storage), m.address(n)
	if len(n.Args[1].Shape) == 0 {
		return func() { to.put(at.start(), value.word) }
	}
	return func() {
		start := at.start()
		m.scan(func(position int, rows [][]uint32) {
			for i, w := range rows[0] {
				to.put(start+position+i, w)
			}
		}, value.tensor)
	}
}
