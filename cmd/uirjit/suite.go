package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
)

func newSuiteCommand() *cobra.Command {
	var (
		templates, targets bool
		handout, rubric    string
	)
	cmd := &cobra.Command{
		Use:   "suite DIR",
		Short: "Write out the embedded week 6 suite, suggest targets for your own, or make its handout",
		Long: `Write the embedded week 6 suite into DIR, with a commented rubric. With --targets or
--handout, DIR is a suite of your own, and is only read.`,
		Example: `  uirjit suite week6
  uirjit suite week6 --edition 2
  uirjit suite week6 --templates    # with sizes that you can change
  uirjit suite week6 --targets      # prints tables for the rubric
  uirjit suite week6 --handout public`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case targets:
				return suggestTargets(cmd, args[0], rubric)
			case handout != "":
				return writeHandout(cmd, args[0], rubric, handout)
			case cmd.Flags().Changed("handout"):
				return usageError(cmd, errors.New("--handout must name a folder"))
			case rubric != "":
				return usageError(cmd, errors.New("--rubric is for --targets and --handout"))
			}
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
	flags := cmd.Flags()
	flags.BoolVar(&templates, "templates", false, "write each test as a template, and not filled in")
	flags.BoolVar(&targets, "targets", false, "suggest a target for each render test, from what uirjit reaches at the grading flags on one thread")
	flags.StringVar(&handout, "handout", "", "copy the tests that are not hidden, and their part of the rubric, into this `folder`")
	flags.StringVar(&rubric, "rubric", "", "the rubric `file` (default: rubric.toml in DIR)")
	cmd.MarkFlagsMutuallyExclusive("templates", "targets", "handout")
	return cmd
}

func suggestTargets(cmd *cobra.Command, dir, rubric string) error {
	suite, err := suiteOptions(cmd, rubric).Load(cmd.Context(), dir)
	if err != nil {
		return err
	}
	progress := showProgress(cmd, "timing uirjit's own kernels")
	tables, err := suite.SuggestTargets(cmd.Context())
	progress.end()
	fmt.Fprint(cmd.OutOrStdout(), tables)
	return err
}

func writeHandout(cmd *cobra.Command, dir, rubric, out string) error {
	suite, err := suiteOptions(cmd, rubric).Load(cmd.Context(), dir)
	if err != nil {
		return err
	}
	tests, err := suite.WriteHandout(out)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "%s holds %s and rubric.toml, without the %d hidden\n", out, english.Plural(tests, "test", ""), len(suite.Names())-tests)
	}
	return err
}
