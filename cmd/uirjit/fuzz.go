package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench/grade"
)

type fuzzFlags struct {
	options        grade.FuzzOptions
	compiler, save string
	programs       int
	budget         durationFlag
	keepGoing      bool
}

func newFuzzCommand() *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz --compiler CMD",
		Short: "Look for a compiler's bugs with random programs",
		Long: `Have a compiler render random programs, and verify each. At the first failure, name the
statement that goes wrong, shrink the program, and save it with its C.

With --week N, from 1 to 7, the programs use only what the course has taught by that week.
Week 1 has no render, so its programs are tests with an assert.
They are in --edition's edition, or else in the one that the compiler reads.`,
		Example: `  uirjit fuzz --compiler "python3 mycc.py" --week 4
  uirjit fuzz --compiler ./mycc --budget 10m --keep-going --save bugs`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.compiler, "compiler", "", "the compiler's `command`, or a submission's folder")
	flags.IntVarP(&f.programs, "programs", "n", 100, "how many programs to try; with --budget, no limit unless this is given")
	flags.Var(&f.budget, "budget", "start no program after this long")
	flags.Uint64Var(&f.options.Seed, "seed", 1, "seed of the first program; each later one has the next")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "go on after a failure, and report each op and symptom once")
	flags.StringVar(&f.save, "save", "", "save each failure in a folder in this `folder` (default: a new temporary one)")
	flags.Var((*durationFlag)(&f.options.Time), "time", "limit on the compiler, the C compiler and each call (default: 10s)")
	return cmd
}

func (f *fuzzFlags) run(cmd *cobra.Command) error {
	if f.compiler == "" {
		return usageError(cmd, errors.New("--compiler must name the compiler to try"))
	} else if f.programs < 1 {
		return usageError(cmd, errors.New("--programs must be at least 1"))
	} else if err := checkOutputFolder(f.save); err != nil {
		return err
	}
	c, err := grade.OpenCompiler(cmd.Context(), f.compiler)
	if err != nil {
		return err
	}
	defer c.Close()
	f.options.Edition, f.options.Week = parseOptions(cmd).Edition, week(cmd)
	progress := showProgress(cmd, "starting")
	defer progress.end()
	out, counted := cmd.OutOrStdout(), f.budget == 0 || cmd.Flags().Changed("programs")
	tried, failed, kinds, started := 0, 0, map[string]bool{}, time.Now()
	var last grade.FuzzCase
	for last, err = range c.Fuzz(cmd.Context(), f.options) {
		if err != nil {
			return err
		}
		if tried++; !last.OK() {
			failed++
			progress.describe("shrinking the program of seed %d", last.Seed)
			if err := f.report(cmd, c, last, kinds); err != nil {
				return err
			}
		}
		progress.describe("%d programs tried, %d failed", tried, failed)
		if failed > 0 && !f.keepGoing || counted && tried == f.programs || f.budget > 0 && time.Since(started) > time.Duration(f.budget) {
			break
		}
	}
	summary := fmt.Sprintf("%s of the %v, from seed %d to %d", english.Plural(tried, "program", ""), last.Program.Edition(), f.options.Seed, last.Seed)
	if failed == 0 {
		fmt.Fprintln(out, green.paint(out, "verified: "+summary))
		return nil
	}
	fmt.Fprintln(out, red.paint(out, fmt.Sprintf("failed: %d of %s", failed, summary)))
	return errCheckFailed
}

// report prints and saves a failure, unless it is of a kind that has been reported.
func (f *fuzzFlags) report(cmd *cobra.Command, c *grade.Compiler, failed grade.FuzzCase, kinds map[string]bool) error {
	diagnosis, err := c.Diagnose(cmd.Context(), failed.Attempt, 0)
	if err != nil || kinds[diagnosis.Kind()] {
		return err
	}
	kinds[diagnosis.Kind()] = true
	folder := f.save
	if folder != "" {
		folder = filepath.Join(folder, fmt.Sprint("seed-", failed.Seed))
	}
	err = diagnosis.Save(folder)
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, red.paint(out, fmt.Sprintf("seed %d fails", failed.Seed)))
	if diagnosis.Program == "" {
		evidence, _ := splitLastLine(failed.String())
		fmt.Fprint(out, evidence)
	}
	fmt.Fprintf(out, "%v\n\n", diagnosis)
	return err
}
