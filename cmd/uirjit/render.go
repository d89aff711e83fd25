package main

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/spf13/cobra"
)

func newRenderCommand() *cobra.Command {
	var plan compiler.Plan
	var tuned bool
	var options native.Options
	cmd := &cobra.Command{
		Use:   "render FILE",
		Short: "Print a program as C",
		Long: `Print one self-contained C11 file that defines void kernel(...), with a pointer for each
buffer in slot order, as the course asks. With --plan fused it is the baseline of bench and grade.

With --tuned, print instead the vectorized, threaded C that exec and bench run on this CPU.`,
		Example: `  uirjit render prog.uir > kernel.c
  uirjit render prog.uir --plan materialized
  uirjit render prog.uir --tuned --threads 1`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := loadProgram(cmd, args[0])
			if err != nil {
				return err
			}
			options.Plain = !tuned
			target, err := options.Target()
			if err != nil && tuned {
				return err
			}
			var code *compiler.Code
			if tuned {
				code, err = program.RenderTuned(plan, target)
			} else {
				code, err = program.Render(plan)
			}
			if err == nil {
				fmt.Fprint(cmd.OutOrStdout(), code.Source)
			}
			return err
		},
	}
	addPlanFlag(cmd, &plan)
	addThreadsFlag(cmd, &options.Threads)
	addDefaultSchedulesFlag(cmd, &options.DefaultSchedules)
	cmd.Flags().BoolVar(&tuned, "tuned", false, "print C tuned for this CPU, in place of the course's portable C")
	return cmd
}
