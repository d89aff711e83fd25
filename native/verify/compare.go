package verify

import (
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
)

// Value is one element of a buffer: its DType and its Bits. Its Literal method spells it as a program would.
type Value = compare.Value

// ValueAt returns the element of data at an index.
func ValueAt(data compiler.Data, index int) Value { return compare.ValueAt(data, index) }

// Mismatch describes the first Buffer in which two results differ: the Index of the first element that does, the
// values Got and Want, and the Count of such elements. Its ULPs method says how many floats apart the values are.
type Mismatch = compare.Mismatch

// Location places a [Mismatch] in the Value that the program stores: that value's Shape, the Coordinates of the first
// wrong element, the Pattern that all the wrong ones make, and where the wrong value was Moved from. The last two are
// phrases, or "" if there is nothing to say.
type Location = diagnosis.Location

// Compare returns nil if got and want hold the same bits, any NaN matching any NaN. Both are the program's buffers in
// slot order. An element that either lacks, or has in another dtype, differs, and is reported as zero.
func Compare(program *compiler.Program, got, want []compiler.Data) *Mismatch {
	return compare.Results(program, got, want)
}
