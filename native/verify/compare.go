package verify

import (
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
)

// Value is one element of a buffer: its DType and its Bits. Its Literal method spells it as a program would.
type Value = compare.Value

// ValueAt returns the element of data at an index.
func ValueAt(data compiler.Data, index int) Value { return compare.ValueAt(data, index) }

// Mismatch describes the first Buffer in which two results differ: the Index of the first element that does, the
// values Got and Want, and the Count of such elements. Its ULPs method says how many floats apart the values are.
type Mismatch = compare.Mismatch

// Compare returns nil if got and want hold the same bits, any NaN matching any NaN. Both are the program's buffers in
// slot order. An element that either lacks, or has in another dtype, differs, and is reported as zero.
func Compare(program *compiler.Program, got, want []compiler.Data) *Mismatch {
	return compare.Results(program, got, want)
}
