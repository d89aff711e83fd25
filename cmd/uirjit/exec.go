package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
	"github.com/spf13/cobra"
)

type execFlags struct {
	engine, kernel  string
	c               cFlags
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
raw elements go to standard output and nothing else does. With --out %NAME=FILE, an
intermediate value is saved, and a .npy file has its shape.`,
		Example: `  uirjit exec prog.uir
  uirjit exec prog.uir --engine interp --bits
  uirjit exec prog.uir --in 0=x.npy --out 1=y.npy
  uirjit exec prog.uir --out %scores=scores.npy
  uirjit exec prog.uir --c kernel.c`,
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
	addInFlag(cmd, &flags.inputs)
	cmd.Flags().StringArrayVar(&flags.outputs, "out", nil, "save a buffer as `SLOT=FILE`, or any value as %NAME=FILE; may be repeated")
	cmd.Flags().StringVar(&flags.kernel, "c", "", "run the kernel in this C `file`, confined, and not uirjit's own")
	flags.c.add(cmd)
	for _, own := range []string{"engine", "plan", "plain"} {
		cmd.MarkFlagsMutuallyExclusive("c", own)
	}
	return cmd
}

func (f *execFlags) run(cmd *cobra.Command, path string) error {
	if f.engine != "native" && f.engine != "interp" {
		return usageError(cmd, fmt.Errorf("unknown engine %q: want native or interp", f.engine))
	}
	if f.kernel == "-" && path == "-" {
		return usageError(cmd, errors.New("only one of the two files can be standard input"))
	} else if f.kernel == "" {
		if err := refuseFlags(cmd, "needs --c", "cflags", "time"); err != nil {
			return err
		}
	}
	program, err := loadProgram(cmd, path)
	if err != nil {
		return err
	}
	inputs, err := parseInputs(program, f.inputs, path, f.kernel)
	if err != nil {
		return err
	}
	exposed, outputs, err := f.parseOutputs(cmd.Context(), program)
	if err != nil {
		return err
	}
	if err := checkOutputs(outputs, path, f.kernel); err != nil {
		return err
	}
	warnOfTextNames(cmd, outputs)
	run, err := f.newEngine(cmd, exposed)
	if err != nil {
		return err
	}
	buffers, err := native.NewBuffers(exposed)
	if err != nil {
		return err
	}
	defer buffers.Close()
	if err := readInputs(cmd, inputs, buffers.Data()); err != nil {
		return err
	}
	progress := showProgress(cmd, "running "+program.Name())
	err = run(cmd.Context(), buffers, progress)
	progress.end()
	if err != nil {
		return err
	}
	return f.write(cmd, program, buffers.Data(), outputs)
}

// An engine runs a program on its buffers.
type engine func(context.Context, *native.Buffers, *progress) error

func (f *execFlags) newEngine(cmd *cobra.Command, program *compiler.Program) (engine, error) {
	if f.kernel != "" {
		return f.kernelEngine(cmd, program)
	}
	if f.engine == "interp" {
		return func(ctx context.Context, buffers *native.Buffers, _ *progress) error {
			return program.Interpret(ctx, buffers.Data(), compiler.InterpretOptions{})
		}, nil
	}
	return func(ctx context.Context, buffers *native.Buffers, progress *progress) error {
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
	}, nil
}

func (f *execFlags) kernelEngine(cmd *cobra.Command, program *compiler.Program) (engine, error) {
	name, source, err := readInput(cmd, f.kernel)
	if err != nil {
		return nil, err
	}
	options, err := f.c.options(program, verify.COptions{Name: name, NoRules: true, Threads: f.options.Threads})
	return func(ctx context.Context, buffers *native.Buffers, _ *progress) error {
		return verify.RunC(ctx, program, source, options, buffers.Data())
	}, err
}

func (f *execFlags) write(cmd *cobra.Command, program *compiler.Program, data []compiler.Data, outputs []slotFile) error {
	var files []bufferio.Output
	var piped []byte
	for _, output := range outputs {
		if output.path == "-" {
			piped = data[output.index].Bytes
		} else {
			files = append(files, bufferio.Output{Path: output.path, Data: data[output.index], Shape: output.shape})
		}
	}
	err := bufferio.WriteAll(files)
	switch {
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

// parseOutputs checks each --out. If any names a value, it also returns the program with a buffer for each such value.
func (f *execFlags) parseOutputs(ctx context.Context, program *compiler.Program) (_ *compiler.Program, outputs []slotFile, err error) {
	var names, paths []string
	for _, value := range f.outputs {
		name, path, _ := strings.Cut(value, "=")
		if strings.HasPrefix(name, "%") && path != "" {
			names, paths = append(names, name[1:]), append(paths, path)
		} else if output, err := parseSlotFile(program, "--out", value); err != nil {
			return nil, nil, fmt.Errorf("%w; a value is %%NAME=FILE", err)
		} else {
			outputs = append(outputs, output)
		}
	}
	if names == nil {
		return program, outputs, nil
	} else if f.kernel != "" {
		return nil, nil, fmt.Errorf("--out %%%s: a kernel gives only its buffers, so with --c name a slot", names[0])
	}
	exposed, shapes, err := program.Expose(ctx, names...)
	if err != nil {
		return nil, nil, fmt.Errorf("--out: %w", err)
	}
	for i, shape := range shapes {
		outputs = append(outputs, slotFile{index: len(program.Buffers()) + i, path: paths[i], shape: shape})
	}
	return exposed, outputs, nil
}
