package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// A failedRun is a report that knows what went into a failing call, and what came out.
type failedRun interface {
	FailingInputs() *verify.InputSet
	FailingOutputs() (got, want []compiler.Data)
}

// saveFailure keeps the inputs for --replay. For NumPy it keeps those that the program reads, and both results for
// those that it writes, each in the shape that the program gives it.
func saveFailure(dir string, program *compiler.Program, failure failedRun) error {
	inputs := failure.FailingInputs()
	if err := verify.SaveInputs(dir, program, *inputs); err != nil {
		return err
	}
	got, want := failure.FailingOutputs()
	var files []bufferio.Output
	for i, buffer := range program.Buffers() {
		_, shape := program.Layout(buffer.Slot)
		for _, part := range []struct {
			suffix string
			data   []compiler.Data
			kept   bool
		}{{"", inputs.Data, buffer.Read}, {".got", got, buffer.Written}, {".want", want, buffer.Written}} {
			path := filepath.Join(dir, fmt.Sprintf("slot%d%s.npy", buffer.Slot, part.suffix))
			if part.kept && part.data != nil {
				files = append(files, bufferio.Output{Path: path, Data: part.data[i], Shape: shape})
			} else if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) { // an earlier failure's would mislead
				return err
			}
		}
	}
	return bufferio.WriteAll(files)
}
