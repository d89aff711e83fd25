package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Literal spells a constant so that it reads back with the same type and bits, or as some NaN.
func Literal(dtype DType, bits uint32) string {
	switch dtype {
	case Bool:
		return strconv.FormatBool(bits != 0)
	case I32:
		return strconv.Itoa(int(int32(bits)))
	}
	v := float64(math.Float32frombits(bits))
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))
	}
	text := strconv.FormatFloat(v, 'g', -1, 32)
	// A literal is read as a double and then rounded again, which can miss by a place where one rounding would not.
	if back, _ := strconv.ParseFloat(text, 64); float64(float32(back)) != v {
		text = strconv.FormatFloat(v, 'g', -1, 64)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// WithBits is Literal, and for a number its bits too.
func WithBits(dtype DType, bits uint32) string {
	if dtype == Bool {
		return Literal(dtype, bits)
	}
	return fmt.Sprintf("%s (0x%08x)", Literal(dtype, bits), bits)
}
