package bufferio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

// numPyFile lays a file out as numpy.save does.
func numPyFile(major byte, descr, fortran, shape string, order binary.ByteOrder, elements ...int32) []byte {
	return withHeader(major, fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }%20s\n", descr, fortran, shape, ""), order, elements...)
}

func withHeader(major byte, header string, order binary.ByteOrder, elements ...int32) []byte {
	file := append([]byte("\x93NUMPY"), major, 0)
	if file = binary.LittleEndian.AppendUint16(file, uint16(len(header))); major > 1 {
		file = append(file, 0, 0)
	}
	file, _ = binary.Append(append(file, header...), order, elements)
	return file
}

var littleEndian, bigEndian = binary.LittleEndian, binary.BigEndian

func TestReadGivesRowMajorLittleEndian(t *testing.T) {
	counting := []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	raw, _ := binary.Append(nil, littleEndian, counting)
	for name, file := range map[string][]byte{
		"raw.bin":        raw,
		"flat.npy":       numPyFile(1, "<i4", "False", "(12,)", littleEndian, counting...),
		"no extension":   numPyFile(1, "<i4", "False", "(3, 4)", littleEndian, counting...),
		"version2.npy":   numPyFile(2, "<i4", "False", "(1, 12, 1)", littleEndian, counting...),
		"version3.npy":   numPyFile(3, "<i4", "False", "(12,)", littleEndian, counting...),
		"big-endian.npy": numPyFile(1, ">i4", "False", "(12,)", bigEndian, counting...),
		"reordered.npy":  withHeader(1, "{'shape': (3, 4), 'fortran_order': False, 'descr': '<i4'}\n", littleEndian, counting...),
		"tight.npy":      withHeader(1, "{'descr':'<i4','fortran_order':False,'shape':(12,)}", littleEndian, counting...),
		"loose.npy":      withHeader(1, "{ \"descr\" : \"int32\" ,\n\t\"shape\" : ( 3 , 4 , ) , \"fortran_order\" : False }\n", littleEndian, counting...),
		"python2.npy":    withHeader(1, "{u'descr': u'=i4', u'fortran_order': False, u'shape': (3L, 4L), }\n", littleEndian, counting...),
		"order last.npy": withHeader(1, "{'descr':'<i4','shape':(2,6),'fortran_order':True}", littleEndian, 0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11),
		"fortran.npy":    numPyFile(1, ">i4", "True", "(2, 3, 2)", bigEndian, 0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11),
	} {
		data := compiler.NewData(compiler.I32, 12)
		if err := Read(name, bytes.NewReader(file), data); err != nil || !slices.Equal(data.I32(), counting) {
			t.Errorf("%s: got %v, %v", name, data.I32(), err)
		}
	}
	scalar := compiler.NewData(compiler.I32, 1)
	if err := Read("x.npy", bytes.NewReader(numPyFile(1, "<i4", "False", "()", littleEndian, 7)), scalar); err != nil || scalar.I32()[0] != 7 {
		t.Errorf("a scalar: got %v, %v", scalar.I32(), err)
	}
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	for _, test := range []struct {
		name  string
		file  []byte
		dtype compiler.DType
		want  string
	}{
		{"x.npy", numPyFile(1, "<f8", "False", "(2,)", littleEndian, 0, 0, 0, 0), compiler.F32, `float64, but the buffer is f32: save it as array.astype("float32")`},
		{"x.npy", numPyFile(1, "<i8", "False", "(2,)", littleEndian, 0, 0, 0, 0), compiler.I32, `int64, but the buffer is i32: save it as array.astype("int32")`},
		{"x.npy", numPyFile(1, "|O", "False", "(2,)", littleEndian), compiler.F32, `the type "|O"`},
		{"x.npy", numPyFile(1, "<f4", "False", "(3,)", littleEndian, 0, 0, 0), compiler.F32, "has 3 elements, but the buffer has 2"},
		{"x.npy", numPyFile(1, "<f4", "False", "(-1, -2)", littleEndian, 0, 0), compiler.F32, "lacks a valid descr, fortran_order or shape"},
		{"x.npy", numPyFile(1, "<f4", "False", "(3, 6148914691236517206)", littleEndian, 0, 0), compiler.F32, "18446744073709551618 elements"},
		{"x.npy", numPyFile(1, "<f4", "False", "(2,)", littleEndian, 0), compiler.F32, "holds 4 bytes of data, but 2 f32 elements take 8 bytes"},
		{"x.npy", []byte("1.0,2.0\n"), compiler.F32, "not a .npy file"},
		{"x.npy", numPyFile(4, "<f4", "False", "(2,)", littleEndian, 0, 0), compiler.F32, "version 4.0"},
		{"x.npy", withHeader(1, "{'descr': '<f4', 'shape': (2,)}", littleEndian, 0, 0), compiler.F32, "lacks a valid"},
		{"x.npy", withHeader(1, "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2,)}", littleEndian, 0, 0), compiler.F32, "records"},
		{"x.npz", make([]byte, 8), compiler.F32, "an archive of arrays"},
		{"x.npy", []byte("PK\x03\x04...."), compiler.F32, "an archive of arrays"},
		{"x.bin", make([]byte, 9), compiler.F32, "too much data"},
		{"x.bin", []byte{1, 2}, compiler.Bool, "element 1 is 2"},
	} {
		err := Read(test.name, bytes.NewReader(test.file), compiler.NewData(test.dtype, 2))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestReadSurvivesAnyDamage(t *testing.T) {
	file := numPyFile(2, "<i4", "True", "(2, 1)", littleEndian, 1, 2)
	data := compiler.NewData(compiler.I32, 2)
	for i := range file {
		if Read("x.npy", bytes.NewReader(file[:i]), data) == nil {
			t.Errorf("the first %d bytes were accepted", i)
		}
		for _, b := range []byte("\x00\xff}(,") {
			_ = Read("x.npy", bytes.NewReader(slices.Concat(file[:i], []byte{b}, file[i+1:])), data) // must not panic
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, dtype := range []compiler.DType{compiler.F32, compiler.I32, compiler.Bool} {
		for _, name := range []string{"out.npy", "out.bin"} {
			data, path := compiler.NewData(dtype, 4), filepath.Join(t.TempDir(), name)
			if copy(data.Bytes, "\x01\x00\x01\x01"); dtype != compiler.Bool {
				data.Bytes[4], data.Bytes[6], data.Bytes[7] = 1, 0x80, 0x7f // a signalling NaN
			}
			if err := WriteAll([]Output{{Path: path, Data: data}}); err != nil {
				t.Fatal(err)
			}
			file, _ := os.ReadFile(path)
			back := compiler.NewData(dtype, 4)
			if err := Read(name, bytes.NewReader(file), back); err != nil || !bytes.Equal(back.Bytes, data.Bytes) {
				t.Errorf("%s in %s: got %v, want %v; %v", dtype, name, back.Bytes, data.Bytes, err)
			}
		}
	}
}

func TestAHeaderIsPaddedAsTheFormatAsks(t *testing.T) {
	want := "\x93NUMPY\x01\x00\x76\x00" + fmt.Sprintf("%-117s\n", "{'descr': '|b1', 'fortran_order': False, 'shape': (2, 3), }")
	if got := numPyStart(Output{Data: compiler.NewData(compiler.Bool, 6), Shape: []int{2, 3}}); string(got) != want {
		t.Errorf("got %q, want what numpy.save writes, %q", got, want)
	}
	for rank := range 65 {
		if got := numPyStart(Output{Data: compiler.NewData(compiler.F32, 1), Shape: slices.Repeat([]int{1}, rank)}); len(got)%64 != 0 {
			t.Errorf("with %d axes the elements start at %d", rank, len(got))
		}
	}
}

func TestOneBadOutputLeavesEveryFileAsItWas(t *testing.T) {
	dir, data := t.TempDir(), compiler.NewData(compiler.F32, 1)
	old, bad := filepath.Join(dir, "old"), filepath.Join(dir, "missing", "new")
	if err := os.WriteFile(old, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := WriteAll([]Output{{Path: old, Data: data}, {Path: bad, Data: data}})
	contents, _ := os.ReadFile(old)
	if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), bad) || string(contents) != "precious" || len(entries) != 1 {
		t.Errorf("got %v, and left %q in %v", err, contents, entries)
	}
}

func TestAnOutputKeepsItsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes are Unix's")
	}
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if os.WriteFile(target, nil, 0o600) != nil || os.Symlink(target, link) != nil {
		t.Fatal("cannot set up")
	}
	err := WriteAll([]Output{{Path: link, Data: compiler.NewData(compiler.F32, 1)}})
	if info, _ := os.Stat(target); err != nil || info.Size() != 4 || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, and %d bytes with mode %v", err, info.Size(), info.Mode())
	}
}
