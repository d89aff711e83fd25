//go:build linux || darwin

package native_test

import (
	"fmt"
	"slices"
	"strings"
)

// tensors writes a program, a statement a call.
type tensors struct {
	strings.Builder
	dtype         string
	values, slots int
	accumulates   bool // each output is added to what its buffer holds
}

type tensor struct {
	name  string
	shape []int
}

func (x tensor) String() string { return x.name }

func volume(shape []int) int {
	total := 1
	for _, extent := range shape {
		total *= extent
	}
	return total
}

func (p *tensors) op(shape []int, format string, args ...any) tensor {
	p.values++
	fmt.Fprintf(p, "%%v%d = %s\n", p.values, fmt.Sprintf(format, args...))
	return tensor{fmt.Sprintf("%%v%d", p.values), shape}
}

func (p *tensors) buffer(size int) tensor {
	p.slots++
	return p.op([]int{size}, "buffer %d dtype=%s slot=%d", size, p.dtype, p.slots)
}

func (p *tensors) load(buffer tensor, shape ...int) tensor {
	return p.reshape(p.op(buffer.shape, "load %v", buffer), shape...)
}

func (p *tensors) input(shape ...int) tensor { return p.load(p.buffer(volume(shape)), shape...) }

func (p *tensors) store(buffer, x tensor) tensor {
	return p.op(buffer.shape, "after %v %v", buffer, p.op(nil, "store %v %v", buffer, p.reshape(x, volume(x.shape))))
}

func (p *tensors) output(x tensor) {
	buffer := p.buffer(volume(x.shape))
	if p.accumulates {
		x = p.apply("add", p.load(buffer, x.shape...), x)
	}
	p.store(buffer, x)
}

func (p *tensors) reshape(x tensor, shape ...int) tensor {
	return p.op(shape, "reshape %v shape=%v", x, shape)
}

func (p *tensors) permute(x tensor, order ...int) tensor {
	shape := make([]int, len(order))
	for axis, from := range order {
		shape[axis] = x.shape[from]
	}
	return p.op(shape, "permute %v order=%v", x, order)
}

// spread expands x to shape, along the axes given.
func (p *tensors) spread(x tensor, shape []int, axes ...int) tensor {
	narrow := slices.Clone(shape)
	for _, axis := range axes {
		narrow[axis] = 1
	}
	return p.op(shape, "expand %v shape=%v", p.reshape(x, narrow...), shape)
}

func (p *tensors) apply(op string, args ...tensor) tensor {
	return p.op(args[0].shape, "%s %s", op, strings.Trim(fmt.Sprint(args), "[]"))
}

func (p *tensors) reduce(op string, x tensor, pop int) tensor {
	return p.op(x.shape[pop:], "reduce %v op=%s pop=%d", x, op, pop)
}

func (p *tensors) matmul(a, b tensor) tensor {
	return p.op([]int{a.shape[0], b.shape[1]}, "matmul %v %v", a, b)
}

// byRow folds each row, and gives the result to each of its elements.
func (p *tensors) byRow(op string, x tensor) tensor {
	return p.spread(p.reduce(op, p.permute(x, 1, 0), 1), x.shape, 1)
}

func (p *tensors) softmax(x tensor) tensor {
	e := p.apply("exp", p.apply("sub", x, p.byRow("max", x)))
	return p.apply("fdiv", e, p.byRow("add", e))
}

func (p *tensors) windows(image tensor) tensor {
	channels, height, width := image.shape[0], image.shape[1], image.shape[2]
	padded := p.op([]int{channels, height + 2, width + 2}, "pad %v pads=[0 0 1 1 1 1]", image)
	var taps []tensor
	for tap := range 9 {
		taps = append(taps, p.op(image.shape, "shrink %v 0 %d %d shape=%v", padded, tap/3, tap%3, image.shape))
	}
	return tensor{p.apply("stack", taps...).name, []int{9, channels, height, width}}
}

// slide gives the windows of a row, as a language without strides does: it repeats the row and reads it in longer rows.
func (p *tensors) slide(row tensor, taps int) tensor {
	length := row.shape[0]
	repeated := p.reshape(p.spread(row, []int{taps + 1, length}, 0), (taps+1)*length)
	skewed := p.reshape(p.op(nil, "shrink %v 0 shape=[%d]", repeated, taps*(length+1)), taps, length+1)
	return p.op([]int{taps, length - taps + 1}, "shrink %v 0 0 shape=[%d %d]", skewed, taps, length-taps+1)
}

