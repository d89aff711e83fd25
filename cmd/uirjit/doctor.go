package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/cmd/uirjit/internal/selftest"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
	"github.com/spf13/cobra"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the C compiler, CPU, cache and confinement found, and try them",
		Long: `Show the C compiler, CPU, cache and confinement found, then try them: run small kernels beside the
interpreter, and have right and wrong C verified as yours would be. The exit code is 3 if any of that
fails. Missing confinement is a warning.`,
		Example:           "  uirjit doctor\n  CC=clang uirjit doctor",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd) },
	}
}

func runDoctor(cmd *cobra.Command) error {
	out := cmd.OutOrStdout()
	var firstProblem error
	show := func(topic, finding string, problem error) {
		if problem != nil {
			firstProblem, finding = cmp.Or(firstProblem, problem), red.paint(out, "PROBLEM: ")+problem.Error()
		}
		fmt.Fprintf(out, "%-13s%s\n", topic, finding)
	}
	size := func(bytes int) string { return humanize.IBytes(uint64(bytes)) }

	target := native.HostTarget(0)
	show("uirjit", fmt.Sprintf("%s, %s", version(), runtime.Version()), nil)
	machine := bench.HostMachine()
	machine.CC = "" // shown below, with more
	show("CPU", machine.String(), nil)
	show("tuned for", fmt.Sprintf("%d threads, %d vector registers of %d bytes, caches of %s, %s and %s", target.Threads,
		target.VectorRegisters, target.VectorBytes, size(target.L1Bytes), size(target.L2Bytes), size(target.L3Bytes)), nil)

	cc, err := native.FindToolchain(cmd.Context())
	show("C compiler", fmt.Sprintf("%s: %s", cc.Command, cc.Version), err)
	if err == nil {
		show("plain flags", strings.Join(cc.BaselineFlags, " "), nil)
		show("tuned flags", strings.Join(cc.TunedFlags, " "), nil)
	}
	cache, err := native.InspectCache()
	show("cache", fmt.Sprintf("%s: %s", cache.Dir, describeCacheSize(cache)), err)

	support, warning := sandbox.Probe(), ""
	if len(support.Missing()) > 0 {
		warning = yellow.paint(out, "warning: ")
	}
	show("confinement", warning+support.String(), nil)

	try := func(topic, success string, test func(context.Context) error) {
		if firstProblem == nil {
			show(topic, green.paint(out, "ok")+": "+success, test(cmd.Context()))
		}
	}
	try("self-test", "a kernel was built, loaded, run and verified", selftest.Plans)
	try("vectors", "a tuned kernel that shuffles vectors gave the interpreter's bits", selftest.Shuffles)
	if firstProblem != nil {
		return withExitCode(exitEnvironment, errors.New("native kernels do not work here; run, simplify, render and explain do not need them"))
	}
	try("verdicts", "in a worker, right C was verified and timed, and wrong C was refused", selftest.Verdicts)
	if firstProblem != nil {
		return withExitCode(exitEnvironment, errors.New("uirjit's own kernels work here, but other C cannot be checked, as verify, bench --c, test and grade do"))
	}
	return nil
}
