package mistake

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// fold is the step of a reduce. Its methods may overwrite the terms that they are given.
type fold func(a, b uint32) uint32

// finiteStarts are what people write for minus infinity. The last is FLT_MIN.
var finiteStarts = []float32{-math.MaxFloat32, -1, -1e6, -1e8, -1e9, -1e10, -1e20, -1e30, -1e38, -3.4e38, 0x1p-126}

// start returns the value that a reduce wrongly starts from, if there is one.
func (s Set) start(n *ir.Node) (bits uint32, ok bool) {
	if k, ok := s.find(MaxFromFinite); ok && n.Fold == ir.Max && n.DType == ir.F32 {
		return word(finiteStarts[k.Variant]), true
	}
	k, ok := s.find(FoldFromZero)
	return 0, ok && [...]bool{n.Fold != ir.Mul, true, n.Fold == ir.Add, n.Fold == ir.Max}[k.Variant]
}

func (s Set) reduce(n *ir.Node) *interp.Substitute {
	if n.Op != ir.Reduce {
		return nil
	}
	start, starts := s.start(n)
	order, reorders := s.find(FoldFromRight, FoldPairwise, FoldInLanes)
	substitute := &interp.Substitute{Nodes: []*ir.Node{n}}
	switch _, contracts := s.find(Contract); {
	case n.DType != ir.F32:
		reorders = false // any order is right
	case n.Fold == ir.Max:
		reorders, substitute.Element = false, s.max()
	case contracts && n.Fold == ir.Add && n.Args[0].Op == ir.Mul:
		if !starts {
			start = signBit // -0.0 adds nothing
		}
		substitute.Nodes[0] = like(n, ir.Reduce, n.Args[0].Args...)
		substitute.Fold = func(_ func(a, b uint32) uint32, terms [][]uint32) uint32 { return fusedFold(start, terms[0], terms[1]) }
		return substitute
	}
	if starts || reorders {
		substitute.Fold = func(step func(a, b uint32) uint32, terms [][]uint32) uint32 {
			if starts {
				terms[0][0] = step(start, terms[0][0])
			}
			if !reorders {
				return fold(step).fromLeft(terms[0])
			}
			return order.fold(step, terms[0])
		}
	} else if substitute.Element == nil {
		return nil
	}
	return substitute
}

// sumFromBias makes one fold of an add and the sum that is one of its operands, moved or not.
func (s Set) sumFromBias(add *ir.Node) *interp.Substitute {
	if _, ok := s.find(SumFromBias); !ok || add.Op != ir.Add || add.DType != ir.F32 || len(add.Open) > 0 {
		return nil
	}
	for _, i := range []int{1, 0} {
		sum, way := beneath(add.Args[i], ir.Reshape, ir.Permute, ir.Stage)
		if sum.Op != ir.Reduce || sum.Fold != ir.Add {
			continue
		}
		// The bias goes back along the way that the sum came, and is then repeated beside each of its terms.
		nodes, bias := []*ir.Node(nil), add.Args[1-i]
		push := func(n *ir.Node) { nodes, bias = append(nodes, n), n }
		for _, move := range way {
			if move.Op == ir.Permute {
				push(shaped(move, ir.Permute, move.Args[0].Shape, bias))
				bias.Ints = inverseOf(move.Ints)
			} else {
				push(shaped(move, ir.Reshape, move.Args[0].Shape, bias))
			}
		}
		terms := sum.Args[0]
		push(shaped(add, ir.Reshape, append(slices.Repeat(ir.Shape{1}, sum.Pop), sum.Shape...), bias))
		push(shaped(add, ir.Expand, terms.Shape, bias))
		total := like(sum, ir.Reduce, terms, bias)
		moved := total
		nodes = append(nodes, total)
		for _, move := range slices.Backward(way) {
			moved = like(move, move.Op, moved)
			nodes = append(nodes, moved)
		}
		return &interp.Substitute{Nodes: nodes, Changed: total, Fold: func(step func(a, b uint32) uint32, terms [][]uint32) uint32 {
			terms[0][0] = step(terms[1][0], terms[0][0])
			return fold(step).fromLeft(terms[0])
		}}
	}
	return nil
}

// fold folds the terms in the mistake's order.
func (k Mistake) fold(step fold, terms []uint32) uint32 {
	switch k.Kind {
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
func fusedFold(total uint32, left, right []uint32) uint32 {
	for i, a := range left {
		total = fusedMultiplyAdd(a, right[i], total)
	}
	return total
}
