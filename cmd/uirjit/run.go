package main

import (
	"cmp"

	"github.com/uirjit/uirjit/compiler"
	"github.com/spf13/cobra"
)

func newRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run FILE",
		Short: "Check a program and its asserts, on the interpreter",
		Long: `Check a whole program, then take its asserts in file order, each on fresh memory.

It prints nothing and exits 0 if all of them hold. At the first that fails it prints
"assert failed: %name" and exits 1. For an invalid program, or a runtime error that an
assert needs, it prints "invalid: ..." and exits 2. To see the outputs, use exec.

This is the first edition's command, so it reads that edition unless told otherwise.`,
		Example:           "  uirjit run prog.uir",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, source, err := readProgram(cmd, args[0])
			if err != nil {
				return err
			}
			options := compiler.ParseOptions{Edition: cmp.Or(parseOptions(cmd).Edition, compiler.FirstEdition)}
			program, err := options.Parse(cmd.Context(), name, source)
			if err != nil {
				return err
			}
			defer showProgress(cmd, "checking the asserts of "+program.Name()).end()
			if err = program.CheckAsserts(cmd.Context()); is[*compiler.AssertError](err) {
				return withExitCode(exitFailed, err)
			}
			return err
		},
	}
}
