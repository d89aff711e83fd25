package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newSuiteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "suite DIR",
		Short: "Write out the embedded week 6 suite, with a commented rubric",
		Example: `  uirjit suite week6
  uirjit suite week6 --edition 2
  uirjit grade --suite week6 --out results class/*`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			tests, err := suiteOptions(cmd, "").Write(cmd.Context(), args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "%s holds %d tests and rubric.toml\n", args[0], tests)
			}
			return err
		},
	}
}
