package mistake

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// fold is the step of a reduce. Its methods may overwrite the terms that they are given.
type fold func(a, b uint32) uint32

func (k Mistake) fold(op ir.Op, step fold, terms []uint32) uint32 {
	switch k.Kind {
	case FoldFromZero:
		if op != ir.Mul || k.Variant == 1 {
			terms[0] = step(0, terms[0])
		}
	case FoldFromRight:
		slices.Reverse(terms)
	case FoldPairwise:
		return step.pairwise(terms, k.Variant)
	case FoldInLanes:
		if whole := len(terms) / k.Lanes * k.Lanes; whole > 0 {
			lanes := terms[:k.Lanes]
			for i := k.Lanes; i < whole; i++ {
				lanes[i%k.Lanes] = step(lanes[i%k.Lanes], terms[i])
			}
			if k.Tail != TailLast {
				for lane, term := range terms[whole:] {
					if k.Tail == TailInFirstLane {
						lane = 0
					}
					lanes[lane] = step(lanes[lane], term)
				}
				terms = terms[:whole]
			}
			if k.Variant == 0 {
				terms[whole-1] = step.fromLeft(lanes)
			} else {
				terms[whole-1] = step.pairwise(lanes, k.Variant)
			}
			terms = terms[whole-1:] // with what is left of the tail
		}
	}
	return step.fromLeft(terms)
}

func (step fold) fromLeft(terms []uint32) uint32 {
	total := terms[0]
	for _, term := range terms[1:] {
		total = step(total, term)
	}
	return total
}

func (step fold) pairwise(terms []uint32, variant int) uint32 {
	half := len(terms) / 2
	if half == 0 {
		return terms[0]
	}
	rest := len(terms) - half
	switch variant {
	case 0:
		return step(step.pairwise(terms[:half], variant), step.pairwise(terms[half:], variant))
	case 1:
		for i := range half {
			terms[i] = step(terms[2*i], terms[2*i+1])
		}
		if rest > half {
			terms[half] = terms[len(terms)-1]
		}
	default:
		for i := range half {
			terms[i] = step(terms[i], terms[rest+i])
		}
	}
	return step.pairwise(terms[:rest], variant)
}

// fusedFold sums the products of two lots of terms with no rounding between a multiply and its add.
func fusedFold(_ func(a, b uint32) uint32, terms [][]uint32) uint32 {
	total := uint32(signBit) // -0.0 adds nothing
	for i, a := range terms[0] {
		total = fusedMultiplyAdd(a, terms[1][i], total)
	}
	return total
}
