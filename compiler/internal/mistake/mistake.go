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
	FoldFromZero      // of add and max; 1: of mul too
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

// Substitute returns the mistaken meaning of a node, or nil if the mistake has no bearing on it.
func (k Mistake) Substitute(n *ir.Node) *interp.Substitute {
	switch kind := k.Kind; {
	case kind == ReshapeForPermute && n.Op == ir.Permute:
		return byNodes(like(n, ir.Reshape, n.Args...))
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
	case FoldFromZero <= kind && kind <= FoldInLanes && n.Op == ir.Reduce:
		return &interp.Substitute{Nodes: []*ir.Node{n}, Fold: func(step func(a, b uint32) uint32, terms [][]uint32) uint32 {
			return k.fold(n.Fold, step, terms[0])
		}}
	case n.DType != ir.F32:
	case kind == Contract && n.Op == ir.Add:
		return k.contract(n)
	case kind == Contract && n.Op == ir.Reduce && n.Fold == ir.Add && n.Args[0].Op == ir.Mul:
		return &interp.Substitute{Nodes: []*ir.Node{like(n, ir.Reduce, n.Args[0].Args...)}, Fold: fusedFold}
	case (kind == MaxSkipsNaN || kind == MaxSignedZero) && (n.Op == ir.Max || n.Fold == ir.Max):
		return &interp.Substitute{Nodes: []*ir.Node{n}, Element: k.max}
	}
	return nil
}

// Affects reports whether the mistake has a bearing on any node of the listing.
func (k Mistake) Affects(listing *ir.Listing) bool {
	for item := range listing.Root.All() {
		if item.Node != nil && k.Substitute(item.Node) != nil {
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

// like returns a node with the type, name and attributes of n. It belongs to no graph, and only the interpreter sees it.
func like(n *ir.Node, op ir.Op, args ...*ir.Node) *ir.Node {
	changed := *n
	changed.Op, changed.Args = op, args
	return &changed
}

func zero(dtype ir.DType) *ir.Node { return &ir.Node{Op: ir.Const, DType: dtype} }

// elementZero returns the nodes that fill the shape of x with its first element.
func elementZero(x *ir.Node) []*ir.Node {
	first := like(x, ir.Index, append([]*ir.Node{x}, slices.Repeat([]*ir.Node{zero(ir.I32)}, len(x.Shape))...)...)
	first.Shape = nil
	return []*ir.Node{first, like(x, ir.Expand, first)}
}
