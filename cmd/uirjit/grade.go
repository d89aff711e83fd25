package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench/grade"
)

func newGradeCommand() *cobra.Command {
	var (
		options     = grade.ClassOptions{Version: version()}
		suiteDir    string
		out, rubric string
		check       bool
	)
	cmd := &cobra.Command{
		Use:   "grade [--suite DIR] --out DIR [SUBMISSION...]",
		Short: "Grade a class's compilers on correctness and speed",
		Long: `Grade each SUBMISSION, confined, and write grades.csv and NAME/results.json to the
output folder. A submission is an executable, a folder with an executable "compile",
or a folder of ready NAME.c kernels; an executable "build" in a folder runs first.

The same command resumes after an interruption, and redoes only what has changed.
With no SUBMISSION, it only gathers the records that the output folder holds.`,
		Example: `  uirjit grade --out results class/*
  uirjit grade --suite week6 --out results --allow-read ~/venv class/*`,
		RunE: func(cmd *cobra.Command, submissions []string) error {
			if out == "" && !check {
				return usageError(cmd, errors.New("--out must name the folder for the results"))
			}
			var paths []string
			if cmd.Flags().Changed("suite") {
				paths = []string{suiteDir}
			}
			suite, err := suiteOptions(cmd, rubric).Load(cmd.Context(), paths...)
			if err != nil {
				return err
			}
			if check {
				return checkSubmissions(cmd, suite, submissions, options.Options)
			}
			var standings *grade.Standings
			if len(submissions) == 0 {
				standings, err = grade.Gather(out)
			} else {
				progress := showProgress(cmd, "preparing")
				options.Notice = noteOn(cmd)
				options.Report = func(p grade.Progress) { reportGrading(cmd.ErrOrStderr(), progress, p) }
				standings, err = grade.Class(cmd.Context(), suite, submissions, out, options)
				progress.end()
			}
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), standings.Leaderboard())
			for _, warning := range standings.Warnings {
				warn(cmd, warning)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&suiteDir, "suite", "", "the `folder` of tests (default: the embedded week 6 suite)")
	flags.StringVar(&out, "out", "", "the `folder` for the results")
	flags.BoolVar(&check, "check", false, "only list how each submission is recognized, and who cannot start and why")
	flags.Uint64Var(&options.Seed, "seed", 0, "seed of the random inputs (default: a new one, which the records keep)")
	addGradingFlags(cmd, &options.Options, &rubric)
	return cmd
}

func suiteOptions(cmd *cobra.Command, rubric string) grade.SuiteOptions {
	return grade.SuiteOptions{Rubric: rubric, Edition: parseOptions(cmd).Edition, Week: week(cmd), Sizes: new(sizes(cmd))}
}

// addGradingFlags adds the flags that test and grade share.
func addGradingFlags(cmd *cobra.Command, options *grade.Options, rubric *string) {
	flags := cmd.Flags()
	flags.StringVar(rubric, "rubric", "", "the rubric `file` (default: rubric.toml in the suite's folder)")
	flags.IntVarP(&options.Jobs, "jobs", "j", 0, "tests to run at once; timing always runs alone (default: one per CPU)")
	flags.IntVar(&options.Threads, "threads", 0, "threads that a kernel gets (default: 1, but all CPUs for a speed test with a thread loop)")
	flags.StringVar(&options.Baseline, "baseline", "", "measure speed against the compiler that this `command` runs")
	flags.StringArrayVar(&options.AllowRead, "allow-read", nil, "let confined compilers read this `path` too (repeatable)")
	options.BuildTime = grade.DefaultBuildTime
	flags.Var((*durationFlag)(&options.BuildTime), "build-time", "how long a submission's build may run")
	flags.StringVar(&options.Run, "run", "", "the `command` that runs a submission, in its folder (default: the rubric's, or what its files show)")
	flags.StringVar(&options.Build, "build", "", "the `command` that builds a submission, in its folder (default: likewise)")
	flags.BoolVar(&options.Trust, "trust", false, "go ahead even where the system cannot confine other people's code")
}

// reportGrading prints a line for each submission, and keeps the line of progress beneath those up to date.
func reportGrading(w io.Writer, progress *progress, p grade.Progress) {
	left := ""
	if p.Left > 0 {
		left = fmt.Sprintf(", about %v left", max(time.Second, p.Left.Round(time.Second)))
	}
	switch {
	case p.Submission == "":
		fmt.Fprintf(w, "%d tests to run, %d results kept from earlier runs\n", p.Due, p.Kept)
	case p.Finished != nil:
		fmt.Fprintf(w, "%s: %g / %g (%d of %d tests run%s)\n",
			p.Submission, p.Finished.Score, p.Finished.MaxScore, p.Done, p.Due, left)
	}
	progress.describe("%d of %d tests run%s: %s", p.Done, p.Due, left, cmp.Or(p.Submission, "starting"))
}
