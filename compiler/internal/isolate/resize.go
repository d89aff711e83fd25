package isolate

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// variations is how many sets of inputs a trial gets when it is not known which elements show the fault.
const variations = 24

// smallSizes lie on both sides of vector widths and tile edges.
var smallSizes = []int{2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 256, 257, 1024, 1025, 4096, 4097, 65536, 65537}

func (k *shrinker) shrinkSizes() {
	k.shrinkLiterals()
	for before := (*failure)(nil); before != k.best; {
		// Sizes that differ stay different if they can, since a mix-up of two axes hides when they are equal.
		olds := k.best.extents().choices()
		least := func(old int) int { return 2 + max(0, slices.Index(olds, old)) }
		if before = k.best; k.resize(least) {
			return
		}
		for _, value := range olds {
			for _, smaller := range smallSizes {
				if smaller >= value || value <= least(value) || k.resize(mapping(value, smaller)) {
					break
				}
			}
		}
	}
}

func mapping(from, to int) func(int) int {
	return func(old int) int {
		if old == from {
			return to
		}
		return old
	}
}

// keepingRemainders shrinks the sizes of a program whose culprit is not yet known. So that no new tail or partial tile
// appears, each size keeps its remainder by a power of two.
func (k *shrinker) keepingRemainders() *failure {
	for _, period := range []int{16, 64, 256} {
		bounds := k.best.loopLiterals("range")
		choose := func(olds []int) func(int) int {
			return func(old int) int {
				larger := slices.DeleteFunc(slices.Clone(olds), func(n int) bool { return n <= period })
				return min(old, old%period+period*(1+max(0, slices.Index(larger, old))))
			}
		}
		k.adopt(k.best.withLiterals(choose(bounds), "range"), k.smaller)
		if k.resize(choose(k.best.extents().choices())) {
			break
		}
	}
	return k.best
}

// smaller compares the sum of all sizes, offsets and loop literals.
func (k *shrinker) smaller(p *program) bool {
	measure := func(p *program) (sum int) {
		for _, s := range p.statements {
			n := p.node(s.name)
			sum += n.Shape.Size()
			for _, arg := range n.Args {
				if arg.Op == ir.Const && arg.DType == ir.I32 {
					sum += max(0, arg.Int())
				}
			}
		}
		return sum
	}
	return measure(p) < measure(k.best.program)
}

// shrinkLiterals lowers the bounds of loops and the numbers that offsets are made of, which lets memory shrink.
func (k *shrinker) shrinkLiterals() {
	for _, words := range [][]string{{"range"}, {"mul", "add", "mod"}} {
		for _, value := range slices.Backward(k.best.loopLiterals(words...)) {
			for _, smaller := range smallSizes {
				if smaller >= value || k.adopt(k.best.withLiterals(mapping(value, smaller), words...), k.smaller) {
					break
				}
			}
		}
	}
}

// literalsOf gives, by position, the i32 literals of a scalar statement that has one of the words.
func (p *program) literalsOf(s statement, words []string) map[int]int {
	found := map[int]int{}
	if n := p.node(s.name); slices.Contains(words, s.word) && n.DType == ir.I32 && len(n.Shape) == 0 && (len(n.Open) > 0 || s.word == "mod") {
		for i, arg := range n.Args {
			if arg.Op == ir.Const && arg.Int() > 1 {
				found[i] = arg.Int()
			}
		}
	}
	return found
}

func (p *program) loopLiterals(words ...string) (values []int) {
	for _, s := range p.statements {
		values = slices.AppendSeq(values, maps.Values(p.literalsOf(s, words)))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (p *program) withLiterals(choose func(int) int, words ...string) draft {
	return p.edited(func(s statement) statement {
		for i, value := range p.literalsOf(s, words) {
			s.atoms = slices.Replace(slices.Clone(s.atoms), i, i+1, number(choose(value)))
		}
		return s
	})
}

// resize tries the program at other sizes, on several samples of its data.
func (k *shrinker) resize(choose func(old int) int) bool {
	x := k.best.extents()
	values := x.solve(choose)
	sets, elements := make([]contents, variations), 0
	for _, s := range x.statements {
		if s.input != nil || s.word == "buffer" {
			elements += ir.Shape(values.of(x.shapes[s.name])).Size()
		}
	}
	sets = sets[:max(2, min(variations, mostProbed/16/max(1, elements)))]
	wrongShape, wrongAt := k.best.wrongElement()
	for _, s := range x.statements {
		n, shape := x.node(s.name), values.of(x.shapes[s.name])
		if data := x.data[s.name]; len(data) == n.Bytes() && (s.input != nil || s.word == "buffer") && !slices.Equal(shape, n.Shape) {
			for i := range sets {
				picks := make([][]int, len(shape))
				for axis, size := range shape {
					picks[axis] = pick(i, n.Shape[axis], size, nearWrong(n.Shape, axis, wrongShape, wrongAt))
				}
				sets[i] = sets[i].with(contents{s.name: gather(data, n.Shape, n.DType.Size(), picks)})
			}
		}
	}
	return k.adopt(x.resized(values), k.smaller, sets...)
}

// wrongElement returns the shape of a wrong output, and the coordinates of an element of it that is wrong.
func (f *failure) wrongElement() (ir.Shape, []int) {
	for i, p := range f.probes {
		if index, wrong := f.wrong[f.outputs[i]]; wrong {
			shape := f.node(p.name).Shape
			return shape, slices.Concat(p.at, coordinates(index, shape[len(p.at):]))
		}
	}
	for _, buffer := range slices.Sorted(maps.Keys(f.wrong)) {
		return f.checked.Buffers[buffer].Shape, []int{f.wrong[buffer]}
	}
	return nil, nil
}

// nearWrong guesses which position on an input's axis leads to the wrong element: that on an axis of the same size.
func nearWrong(shape ir.Shape, axis int, wrongShape ir.Shape, wrongAt []int) int {
	if aligned := axis + len(wrongShape) - len(shape); aligned >= 0 && wrongShape[aligned] == shape[axis] {
		return wrongAt[aligned]
	} else if other := slices.Index(wrongShape, shape[axis]); other >= 0 {
		return wrongAt[other]
	}
	return 0
}

// pick chooses positions on an axis: a window at the wrong element, one at the end, or any. Axes of one size get the same.
func pick(variation, old, size, near int) []int {
	random := rand.New(rand.NewPCG(uint64(variation), uint64(old)))
	positions := make([]int, size)
	for i := range positions {
		switch variation {
		case 0:
			positions[i] = (max(0, min(near, old-size)) + i) % old
		case 1:
			positions[i] = (max(0, old-size) + i) % old
		default:
			positions[i] = random.IntN(old)
		}
	}
	return positions
}

func gather(data []byte, shape ir.Shape, elementBytes int, picks [][]int) (gathered []byte) {
	if len(shape) == 0 {
		return data[:elementBytes]
	}
	stride := shape[1:].Size() * elementBytes
	for _, position := range picks[0] {
		gathered = append(gathered, gather(data[position*stride:], shape[1:], elementBytes, picks[1:])...)
	}
	return gathered
}
