package main

import "github.com/spf13/cobra"

func newFillCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fill FILE",
		Short: "Print a template with its sizes filled in",
		Long: `Print a template as an ordinary program, for a tool that knows nothing of templates. It is not checked.

A template has a header such as "# size: n=1024 m=64", and expressions such as {n*m}. Every
command of uirjit takes one as it is, at those defaults or at the sizes that --size gives.`,
		Example:           "  uirjit fill softmax.uir --size n=4k,m=64 > softmax_4096.uir",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, source, err := readProgram(cmd, args[0])
			if err == nil {
				_, err = cmd.OutOrStdout().Write(source)
			}
			return err
		},
	}
}
