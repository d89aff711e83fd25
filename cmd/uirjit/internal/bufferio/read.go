// Package bufferio moves the contents of buffers to and from text, NumPy's .npy files and raw little-endian files.
package bufferio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/uirjit/uirjit/compiler"
)

func isNumPyName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npy") }

// Read fills data from the file with this name. It is a .npy file if its name or its first bytes say so, and else raw.
func Read(name string, file io.Reader, data compiler.Data) error {
	input := bufio.NewReader(file)
	start, _ := input.Peek(len(npy.Magic)) // an error comes again when the data is read
	var err error
	if isNumPyName(name) || bytes.Equal(start, npy.Magic[:]) {
		err = readNumPy(input, data)
	} else {
		err = readExactly(input, data)
	}
	if err == nil && data.DType == compiler.Bool {
		if i := slices.IndexFunc(data.Bytes, func(b byte) bool { return b > 1 }); i >= 0 {
			return fmt.Errorf("element %d is %d, but a bool is 0 or 1", i, data.Bytes[i])
		}
	}
	return err
}

func readExactly(input *bufio.Reader, data compiler.Data) error {
	want := fmt.Sprintf("%d %s elements take %d bytes", data.Len(), data.DType, len(data.Bytes))
	n, err := io.ReadFull(input, data.Bytes)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it holds %d bytes of data, but %s", n, want)
	} else if err != nil {
		return err
	}
	if _, err := input.ReadByte(); err == nil {
		return fmt.Errorf("it holds too much data: %s", want)
	}
	return nil
}

// numPyTypes maps NumPy's type codes to its names for them.
var numPyTypes = map[string]string{
	"b1": "bool", "f2": "float16", "f4": "float32", "f8": "float64", "c8": "complex64", "c16": "complex128",
	"i1": "int8", "i2": "int16", "i4": "int32", "i8": "int64", "u1": "uint8", "u2": "uint16", "u4": "uint32", "u8": "uint64",
}

var numPyCodes = map[compiler.DType]string{compiler.Bool: "b1", compiler.I32: "i4", compiler.F32: "f4"}

func readNumPy(input *bufio.Reader, data compiler.Data) error {
	header, err := readNumPyHeader(input)
	if err != nil {
		return err
	}
	described := strings.Trim(header.Descr.Type, `'"`)
	code, wanted := strings.TrimLeft(described, "<>|="), numPyCodes[data.DType]
	if code != wanted {
		found, known := numPyTypes[code]
		if !known {
			found = fmt.Sprintf("the type %q", described)
		}
		return fmt.Errorf("it holds %s, but the buffer is %s: save it as array.astype(%q)", found, data.DType, numPyTypes[wanted])
	}
	shape := header.Descr.Shape
	count := big.NewInt(1)
	for _, size := range shape {
		count.Mul(count, big.NewInt(int64(max(size, 0))))
	}
	if count.Cmp(big.NewInt(int64(data.Len()))) != 0 {
		return fmt.Errorf("its shape %v has %v elements, but the buffer has %d", shape, count, data.Len())
	}

	if err := readExactly(input, data); err != nil {
		return err
	}
	if strings.HasPrefix(described, ">") {
		for element := range slices.Chunk(data.Bytes, data.DType.Size()) {
			slices.Reverse(element)
		}
	}
	if header.Descr.Fortran {
		toRowMajor(data, shape)
	}
	return nil
}

// readNumPyHeader leaves input at the first element.
func readNumPyHeader(input *bufio.Reader) (header npy.Header, err error) {
	damaged := errors.New("it is not a .npy file, or its header is damaged")
	defer func() {
		if recover() != nil { // npyio slices a malformed header out of range
			err = damaged
		}
	}()
	var start [len(npy.Magic) + 6]byte // the version, and the header's length in two bytes or four
	if _, err := io.ReadFull(input, start[:]); err != nil {
		return header, damaged
	}
	major := &start[len(npy.Magic)]
	if *major == 3 {
		*major = 2 // the same but for allowing UTF-8 in field names
	}
	if *major == 2 && start[len(start)-1] != 0 {
		return header, damaged // npyio would allocate whatever length it claims
	}
	reader, err := npy.NewReader(io.MultiReader(bytes.NewReader(start[:]), input))
	if err != nil {
		return header, damaged
	}
	return reader.Header, nil
}

// toRowMajor reorders elements stored with the first axis varying fastest.
func toRowMajor(data compiler.Data, shape []int) {
	stored, size := slices.Clone(data.Bytes), data.DType.Size()
	for from := range data.Len() {
		to, rest := 0, from
		for _, extent := range shape {
			to, rest = to*extent+rest%extent, rest/extent
		}
		copy(data.Bytes[to*size:][:size], stored[from*size:])
	}
}
