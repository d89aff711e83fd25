// Package ir is the tensor graph: one table of ops, and hash-consed nodes with their types and intervals.
package ir

import (
	"fmt"
	"slices"
)

// DType is the type of an element.
type DType uint8

const (
	Void DType = iota // effects and asserts have no value
	Bool
	I32
	F32
)

func (d DType) String() string { return [...]string{"void", "bool", "i32", "f32"}[d] }

// Size is the number of bytes that an element takes in memory.
func (d DType) Size() int { return [...]int{0, 1, 4, 4}[d] }

// Shape holds the size of each axis. A scalar has none.
type Shape []int

// Size is the number of elements.
func (s Shape) Size() int {
	size := 1
	for _, extent := range s {
		size *= extent
	}
	return size
}

// String gives the shape as a program spells it.
func (s Shape) String() string { return fmt.Sprint([]int(s)) }

// Axis says how a range runs.
type Axis uint8

const (
	AxisLoop Axis = iota
	AxisUpcast
	AxisThread
)

// Contents is a set of the kinds of node that lie at or beneath a node. A call's body is not beneath the call.
type Contents uint8

const (
	HasParam Contents = 1 << iota
	HasCall
	HasMemory
	HasStore
)

// Node is a value, a piece of memory or an effect. Its small fields lie together, since a graph may have millions.
type Node struct {
	ID       int     // dense within a graph, and greater than the IDs of Args
	Hash     uint64  // of the node and all beneath it. It differs from one process to the next, so nothing may be ordered by it
	Args     []*Node // in the order that the language writes them
	Shape    Shape
	Op       Op
	DType    DType
	Contents Contents

	Fold Op     // Reduce: Add, Mul or Max
	Axis Axis   // Range
	Bits uint32 // Const: the f32 or i32 bits, or 0 or 1
	Ints []int  // Permute: the order. Pad: l0 r0 l1 r1 ... Param: its limits, if it has any
	Pop  int    // Reduce: how many leading axes it folds
	Slot int64  // Buffer, Param

	Storage  *Node    // Buffer, Alloc, After, View, Load, Store: the Buffer or Alloc beneath
	Interval Interval // as the edition's table gives it, for every element
	Name     string   // of the first statement that gave rise to the node, without the %
	Pos      Pos      // of that statement's op

	Open []*Node // the ranges that are open in the node, by ID

	Items Interval // Stack: the hull of its items, kept so that indexing a long stack takes constant time
}

// Operands is Args, less the body of a call.
func (n *Node) Operands() []*Node {
	if n.Op == Call {
		return n.Args[1:]
	}
	return n.Args
}

// Has reports whether a node of one of these kinds lies at or beneath n.
func (n *Node) Has(kinds Contents) bool { return n.Contents&kinds != 0 }

// DependsOn reports whether the range r is open in n.
func (n *Node) DependsOn(r *Node) bool { return slices.Contains(n.Open, r) }

// Int is the value of an i32 or bool Const.
func (n *Node) Int() int { return int(int32(n.Bits)) }

// Version is the buffer, alloc or after that a load, store or view is built on.
func (n *Node) Version() *Node {
	version := n.Args[0]
	for version.Op == View {
		version = version.Args[0]
	}
	return version
}

// SameType reports whether two nodes have one dtype and one shape.
func (n *Node) SameType(other *Node) bool {
	return n.DType == other.DType && slices.Equal(n.Shape, other.Shape)
}

// Type describes the dtype and shape, as in "f32" or "f32[2 3]".
func (n *Node) Type() string {
	if len(n.Shape) == 0 {
		return n.DType.String()
	}
	return n.DType.String() + n.Shape.String()
}

// Bytes is the room that the node's elements take in memory.
func (n *Node) Bytes() int { return n.Shape.Size() * n.DType.Size() }

// IsLiteral reports whether n is a literal, or a stack of literals nested to any depth.
func (n *Node) IsLiteral() bool {
	computed := false
	PostOrder([]*Node{n}, func(m *Node) bool {
		computed = computed || m.Op != Stack && m.Op != Const
		return m.Op == Stack
	})
	return !computed
}

// Splat returns the bits of every element of n, if it is a literal or a literal expanded.
func (n *Node) Splat() (bits uint32, ok bool) {
	if n.Op == Expand {
		n = n.Args[0]
	}
	return n.Bits, n.Op == Const
}
