package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uirjit/uirjit/bench/grade"
	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// verifyCommand is one run of verify.
type verifyCommand struct {
	defaultSchedules bool

	options      verify.COptions
	c            cFlags
	compiler     string
	budget       durationFlag
	inputs       []string
	asJSON       bool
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

With --compiler: the same for the C that the compiler renders. If it is wrong, find the first
statement that goes wrong, shrink the program around it, and save that with its C.

With neither: check every plan, as plain and as tuned C, on the same inputs.`,
		Example: `  uirjit verify prog.uir kernel.c
  mycc render prog.uir | uirjit verify prog.uir - --save failure
  uirjit verify prog.uir --compiler "python3 mycc.py"
  uirjit verify prog.uir kernel.c --in 0=x.npy --format json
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
	flags.StringVar(&v.compiler, "compiler", "", "get the kernel from the compiler that this `command` runs")
	flags.Var(&v.budget, "budget", "with --compiler: how long to search for the statement and shrink (default: 1m)")
	v.c.add(v.cmd)
	addInFlag(v.cmd, &v.inputs)
	addJSONFlag(v.cmd, &v.asJSON)
	flags.BoolVar(&v.options.InProcess, "in-process", false, "run a trusted kernel unconfined, in this process")
	addThreadsFlag(v.cmd, &v.options.Threads)
	addDefaultSchedulesFlag(v.cmd, &v.defaultSchedules)
	return v.cmd
}

func (v *verifyCommand) run(paths []string) error {
	if err := cmp.Or(v.checkUsage(paths), checkOutputFolder(v.save)); err != nil {
		return err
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
	replay, err := v.chosenInputs(program, paths)
	if err != nil {
		return err
	}
	v.progress = showProgress(v.cmd, "verifying "+v.files[len(paths)-1].name)
	defer v.progress.end()
	if len(paths) == 1 && v.compiler == "" {
		return v.checkPlans(program, replay)
	}
	options, err := v.c.options(program, v.options)
	if err == nil && replay != nil {
		options.Reference, err = verify.NewReference(v.cmd.Context(), program, verify.ReferenceOptions{Replay: replay})
	}
	if err != nil {
		return err
	} else if v.compiler != "" {
		return v.checkCompiler(program, options)
	}
	options.Name = v.files[1].name
	report, err := verify.C(v.cmd.Context(), program, v.files[1].contents, options)
	if err != nil {
		return err
	}
	return v.finish(program, report.String(), describeKernel(report), report)
}

func (v *verifyCommand) checkUsage(paths []string) error {
	switch {
	case len(paths) == 2 && paths[0] == "-" && paths[1] == "-":
		return usageError(v.cmd, errors.New("only one of the two files can be standard input"))
	case v.cmd.Flags().Changed("compiler") && v.compiler == "":
		return usageError(v.cmd, errors.New("--compiler is empty"))
	case v.compiler != "" && len(paths) == 2:
		return usageError(v.cmd, errors.New("give either a kernel or --compiler"))
	case v.compiler != "":
		return refuseFlags(v.cmd, "cannot go with --compiler, since a crash would end the search", "in-process")
	case len(paths) == 1:
		if err := refuseFlags(v.cmd, "needs a kernel", "no-rules", "cflags", "time"); err != nil {
			return err
		}
	}
	return refuseFlags(v.cmd, "needs --compiler", "budget")
}

// chosenInputs returns the set that --replay and --in make, or nil.
func (v *verifyCommand) chosenInputs(program *compiler.Program, paths []string) (*verify.InputSet, error) {
	files, err := parseInputs(program, v.inputs, paths...)
	if err != nil || files == nil && v.replay == "" {
		return nil, err
	}
	set, err := verify.DeclaredInputs(program)
	if set.Name = "given with --in"; err == nil && v.replay != "" {
		if set, err = verify.LoadInputs(v.replay, program); err != nil {
			err = fmt.Errorf("--replay: %w", err)
		}
	}
	if err != nil {
		return nil, err
	}
	return &set, readInputs(v.cmd, files, set.Data)
}

func (v *verifyCommand) checkPlans(program *compiler.Program, replay *verify.InputSet) error {
	options := verify.Options{Seed: v.options.Seed, Threads: v.options.Threads, Replay: replay, DefaultSchedules: v.defaultSchedules}
	options.Progress = func(set string) { v.progress.describe("inputs: %s", set) }
	report, err := verify.Plans(v.cmd.Context(), program, options)
	if err != nil {
		return err
	}
	return v.finish(program, report.String(), describePlans(report), report)
}

func (v *verifyCommand) checkCompiler(program *compiler.Program, options verify.COptions) error {
	ctx := v.cmd.Context()
	c, err := grade.OpenCompiler(ctx, v.compiler)
	if err != nil {
		return err
	}
	defer c.Close()
	attempt, err := c.Verify(ctx, program, options)
	if err != nil {
		return err
	}
	verdict, saving := describeAttempt(attempt), error(nil)
	if !attempt.OK() {
		v.progress.describe("looking for the statement that goes wrong")
		if verdict.Diagnosis, err = c.Diagnose(ctx, attempt, time.Duration(v.budget)); err != nil {
			return err
		}
		saving = verdict.Diagnosis.Save(v.save)
	}
	var failing failedRun
	if attempt.Report != nil {
		failing = attempt.Report
	}
	return cmp.Or(saving, v.finish(program, attempt.String(), verdict, failing))
}

// finish prints the report, and saves a failure. The failing run may be nil.
func (v *verifyCommand) finish(program *compiler.Program, report string, verdict verdictJSON, failing failedRun) (err error) {
	if !verdict.OK {
		err = errCheckFailed
	}
	if !verdict.OK && v.save != "" && failing != nil && failing.FailingInputs() != nil {
		var saving error
		if verdict.Replay, saving = v.keep(program, failing); saving != nil {
			err = fmt.Errorf("--save: %w", saving)
		}
	}
	if v.asJSON {
		return cmp.Or(printJSON(v.cmd, verdict), err)
	}
	out, tone := v.cmd.OutOrStdout(), red
	if verdict.OK {
		tone = green
	}
	evidence, lastLine := splitLastLine(report)
	if verdict.Diagnosis != nil {
		evidence += "\n" + verdict.Diagnosis.String() + "\n"
	}
	fmt.Fprintln(out, evidence+tone.paint(out, lastLine))
	if verdict.Replay != "" {
		fmt.Fprintln(out, "replay:", verdict.Replay)
	}
	return err
}

func splitLastLine(text string) (rest, last string) {
	start := strings.LastIndexByte(text, '\n') + 1
	return text[:start], text[start:]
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
			if err := bufferio.WriteFile(file.path, file.contents); err != nil {
				return "", err
			}
		}
		words = append(words, file.path)
	}
	v.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"save", "replay", "seed", "in"}, flag.Name) {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return shellquote.Join(append(words, "--replay", v.save)...), nil
}
