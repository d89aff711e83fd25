// Package ir is the tensor graph: one table of ops, and hash-consed nodes with their types and intervals.
package ir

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

// Axis says how a range runs.
type Axis uint8

const (
	AxisLoop Axis = iota
	AxisUpcast
	AxisThread
)

// Interval bounds an i32 or bool value, both ends included.
type Interval struct{ Lo, Hi int64 }

// Node is a value, a piece of memory or an effect.
type Node struct {
	ID    int // dense within a graph, and greater than the IDs of Args
	Op    Op
	Args  []*Node // in the order that the language writes them
	DType DType
	Shape Shape

	Bits uint32 // Const: the f32 or i32 bits, or 0 or 1
	Ints []int  // Permute: the order. Pad: l0 r0 l1 r1 ...
	Fold Op     // Reduce: Add, Mul or Max
	Pop  int    // Reduce: how many leading axes it folds
	Axis Axis   // Range

	Storage *Node    // Buffer, Alloc, After, View, Load, Store: the Buffer or Alloc beneath
	Range   Interval // as the language's table gives it, for every element
	Name    string   // of the first statement that gave rise to the node, without the %
}
