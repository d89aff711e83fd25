package bufferio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler"
)

// A .npy file is the magic, two bytes of version, the header's length, the header, and the elements. The header is a
// Python dict, with the keys descr, fortran_order and shape in any order.
const (
	numPyMagic = "\x93NUMPY"
	zipMagic   = "PK\x03\x04" // starts a .npz
)

var errNotNumPy = errors.New("it is not a .npy file, or its header is damaged")

func isNumPyName(name string) bool   { return strings.EqualFold(filepath.Ext(name), ".npy") }
func isArchiveName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npz") }

// numPyTypes maps NumPy's type codes to its names for them.
var numPyTypes = map[string]string{
	"b1": "bool", "f2": "float16", "f4": "float32", "f8": "float64", "c8": "complex64", "c16": "complex128",
	"i1": "int8", "i2": "int16", "i4": "int32", "i8": "int64", "u1": "uint8", "u2": "uint16", "u4": "uint32", "u8": "uint64",
	"?": "bool", "f": "float32", "i": "int32",
}

// numPyCodes has what NumPy itself writes for each type.
var numPyCodes = map[compiler.DType]string{compiler.Bool: "|b1", compiler.I32: "<i4", compiler.F32: "<f4"}

func numPyTypeName(descr string) string {
	if name, known := numPyTypes[strings.TrimLeft(descr, "<>|=")]; known {
		return name
	}
	return descr
}

type numPyHeader struct {
	descr   string
	fortran bool
	shape   []int
}

func readNumPy(input *bufio.Reader, data compiler.Data) error {
	header, err := readNumPyHeader(input)
	if err != nil {
		return err
	}
	if found, wanted := numPyTypeName(header.descr), numPyTypeName(numPyCodes[data.DType]); found != wanted {
		if found == header.descr {
			found = fmt.Sprintf("the type %q", found)
		}
		return fmt.Errorf("it holds %s, but the buffer is %s: save it as array.astype(%q)", found, data.DType, wanted)
	}
	count := big.NewInt(1)
	for _, size := range header.shape {
		count.Mul(count, big.NewInt(int64(size)))
	}
	if count.Cmp(big.NewInt(int64(data.Len()))) != 0 {
		return fmt.Errorf("its shape %v has %v elements, but the buffer has %d", header.shape, count, data.Len())
	}

	if err := readExactly(input, data); err != nil {
		return err
	}
	if strings.HasPrefix(header.descr, ">") {
		for element := range slices.Chunk(data.Bytes, data.DType.Size()) {
			slices.Reverse(element)
		}
	}
	if header.fortran {
		toRowMajor(data, header.shape)
	}
	return nil
}

// readNumPyHeader leaves input at the first element.
func readNumPyHeader(input *bufio.Reader) (numPyHeader, error) {
	const longestHeader = 1 << 20
	var start [len(numPyMagic) + 2]byte
	if _, err := io.ReadFull(input, start[:]); err != nil {
		return numPyHeader{}, errNotNumPy
	}
	var length [4]byte
	field := length[:]
	switch major, minor := start[len(numPyMagic)], start[len(numPyMagic)+1]; major {
	case 1:
		field = length[:2]
	case 2, 3:
	default:
		return numPyHeader{}, fmt.Errorf("it is of version %d.%d of the .npy format, and only 1 to 3 are known", major, minor)
	}
	if _, err := io.ReadFull(input, field); err != nil || binary.LittleEndian.Uint32(length[:]) > longestHeader {
		return numPyHeader{}, errNotNumPy
	}
	text := make([]byte, binary.LittleEndian.Uint32(length[:]))
	if _, err := io.ReadFull(input, text); err != nil {
		return numPyHeader{}, errNotNumPy
	}
	return parseNumPyHeader(string(text))
}

func parseNumPyHeader(text string) (header numPyHeader, err error) {
	entry := func(key, value string) []string {
		return regexp.MustCompile(`[{,]\s*u?['"]` + key + `['"]\s*:\s*` + value + `\s*[,}]`).FindStringSubmatch(text)
	}
	if entry("descr", `\[(?s:.*)\]`) != nil {
		return header, errors.New(`it holds records: save one field, as array["name"]`)
	}
	descr, order := entry("descr", `u?['"]([^'"]*)['"]`), entry("fortran_order", `(True|False)`)
	shape := entry("shape", `\(((?:\s*\d+L?\s*,)*(?:\s*\d+L?)?)\s*\)`) // Python 2 ended a long integer with L
	if descr == nil || order == nil || shape == nil {
		return header, fmt.Errorf("its header lacks a valid descr, fortran_order or shape: %.200q", strings.TrimSpace(text))
	}
	header.descr, header.fortran = descr[1], order[1] == "True"
	for _, digits := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		size, err := strconv.Atoi(digits)
		if err != nil {
			return header, fmt.Errorf("its shape has an axis of %.40s elements, which is too many", digits)
		}
		header.shape = append(header.shape, size)
	}
	return header, nil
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

// numPyStart returns all that comes before the elements, padded so that they are aligned.
func numPyStart(output Output) []byte {
	const alignment = 64
	extents := fmt.Sprintf("%d,", output.Data.Len())
	if output.Shape != nil && len(output.Shape) != 1 {
		extents = strings.ReplaceAll(strings.Trim(fmt.Sprint(output.Shape), "[]"), " ", ", ")
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", numPyCodes[output.Data.DType], extents)
	start := []byte(numPyMagic + "\x01\x00")
	text += strings.Repeat(" ", alignment-1-(len(start)+2+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16(start, uint16(len(text))), text...)
}
