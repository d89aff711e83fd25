package interp

// rowLength is how many elements are handled at once: few enough for a deferred tree's rows to stay in cache.
const rowLength = 1024

// scan reads tensors of one shape in row-major order. It calls visit with each run of elements, one row for each
// tensor, and with the position of the run's first element. The rows are good until visit returns.
func (m *machine) scan(visit func(at int, rows [][]uint32), tensors ...*tensor) {
	var views []*tensor
	for _, t := range tensors {
		views = t.views(views)
	}
	extents, strides := mergeAxes(tensors[0].shape, views)
	outer := len(extents) - 1
	length := extents[outer]

	var cursors []*reader // one for each view, in order
	var newReader func(t *tensor) *reader
	newReader = func(t *tensor) *reader {
		r := &reader{tensor: t, position: t.offset}
		if !t.deferred() {
			r.step = strides[len(cursors)][outer]
			cursors = append(cursors, r)
		}
		if r.step != 1 {
			r.row = make([]uint32, min(length, rowLength))
		}
		for _, operand := range t.operands {
			r.sources = append(r.sources, newReader(operand))
		}
		return r
	}
	readers := make([]*reader, len(tensors))
	for i, t := range tensors {
		readers[i] = newReader(t)
	}

	rows, index := make([][]uint32, len(tensors)), make([]int, outer)
	for at, size := 0, tensors[0].shape.Size(); at < size; at += length {
		for from := 0; from < length; from += rowLength {
			count := min(length-from, rowLength)
			m.spend(count)
			for i, r := range readers {
				rows[i] = r.read(from, count)
			}
			visit(at+from, rows)
		}
		for axis := outer - 1; axis >= 0; axis-- {
			move := 1
			if index[axis]++; index[axis] == extents[axis] {
				index[axis], move = 0, 1-extents[axis]
			}
			for i, cursor := range cursors {
				cursor.position += move * strides[i][axis]
			}
			if index[axis] != 0 {
				break
			}
		}
	}
}

// reader gives the rows of one tensor during a scan.
type reader struct {
	*tensor
	position, step int // of a view: where the innermost axis starts now, and its stride
	sources        []*reader
	row            []uint32
}

func (r *reader) read(from, count int) []uint32 {
	if r.deferred() {
		var rows [3][]uint32
		for i, source := range r.sources {
			rows[i] = source.read(from, count)
		}
		a, b, c := three(rows[:len(r.sources)])
		r.operation.rows(r.row[:count], a, b, c)
		return r.row[:count]
	}
	start, words, step := r.position+from*r.step, r.words, r.step
	switch step {
	case 1:
		return words[start : start+count]
	case 0:
		if r.row[0] != words[start] { // the row always holds copies of its first element
			r.row[0] = words[start]
			for filled := 1; filled < len(r.row); filled *= 2 {
				copy(r.row[filled:], r.row[:filled])
			}
		}
	default:
		row := r.row[:count]
		for i := range row {
			row[i] = words[start+i*step]
		}
	}
	return r.row[:count]
}

// copyInto writes the elements of t to out in row-major order.
func (m *machine) copyInto(out []uint32, t *tensor) {
	m.scan(func(at int, rows [][]uint32) { copy(out[at:], rows[0]) }, t)
}

// flatten returns a new copy of the elements of t in row-major order.
func (m *machine) flatten(t *tensor) []uint32 {
	words := m.allocate(t.shape.Size())
	m.copyInto(words, t)
	return words
}

// compute returns t as one view in row-major order. Copies along a broadcast axis are computed once, and stay shared.
func (m *machine) compute(t *tensor) *tensor {
	distinct := t.distinctShape()
	return dense(distinct, m.flatten(t.window(nil, distinct))).expanded(t.shape)
}