// padLast pads the last axis of x.
func (p *tensors) padLast(x tensor, before, after int) tensor {
	shape := slices.Clone(x.shape)
	shape[len(shape)-1] += before + after
	return p.op(shape, "pad %v pads=%v", x, append(make([]int, 2*len(shape)-2), before, after))
}

// depthwise convolves each channel of an image with a 3 × 3 filter of its own.
func (p *tensors) depthwise(image, filters tensor) tensor {
	taps := p.windows(image)
	return p.reduce("add", p.apply("mul", taps, p.spread(filters, taps.shape, 2, 3)), 1)
}

// filter convolves each channel of an image with a filter of that size.
func (p *tensors) filter(channels, side, size int) {
	rows := p.input(channels, side+size-1, side+size-1)
	var taps []tensor
	for tap := range size * size {
		taps = append(taps, p.op(nil, "shrink %v 0 %d %d shape=[%d %d %[5]d]", rows, tap/size, tap%size, channels, side))
	}
	all := []int{len(taps), channels, side, side}
	p.output(p.reduce("add", p.apply("mul", p.spread(p.input(len(taps), channels), all, 2, 3), p.apply("stack", taps...)), 1))
}

// smooth adds the four neighbours of each inner pixel.
func (p *tensors) smooth(image tensor) tensor {
	shape := []int{image.shape[0], image.shape[1] - 2, image.shape[2] - 2}
	tap := func(y, x int) tensor { return p.op(shape, "shrink %v 0 %d %d shape=%v", image, y, x, shape) }
	return p.apply("add", p.apply("add", tap(0, 1), tap(1, 0)), p.apply("add", tap(1, 2), tap(2, 1)))
}

// recurrence writes a loop whose every step reads two earlier results: one from near steps ago, and one a gap before that.
func (p *tensors) recurrence(steps, near, gap int) {
	state, inputs, i := p.buffer(steps+near+gap), p.buffer(steps), p.op(nil, "range %d", steps)
	at := func(buffer tensor, offset int) tensor {
		return p.op(nil, "shrink %v %v shape=[]", buffer, p.op(nil, "add %v %d", i, offset))
	}
	load := func(buffer tensor, offset int) tensor { return p.op(nil, "load %v", at(buffer, offset)) }
	next := p.apply("add", p.apply("mul", load(state, gap), load(inputs, 0)), load(state, 0))
	p.op(nil, "after %v %v", state, p.op(nil, "end %v %v", p.op(nil, "store %v %v", at(state, near+gap), next), i))
}

// A technique is a pattern that the steps of one schedule match.
const (
	vectorized = `vectorize`
	tiled      = `split a1 .*unroll a\d+(;|$).*vectorize` // several rows in registers
	packed     = `stage v\d+ .*vectorize`
	spilled    = `spill a\d+ every`
	streamed   = `vectorize a\d+; stream`
	blocked    = `stage output .*stream`
	merged     = `merge .*vectorize`
	fused      = `fuse a1 with 1 .*shrink .*reschedule`
)

// A family is a kind of program at any three sizes. At its own sizes, its tuned code takes the technique given.
type family struct {
	name, technique string
	dtype           string
	sizes           [3]int
	write           func(p *tensors, a, b, c int)
}

func (f family) at(sizes [3]int) string {
	p := &tensors{dtype: f.dtype}
	f.write(p, sizes[0], sizes[1], sizes[2])
	return p.String()
}

// inPlace returns the family with outputs that come out wrong if any point is computed twice.
func (f family) inPlace() family {
	write := f.write
	f.name, f.write = f.name+", accumulated", func(p *tensors, a, b, c int) {
		p.accumulates = true
		write(p, a, b, c)
	}
	return f
}

