package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newSimplifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "simplify FILE",
		Short: "Print a simpler program with the same %out",
		Long: `Print a simpler program that defines the same %out over the same params.

The result has the same bits on every input on which the original has no runtime error.
Calls, sugar and gradients come out expanded.`,
		Example:           "  uirjit simplify prog.uir",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := loadProgram(cmd, args[0])
			if err != nil {
				return err
			}
			text, err := program.Simplify()
			fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
}
