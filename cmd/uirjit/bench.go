package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/grade"
	"github.com/uirjit/uirjit/bench/report"
	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

type benchFlags struct {
	options                bench.Options
	variants, kernels      []string
	compilers              []string
	cflags, inputs         string
	filter, format         string
	html, svg, against     string
	tolerance              float64
	list, failOnRegression bool
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Verify each plan of a program, then time them side by side",
		Long: `Checks each variant against the interpreter, bit for bit, and times those that are
right, interleaved. With no file it takes the embedded workloads, in about a minute.

Exits 1 if a variant is wrong, or with --fail-on-regression if one became slower.`,
		Example: `  uirjit bench                                   # all the embedded workloads
  uirjit bench --filter matmul --html matmul.html
  uirjit bench prog.uir --c kernel.c             # your compiler's C beside our plans
  uirjit bench --plain --compiler ./mycc         # your compiler and our plain C, on every workload
  uirjit bench --format json > old.json
  uirjit bench --against old.json --fail-on-regression`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeFiles("uir"),
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.variants, "variants", []string{"baseline", "fused", "materialized", "auto"}, "comma-separated `names` of what to time; there is also interp")
	flags.StringArrayVar(&f.kernels, "c", nil, "also time the C in this `file`, confined; may be repeated")
	flags.StringArrayVar(&f.compilers, "compiler", nil, "also time, confined, what this `command` renders for each program; may be repeated")
	flags.BoolVar(&f.options.Plain, "plain", false, "time the plans as plain C at the grading flags, in place of tuned C")
	flags.StringVar(&f.cflags, "cflags", "", "C compiler `flags` for --c and --compiler, after the baseline's")
	addThreadsFlag(cmd, &f.options.Threads)
	addDefaultSchedulesFlag(cmd, &f.options.DefaultSchedules)
	flags.Uint64Var(&f.options.Seed, "seed", 1, "seed of the random inputs; with --c or --compiler, a random one unless given")
	addInputsFlag(cmd, &f.inputs)
	flags.Var((*durationFlag)(&f.options.Budget), "budget", "time to aim for in all (default: 3s a program, and at least 10s)")
	flags.IntVar(&f.options.Samples, "samples", bench.DefaultSamples, "the most samples of each variant")
	flags.StringVarP(&f.filter, "filter", "k", "", "take only the programs whose names match this `regexp`")
	flags.BoolVar(&f.list, "list", false, "list the programs, and time nothing")
	flags.StringVar(&f.format, "format", string(report.Table), "`format` of the output: table, json, csv or go")
	flags.StringVar(&f.html, "html", "", "also write a page with charts, a roofline and the C to this `file`")
	flags.StringVar(&f.svg, "svg", "", "also write a chart of the speed-ups to this `file`")
	flags.StringVar(&f.against, "against", "", "show what changed since the run in this `file`, from --format json")
	flags.Float64Var(&f.tolerance, "tolerance", 5, "the `percent` of change that --against overlooks")
	flags.BoolVar(&f.failOnRegression, "fail-on-regression", false, "exit 1 if --against finds a variant slower")
	completeFlag(cmd, "variants", "baseline", "fused", "materialized", "auto", "interp")
	completeFlag(cmd, "format", "table", "json", "csv", "go")
	return cmd
}

func addInputsFlag(cmd *cobra.Command, inputs *string) {
	cmd.Flags().StringVar(inputs, "inputs", verify.Signed.String(), "`kind` of random input: signed, in [-1, 1), or positive, in [0, 1)")
	completeFlag(cmd, "inputs", "signed", "positive")
}

// notTimed says why a result has no time, and returns the error for that.
func notTimed(cmd *cobra.Command, subject string, wrong bench.Result) error {
	stderr := cmd.ErrOrStderr()
	fmt.Fprintf(stderr, "%s %s, %s: %s\n", red.paint(stderr, "not timed:"), subject, wrong.Variant, wrong.Problem)
	return errCheckFailed
}

