package compiler

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// nestWriter writes small random programs whose nests have what schedules must take care of: folds in and out of order,
// folds within folds, transposes, pads, updates in place, and results that later nests read by rows or by columns.
type nestWriter struct {
	*rand.Rand
	strings.Builder
	dtype         string
	values, slots int
	inputs        []shaped // buffers that nothing has stored to
}

type shaped struct {
	name  string
	shape []int
}

func (x shaped) String() string { return x.name }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func elementsOf(shape []int) int {
	total := 1
	for _, extent := range shape {
		total *= extent
	}
	return total
}

func randomNests(r *rand.Rand) string {
	w := &nestWriter{Rand: r, dtype: pick(r, "f32", "f32", "i32")}
	if r.IntN(10) == 0 {
		w.writtenLoop()
		return w.String()
	}
	var shape []int
	for len(shape) == 0 || elementsOf(shape) > 300 {
		shape = []int{w.extent(), w.extent(), w.extent()}[:1+r.IntN(3)]
	}
	x := w.input(shape...)
	for range 1 + r.IntN(4) {
		x = w.step(x)
	}
	if len(x.shape) > 0 && r.IntN(3) == 0 {
		w.siblings(x)
	}
	w.through(x)
	return w.String()
}

func (w *nestWriter) extent() int { return pick(w.Rand, 2, 3, 4, 5, 6, 8, 9, 12, 16, 17, 19, 32) }

func (w *nestWriter) op(shape []int, format string, args ...any) shaped {
	w.values++
	fmt.Fprintf(w, "%%v%d = %s\n", w.values, fmt.Sprintf(format, args...))
	return shaped{fmt.Sprintf("%%v%d", w.values), shape}
}

func (w *nestWriter) buffer(size int) shaped {
	w.slots++
	return w.op([]int{size}, "buffer %d dtype=%s slot=%d", size, w.dtype, w.slots-1)
}

func (w *nestWriter) reshape(x shaped, shape ...int) shaped {
	return w.op(shape, "reshape %v shape=%v", x, shape)
}

func (w *nestWriter) load(buffer shaped, shape []int) shaped {
	return w.reshape(w.op(nil, "load %v", buffer), shape...)
}

func (w *nestWriter) permute(x shaped, order []int) shaped {
	var shape []int
	for _, from := range order {
		shape = append(shape, x.shape[from])
	}
	return w.op(shape, "permute %v order=%v", x, order)
}

// input is a value whose axes may lie in memory in any order.
func (w *nestWriter) input(shape ...int) shaped {
	order, stored := w.Perm(len(shape)), make([]int, len(shape))
	if w.IntN(2) == 0 {
		slices.Sort(order)
	}
	for axis, from := range order {
		stored[from] = shape[axis]
	}
	w.inputs = append(w.inputs, w.buffer(elementsOf(shape)))
	return w.permute(w.load(w.inputs[len(w.inputs)-1], stored), order)
}

// repeat gives x a new axis.
func (w *nestWriter) repeat(x shaped, axis, extent int) shaped {
	shape := slices.Insert(slices.Clone(x.shape), axis, extent)
	return w.op(shape, "expand %v shape=%v", w.reshape(x, slices.Insert(slices.Clone(x.shape), axis, 1)...), shape)
}

func (w *nestWriter) combine(x, y shaped) shaped {
	return w.op(x.shape, "%s %v %v", pick(w.Rand, "add", "add", "mul", "max"), x, y)
}

func (w *nestWriter) fold(x shaped, axes int) shaped {
	return w.op(x.shape[axes:], "reduce %v op=%s pop=%d", x, pick(w.Rand, "add", "add", "max"), axes)
}

