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
		Long: `Grade each SUBMISSION, confined. It is a folder, an archive or an executable, or a
whole class as Canvas, Moodle, Gradescope or GitHub Classroom gives it. The output
folder gets class.html, gradebook.csv, grades.csv and each NAME/results.json.

The same command resumes after an interruption, and redoes only what has changed or
is provisional. With no SUBMISSION, it only gathers the records that the output folder
holds, under the present rubric and the folder's adjustments.toml.`,
		Example: `  uirjit grade --check submissions.zip
  uirjit grade --suite week6 --out results --roster roster.csv submissions.zip
  uirjit grade --suite week6 --out results --again matmul class/student-a
  uirjit grade --out results`,
		RunE: func(cmd *cobra.Command, submissions []string) error {
			if out == "" && !check {
				return usageError(cmd, errors.New("--out must name the folder for the results"))
			}
			var paths []string
			if cmd.Flags().Changed("suite") {
				paths = []string{suiteDir}
			}
			var suite *grade.Suite
			var err error
			if check || len(submissions) > 0 || paths != nil { // records name their own
				if suite, err = suiteOptions(cmd, rubric).Load(cmd.Context(), paths...); err != nil {
					return err
				}
			}
			if check {
				return checkSubmissions(cmd, suite, submissions, options.Options)
			}
			var standings *grade.Standings
			if len(submissions) == 0 {
				standings, err = gatherRecords(cmd, out, grade.GatherOptions{Suite: suite, Rubric: rubric, Roster: options.Roster})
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
	flags.StringVar(&options.Roster, "roster", "", "the class list, a CSV `file`: adds who sent nothing, and exports for Canvas and Moodle")
	flags.StringArrayVar(&options.Again, "again", nil, "run this `test`, folder or pattern again though it has a result (repeatable)")
	flags.BoolVar(&options.NewSuite, "new-suite", false, "go ahead though the stored results are of another suite; they become earlier attempts")
	flags.StringVar(&options.Gradescope, "gradescope", "", "keep the one submission's results so far in this `file`, after each test")
	flags.Uint64Var(&options.Seed, "seed", 0, "seed of the random inputs (default: a new one, which the records keep)")
	addGradingFlags(cmd, &options.Options, &rubric)
	return cmd
}

func gatherRecords(cmd *cobra.Command, out string, options grade.GatherOptions) (*grade.Standings, error) {
	for _, flag := range []string{"again", "new-suite", "gradescope"} {
		if cmd.Flags().Changed(flag) {
			return nil, usageError(cmd, fmt.Errorf("--%s needs the submissions", flag))
		}
	}
	return options.Gather(cmd.Context(), out)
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
		fmt.Fprintf(w, "%s: %g / %g%s (%d of %d tests run%s)\n",
			p.Submission, p.Finished.Score, p.Finished.MaxScore, caveat(*p.Finished), p.Done, p.Due, left)
	}
	if p.Timing > 0 {
		left += fmt.Sprintf(", %d more being timed", p.Timing)
	}
	progress.describe("%d of %d tests run%s: %s", p.Done, p.Due, left, cmp.Or(p.Submission, "starting"))
}

// caveat follows a score that is not what it seems.
func caveat(total grade.Total) string {
	if total.NeverStarted {
		return ", never started"
	} else if total.Provisional > 0 {
		return ", provisional"
	}
	return ""
}
