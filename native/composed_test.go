//go:build linux || darwin

package native_test

import (
	"math/rand/v2"
	"slices"
)

// composer chains a few array operations on mid-sized values of rank 4, so that one nest's schedule meets another's.
type composer struct {
	*tensors
	*rand.Rand
}

const maxComposedElements, maxComposedTerms = 150_000, 5_000_000

func composed(r *rand.Rand) family {
	return family{name: "composed", write: func(p *tensors, _, _, _ int) {
		c := composer{p, r}
		p.dtype = pick(r, "f32", "f32", "f32", "i32")
		shape := []int{maxComposedElements + 1}
		for volume(shape) > maxComposedElements {
			shape = []int{pick(r, 1, 8, 16, 8+r.IntN(33)), pick(r, 1, 2, 4, 16, 17), c.extent(), c.extent()}
		}
		x := c.scrambled(shape...)
		for range 1 + r.IntN(4) {
			x = c.step(x)
		}
		if r.IntN(4) == 0 {
			x = c.fold(x, r.IntN(4))
		}
		p.output(x)
	}}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (c composer) extent() int {
	return pick(c.Rand, 1+c.IntN(9), 10+c.IntN(60), 10+c.IntN(60), 16+16*c.IntN(10), 128+c.IntN(72))
}

// scrambled is an input of that shape, whose axes may lie in memory in any order.
func (c composer) scrambled(shape ...int) tensor {
	if c.IntN(2) == 0 {
		return c.input(shape...)
	}
	order, stored := c.Perm(len(shape)), make([]int, len(shape))
	for axis, from := range order {
		stored[from] = shape[axis]
	}
	return c.permute(c.input(stored...), order...)
}

func (c composer) fold(x tensor, axis int) tensor {
	order := []int{axis}
	for other := range x.shape {
		if other != axis {
			order = append(order, other)
		}
	}
	return c.reduce(pick(c.Rand, "add", "add", "max"), c.permute(x, order...), 1)
}

func (c composer) step(x tensor) tensor {
	switch c.IntN(10) {
	case 0, 1, 2:
		return c.contract(x)
	case 3:
		return c.permute(x, c.Perm(4)...)
	case 4:
		axis := pick(c.Rand, 3, 3, 2, 1, 0)
		return c.apply(pick(c.Rand, "add", "mul"), x, c.spread(c.fold(x, axis), x.shape, axis))
	case 5:
		return c.apply("add", x, c.scrambled(x.shape...))
	case 6:
		return c.apply("stage", x)
	case 7:
		return c.padded(x)
	case 8:
		return c.throughMemory(x)
	}
	return c.apply(map[string]string{"f32": "sin", "i32": "relu"}[c.dtype], x)
}

// contract multiplies by a matrix along the last axis: one for each batch, or one for all.
func (c composer) contract(x tensor) tensor {
	all := append(slices.Clone(x.shape), c.extent())
	if volume(all) > maxComposedTerms || volume(all)/all[3] > 2*maxComposedElements {
		return x
	}
	var weights tensor
	if c.IntN(2) == 0 {
		weights = c.spread(c.scrambled(all[0], all[3], all[4]), all, 1, 2)
	} else {
		weights = c.spread(c.scrambled(all[3], all[4]), all, 0, 1, 2)
	}
	return c.fold(c.apply("mul", c.spread(x, all, 4), weights), 3)
}

func (c composer) padded(x tensor) tensor {
	var pads []int
	shape := slices.Clone(x.shape)
	for i := range 2 * len(shape) {
		pads = append(pads, pick(c.Rand, 0, 0, 0, 1, 2))
		shape[i/2] += pads[i]
	}
	padded := c.op(shape, "pad %v pads=%v", x, pads)
	if c.IntN(2) == 0 && volume(shape) <= 2*maxComposedElements {
		return padded
	}
	return c.op(x.shape, "shrink %v 0 0 0 0 shape=%v", padded, x.shape)
}

// throughMemory stores x, or adds it in place, and loads it again.
func (c composer) throughMemory(x tensor) tensor {
	size := volume(x.shape)
	var memory tensor
	if c.IntN(2) == 0 {
		memory = c.buffer(size)
	} else {
		memory = c.op([]int{size}, "alloc %d dtype=%s", size, c.dtype)
	}
	if c.IntN(2) == 0 {
		x = c.apply("add", c.load(memory, x.shape...), x)
	}
	return c.load(c.store(memory, x), x.shape...)
}