func (w *nestWriter) step(x shaped) shaped {
	rank := len(x.shape)
	switch choice := w.IntN(11); {
	case rank == 0:
		return w.combine(w.repeat(x, 0, 19), w.input(19))
	case choice == 0:
		return w.fold(w.permute(x, w.Perm(rank)), 1+w.IntN(rank))
	case choice <= 2: // fold along one axis, and give the result back to each term
		axis := pick(w.Rand, rank-1, w.IntN(rank))
		order := slices.Insert(slices.Delete([]int{0, 1, 2, 3}[:rank], axis, axis+1), 0, axis)
		return w.combine(x, w.repeat(w.fold(w.permute(x, order), 1), axis, x.shape[axis]))
	case choice == 3 && rank > 1: // contract the first axis with a matrix
		columns := pick(w.Rand, 4, 5, 9)
		if elementsOf(x.shape)*columns/x.shape[0] > 400 {
			return x
		}
		matrix := w.input(x.shape[0], columns)
		for _, extent := range slices.Backward(x.shape[1:]) {
			matrix = w.repeat(matrix, 1, extent)
		}
		return w.fold(w.op(matrix.shape, "mul %v %v", w.repeat(x, rank, columns), matrix), 1)
	case choice == 4:
		pads, shape, axis := make([]int, 2*rank), slices.Clone(x.shape), w.IntN(rank)
		pads[2*axis], pads[2*axis+1] = w.IntN(3), w.IntN(3)
		shape[axis] += pads[2*axis] + pads[2*axis+1]
		return w.op(shape, "pad %v pads=%v", x, pads)
	case choice == 5:
		return w.through(x)
	case choice == 6:
		return w.op(x.shape, "stage %v", x)
	case choice >= 9:
		return w.stencil(w.stencil(x))
	case choice == 7:
		return w.permute(x, w.Perm(rank))
	}
	if w.dtype == "f32" && w.IntN(2) == 0 {
		x = w.op(x.shape, "sin %v", x)
	}
	return w.combine(x, w.input(x.shape...))
}

// stencil combines shifted windows of x, or of x with a border.
func (w *nestWriter) stencil(x shaped) shaped {
	pads, shape := make([]int, 2*len(x.shape)), slices.Clone(x.shape)
	for i := range pads {
		pads[i] = pick(w.Rand, 0, 0, 0, 1)
		shape[i/2] += pads[i]
	}
	x = w.op(slices.Clone(shape), "pad %v pads=%v", x, pads)
	for axis := range shape {
		shape[axis] = max(shape[axis]-w.IntN(3), 2)
		shape[axis] = min(shape[axis], x.shape[axis])
	}
	window := func() shaped {
		var starts []int
		for axis, extent := range shape {
			starts = append(starts, w.IntN(x.shape[axis]-extent+1))
		}
		return w.op(shape, "shrink %v %s shape=%v", x, strings.Trim(fmt.Sprint(starts), "[]"), shape)
	}
	return w.combine(w.combine(window(), window()), window())
}

// through stores x in a buffer, which may be one that earlier nests read, or adds it in place. Then it loads it again.
func (w *nestWriter) through(x shaped) shaped {
	buffer := w.buffer(elementsOf(x.shape))
	if i := slices.IndexFunc(w.inputs, func(input shaped) bool { return input.shape[0] == buffer.shape[0] }); i >= 0 && w.IntN(2) == 0 {
		buffer = w.inputs[i]
		w.inputs = slices.Delete(w.inputs, i, i+1)
	}
	if w.IntN(3) == 0 {
		x = w.op(x.shape, "add %v %v", w.load(buffer, x.shape), x)
	}
	store := w.op(nil, "store %v %v", buffer, w.reshape(x, buffer.shape...))
	return w.load(w.op(nil, "after %v %v", buffer, store), x.shape)
}

// siblings stores more values of the shape of x, as an optimizer's step does. They share operands, which they may overwrite.
func (w *nestWriter) siblings(x shaped) {
	operands := []shaped{x, w.input(x.shape...), w.input(x.shape...)}
	for range 1 + w.IntN(3) {
		operands = append(operands, w.through(w.combine(pick(w.Rand, operands...), pick(w.Rand, operands...))))
	}
}

// writtenLoop stores an element or a row in each iteration. A serial one may read what another iteration stores.
func (w *nestWriter) writtenLoop() {
	count, row := w.extent(), pick(w.Rand, 1, 1, 5, 8)
	out, axis := w.buffer((count+2)*row), pick(w.Rand, "loop", "thread")
	from, shifts := w.buffer((count+2)*row), 1
	if axis == "loop" {
		from, shifts = pick(w.Rand, from, out, out), 3
	}
	i := w.op(nil, "range %d axis=%s", count, axis)
	shape := []int{row}
	if row == 1 {
		shape = nil
	}
	at := func(buffer shaped) shaped {
		start := w.op(nil, "add %v %d", w.op(nil, "mul %v %d", i, row), w.IntN(shifts)*row)
		return w.op(shape, "shrink %v %v shape=%v", buffer, start, shape)
	}
	x := w.op(shape, "load %v", at(from))
	if row == 1 {
		x = w.op(nil, "add %v %v", x, x) // inside a loop, only scalars take arithmetic
	}
	stores := fmt.Sprint(w.op(nil, "store %v %v", at(out), x))
	if w.IntN(2) == 0 { // with two stores it is never raised to a nest
		stores += fmt.Sprint(" ", w.op(nil, "store %v %v", at(w.buffer((count+2)*row)), x))
	}
	w.op(nil, "after %v %v", out, w.op(nil, "end %s %v", stores, i))
}
