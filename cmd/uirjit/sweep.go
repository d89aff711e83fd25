package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/report"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

type sweepFlags struct {
	options              bench.SweepOptions
	inputs, format, html string
}

func newSweepCommand() *cobra.Command {
	f := sweepFlags{options: bench.SweepOptions{Budget: bench.DefaultSweepBudget}}
	cmd := &cobra.Command{
		Use:   "sweep FILE",
		Short: "Time a value fused against materialized, size by size",
		Long: `Times the whole program with one value fused and with it materialized, at each size of a
template, and says which way wins where, and at what size that flips. The other values stay
as the auto plan has them. Each kernel is first checked against the interpreter, bit for bit.

With no range, the template's first size doubles until its buffers have passed through all
the caches. A program that is no template is timed at its one size.

Exits 1 if a kernel is wrong.`,
		Example: `  uirjit sweep prog.uir                              # each value for which there is a choice
  uirjit sweep prog.uir --size n=1k..16m --value %d --html sweep.html
  uirjit sweep prog.uir --size n=100,1000,5000 --size m=64 --tuned`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE:              f.run,
	}
	flags := cmd.Flags()
	f.options.Fixed = compiler.Sizes{}
	flags.Var(sweptSizeFlag{&f.options}, "size", "a size's values: n=1k..16m doubles, n=10,50,100 lists, and m=64 fixes one; may be repeated")
	flags.StringSliceVar(&f.options.Values, "value", nil, "the `%name` of a value to time; may be repeated (default: each that has a choice)")
	flags.BoolVar(&f.options.Tuned, "tuned", false, "time C tuned for this CPU, in place of plain C at the grading flags")
	addThreadsFlag(cmd, &f.options.Threads)
	addInputsFlag(cmd, &f.inputs)
	flags.Uint64Var(&f.options.Seed, "seed", 1, "seed of the random inputs")
	flags.Var((*durationFlag)(&f.options.Budget), "budget", "time to aim for in all")
	flags.IntVar(&f.options.Samples, "samples", bench.DefaultSamples, "the most samples of each way at each size")
	flags.StringVar(&f.format, "format", string(report.Table), "`format` of the output: table, json or csv")
	flags.StringVar(&f.html, "html", "", "also write a page with a chart for each value to this `file`")
	completeFlag(cmd, "format", sweepFormats...)
	return cmd
}

var sweepFormats = []string{string(report.Table), string(report.JSON), string(report.CSV)}

func (f *sweepFlags) check() (err error) {
	if f.options.Inputs, err = verify.ParseDistribution(f.inputs); err != nil {
		return err
	} else if !slices.Contains(sweepFormats, f.format) {
		return fmt.Errorf("unknown format %q: use table, json or csv", f.format)
	} else if f.options.Samples < 1 {
		return errors.New("--samples must be at least 1")
	}
	return nil
}

func (f *sweepFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(); err != nil {
		return usageError(cmd, err)
	}
	if err := checkOutputFiles([]string{f.html}, args[0]); err != nil {
		return err
	}
	name, source, err := readInput(cmd, args[0])
	if err != nil {
		return err
	}
	swept, err := f.measure(cmd, bench.Workload{Path: name, Source: source})
	if swept == nil || !slices.ContainsFunc(swept.Values, func(v bench.SweptValue) bool { return len(v.Points) > 0 }) && err != nil {
		return err
	}
	// What was finished is printed even after Ctrl-C.
	if err := errors.Join(err, report.WriteSweep(cmd.OutOrStdout(), swept, report.Format(f.format)), writeReportFile(f.html, report.WriteSweepHTML, swept)); err != nil {
		return err
	}
	if f.format == string(report.CSV) { // the other formats list them
		for _, skipped := range swept.Skipped {
			warn(cmd, fmt.Sprintf("skipped at size %d: %s", skipped.Size, skipped.Reason))
		}
	}
	for _, value := range swept.Values {
		for _, p := range value.Points {
			for _, way := range []bench.Result{p.Fused, p.Materialized} {
				if !way.Verified {
					err = notTimed(cmd, fmt.Sprintf("%%%s at size %d", value.Value, p.Size), way)
				}
			}
		}
	}
	return err
}

func (f *sweepFlags) measure(cmd *cobra.Command, workload bench.Workload) (*bench.SweepReport, error) {
	options := f.options
	options.Edition = parseOptions(cmd).Edition
	for i, value := range options.Values {
		options.Values[i] = strings.TrimPrefix(strings.TrimSpace(value), "%")
	}
	progress := showProgress(cmd, "preparing")
	defer progress.end()
	options.Progress = func(value string, size int) { progress.describe("verifying and timing %%%s at size %d", value, size) }
	return bench.Sweep(cmd.Context(), workload, options)
}
