package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench/grade"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// profileCommand is one run of profile.
type profileCommand struct {
	cmd      *cobra.Command
	c        cFlags
	compiler string
	seed     uint64
	asJSON   bool
}

func newProfileCommand() *cobra.Command {
	p := new(profileCommand)
	p.cmd = &cobra.Command{
		Use:   "profile FILE [KERNEL.c]",
		Short: "Show where a C kernel's time goes, and what to change",
		Long: `Verify a kernel, and then measure it confined, at the grading flags and on one thread: the
share of time in each loop, whether the C compiler vectorized it and if not why, how often
each input element is read, and the speed that is reachable. It ends with the one or two
changes most likely to pay.`,
		Example: `  uirjit profile week6/matmul.uir kernel.c
  uirjit profile week6/softmax.uir --compiler 'python3 mycc.py'`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeFiles("uir", "c"),
		RunE:              func(_ *cobra.Command, args []string) error { return p.run(args) },
	}
	p.cmd.Flags().StringVar(&p.compiler, "compiler", "", "profile the C that this `command`, or submission's folder, renders")
	p.cmd.Flags().Uint64Var(&p.seed, "seed", 1, "seed of the inputs")
	p.c.add(p.cmd)
	addJSONFlag(p.cmd, &p.asJSON)
	return p.cmd
}

func (p *profileCommand) run(paths []string) error {
	if (len(paths) == 2) == (p.compiler != "") {
		return usageError(p.cmd, errors.New("give either a kernel or --compiler"))
	} else if len(paths) == 2 && paths[0] == "-" && paths[1] == "-" {
		return usageError(p.cmd, errors.New("only one of the two files can be standard input"))
	}
	program, err := loadProgram(p.cmd, paths[0])
	if err != nil {
		return err
	}
	options, err := p.c.options(program, verify.COptions{Seed: p.seed})
	if err != nil {
		return err
	}
	target, err := grade.Target(p.cmd.Context(), paths[0])
	if err != nil {
		return err
	}
	var source []byte
	if options.Name, source, err = p.kernel(program, paths); err != nil {
		return err
	}
	progress := showProgress(p.cmd, "profiling "+options.Name)
	checked, report, err := verify.Profile(p.cmd.Context(), program, source, options)
	progress.end()
	switch {
	case err != nil:
		return err
	case report == nil:
		return cmp.Or(p.print(checked, describeKernel(checked)), errCheckFailed)
	}
	report.Target = cmp.Or(target, report.Target)
	return p.print(report, report)
}

func (p *profileCommand) kernel(program *compiler.Program, paths []string) (name string, source []byte, err error) {
	if p.compiler == "" {
		return readInput(p.cmd, paths[1])
	}
	c, err := grade.OpenCompiler(p.cmd.Context(), p.compiler)
	if err != nil {
		return "", nil, err
	}
	defer c.Close()
	source, err = c.Render(p.cmd.Context(), program)
	if errors.As(err, new(*grade.RenderError)) {
		p.cmd.PrintErrln(err)
		err = errCheckFailed
	}
	return program.Name() + ".c", source, err
}

func (p *profileCommand) print(text fmt.Stringer, fields any) error {
	if p.asJSON {
		return printJSON(p.cmd, fields)
	}
	_, err := fmt.Fprintln(p.cmd.OutOrStdout(), text)
	return err
}
