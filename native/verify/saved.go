package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

func savedPath(dir string, buffer compiler.Buffer) string {
	return filepath.Join(dir, fmt.Sprintf("slot%d.bin", buffer.Slot))
}

// SaveInputs writes each buffer of the set to dir, which it creates, as raw little-endian slotN.bin.
func SaveInputs(dir string, program *compiler.Program, set InputSet) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, buffer := range program.Buffers() {
		if err := os.WriteFile(savedPath(dir, buffer), set.Data[i].Bytes, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// LoadInputs reads what [SaveInputs] wrote.
func LoadInputs(dir string, program *compiler.Program) (InputSet, error) {
	set := InputSet{Name: "saved in " + dir}
	for _, buffer := range program.Buffers() {
		path, data := savedPath(dir, buffer), compiler.NewData(buffer.DType, buffer.Len)
		contents, err := os.ReadFile(path)
		switch {
		case err != nil:
			return InputSet{}, err
		case len(contents) != len(data.Bytes):
			return InputSet{}, fmt.Errorf("%s has %d bytes, but slot %d takes %d", path, len(contents), buffer.Slot, len(data.Bytes))
		case buffer.DType == compiler.Bool && slices.Max(contents) > 1:
			return InputSet{}, fmt.Errorf("%s holds a bool that is neither 0 nor 1", path)
		}
		copy(data.Bytes, contents)
		set.Data = append(set.Data, data)
	}
	return set, nil
}
