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

// address is three words whose sum, which wraps as an i32 add does, is where a load or a store starts.
type address [3]*uint32

func (a address) start() int { return int(*a[0] + *a[1] + *a[2]) }

// address sums the offsets along a chain of views. While there is room, it takes an add apart into its operands.
func (m *machine) address(access *ir.Node) address {
	var terms []*ir.Node
	for view := access.Args[0]; view.Op == ir.View; view = view.Args[0] {
		terms = append(terms, view.Args[1])
	}
	a := address{new(uint32), new(uint32), new(uint32)}
	for i := 0; i < len(terms); i++ {
		for terms[i].Op == ir.Add && len(terms) < len(a) {
			terms = append(terms, terms[i].Args[1])
			terms[i] = terms[i].Args[0]
		}
		if i < len(a) {
			a[i] = m.word(terms[i])
			continue
		}
		sum := new(uint32)
		m.emit(instruction{opcode: opMulAddI32, out: sum, a: a[0], b: new(uint32(1)), c: m.word(terms[i])})
		a[0] = sum
	}
	return a
}

func (m *machine) load(n *ir.Node) {
	out, from, at := m.cell(n), m.storage(n.Storage), m.address(n)
	switch {
	case len(n.Shape) == 0 && from.words != nil:
		m.emit(instruction{opcode: opLoad, out: &out.word, words: from.words, a: at[0], b: at[1], c: at[2]})
	case len(n.Shape) == 0:
		m.emitCall(func() { out.word = from.get(at.start()) })
	case from.words != nil && !m.written[n.Storage]: // what never changes is its own snapshot
		m.emitCall(func() {
			out.tensor = dense(n.Shape, from.words)
			out.tensor.offset = at.start()
		})
	default:
		m.emitCall(func() {
			m.running = n
			snapshot, start := m.allocate(n.Shape[0]), at.start()
			m.spend(len(snapshot))
			for i := range snapshot {
				snapshot[i] = from.get(start + i)
			}
			out.tensor = dense(n.Shape, snapshot)
		})
	}
}

func (m *machine) store(n *ir.Node) {
	value, to, at := m.cell(n.Args[1]), m.storage(n.Storage), m.address(n)
	switch scalar := len(n.Args[1].Shape) == 0; {
	case scalar && to.words != nil:
		m.emit(instruction{opcode: opStore, out: &value.word, words: to.words, a: at[0], b: at[1], c: at[2]})
	case scalar:
		m.emitCall(func() { to.put(at.start(), value.word) })
	default:
		m.emitCall(func() {
			start := at.start()
			m.scan(func(position int, rows [][]uint32) {
				for i, w := range rows[0] {
					to.put(start+position+i, w)
				}
			}, value.tensor)
		})
	}
}
