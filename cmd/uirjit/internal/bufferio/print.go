package bufferio

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// PrintBits prints every element exactly, a line for each buffer: "SLOT DTYPE v0 v1 ...", with an f32 as eight hex
// digits or "nan", an i32 in decimal and a bool as 0 or 1.
func PrintBits(w io.Writer, buffers []compiler.Buffer, contents []compiler.Data) error {
	out := bufio.NewWriterSize(w, 1<<16)
	for i, buffer := range buffers {
		fmt.Fprintf(out, "%d %s", buffer.Slot, buffer.DType)
		for index := range buffer.Len {
			if _, err := out.Write(appendBits(append(out.AvailableBuffer(), ' '), verify.ValueAt(contents[i], index))); err != nil {
				return err
			}
		}
		out.WriteByte('\n')
	}
	return out.Flush()
}

func appendBits(text []byte, value verify.Value) []byte {
	switch {
	case value.DType != compiler.F32:
		return strconv.AppendInt(text, int64(int32(value.Bits)), 10)
	case math.IsNaN(float64(math.Float32frombits(value.Bits))):
		return append(text, "nan"...)
	}
	for shift := 28; shift >= 0; shift -= 4 {
		text = append(text, "0123456789abcdef"[value.Bits>>shift&0xf])
	}
	return text
}

// PrintAbridged prints a line for each buffer, with the middle of a long one left out.
func PrintAbridged(w io.Writer, buffers []compiler.Buffer, contents []compiler.Data) error {
	const wholeUpTo, head, tail = 16, 6, 3
	out := bufio.NewWriter(w)
	for i, buffer := range buffers {
		var words []string
		for index := 0; index < buffer.Len; index++ {
			if buffer.Len > wholeUpTo && index == head {
				words, index = append(words, "..."), buffer.Len-tail
			}
			words = append(words, verify.ValueAt(contents[i], index).Literal())
		}
		fmt.Fprintf(out, "slot %d %%%s %s[%d] = [%s]\n", buffer.Slot, buffer.Name, buffer.DType, buffer.Len, strings.Join(words, " "))
	}
	return out.Flush()
}
