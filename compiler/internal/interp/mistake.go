package interp

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Mistake is a departure from the language that compilers are known to make. The zero Mistake is none.
type Mistake struct {
	Kind MistakeKind
	// Variant picks among the ways to make it. Its meaning depends on the kind.
	Variant int
	// Lanes is the number of accumulators of FoldInLanes.
	Lanes int
	// Tail is where FoldInLanes puts the terms after its last whole vector.
	Tail Tail
}

// Tail is a way to fold the terms that do not fill a vector.
type Tail uint8

const (
	TailLast        Tail = iota // once the lanes are joined
	TailAcrossLanes             // as a masked vector does
	TailInFirstLane
)

// MistakeKind is a kind of Mistake. The comments give the variants.
type MistakeKind uint8

const (
	None         MistakeKind = iota
	FoldFromZero             // of add and max; 1: of mul too
	FoldFromRight
	FoldPairwise  // halves, the first the smaller; 1: neighbours, level by level; 2: the back half onto the front
	FoldInLanes   // the lanes are joined from the left; 1 and 2: as FoldPairwise does
	Contract      // of two products the first is fused; 1: the second
	MaxSkipsNaN   // as fmaxf; 1: b > a ? b : a; 2: a > b ? a : b
	MaxSignedZero // of two zeros the first wins; 1: the second
	ReshapeForPermute
	ElementZero // in elementwise ops
	ExpandZeros
	StageZeros
	StageElementZero
)

// elementwise returns the operation of an elementwise node or of a reduce's step, and the nodes that it is applied to.
func (k Mistake) elementwise(n *ir.Node) (operation, []*ir.Node) {
	switch {
	case n.DType != ir.F32:
	case k.Kind == Contract && n.Op == ir.Add:
		for _, i := range []int{k.Variant, 1 - k.Variant} {
			product, sign := n.Args[i], uint32(0)
			if negatesProduct(product) { // as in sub c (mul a b)
				product, sign = product.Args[0], signBit
			}
			if product.Op == ir.Mul {
				fused := func(a, b, c uint32) uint32 { return fusedMultiplyAdd(a^sign, b, c) }
				return operation{apply: fused}, []*ir.Node{product.Args[0], product.Args[1], n.Args[1-i]}
			}
		}
	case (k.Kind == MaxSkipsNaN || k.Kind == MaxSignedZero) && (n.Op == ir.Max || n.Fold == ir.Max):
		return operation{apply: k.max}, n.Args
	}
	return operationOf(n), n.Args
}

const signBit = 1 << 31

func negatesProduct(n *ir.Node) bool {
	if n.Op != ir.Mul || n.Args[0].Op != ir.Mul {
		return false
	}
	factor, constant := n.Args[1].Splat()
	return constant && factor == word(-1)
}

func (k Mistake) max(first, second, _ uint32) uint32 {
	a, b := float(first), float(second)
	switch skips := k.Kind == MaxSkipsNaN; {
	case !skips && a == b:
		return [...]uint32{first, second}[k.Variant]
	case skips && k.Variant == 1 && !(b > a), skips && k.Variant == 0 && b != b:
		return first
	case skips && k.Variant == 2 && !(a > b), skips && k.Variant == 0 && a != a:
		return second
	}
	return word(max(a, b))
}

// fusedMultiplyAdd rounds a*b + c once. The product is exact in a double, and the sum is rounded to odd there, after
// which rounding it again does no harm.
func fusedMultiplyAdd(a, b, c uint32) uint32 {
	product, addend := float64(float64(float(a))*float64(float(b))), float64(float(c))
	sum := product + addend
	taken := sum - product
	if lost := (product - (sum - taken)) + (addend - taken); math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return word(float32(sum))
}

// mistaken returns how to evaluate a shaped node wrongly, or nil if the mistake has no bearing on it.
func (m *machine) mistaken(n *ir.Node) func() *tensor {
	kind := m.Mistake.Kind
	switch {
	case kind == ReshapeForPermute && n.Op == ir.Permute:
		x := m.cell(n.Args[0])
		return func() *tensor { return m.reshape(x.value(), n.Shape) }
	case kind == ExpandZeros && n.Op == ir.Expand, kind == StageZeros && n.Op == ir.Stage:
		return func() *tensor { return new(cell).value().expanded(n.Shape) }
	case kind == StageElementZero && n.Op == ir.Stage:
		x := m.cell(n.Args[0])
		return func() *tensor { return elementZero(x.value()) }
	case kind == ElementZero && n.Op.Elementwise():
		cells := m.cellsOf(n.Args)
		return func() *tensor {
			operands := tensorsIn(cells)
			for i, operand := range operands {
				operands[i] = elementZero(operand)
			}
			return m.elementwise(operationOf(n), operands)
		}
	case n.Op != ir.Reduce:
	case kind == Contract && n.Fold == ir.Add && n.DType == ir.F32 && n.Args[0].Op == ir.Mul:
		cells := m.cellsOf(n.Args[0].Args)
		return func() *tensor { return m.reduceFused(n, cells[0].tensor, cells[1].tensor) }
	case FoldFromZero <= kind && kind <= FoldInLanes:
		x := m.cell(n.Args[0])
		return func() *tensor { return m.reduceInOtherOrder(n, x.tensor) }
	}
	return nil
}

func elementZero(t *tensor) *tensor { return t.window(nil, nil).expanded(t.shape) }

func (m *machine) reduceFused(n *ir.Node, a, b *tensor) *tensor {
	totals := m.allocate(n.Shape.Size())
	for i := range totals {
		totals[i] = signBit // -0.0 adds nothing
	}
	m.scan(func(at int, rows [][]uint32) {
		for i, x := range rows[0] {
			total := &totals[(at+i)%len(totals)]
			*total = fusedMultiplyAdd(x, rows[1][i], *total)
		}
	}, a, b)
	return dense(n.Shape, totals)
}

// reduceInOtherOrder gathers the terms of one total after another, and folds each lot the mistaken way.
func (m *machine) reduceInOtherOrder(n *ir.Node, x *tensor) *tensor {
	order := make([]int, len(x.shape))
	for k := range order {
		order[k] = (k + n.Pop) % len(order)
	}
	totals, terms := m.allocate(n.Shape.Size()), m.allocate(x.shape[:n.Pop].Size())
	o := operationOf(n)
	step := fold(func(a, b uint32) uint32 { return o.apply(a, b, 0) })
	m.scan(func(at int, rows [][]uint32) {
		for row := rows[0]; len(row) > 0; {
			copied := copy(terms[at%len(terms):], row)
			if row, at = row[copied:], at+copied; at%len(terms) == 0 {
				totals[at/len(terms)-1] = m.Mistake.fold(n.Fold, step, terms)
			}
		}
	}, m.inReadingOrder(x.permuted(order)))
	return dense(n.Shape, totals)
}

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
