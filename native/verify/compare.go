package verify

import (
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
)

// Value is one element of a buffer.
type Value struct {
	DType compiler.DType
	Bits  uint32
}

// ValueAt returns the element of data at an index.
func ValueAt(data compiler.Data, index int) Value { return Value(compare.ValueAt(data, index)) }

// Literal spells the value as a program would.
func (v Value) Literal() string { return compare.Value(v).Literal() }

// String gives the value and its bits.
func (v Value) String() string { return compare.Value(v).String() }

// Mismatch describes the first buffer in which two results differ.
type Mismatch struct {
	Buffer    compiler.Buffer
	Index     int // of the first element that differs
	Got, Want Value
	Count     int // elements of this buffer that differ
}

// ULPs returns how many floats apart the two values are, if both are f32 and neither is NaN.
func (m *Mismatch) ULPs() (distance int64, ok bool) { return m.internal().ULPs() }

func (m *Mismatch) String() string { return m.internal().String() }

func (m *Mismatch) internal() *compare.Mismatch {
	return &compare.Mismatch{Buffer: m.Buffer, Index: m.Index, Got: compare.Value(m.Got), Want: compare.Value(m.Want), Count: m.Count}
}

func exportMismatch(m *compare.Mismatch) *Mismatch {
	if m == nil {
		return nil
	}
	return &Mismatch{m.Buffer, m.Index, Value(m.Got), Value(m.Want), m.Count}
}

// Location places a [Mismatch] in the Value that the program stores: that value's Shape, the Coordinates of the first
// wrong element, the Pattern that all the wrong ones make, and where the wrong value was Moved from. The last two are
// phrases, or "" if there is nothing to say.
type Location = diagnosis.Location

// Compare returns nil if got and want hold the same bits, any NaN matching any NaN. Both are the program's buffers in
// slot order. An element that either lacks, or has in another dtype, differs, and is reported as zero.
func Compare(program *compiler.Program, got, want []compiler.Data) *Mismatch {
	return exportMismatch(compare.Results(program, got, want))
}
