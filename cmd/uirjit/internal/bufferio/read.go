// Package bufferio moves the contents of buffers to and from text, NumPy's .npy files and raw little-endian files.
package bufferio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler"
)

// Read fills data from the file with this name. It is a .npy file if its name or its first bytes say so, and else raw.
func Read(name string, file io.Reader, data compiler.Data) error {
	input := bufio.NewReader(file)
	start, _ := input.Peek(len(numPyMagic)) // an error comes again when the data is read
	var err error
	switch {
	case string(start) == numPyMagic:
		err = readNumPy(input, data)
	case isArchiveName(name), isNumPyName(name) && strings.HasPrefix(string(start), zipMagic):
		err = errors.New(`a .npz is an archive of arrays: save one of them, as in numpy.save("x.npy", numpy.load("x.npz")["x"])`)
	case isNumPyName(name):
		err = errNotNumPy
	default:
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
