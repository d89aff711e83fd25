// Package mistake holds the wrong meanings that compilers are known to give to ops. The interpreter runs one in place
// of the right meaning, to learn whether it explains a kernel's wrong result.
package mistake

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Mistake is a departure from the language that compilers are known to make. The zero Mistake is none.
type Mistake struct {
	Kind Kind
	// Variant picks among the ways to make it. Its meaning depends on the kind.
	Variant int
	// Lanes is the number of accumulators of FoldInLanes.
	Lanes int
	// Tail is where FoldInLanes puts the terms after its last whole vector.
	Tail Tail
	// Function is the one that Libm calls, by the name of its form for doubles.
	Function string
}

// Tail is a way to fold the terms that do not fill a vector.
type Tail uint8

const (
	TailLast        Tail = iota // once the lanes are joined
	TailAcrossLanes             // as a masked vector does
	TailInFirstLane
)

// Kind is a kind of Mistake. The comments give the variants.
type Kind uint8

const (
	None         Kind = iota
	FoldFromZero      // of add and max; 1: of mul too; 2: of add alone; 3: of max alone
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
	MaxFromFinite  // an index of finiteStarts
	Libm           // its function for floats; 1: that for doubles
	Divide         // for a product with a reciprocal
	DivideByCount  // for a product with the literal that is nearest to 1/n
	SumFromBias    // what is added to a sum is its first term instead
	InversePermute // the inverse order; 1: its strides under the right shape; 2: each element goes to where it should come from
	TruncatedDiv   // by 0 it is right; 1: it gives 0
	TruncatedMod   // likewise
	FlooredDiv
	FlooredMod
	UnmaskedShl
	UnsaturatedCast // as x86 converts to an i32; 1: to an i64
)

// Set is the mistakes that one kernel makes together.
type Set struct {
	Mistakes []Mistake
	// Libm returns a function of the C library by its name. If it is nil or returns nil, Go's is rounded instead.
	Libm func(name string) func(float32) float32
}

// find returns the first mistake of one of the kinds.
func (s Set) find(kinds ...Kind) (Mistake, bool) {
	for _, k := range s.Mistakes {
		if slices.Contains(kinds, k.Kind) {
			return k, true
		}
	}
	return Mistake{}, false
}

// Substitute returns the mistaken meaning of a node, or nil if no mistake has a bearing on it.
func (s Set) Substitute(n *ir.Node) *interp.Substitute {
	for _, meaning := range []func(*ir.Node) *interp.Substitute{s.reduce, s.sumFromBias, s.maximum, s.math} {
		if substitute := meaning(n); substitute != nil {
			return substitute
		}
	}
	for _, k := range s.Mistakes {
		if substitute := k.substitute(n); substitute != nil {
			return substitute
		}
	}
	return nil
}

// substitute is for the mistakes that cannot share a node with another.
func (k Mistake) substitute(n *ir.Node) *interp.Substitute {
	switch kind := k.Kind; {
	case kind == ReshapeForPermute && n.Op == ir.Permute:
		return byNodes(like(n, ir.Reshape, n.Args...))
	case kind == InversePermute && n.Op == ir.Permute:
		return k.inversePermute(n)
	case kind == ExpandZeros && n.Op == ir.Expand, kind == StageZeros && n.Op == ir.Stage:
		return byNodes(like(n, ir.Expand, zero(n.DType)))
	case kind == StageElementZero && n.Op == ir.Stage && len(n.Shape) > 0:
		return byNodes(elementZero(n.Args[0])...)
	case kind == ElementZero && n.Op.Elementwise() && len(n.Shape) > 0:
		var nodes, operands []*ir.Node
		for _, operand := range n.Args {
			nodes = append(nodes, elementZero(operand)...)
			operands = append(operands, nodes[len(nodes)-1])
		}
		return byNodes(append(nodes, like(n, n.Op, operands...))...)
	case n.DType != ir.F32:
		return byElement(k.integer(n), n)
	case kind == Contract && n.Op == ir.Add:
		return k.contract(n)
	case kind == Divide && n.Op == ir.Mul:
		return divide(n)
	case kind == DivideByCount && n.Op == ir.Mul:
		return divideByCount(n)
	}
	return nil
}

// Affects reports whether the mistake has a bearing on any node of the listing.
func (k Mistake) Affects(listing *ir.Listing) bool {
	alone := Set{Mistakes: []Mistake{k}}
	for item := range listing.Root.All() {
		if item.Node != nil && alone.Substitute(item.Node) != nil {
			return true
		}
	}
	return false
}

// contract fuses an add with the product that is one of its operands, if there is one.
func (k Mistake) contract(add *ir.Node) *interp.Substitute {
	for _, i := range []int{k.Variant, 1 - k.Variant} {
		product, sign := add.Args[i], uint32(0)
		if negatesProduct(product) { // as in sub c (mul a b)
			product, sign = product.Args[0], signBit
		}
		if product.Op == ir.Mul {
			return &interp.Substitute{
				Nodes:   []*ir.Node{like(add, ir.Add, product.Args[0], product.Args[1], add.Args[1-i])},
				Element: func(a, b, c uint32) uint32 { return fusedMultiplyAdd(a^sign, b, c) },
			}
		}
	}
	return nil
}

func negatesProduct(n *ir.Node) bool {
	if n.Op != ir.Mul || n.Args[0].Op != ir.Mul {
		return false
	}
	factor, constant := n.Args[1].Splat()
	return constant && factor == word(-1)
}

func byNodes(nodes ...*ir.Node) *interp.Substitute { return &interp.Substitute{Nodes: nodes} }

// byElement gives the last of the nodes another operation, unless that is nil.
func byElement(element func(a, b, c uint32) uint32, nodes ...*ir.Node) *interp.Substitute {
	if element == nil {
		return nil
	}
	return &interp.Substitute{Nodes: nodes, Element: element}
}

// beneath returns the first node at or beneath n that has none of the ops, and the nodes on the way to it.
func beneath(n *ir.Node, ops ...ir.Op) (source *ir.Node, way []*ir.Node) {
	for ; slices.Contains(ops, n.Op); n = n.Args[0] {
		way = append(way, n)
	}
	return n, way
}

func shaped(n *ir.Node, op ir.Op, shape ir.Shape, args ...*ir.Node) *ir.Node {
	changed := like(n, op, args...)
	changed.Shape = shape
	return changed
}

// like returns a node with the type, name and attributes of n. It belongs to no graph, and only the interpreter sees it.
func like(n *ir.Node, op ir.Op, args ...*ir.Node) *ir.Node {
	changed := *n
	changed.Op, changed.Args = op, args
	return &changed
}

func zero(dtype ir.DType) *ir.Node { return &ir.Node{Op: ir.Const, DType: dtype} }

// elementZero returns the nodes that fill the shape of x with its first element.
func elementZero(x *ir.Node) []*ir.Node {
	first := shaped(x, ir.Index, nil, append([]*ir.Node{x}, slices.Repeat([]*ir.Node{zero(ir.I32)}, len(x.Shape))...)...)
	return []*ir.Node{first, like(x, ir.Expand, first)}
}
