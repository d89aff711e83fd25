// Package compare finds and describes the first difference between two results. Any NaN matches any NaN.
package compare

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler"
)

const (
	signBit      = 1 << 31
	infinityBits = 0x7f800000
)

// RoundingULPs is about as far as another order of operations moves a result that does not cancel.
const RoundingULPs = 1024

// Value is one element of a buffer.
type Value struct {
	DType compiler.DType
	Bits  uint32
}

// ValueAt returns the element of data at an index.
func ValueAt(data compiler.Data, index int) Value {
	if data.DType == compiler.Bool {
		return Value{data.DType, uint32(data.Bytes[index])}
	}
	return Value{data.DType, binary.LittleEndian.Uint32(data.Bytes[4*index:])}
}

// IsNaN reports whether the value is an f32 that is not a number.
func IsNaN(v Value) bool { return v.DType == compiler.F32 && v.Bits&^signBit > infinityBits }

// Same reports whether two values have the same bits, or are both NaN.
func Same(a, b Value) bool { return a == b || IsNaN(a) && IsNaN(b) }

// Literal spells the value as a program would.
func (v Value) Literal() string {
	switch {
	case v.DType == compiler.Bool && v.Bits <= 1:
		return strconv.FormatBool(v.Bits == 1)
	case v.DType != compiler.F32:
		return strconv.Itoa(int(int32(v.Bits)))
	}
	text := strings.ToLower(strconv.FormatFloat(float64(math.Float32frombits(v.Bits)), 'g', -1, 32))
	if !strings.ContainsAny(text, ".en") { // as inf and nan do
		text += ".0"
	}
	return strings.TrimPrefix(text, "+")
}

// String gives the value and its bits.
func (v Value) String() string {
	return fmt.Sprintf("%s (0x%0*x)", v.Literal(), 2*v.DType.Size(), v.Bits)
}

// Mismatch describes the first buffer in which two results differ.
type Mismatch struct {
	Buffer    compiler.Buffer
	Index     int // of the first element that differs
	Got, Want Value
	Count     int // elements of this buffer that differ
}

// ULPs returns how many floats apart the two values are, if both are f32 and neither is NaN.
func (m *Mismatch) ULPs() (distance int64, ok bool) {
	if m.Want.DType != compiler.F32 || IsNaN(m.Got) || IsNaN(m.Want) {
		return 0, false
	}
	rank := func(v Value) int64 {
		if v.Bits&signBit != 0 {
			return -int64(v.Bits &^ signBit)
		}
		return int64(v.Bits)
	}
	distance = rank(m.Got) - rank(m.Want)
	return max(distance, -distance), true
}

func (m *Mismatch) String() string {
	var apart string
	if distance, ok := m.ULPs(); ok {
		apart = fmt.Sprintf(", %d ulp apart", distance)
	}
	return fmt.Sprintf("slot %d (%%%s) index %d: got %s, want %s%s; %d of %d elements differ",
		m.Buffer.Slot, m.Buffer.Name, m.Index, m.Got, m.Want, apart, m.Count, m.Buffer.Len)
}

// Results returns the first difference between two lists of the program's buffers, or nil.
func Results(program *compiler.Program, got, want []compiler.Data) *Mismatch {
	for i, buffer := range program.Buffers() {
		if mismatch := Buffer(buffer, fitting(got, i, buffer), fitting(want, i, buffer)); mismatch != nil {
			return mismatch
		}
	}
	return nil
}

// fitting returns data[i], or no elements if that cannot be the buffer's.
func fitting(data []compiler.Data, i int, buffer compiler.Buffer) compiler.Data {
	if i < len(data) && data[i].DType == buffer.DType && data[i].Len() == buffer.Len {
		return data[i]
	}
	return compiler.Data{DType: buffer.DType}
}

// Buffer returns the first difference between two contents of one buffer, or nil.
func Buffer(buffer compiler.Buffer, got, want compiler.Data) *Mismatch {
	if got.Len() == 0 || want.Len() == 0 {
		return &Mismatch{Buffer: buffer, Got: Value{DType: buffer.DType}, Want: Value{DType: buffer.DType}, Count: buffer.Len}
	}
	if bytes.Equal(got.Bytes, want.Bytes) {
		return nil
	}
	var mismatch *Mismatch
	for index := range buffer.Len {
		gotValue, wantValue := ValueAt(got, index), ValueAt(want, index)
		if Same(gotValue, wantValue) {
			continue
		}
		if mismatch == nil {
			mismatch = &Mismatch{Buffer: buffer, Index: index, Got: gotValue, Want: wantValue}
		}
		mismatch.Count++
	}
	return mismatch
}