func (f *benchFlags) run(cmd *cobra.Command, paths []string) error {
	format, err := report.ParseFormat(f.format)
	if err == nil {
		f.options.Inputs, err = verify.ParseDistribution(f.inputs)
	}
	if err == nil {
		err = f.check(paths)
	}
	if err != nil {
		return usageError(cmd, err)
	}
	workloads, err := f.workloads(cmd, paths)
	if err != nil {
		return err
	}
	if f.list {
		return report.WriteWorkloads(cmd.OutOrStdout(), workloads)
	}
	if err := checkOutputFiles([]string{f.html, f.svg}, slices.Concat(paths, f.kernels, []string{f.against})...); err != nil {
		return err
	}
	for i := range workloads {
		if err := prepareWorkload(cmd, &workloads[i], len(paths) == 0); err != nil {
			return err
		}
	}
	earlier, err := f.earlier(cmd)
	if err != nil {
		return err
	}
	results, err := f.measure(cmd, workloads)
	if results == nil || len(results.Results) == 0 {
		return err
	}
	// What was finished is printed even after Ctrl-C.
	if err := errors.Join(err, report.Write(cmd.OutOrStdout(), results, format)); err != nil {
		return err
	}
	for _, warning := range report.Warnings(results) {
		warn(cmd, warning)
	}
	for _, wrong := range results.Unverified() {
		err = notTimed(cmd, wrong.Program, wrong)
	}
	if err := errors.Join(writeReportFile(f.html, report.WriteHTML, results), writeReportFile(f.svg, report.WriteChart, results)); err != nil {
		return err
	}
	if format == report.Table && len(results.Programs()) > 1 {
		if err := report.WriteOverview(cmd.OutOrStdout(), results); err != nil {
			return err
		}
	}
	if earlier != nil {
		out := cmd.OutOrStdout()
		if format != report.Table {
			out = cmd.ErrOrStderr() // stdout stays readable by a program
		}
		err = errors.Join(f.compare(out, earlier, results), err)
	}
	return err
}

// check refuses what would otherwise come to light only after the timing.
func (f *benchFlags) check(paths []string) error {
	inputs := slices.Concat(paths, f.kernels, []string{f.against})
	switch {
	case len(f.variants) == 0:
		return errors.New("--variants names none")
	case f.options.Samples < 1:
		return errors.New("--samples must be at least 1")
	case !(f.tolerance >= 0):
		return errors.New("--tolerance must be a percentage of 0 or more")
	case f.cflags != "" && f.others() == 0:
		return errors.New("--cflags is for the kernels that --c or --compiler gives, and there is none")
	case f.failOnRegression && f.against == "":
		return errors.New("--fail-on-regression needs --against")
	case f.svg != "" && (!slices.Contains(f.variants, string(bench.Baseline)) || len(f.variants)+f.others() < 2):
		return report.ErrNoSpeedups
	case slices.Contains(inputs[slices.Index(inputs, "-")+1:], "-"):
		return errors.New("only one file can be standard input")
	}
	return nil
}

// others counts the variants that are other people's C.
func (f *benchFlags) others() int { return len(f.kernels) + len(f.compilers) }

func (f *benchFlags) workloads(cmd *cobra.Command, paths []string) ([]bench.Workload, error) {
	filter, err := regexp.Compile(f.filter)
	if err != nil {
		return nil, fmt.Errorf("--filter: %w", err)
	}
	var workloads []bench.Workload
	if len(paths) == 0 {
		workloads = bench.Templates()
	}
	for _, path := range paths {
		name, source, err := readInput(cmd, path)
		if err != nil && slices.ContainsFunc(bench.Workloads(), func(w bench.Workload) bool { return w.Name() == path }) {
			err = fmt.Errorf("%w\nfor the embedded workload, use --filter %s", err, path)
		}
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, bench.Workload{Path: name, Source: source})
	}
	workloads = slices.DeleteFunc(workloads, func(w bench.Workload) bool { return !filter.MatchString(w.Name()) })
	if len(workloads) == 0 {
		return nil, fmt.Errorf("no program's name matches --filter %q; --list shows the names", f.filter)
	}
	return workloads, nil
}

