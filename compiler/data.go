package compiler

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// DType is the type of a buffer's elements.
type DType uint8

// The element types of the language.
const (
	Bool = DType(ir.Bool)
	I32  = DType(ir.I32)
	F32  = DType(ir.F32)
)

// String gives the type as a program spells it.
func (d DType) String() string { return ir.DType(d).String() }

// Size is the number of bytes that an element takes.
func (d DType) Size() int { return ir.DType(d).Size() }

// Buffer describes one buffer that the caller of a program passes in.
type Buffer struct {
	Slot  int64
	Name  string // without the %
	DType DType
	Len   int // in elements

	Read, Written bool // by the statements that the outputs need
	Declared      bool // the program gives its contents, or a file of them
	Control       bool // an i32 buffer whose values reach a loop bound or, in the first edition, an index, a divisor or a shift count
}

// Data is the contents of one buffer: little-endian elements, with one byte (0 or 1) for a bool. Bytes may point
// outside the Go heap, and must be aligned for the element type.
type Data struct {
	DType DType
	Bytes []byte
}

// NewData returns n zero elements.
func NewData(dtype DType, n int) Data {
	size := n * dtype.Size()
	words := make([]uint32, (size+3)/4) // a short []byte need not be aligned
	return Data{dtype, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), size)}
}

// Len is the number of elements.
func (d Data) Len() int {
	if len(d.Bytes) == 0 {
		return 0
	}
	return len(d.Bytes) / d.DType.Size()
}

// Clone returns a copy on the Go heap.
func (d Data) Clone() Data {
	clone := NewData(d.DType, d.Len())
	copy(clone.Bytes, d.Bytes)
	return clone
}

// F32 returns the elements, sharing their memory, or nil if they have another type.
func (d Data) F32() []float32 { return elements[float32](d, F32) }

// I32 returns the elements, sharing their memory, or nil if they have another type.
func (d Data) I32() []int32 { return elements[int32](d, I32) }

// Bools returns the elements, sharing their memory, or nil if they have another type.
func (d Data) Bools() []bool { return elements[bool](d, Bool) }

func elements[T float32 | int32 | bool](d Data, dtype DType) []T {
	if d.DType != dtype {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(d.Bytes))), d.Len())
}

// overlapping finds two buffers that share a byte.
func overlapping(buffers []Data) (i, j int, found bool) {
	starts, order := make([]uintptr, len(buffers)), make([]int, len(buffers))
	for k, d := range buffers {
		starts[k], order[k] = uintptr(unsafe.Pointer(unsafe.SliceData(d.Bytes))), k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(starts[a], starts[b]) })
	for k := 1; k < len(order); k++ {
		if i, j = order[k-1], order[k]; starts[j]-starts[i] < uintptr(len(buffers[i].Bytes)) {
			return min(i, j), max(i, j), true
		}
	}
	return 0, 0, false
}