var families = []family{
	{"matmul", packed, "f32", [3]int{101, 67, 131}, func(p *tensors, m, k, n int) {
		p.output(p.matmul(p.input(m, k), p.input(k, n)))
	}},
	{"deep matmul with an epilogue", spilled, "f32", [3]int{29, 70, 37}, func(p *tensors, m, k, n int) {
		product := p.matmul(p.input(m, 9*k), p.permute(p.input(n, 9*k), 1, 0))
		p.output(p.apply("relu", p.apply("add", product, p.spread(p.input(n), product.shape, 0))))
	}},
	{"matmul of a transpose", tiled, "i32", [3]int{130, 23, 197}, func(p *tensors, m, k, n int) {
		p.output(p.matmul(p.permute(p.input(k, m), 1, 0), p.input(k, n)))
	}},
	{"matmul in place", tiled, "f32", [3]int{53, 31, 75}, func(p *tensors, m, k, n int) {
		sums := p.buffer(m * n)
		p.store(sums, p.apply("add", p.load(sums, m, n), p.matmul(p.input(m, k), p.input(k, n))))
	}},
	{"batched matmul", `split a3 .*split a2 .*unroll .*vectorize`, "f32", [3]int{21, 17, 35}, func(p *tensors, m, k, n int) {
		all := []int{3, m, k, n}
		terms := p.apply("mul", p.spread(p.input(3, m, k), all, 3), p.spread(p.input(3, k, n), all, 1))
		p.output(p.reduce("add", p.permute(terms, 2, 0, 1, 3), 1))
	}},
	{"convolution", `cut a2 at 1 14; reschedule`, "f32", [3]int{21, 13, 35}, func(p *tensors, channels, height, width int) {
		all := []int{9, channels, 7, height, width}
		pixels := p.spread(p.windows(p.input(channels, height, width)), all, 2)
		p.output(p.reduce("add", p.apply("mul", pixels, p.spread(p.input(9, channels, 7), all, 3, 4)), 2))
	}},
	{"stencil", `cut a1 at 1 134; reschedule`, "f32", [3]int{3, 45, 70}, func(p *tensors, channels, height, width int) {
		padded := p.op(nil, "pad %v pads=[1 1 1 1]", p.input(channels*height, width))
		tap := func(y, x int) tensor {
			return p.op([]int{channels * height, width}, "shrink %v %d %d shape=[%d %d]", padded, y, x, channels*height, width)
		}
		p.output(p.apply("add", p.apply("add", tap(0, 1), tap(1, 0)), p.apply("add", tap(1, 2), tap(2, 1))))
	}},
	{"chain of stencils", `strips of \d+ planes 2 .*parallelize`, "f32", [3]int{2, 301, 70}, func(p *tensors, planes, height, width int) {
		p.output(p.smooth(p.smooth(p.smooth(p.input(planes, height+6, width+6)))))
	}},
	{"chain of padded stencils", `strips of \d+ into .*parallelize`, "i32", [3]int{3, 145, 70}, func(p *tensors, a, b, width int) {
		x := p.input(1, a*b, width)
		for range 3 {
			x = p.smooth(p.op([]int{1, a*b + 2, width + 2}, "pad %v pads=[0 0 1 1 1 1]", x))
		}
		p.output(x)
	}},
	{"pooling", vectorized, "f32", [3]int{5, 19, 41}, func(p *tensors, channels, height, width int) {
		p.output(p.reduce("max", p.windows(p.input(channels, height, width)), 1))
	}},
	{"pooling of tiles", vectorized, "f32", [3]int{5, 7, 41}, func(p *tensors, channels, height, width int) {
		p.output(p.reduce("max", p.permute(p.input(channels*height, 2, width, 2), 1, 3, 0, 2), 2))
	}},
	{"planes of pixels", vectorized, "i32", [3]int{3, 19, 41}, func(p *tensors, channels, height, width int) {
		p.output(p.permute(p.input(height*width, channels), 1, 0))
	}},
	{"pixels of planes", merged, "f32", [3]int{3, 19, 41}, func(p *tensors, channels, height, width int) {
		pixels := p.permute(p.input(channels, height*width), 1, 0)
		p.output(p.apply("mul", pixels, p.spread(p.input(channels), pixels.shape, 0)))
	}},
	{"small matrices", vectorized, "f32", [3]int{301, 3, 3}, func(p *tensors, batch, m, n int) {
		all := []int{m, batch, m, n}
		left, right := p.permute(p.input(batch, m, m), 2, 0, 1), p.permute(p.input(batch, m, n), 1, 0, 2)
		p.output(p.reduce("add", p.apply("mul", p.spread(left, all, 3), p.spread(right, all, 2)), 1))
	}},
	{"gradient of pooling", merged, "f32", [3]int{5, 7, 13}, func(p *tensors, channels, height, width int) {
		image := p.input(channels*height, 2, width, 2)
		pooled := p.reduce("max", p.permute(image, 1, 3, 0, 2), 2)
		loss := p.reduce("add", p.apply("mul", pooled, p.input(pooled.shape...)), 2)
		p.output(p.op(image.shape, "gradient %v %v", loss, image))
	}},
	{"small images", vectorized, "f32", [3]int{67, 7, 7}, func(p *tensors, channels, height, width int) {
		p.output(p.depthwise(p.input(channels, height, width), p.input(9, channels)))
	}},
	{"gradient of depthwise filters", `unroll a4 by \d; unroll a1`, "f32", [3]int{35, 29, 31}, func(p *tensors, channels, height, width int) {
		filters := p.input(9, channels)
		weighted := p.apply("mul", p.depthwise(p.input(channels, height, width), filters), p.input(channels, height, width))
		p.output(p.op(filters.shape, "gradient %v %v", p.reduce("add", weighted, 3), filters))
	}},
	{"strided convolution", `split a1 .*unroll .*vectorize`, "f32", [3]int{19, 5, 7}, func(p *tensors, filters, height, width int) {
		image := p.input(3, 2*height+2, 2*width+2)
		var taps []tensor
		for tap := range 9 {
			window := p.op(nil, "shrink %v 0 %d %d shape=[3 %d %d]", image, tap/3, tap%3, 2*height, 2*width)
			taps = append(taps, p.op(nil, "shrink %v 0 0 0 0 0 shape=[3 %d 1 %d 1]", p.reshape(window, 3, height, 2, width, 2), height, width))
		}
		all := []int{9, 3, filters, height, width}
		pixels := p.spread(p.apply("stack", taps...), all, 2)
		p.output(p.reduce("add", p.apply("mul", pixels, p.spread(p.input(9, 3, filters), all, 3, 4)), 2))
	}},
	{"hand-written product", `unroll .*unroll .*vectorize`, "f32", [3]int{50, 45, 70}, func(p *tensors, rows, terms, columns int) {
		a, b, c := p.buffer(2*rows*terms), p.buffer(terms*columns), p.buffer(2*rows*columns)
		i, j, k := p.op(nil, "range %d", rows), p.op(nil, "range %d", columns), p.op(nil, "range %d", terms)
		cell := func(memory, row tensor, width int, column any) tensor {
			return p.op(nil, "shrink %v %v shape=[]", memory, p.op(nil, "add %v %v", p.op(nil, "mul %v %d", row, width), column))
		}
		row := func(r tensor) tensor { return p.op(nil, "add %v %v", p.op(nil, "mul %v 2", i), r) }
		// Two rows at a time gather in an alloc.
		sums, r, w := p.op(nil, "alloc 2 dtype=f32"), p.op(nil, "range 2 axis=upcast"), p.op(nil, "range 2 axis=upcast")
		z := p.op(nil, "range 2 axis=upcast")
		reset := p.apply("end", p.apply("store", cell(sums, z, 1, 0), p.op(nil, "cast %v dtype=f32", p.apply("add", p.apply("add", i, j), z))), z)
		sums = p.op(nil, "after %v %v", sums, reset)
		term := p.apply("mul", p.apply("load", cell(a, row(r), terms, k)), p.apply("load", cell(b, k, columns, j)))
		added := p.op(nil, "store %v %v", cell(sums, r, 1, 0), p.apply("add", term, p.apply("load", cell(sums, r, 1, 0))))
		sums = p.op(nil, "after %v %v", sums, p.apply("end", p.apply("end", added, r), k))
		stored := p.op(nil, "store %v %v", cell(c, row(w), columns, j), p.apply("load", cell(sums, w, 1, 0)))
		p.op(nil, "after %v %v", c, p.apply("end", p.apply("end", p.apply("end", stored, w), j), i))
	}},
	{"hand-written integer sum", `vectorize .*splitfold`, "i32", [3]int{3001, 1, 1}, func(p *tensors, n, _, _ int) {
		xs, total, i := p.buffer(n), p.buffer(1), p.op(nil, "range %d", n)
		cell := p.op(nil, "shrink %v 0 shape=[]", total)
		sum := p.apply("add", p.apply("load", cell), p.apply("load", p.op(nil, "shrink %v %v shape=[]", xs, i)))
		p.op(nil, "after %v %v", total, p.apply("end", p.apply("store", cell, sum), i))
	}},
	{"recurrence", `carry a1`, "f32", [3]int{301, 2, 1}, (*tensors).recurrence},
	{"recurrence over a long distance", vectorized, "f32", [3]int{301, 16, 3}, (*tensors).recurrence},
	{"small images with large filters", merged, "f32", [3]int{267, 3, 5}, (*tensors).filter},
	{"large filters", `split a2 by 4 .*unroll a4; unroll a\d; vectorize`, "f32", [3]int{7, 67, 5}, (*tensors).filter},
	{"long folds in short rows", `split a2 by [248] .*vectorize`, "f32", [3]int{5, 15, 9}, (*tensors).filter},
	{"transpose of short rows", `split a2 by [48] .*reorder a2 a1`, "i32", [3]int{64, 24, 34}, func(p *tensors, m, k, n int) {
		p.accumulates = true // or it would be streamed
		p.output(p.permute(p.input(m*n, k), 1, 0))
	}},
	{"rows that are whole pages", `unroll a2 by (4|16); .*vectorize`, "f32", [3]int{53, 1, 1}, func(p *tensors, m, k, n int) {
		p.output(p.matmul(p.input(m, 1024*k), p.input(1024*k, n)))
	}},
	{"tall product", `prefetch`, "f32", [3]int{301, 41, 3}, func(p *tensors, m, k, n int) {
		p.output(p.matmul(p.input(m, k), p.input(k, n)))
	}},
	{"maxima of short rows", `unroll a2 by [48]; .*vectorize`, "f32", [3]int{101, 19, 1}, func(p *tensors, m, k, n int) {
		p.output(p.reduce("max", p.permute(p.input(m*n, k), 1, 0), 1))
	}},
	{"formulas side by side", `reorder a1 a2 a3; unroll a2; vectorize a3`, "f32", [3]int{101, 3, 2}, func(p *tensors, rows, columns, _ int) {
		items := []tensor{p.input(rows)}
		for len(items) < columns {
			items = append(items, p.apply("mul", p.apply("exp2", items[0]), p.apply("sin", p.input(rows))))
		}
		p.output(p.permute(tensor{p.apply("stack", items...).name, []int{len(items), rows}}, 1, 0))
	}},
	{"gradient of running products", `^join`, "f32", [3]int{45, 11, 2}, func(p *tensors, rows, steps, _ int) {
		x := p.input(rows, steps)
		var products []tensor
		for step := range steps {
			products = append(products, p.op([]int{rows}, "index %v %d", p.permute(x, 1, 0), step))
			if step > 0 {
				products[step] = p.apply("mul", products[step-1], products[step])
			}
		}
		weighted := p.apply("mul", p.input(steps, rows), p.apply("stack", products...))
		p.output(p.op(x.shape, "gradient %v %v", p.reduce("add", weighted, 2), x))
	}},
	{"concatenation", vectorized, "f32", [3]int{19, 45, 7}, func(p *tensors, rows, pieces, width int) {
		all := p.padLast(p.input(rows, 1), 0, pieces*width)
		for i := range pieces {
			all = p.apply("add", all, p.padLast(p.input(rows, width), 1+i*width, (pieces-1-i)*width))
		}
		p.output(all)
	}},
	{"sliding filter", `^unroll a2; reschedule`, "f32", [3]int{41, 9, 7}, func(p *tensors, a, b, taps int) {
		windows := p.slide(p.padLast(p.input(a*b), taps-1, taps/2), taps)
		p.output(p.reduce("add", p.apply("mul", windows, p.spread(p.input(taps), windows.shape, 1)), 1))
	}},
	{"running sums", `unroll .*vectorize`, "f32", [3]int{7, 9, 5}, func(p *tensors, a, b, c int) {
		p.output(p.reduce("add", p.slide(p.padLast(p.input(a*b*c), a*b*c-1, 0), a*b*c), 1))
	}},
	{"matvec", `^split a1 .*unroll a2 by [48].*vectorize`, "f32", [3]int{75, 67, 3}, func(p *tensors, m, k, n int) {
		p.output(p.matmul(p.input(m, k*n), p.input(k*n, 1)))
	}},
	{"column sums", spilled, "f32", [3]int{43, 111, 5}, func(p *tensors, m, k, n int) {
		p.output(p.reduce("add", p.input(m, k*n), 1))
	}},
	{"softmax", fused, "f32", [3]int{171, 77, 2}, func(p *tensors, m, k, n int) {
		p.output(p.softmax(p.input(m*n, k)))
	}},
	{"softmax of whole cache lines", streamed, "f32", [3]int{171, 5, 2}, func(p *tensors, m, k, n int) {
		p.output(p.softmax(p.input(m*n, 16*k)))
	}},
	{"attention", fused, "f32", [3]int{350, 70, 19}, func(p *tensors, m, k, n int) {
		p.output(p.matmul(p.softmax(p.matmul(p.input(m, n), p.permute(p.input(k, n), 1, 0))), p.input(k, n)))
	}},
	{"rows in place", vectorized, "i32", [3]int{150, 45, 2}, func(p *tensors, m, k, n int) {
		rows := p.buffer(m * k * n)
		x := p.load(rows, m*n, k)
		p.store(rows, p.apply("mul", p.apply("sub", x, p.byRow("max", x)), p.byRow("add", x)))
	}},
	{"transpose of whole cache lines", streamed, "i32", [3]int{7, 43, 3}, func(p *tensors, a, b, c int) {
		p.output(p.permute(p.input(16*a, b*c), 1, 0))
	}},
	{"transpose", blocked, "f32", [3]int{7, 43, 75}, func(p *tensors, a, b, c int) {
		p.output(p.permute(p.input(a*b, c), 1, 0))
	}},
	{"transpose added in place", tiled, "f32", [3]int{8, 3, 32}, func(p *tensors, a, b, c int) {
		sums := p.buffer(a * b * c)
		p.store(sums, p.apply("add", p.load(sums, a*b, c), p.permute(p.input(c, a*b), 1, 0)))
	}},
	{"reversed axes", blocked, "f32", [3]int{67, 9, 37}, func(p *tensors, a, b, c int) {
		p.output(p.apply("neg", p.permute(p.input(a, b, c), 2, 1, 0)))
	}},
	{"batched transpose", blocked, "i32", [3]int{5, 71, 37}, func(p *tensors, a, b, c int) {
		p.output(p.permute(p.input(a, b, c), 0, 2, 1))
	}},
	{"map", streamed, "f32", [3]int{31, 33, 35}, func(p *tensors, a, b, c int) {
		x := p.input(a * b * c)
		p.output(p.apply("mul", p.apply("sin", x), x))
	}},
	{"optimizer step in place", `join with`, "f32", [3]int{31, 33, 35}, func(p *tensors, a, b, c int) {
		weights, squares, gradient := p.buffer(a*b*c), p.buffer(a*b*c), p.input(a*b, c)
		square := p.apply("add", p.load(squares, a*b, c), p.apply("mul", gradient, gradient))
		p.store(squares, square)
		p.store(weights, p.apply("sub", p.load(weights, a*b, c), p.apply("fdiv", gradient, p.apply("sqrt", square))))
	}},
	{"maximum", `splitfold a1 into v\d+; stage v\d+ layout a1; reschedule`, "f32", [3]int{61, 53, 47}, func(p *tensors, a, b, c int) {
		p.output(p.reduce("max", p.input(a*b*c), 1))
	}},
	{"integer sum of a window", `^split a\d .* peel.*vectorize`, "i32", [3]int{61, 53, 3}, func(p *tensors, a, b, c int) {
		p.output(p.reduce("add", p.op([]int{a, b * c}, "shrink %v 0 1 shape=[%d %d]", p.input(a, b*c+2), a, b*c), 2))
	}},
	{"dot product", `exactsum`, "f32", [3]int{31, 33, 35}, func(p *tensors, a, b, c int) {
		x := p.input(a * b * c)
		p.output(p.reduce("add", p.apply("mul", x, x), 1))
	}},
	{"few long rows", `exactsum a2 .*parallelize a1`, "f32", [3]int{4, 131, 151}, func(p *tensors, a, b, c int) {
		x := p.input(a, b*c)
		p.output(p.reduce("add", p.permute(p.apply("exp", p.apply("sub", x, p.byRow("max", x))), 1, 0), 1))
	}},
	{"sum of a window", `exactsum a1`, "f32", [3]int{301, 13, 3}, func(p *tensors, a, b, c int) {
		p.output(p.reduce("add", p.op([]int{a, b * c}, "shrink %v 0 1 shape=[%d %d]", p.input(a, b*c+2), a, b*c), 2))
	}},
	{"few short rows of math", `^stage v\d+ layout a1 a2; reschedule`, "f32", [3]int{3, 13, 11}, func(p *tensors, a, b, c int) {
		p.output(p.reduce("add", p.permute(p.apply("exp", p.input(a, b*c)), 1, 0), 1))
	}},
	{"few products", `^unroll a2 by 4; unroll a1$`, "f32", [3]int{3, 13, 11}, func(p *tensors, a, b, c int) {
		p.output(p.reduce("mul", p.input(b*c, a), 1))
	}},
}