// prepareWorkload gives a file's warnings, or respells an embedded workload in the edition that is asked for.
func prepareWorkload(cmd *cobra.Command, w *bench.Workload, embedded bool) error {
	template, err := compiler.ParseTemplate(w.Path, w.Source)
	switch {
	case err != nil:
	case !embedded:
		var source []byte
		if source, err = template.Fill(template.Known(sizes(cmd))); err == nil {
			_, err = parseProgram(cmd, w.Path, source)
		}
	case parseOptions(cmd).Edition == compiler.SecondEdition:
		var text string
		text, err = template.Convert(cmd.Context(), compiler.ParseOptions{Edition: compiler.FirstEdition})
		w.Source = []byte(text)
	}
	return err
}

func (f *benchFlags) earlier(cmd *cobra.Command) (*bench.Report, error) {
	if f.against == "" {
		return nil, nil
	}
	name, contents, err := readInput(cmd, f.against)
	if err != nil {
		return nil, err
	}
	earlier, err := bench.ReadReport(bytes.NewReader(contents))
	if err != nil {
		return nil, unreadable(name, err)
	}
	return earlier, nil
}

func (f *benchFlags) measure(cmd *cobra.Command, workloads []bench.Workload) (*bench.Report, error) {
	options := f.options
	options.Roofline, options.Edition, options.Sizes = f.html != "", parseOptions(cmd).Edition, sizes(cmd)
	for _, variant := range f.variants {
		options.Variants = append(options.Variants, bench.Variant(strings.TrimSpace(variant)))
	}
	if f.others() > 0 && !cmd.Flags().Changed("seed") {
		options.Seed = uint64(rand.Uint32()) // a known seed would let a kernel precompute its answers
	}
	flags, err := shellquote.Split(f.cflags)
	if err != nil {
		return nil, fmt.Errorf("--cflags: %w", err)
	}
	for _, path := range f.kernels {
		name, source, err := readInput(cmd, path)
		if err != nil {
			return nil, err
		}
		if len(f.kernels) == 1 {
			name = filepath.Base(name)
		}
		options.Kernels = append(options.Kernels, bench.Kernel{Name: name, Source: source, Flags: flags})
	}
	for _, command := range f.compilers {
		opened, err := grade.OpenCompiler(cmd.Context(), command)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		options.Compilers = append(options.Compilers, bench.Compiler{Name: command, Render: opened.Render, Flags: flags})
	}
	progress := showProgress(cmd, "preparing")
	defer progress.end()
	options.Progress = func(done, total int, next string) {
		progress.describe("%d of %d: verifying and timing %s", done+1, total, next)
	}
	return bench.Run(cmd.Context(), workloads, options)
}

func (f *benchFlags) compare(out io.Writer, earlier, results *bench.Report) error {
	comparison := bench.Compare(earlier, results, f.tolerance/100)
	if err := report.WriteComparison(out, comparison); err != nil {
		return err
	}
	switch {
	case !f.failOnRegression:
	case comparison.Count(bench.Slower) > 0:
		return errCheckFailed
	case comparison.Count(bench.Unmatched) == len(comparison.Changes) && len(results.Unverified()) == 0:
		return fmt.Errorf("%s has none of these programs and variants, so it cannot show a regression", f.against)
	}
	return nil
}

func writeReportFile[Report any](path string, write func(io.Writer, Report) error, results Report) error {
	if path == "" {
		return nil
	}
	var contents bytes.Buffer
	if err := write(&contents, results); err != nil {
		return err
	}
	return bufferio.WriteFile(path, contents.Bytes())
}
