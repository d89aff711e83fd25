package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newSuiteCommand() *cobra.Command {
	var templates bool
	cmd := &cobra.Command{
		Use:   "suite DIR",
		Short: "Write out the embedded week 6 suite, with a commented rubric",
		Example: `  uirjit suite week6
  uirjit suite week6 --edition 2
  uirjit suite week6 --templates    # with sizes that you can change
  uirjit grade --suite week6 --out results class/*`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := suiteOptions(cmd, "").Write
			if templates && len(sizes(cmd)) > 0 {
				return usageError(cmd, errors.New("--templates leaves the sizes open, so it takes no --size"))
			} else if templates {
				write = suiteOptions(cmd, "").WriteTemplates
			}
			tests, err := write(cmd.Context(), args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "%s holds %d tests and rubric.toml\n", args[0], tests)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&templates, "templates", false, "write each test as a template, and not filled in")
	return cmd
}
