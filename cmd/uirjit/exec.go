package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/spf13/cobra"
)

type execFlags struct {
	engine          string
	options         native.Options
	bits            bool
	inputs, outputs []string
}

func newExecCommand() *cobra.Command {
	var flags execFlags
	cmd := &cobra.Command{
		Use:   "exec FILE",
		Short: "Compute a program's outputs",
		Long: `Compute a program's outputs, ignoring its asserts, and print every buffer.

Buffers start with the data that the program declares, or zeros. A file for --in or --out
is in NumPy's format if its name ends in .npy, and otherwise raw little-endian elements.
An input may have any shape with the buffer's count of elements. With --out SLOT=-, the
raw elements go to standard output and nothing else does.`,
		Example: `  uirjit exec prog.uir
  uirjit exec prog.uir --engine interp --bits
  uirjit exec prog.uir --in 0=x.npy --out 1=y.npy`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&flags.engine, "engine", "native", "what runs the program: native or interp")
	completeFlag(cmd, "engine", "native", "interp")
	addPlanFlag(cmd, &flags.options.Plan)
	addThreadsFlag(cmd, &flags.options.Threads)
	addDefaultSchedulesFlag(cmd, &flags.options.DefaultSchedules)
	cmd.Flags().BoolVar(&flags.options.Plain, "plain", false, "run the plain C that render prints, not the tuned C")
	cmd.Flags().BoolVar(&flags.bits, "bits", false, "print every element, and floats as their bits")
	cmd.Flags().StringArrayVar(&flags.inputs, "in", nil, "fill a buffer from a file, as `SLOT=FILE`; may be repeated")
	cmd.Flags().StringArrayVar(&flags.outputs, "out", nil, "save a buffer to a file, as `SLOT=FILE`; may be repeated")
	return cmd
}

func (f *execFlags) run(cmd *cobra.Command, path string) error {
	if f.engine != "native" && f.engine != "interp" {
		return usageError(cmd, fmt.Errorf("unknown engine %q: want native or interp", f.engine))
	}
	program, err := loadProgram(cmd, path)
	if err != nil {
		return err
	}
	inputs, outputs, err := f.files(program, path)
	if err != nil {
		return err
	}
	engine, err := f.newEngine(program)
	if err != nil {
		return err
	}
	defer engine.close()
	for _, input := range inputs {
		if err := input.read(cmd, engine.data[input.index]); err != nil {
			return err
		}
	}
	progress := showProgress(cmd, "running "+program.Name())
	err = engine.run(cmd.Context(), progress)
	progress.end()
	if err != nil {
		return err
	}
	return f.write(cmd, program, engine.data, outputs)
}

// engine is a program's buffers, and a way to run it on them.
type engine struct {
	data  []compiler.Data
	run   func(context.Context, *progress) error
	close func() error
}

func (f *execFlags) newEngine(program *compiler.Program) (engine, error) {
	if f.engine == "interp" {
		data, err := program.Initial()
		run := func(ctx context.Context, _ *progress) error {
			return program.Interpret(ctx, data, compiler.InterpretOptions{})
		}
		return engine{data, run, func() error { return nil }}, err
	}
	buffers, err := native.NewBuffers(program)
	if err != nil {
		return engine{}, err
	}
	run := func(ctx context.Context, progress *progress) error {
		progress.describe("compiling %s", program.Name())
		kernel, err := native.Compile(native.WithProgress(ctx, func(built, units int) {
			progress.describe("compiling, %d of %d units done: %s", built, units, program.Name())
		}), program, f.options)
		if err != nil {
			return err
		}
		defer kernel.Close()
		progress.describe("running %s", program.Name())
		return kernel.RunContext(ctx, buffers)
	}
	return engine{buffers.Data(), run, buffers.Close}, nil
}

func (f *execFlags) write(cmd *cobra.Command, program *compiler.Program, data []compiler.Data, outputs []slotFile) error {
	var files []bufferio.Output
	var piped []byte
	for _, output := range outputs {
		if output.path == "-" {
			piped = data[output.index].Bytes
		} else {
			files = append(files, bufferio.Output{Path: output.path, Data: data[output.index]})
		}
	}
	err := bufferio.WriteAll(files)
	switch {
	case errors.Is(err, fs.ErrNotExist): // a mistyped folder
	case err != nil:
		err = withExitCode(exitEnvironment, err)
	case piped != nil:
		_, err = cmd.OutOrStdout().Write(piped)
	case f.bits:
		err = bufferio.PrintBits(cmd.OutOrStdout(), program.Buffers(), data)
	default:
		err = bufferio.PrintAbridged(cmd.OutOrStdout(), program.Buffers(), data)
	}
	return err
}

// slotFile is one --in or --out.
type slotFile struct {
	slot  int64
	index int // of the slot's buffer
	path  string
}

// files checks --in and --out before any work is done.
func (f *execFlags) files(program *compiler.Program, programPath string) (inputs, outputs []slotFile, err error) {
	if inputs, err = parseSlotFiles(program, "--in", f.inputs); err != nil {
		return nil, nil, err
	}
	if outputs, err = parseSlotFiles(program, "--out", f.outputs); err != nil {
		return nil, nil, err
	}
	filled, stdinTaken := map[int64]bool{}, programPath == "-"
	for _, input := range inputs {
		if filled[input.slot] {
			return nil, nil, fmt.Errorf("--in names slot %d twice", input.slot)
		}
		if input.path == "-" && stdinTaken {
			return nil, nil, errors.New("only one file can come from standard input")
		}
		filled[input.slot], stdinTaken = true, stdinTaken || input.path == "-"
	}
	written := map[string]bool{}
	for _, output := range outputs {
		if written[filepath.Clean(output.path)] {
			return nil, nil, fmt.Errorf("--out names the file %s twice", output.path)
		}
		written[filepath.Clean(output.path)] = true
	}
	return inputs, outputs, nil
}

func parseSlotFiles(program *compiler.Program, flag string, values []string) ([]slotFile, error) {
	buffers := program.Buffers()
	var files []slotFile
	for _, value := range values {
		number, path, _ := strings.Cut(value, "=")
		slot, err := strconv.ParseInt(number, 10, 64)
		if err != nil || path == "" {
			return nil, fmt.Errorf("%s %s: want SLOT=FILE, such as 0=x.npy", flag, value)
		}
		index := slices.IndexFunc(buffers, func(buffer compiler.Buffer) bool { return buffer.Slot == slot })
		if index < 0 {
			return nil, fmt.Errorf("%s %s: the program has no buffer in slot %d", flag, value, slot)
		}
		files = append(files, slotFile{slot, index, path})
	}
	return files, nil
}

func (s slotFile) read(cmd *cobra.Command, data compiler.Data) error {
	name, file, err := openInput(cmd, s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := bufferio.Read(name, file, data); err != nil {
		return unreadable(fmt.Sprintf("%s, for slot %d", name, s.slot), err)
	}
	return nil
}
