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
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
	"github.com/uirjit/uirjit/native/verify"
	"github.com/spf13/cobra"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the C compiler, CPU, cache and confinement found, and try them",
		Long: `Show the C compiler, CPU, cache and confinement found, then build, run and verify a small
kernel. The exit code is 3 if native kernels do not work. Missing confinement is a warning.`,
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

	if firstProblem == nil {
		show("self-test", green.paint(out, "ok")+": a kernel was built, loaded, run and verified", selfTest(cmd.Context()))
	}
	if firstProblem != nil {
		return withExitCode(exitEnvironment, errors.New("native kernels do not work here; run, simplify, render and explain do not need them"))
	}
	return nil
}

// selfTestSource has a thread loop, so that it tries the pool too, and a product and a sum that must not be fused.
const selfTestSource = `
%x = buffer 64 dtype=f32 slot=0
%i = range 64 axis=thread
%cell = shrink %x %i shape=[]
%v = load %cell
%square = mul %v %v
%sum = add %square %v
%store = store %cell %sum
%loop = end %store %i
%done = after %x %loop
`

func selfTest(ctx context.Context) error {
	program, err := compiler.Parse(ctx, "self-test.uir", []byte(selfTestSource))
	if err != nil {
		return err
	}
	report, err := verify.Plans(ctx, program, verify.Options{})
	if err == nil && !report.Verified() {
		err = fmt.Errorf("the C compiler's code gives wrong results:\n%v", report)
	}
	return err
}
