package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
)

// slotFile is one --in or --out.
type slotFile struct {
	slot  int64
	index int // of the slot's buffer
	path  string
	shape []int // of a value that --out names; nil for a buffer
}

func addInFlag(cmd *cobra.Command, inputs *[]string) {
	cmd.Flags().StringArrayVar(inputs, "in", nil, "fill a buffer from a file, as `SLOT=FILE`; may be repeated")
}

func parseSlotFile(program *compiler.Program, flag, value string) (slotFile, error) {
	number, path, _ := strings.Cut(value, "=")
	slot, err := strconv.ParseInt(number, 10, 64)
	if err != nil || path == "" {
		return slotFile{}, fmt.Errorf("%s %s: want SLOT=FILE, such as 0=x.npy", flag, value)
	}
	index := slices.IndexFunc(program.Buffers(), func(buffer compiler.Buffer) bool { return buffer.Slot == slot })
	if index < 0 {
		return slotFile{}, fmt.Errorf("%s %s: the program has no buffer in slot %d", flag, value, slot)
	}
	return slotFile{slot: slot, index: index, path: path}, nil
}

// parseInputs checks each --in. The other paths are those that the command reads too.
func parseInputs(program *compiler.Program, values []string, otherPaths ...string) (inputs []slotFile, err error) {
	for _, value := range values {
		input, err := parseSlotFile(program, "--in", value)
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(inputs, func(other slotFile) bool { return other.slot == input.slot }):
			return nil, fmt.Errorf("--in names slot %d twice", input.slot)
		case input.path == "-" && slices.Contains(otherPaths, "-"):
			return nil, errors.New("only one file can come from standard input")
		}
		inputs, otherPaths = append(inputs, input), append(slices.Clip(otherPaths), input.path)
	}
	return inputs, nil
}

func readInputs(cmd *cobra.Command, inputs []slotFile, data []compiler.Data) error {
	warnOfTextNames(cmd, inputs)
	for _, input := range inputs {
		name, file, err := openInput(cmd, input.path)
		if err != nil {
			return err
		}
		err = bufferio.Read(name, file, data[input.index])
		if file.Close(); err != nil {
			return unreadable(fmt.Sprintf("%s, for slot %d", name, input.slot), err)
		}
	}
	return nil
}

// warnOfTextNames keeps text from passing for raw elements unnoticed, as four lines like "1.0" would for four floats.
func warnOfTextNames(cmd *cobra.Command, files []slotFile) {
	for _, file := range files {
		if slices.Contains([]string{".txt", ".csv", ".tsv", ".json"}, strings.ToLower(filepath.Ext(file.path))) {
			warn(cmd, file.path+" is taken as raw little-endian elements, not as text. Use a .npy file, which numpy.save writes and numpy.load reads")
		}
	}
}

// checkOutputs refuses an --out that could only fail after the run. The sources are the files that it must not replace.
func checkOutputs(outputs []slotFile, sources ...string) error {
	var files []string
	for _, output := range outputs {
		if err := bufferio.CheckFormat(output.path); err != nil {
			return err
		} else if output.path != "-" {
			files = append(files, output.path)
		}
	}
	if len(outputs) > len(files)+1 {
		return errors.New("only one --out can go to standard output")
	}
	return checkOutputFiles(files, sources...)
}
