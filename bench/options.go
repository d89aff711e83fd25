package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// A Variant is one way to run a program: one of the constants here, or the name of a [Kernel].
type Variant string

// The variants that uirjit itself provides. The three plans are tuned C, unless [Options].Plain is set.
const (
	Baseline     Variant = "baseline" // the fused plan as plain C, as a straightforward compiler writes it
	Fused        Variant = "fused"
	Materialized Variant = "materialized"
	Auto         Variant = "auto"
	Interp       Variant = "interp" // the reference interpreter
)

// Variants lists those that uirjit itself provides.
func Variants() []Variant {
	return []Variant{Baseline, Fused, Materialized, Auto, Interp}
}

// A Kernel is someone else's C for a program, with the course's signature. It need not be trusted.
type Kernel struct {
	Name   string // names its variant, and its file in messages
	Source []byte
	Flags  []string // for the C compiler, after the baseline's
}

// A Compiler is someone else's, which gives a [Kernel] for each program.
type Compiler struct {
	Name string // names its variant
	// Render returns the C. An error fails that one result, unless it is the context's or a [*native.EnvironmentError].
	Render func(context.Context, *compiler.Program) ([]byte, error)
	Flags  []string // for the C compiler, after the baseline's
}

// Options says what [Run] times, and for how long. The zero value is that of `uirjit bench`.
type Options struct {
	Edition compiler.Edition // of the workloads; 0 goes by the spelling of each
	// Sizes go to the templates that have them, and each must be a size of some workload. A result at other sizes than
	// the defaults has a name that ends like "@n=4096", so that it is never compared with one of another size.
	Sizes    compiler.Sizes
	Variants []Variant // empty means all but Interp
	Plain    bool      // the plans are portable C at the baseline's flags, as `uirjit render` prints them
	// Kernels are timed beside the variants of the one program that they are for.
	// With any, every variant is timed in a confined worker.
	Kernels   []Kernel
	Compilers []Compiler // are like Kernels, but for every program
	Threads   int        // 0 means GOMAXPROCS
	Seed      uint64
	Inputs    verify.Distribution // fills the buffers that a program reads and declares no data for
	// Budget is the time to aim for, all told; 0 means 3 s a program, and at
	// least 10 s. However short it is, each variant is verified and timed once.
	Budget   time.Duration
	Samples  int  // the most for each variant; 0 means DefaultSamples
	Roofline bool // also measure the machine's bandwidth and peak
	// DefaultSchedules ignores the winners of [Tune]. The baseline always does.
	DefaultSchedules bool
	// Progress, if not nil, is called before each program, and never while anything is being timed.
	Progress func(done, total int, next string)
}

// DefaultSamples is enough to pin a median to about 1% on a quiet machine.
const DefaultSamples = 100

// resolve checks the options and fills in the defaults.
func (o Options) resolve(programs int) (Options, error) {
	if len(o.Variants) == 0 {
		o.Variants = []Variant{Baseline, Fused, Materialized, Auto}
	}
	o.Samples = cmp.Or(o.Samples, DefaultSamples)
	o.Budget = cmp.Or(o.Budget, max(10*time.Second, time.Duration(programs)*3*time.Second))
	switch {
	case o.Samples < 0 || o.Budget < 0:
		return o, errors.New("neither the number of samples nor the budget can be negative")
	case o.Threads < 0 || o.Threads > native.MaxThreads:
		return o, fmt.Errorf("%d threads: want 1 to %d, or 0 for one per CPU", o.Threads, native.MaxThreads)
	case len(o.Kernels) > 0 && programs != 1:
		return o, fmt.Errorf("a C kernel is timed beside the one program that it is for, but there are %d programs", programs)
	case o.confined() && slices.Contains(o.Variants, Interp):
		return o, errors.New("interp cannot be timed beside a C kernel: the variants of one table all run in a confined worker, which runs only C")
	}
	o.Threads = native.HostTarget(o.Threads).Threads
	return o, o.checkNames()
}

func (o Options) checkNames() error {
	for i, variant := range o.Variants {
		if !slices.Contains(Variants(), variant) {
			return fmt.Errorf("unknown variant %q: use baseline, fused, materialized, auto or interp", variant)
		}
		if slices.Contains(o.Variants[:i], variant) {
			return fmt.Errorf("the variant %s is given twice", variant)
		}
	}
	taken := append(Variants(), "")
	for _, other := range o.others() {
		if slices.Contains(taken, Variant(other.Name)) {
			return fmt.Errorf("a C kernel or a compiler needs a name that no other variant has, not %q", other.Name)
		}
		taken = append(taken, Variant(other.Name))
	}
	return nil
}

// others lists where other people's C comes from. A kernel is a compiler with one answer.
func (o Options) others() []Compiler {
	var others []Compiler
	for _, kernel := range o.Kernels {
		render := func(context.Context, *compiler.Program) ([]byte, error) { return kernel.Source, nil }
		others = append(others, Compiler{kernel.Name, render, kernel.Flags})
	}
	return append(others, o.Compilers...)
}

func (o Options) confined() bool { return len(o.Kernels)+len(o.Compilers) > 0 }

// compileOptions says how to build the baseline or one of the plans.
func (o Options) compileOptions(v Variant) native.Options {
	plans := map[Variant]compiler.Plan{Baseline: compiler.Fused, Fused: compiler.Fused, Materialized: compiler.Materialized, Auto: compiler.Auto}
	return native.Options{Plan: plans[v], Plain: o.Plain || v == Baseline, Threads: o.Threads, DefaultSchedules: o.DefaultSchedules}
}
