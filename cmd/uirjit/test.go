package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench/grade"
)

func newTestCommand() *cobra.Command {
	var (
		options                         grade.TestOptions
		compiler, rubric, filter, junit string
		verbose, asJSON                 bool
	)
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the course's test files on a compiler, or on uirjit itself",
		Long: `Run the .uir tests at or beneath each PATH, or with no PATH the embedded week 6
suite, and print the score that grade would give. The interpreter decides what is
right; a header or a name that disagrees with it is reported as a fault of the test.

The whole suite is of one edition: --edition's, the rubric's, or the one that its tests
show. A test's week is that of the nearest weekN folder above it, or else --week's. The
embedded suite comes in the edition that the compiler reads.

With -v, each wrong kernel, and each denial of asserts that hold, is traced to a
statement and shrunk, as by verify --compiler.`,
		Example: `  uirjit test tests/ --compiler "python3 mycc.py"
  uirjit test --compiler ./mycc -k matmul -v
  uirjit test --compiler ./mycc --no-timing --keep kept --format json
  uirjit test tests/ --compiler ./mycc --junit report.xml`,
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := cmp.Or(checkOutputFiles([]string{junit}, append(paths, rubric, compiler)...), checkOutputFolder(options.Keep)); err != nil {
				return err
			}
			suite, err := suiteOptions(cmd, rubric).Load(cmd.Context(), paths...)
			if err == nil {
				suite, err = suite.Filter(filter)
			}
			if options.IsUirjit = !cmd.Flags().Changed("compiler"); err == nil && options.IsUirjit {
				compiler, err = os.Executable()
			}
			if err != nil {
				return err
			}
			done, total := 0, len(suite.Names())
			progress := showProgress(cmd, fmt.Sprintf("checking and timing %d tests", total))
			out := cmd.OutOrStdout()
			options.Notice, options.Diagnose = noteOn(cmd), verbose
			options.Report = func(r grade.Result) {
				if !asJSON {
					printTestResult(out, r, verbose)
				}
				done++
				progress.describe("%d of %d tests run", done, total)
			}
			results, err := grade.Test(cmd.Context(), suite, compiler, options)
			progress.end()
			if err == nil && asJSON {
				err = cmp.Or(printJSON(cmd, describeResults(results, options)), failedTests(results))
			} else if err == nil {
				printTestTotal(out, results, options)
				err = failedTests(results)
			}
			if junit != "" && len(results) > 0 {
				return cmp.Or(grade.WriteJUnit(junit, results), err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&compiler, "compiler", "", "the compiler's `command`, or a submission's folder (default: uirjit itself)")
	flags.StringVarP(&filter, "filter", "k", "", "run only the tests whose names match this `regexp`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "list every test, with what was checked or all the evidence")
	flags.StringVar(&junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	flags.BoolVar(&options.Confine, "confine", false, "run the compiler confined and in a private copy, as grade does")
	flags.Uint64Var(&options.Seed, "seed", 1, "seed of the random inputs")
	flags.BoolVar(&options.NoTiming, "no-timing", false, "only check the kernels of timed tests, and leave those out of the score")
	flags.Var((*durationFlag)(&options.Budget), "budget", "about how long all timing may take (default: until each score is settled)")
	cmd.MarkFlagsMutuallyExclusive("no-timing", "budget")
	flags.StringVar(&options.Keep, "keep", "", "keep each test's program and C in a folder in this `folder`")
	addJSONFlag(cmd, &asJSON)
	addGradingFlags(cmd, &options.Options, &rubric)
	return cmd
}

func noteOn(cmd *cobra.Command) func(string) {
	return func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), "note:", note) }
}

// Without -v, both ends of a failure's evidence are shown: a C compiler puts the cause first, and Python puts it last.
const firstLines, lastLines = 3, 4

func printTestResult(out io.Writer, r grade.Result, verbose bool) {
	label, detail := green.paint(out, "ok   "), r.Detail
	switch {
	case r.Status == grade.Failed:
		label = red.paint(out, "FAIL ")
	case r.Status == grade.Faulty:
		label = yellow.paint(out, "FAULT")
	case r.Status == grade.Skipped:
		if label = yellow.paint(out, "skip "); !verbose {
			detail = ""
		}
	case !verbose && r.Note != "":
		detail = "note: " + r.Note
	case !verbose && r.Speed == nil:
		return
	case !verbose:
		detail = ""
	}
	fmt.Fprintln(out, label, r)
	if r.Diagnosis != nil {
		detail += "\n" + r.Diagnosis.String()
	}
	lines := strings.Split(detail, "\n")
	if !verbose && len(lines) > firstLines+1+lastLines {
		lines = slices.Replace(lines, firstLines, len(lines)-lastLines, "... (-v shows the rest)")
	}
	for _, line := range lines {
		if line != "" {
			fmt.Fprintln(out, "     ", line)
		}
	}
}

func printTestTotal(out io.Writer, results []grade.Result, options grade.TestOptions) {
	total := grade.Sum(results)
	fmt.Fprintf(out, "%d passed, %d failed", total.Passed, total.Failed)
	if total.Faulty > 0 {
		fmt.Fprintf(out, ", %d faulty", total.Faulty)
	}
	if total.Skipped > 0 {
		fmt.Fprintf(out, ", %d skipped", total.Skipped)
	}
	switch untimed := untimedTests(results, options); {
	case untimed == 0:
		fmt.Fprintf(out, "\nscore: %g / %g%s\n", total.Score, total.MaxScore, caveat(total))
	case total.MaxScore == 0:
		fmt.Fprintln(out, "\nno score, since nothing was timed")
	default:
		fmt.Fprintf(out, "\nscore: %g / %g, without the %s\n", total.Score, total.MaxScore, english.Plural(untimed, "timed test", ""))
	}
	if total.SpeedUp > 0 {
		fmt.Fprintf(out, "speed-up: %.2fx (geometric mean) over %s\n", total.SpeedUp, options.BaselineName())
	}
}

func untimedTests(results []grade.Result, options grade.TestOptions) (count int) {
	for _, r := range results {
		if r.Timed && options.NoTiming {
			count++
		}
	}
	return count
}

func failedTests(results []grade.Result) error {
	if total := grade.Sum(results); total.Passed+total.Skipped < len(results) {
		return errCheckFailed
	}
	return nil
}

// resultsJSON is what test --format json prints.
type resultsJSON struct {
	OK           bool           `json:"ok"`
	Passed       int            `json:"passed"`
	Failed       int            `json:"failed"`
	Faulty       int            `json:"faulty"`
	Skipped      int            `json:"skipped"`
	Untimed      int            `json:"not_timed"`
	Score        float64        `json:"score"`
	MaxScore     float64        `json:"max_score"`
	SpeedUp      float64        `json:"speed_up,omitempty"`
	Provisional  int            `json:"provisional"`
	NeverStarted bool           `json:"never_started"`
	Results      []grade.Result `json:"results"`
}

func describeResults(results []grade.Result, options grade.TestOptions) resultsJSON {
	total := grade.Sum(results)
	return resultsJSON{
		OK: failedTests(results) == nil, Passed: total.Passed, Failed: total.Failed, Faulty: total.Faulty, Skipped: total.Skipped,
		Untimed: untimedTests(results, options), Score: total.Score, MaxScore: total.MaxScore, SpeedUp: total.SpeedUp, Results: results,
		Provisional: total.Provisional, NeverStarted: total.NeverStarted,
	}
}
