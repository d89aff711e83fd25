package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// verifyCommand is one run of verify.
type verifyCommand struct {
	defaultSchedules bool

	options      verify.COptions
	cflags       string
	time         durationFlag
	save, replay string

	cmd      *cobra.Command
	progress *progress
	files    []verifyFile // the program, then the kernel if there is one
}

type verifyFile struct {
	path, name string
	contents   []byte
}

func newVerifyCommand() *cobra.Command {
	v := new(verifyCommand)
	v.cmd = &cobra.Command{
		Use:   "verify FILE [KERNEL.c]",
		Short: "Check a C kernel, or uirjit's own plans, against the interpreter",
		Long: `With a kernel: check that it keeps the course's rules, has no memory fault or undefined
behaviour, and gives the interpreter's bits on the declared data and on random and edge
inputs, and say what is wrong if not. The kernel and the C compiler run confined.

Without one: check every plan, as plain and as tuned C, on the same inputs.`,
		Example: `  uirjit verify prog.uir kernel.c
  mycc render prog.uir | uirjit verify prog.uir - --save failure
  uirjit verify prog.uir`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeFiles("uir", "c"),
		RunE:              func(_ *cobra.Command, args []string) error { return v.run(args) },
	}
	flags := v.cmd.Flags()
	flags.Uint64Var(&v.options.Seed, "seed", 1, "seed of the random and edge inputs")
	flags.StringVar(&v.save, "save", "", "keep the failing inputs, and the outputs got and wanted, in this `folder`")
	flags.StringVar(&v.replay, "replay", "", "run only the declared data and the inputs that --save kept in this `folder`")
	flags.BoolVar(&v.options.NoRules, "no-rules", false, "lift the rules on size and loops, allow malloc, and ignore what kernel cannot reach")
	flags.StringVar(&v.cflags, "cflags", "", "C compiler `flags` for the kernel, after the baseline's")
	flags.Var(&v.time, "time", "limit on the C compiler and on each call (default: the program's # time, or 10s)")
	flags.BoolVar(&v.options.InProcess, "in-process", false, "run a trusted kernel unconfined, in this process")
	addThreadsFlag(v.cmd, &v.options.Threads)
	addDefaultSchedulesFlag(v.cmd, &v.defaultSchedules)
	return v.cmd
}

func (v *verifyCommand) run(paths []string) error {
	if len(paths) == 2 && paths[0] == "-" && paths[1] == "-" {
		return usageError(v.cmd, errors.New("only one of the two files can be standard input"))
	}
	for _, flag := range []string{"no-rules", "cflags", "time"} {
		if len(paths) == 1 && v.cmd.Flags().Changed(flag) {
			return usageError(v.cmd, fmt.Errorf("--%s needs a kernel", flag))
		}
	}
	for i, path := range paths {
		read := readInput
		if i == 0 {
			read = readProgram
		}
		name, contents, err := read(v.cmd, path)
		if err != nil {
			return err
		}
		v.files = append(v.files, verifyFile{path, name, contents})
	}
	program, err := parseProgram(v.cmd, v.files[0].name, v.files[0].contents)
	if err != nil {
		return err
	}
	var replay *verify.InputSet
	if v.replay != "" {
		set, err := verify.LoadInputs(v.replay, program)
		if err != nil {
			return fmt.Errorf("--replay: %w", err)
		}
		replay = &set
	}
	v.progress = showProgress(v.cmd, "verifying "+v.files[len(paths)-1].name)
	defer v.progress.end()
	if len(paths) == 1 {
		return v.checkPlans(program, replay)
	}
	return v.checkKernel(program, replay)
}

func (v *verifyCommand) checkPlans(program *compiler.Program, replay *verify.InputSet) error {
	options := verify.Options{Seed: v.options.Seed, Threads: v.options.Threads, Replay: replay, DefaultSchedules: v.defaultSchedules}
	options.Progress = func(set string) { v.progress.describe("inputs: %s", set) }
	report, err := verify.Plans(v.cmd.Context(), program, options)
	if err != nil {
		return err
	}
	return v.finish(program, report.String(), report.Verified(), report)
}

func (v *verifyCommand) checkKernel(program *compiler.Program, replay *verify.InputSet) (err error) {
	options, kernel := v.options, v.files[1]
	if options.Headers, err = parseOptions(v.cmd).ReadHeaders(v.files[0].contents); err != nil {
		return unreadable(v.files[0].name, err)
	}
	options.Headers.Time = cmp.Or(time.Duration(v.time), options.Headers.Time)
	if options.Flags, err = shellquote.Split(v.cflags); err != nil {
		return fmt.Errorf("--cflags: %w", err)
	}
	options.Name = kernel.name
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	if replay != nil {
		if options.Reference, err = verify.NewReference(v.cmd.Context(), program, verify.ReferenceOptions{Replay: replay}); err != nil {
			return err
		}
	}
	report, err := verify.C(v.cmd.Context(), program, kernel.contents, options)
	if err != nil {
		return err
	}
	return v.finish(program, report.String(), report.OK(), report)
}

func (v *verifyCommand) finish(program *compiler.Program, report string, ok bool, failing failedRun) error {
	out := v.cmd.OutOrStdout()
	lastLine, tone := strings.LastIndexByte(report, '\n')+1, red
	if ok {
		tone = green
	}
	fmt.Fprintln(out, report[:lastLine]+tone.paint(out, report[lastLine:]))
	if ok {
		return nil
	}
	if v.save != "" && failing.FailingInputs() != nil {
		command, err := v.keep(program, failing)
		if err != nil {
			return fmt.Errorf("--save: %w", err)
		}
		fmt.Fprintln(out, "replay:", command)
	}
	return errCheckFailed
}

// keep saves the failing inputs, and a file that came from standard input, and returns the command that replays them.
func (v *verifyCommand) keep(program *compiler.Program, failing failedRun) (string, error) {
	if err := saveFailure(v.save, program, failing); err != nil {
		return "", err
	}
	words := []string{"uirjit", "verify"}
	for i, file := range v.files {
		if file.path == "-" {
			file.path = filepath.Join(v.save, []string{"stdin.uir", "stdin.c"}[i])
			if err := os.WriteFile(file.path, file.contents, 0o666); err != nil {
				return "", err
			}
		}
		words = append(words, file.path)
	}
	v.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "save" && flag.Name != "replay" && flag.Name != "seed" {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return shellquote.Join(append(words, "--replay", v.save)...), nil
}
