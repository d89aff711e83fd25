package main

import (
	"errors"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/report"
	"github.com/spf13/cobra"
)

func newTuneCommand() *cobra.Command {
	var options bench.TuneOptions
	cmd := &cobra.Command{
		Use:   "tune FILE",
		Short: "Search for quicker schedules, by timing them",
		Long: `Build and time other schedules for the program's hottest loop nests, and other choices of
which values get a temporary. Print what changed, and by how much.

A winner is kept only if it gives the right bits and beats the default again in fresh samples.
It goes into the cache, for this CPU and this number of threads. exec, bench, verify, explain and
render --tuned then use it, unless they are given --default-schedules. Grades and the baseline
never do.`,
		Example: `  uirjit tune prog.uir
  uirjit tune prog.uir --budget 5m --threads 1`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("budget") && options.Budget == 0 {
				return usageError(cmd, errors.New("--budget must be more than 0"))
			}
			program, err := loadProgram(cmd, args[0])
			if err != nil {
				return err
			}
			progress := showProgress(cmd, "tuning "+program.Name())
			options.Progress = func(tried int, speedup float64, next string) {
				progress.describe("%d tried, %.2fx so far; %s", tried, speedup, next)
			}
			tuning, err := bench.Tune(cmd.Context(), program, options)
			progress.end()
			if err != nil {
				return err
			}
			for _, fault := range tuning.Faults {
				warn(cmd, "please report this candidate, with the program: "+fault)
			}
			return report.Tuning(cmd.OutOrStdout(), program.Name(), tuning)
		},
	}
	cmd.Flags().Var((*durationFlag)(&options.Budget), "budget", "time to aim for in all (default: 30s)")
	addPlanFlag(cmd, &options.Plan)
	addThreadsFlag(cmd, &options.Threads)
	return cmd
}
