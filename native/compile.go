package native

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/jit"
	"github.com/uirjit/uirjit/native/internal/loader"
	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"golang.org/x/sync/errgroup"
)

// Options says which code [Compile] makes. The zero value is the fastest for this machine.
type Options struct {
	Plan        compiler.Plan
	Plain       bool // the course's portable C at the baseline's flags, in place of C tuned for this CPU
	Threads     int  // at most MaxThreads; 0 means GOMAXPROCS
	VectorBytes int  // 16, 32 or 64; 0 means that of HostTarget

	// Tuned C takes the winners that bench.Tune has left in the cache. DefaultSchedules ignores them, and Winners, if
	// it is not empty, stands in for them as [compiler.Target].Winners.
	DefaultSchedules bool
	Winners          string
}

// Compile renders and builds the program, unless it is cached, and loads it. Calls from several goroutines build in
// parallel. The caller must Close the kernel.
func Compile(ctx context.Context, program *compiler.Program, options Options) (*Kernel, error) {
	target, err := options.Target()
	if err != nil {
		return nil, err
	}
	if options.Plain {
		return jit.Build(ctx, program, options.Plan, nil, func(unit jit.Unit) (*Kernel, error) {
			return loadPlain(ctx, program, unit, target.Threads)
		})
	}
	return jit.Build(ctx, program, options.Plan, &target, func(unit jit.Unit) (*Kernel, error) {
		unit.Source += tunedEntry
		return newKernel(program, unit.Code, target.Threads).load(ctx, unit)
	})
}

// WithProgress returns a context under which [Compile] calls report each time that it has another unit of a large
// program built. The calls come one at a time, from other goroutines.
func WithProgress(ctx context.Context, report func(built, units int)) context.Context {
	return cache.WithProgress(ctx, report)
}

// CompileC builds and loads C that defines the course's `void kernel(T0 *b0, T1 *b1, ...)` for the program. The flags
// follow the baseline's. C that does not compile gives a [*CompileError].
//
// The C must be trusted: it runs in this process, where a fault in it is fatal. Package verify runs other people's.
func CompileC(ctx context.Context, program *compiler.Program, source string, flags ...string) (*Kernel, error) {
	cc, err := jit.CheckedCompiler(ctx)
	if err != nil {
		return nil, err
	}
	unit := jit.Unit{
		Recipe: cache.Recipe{Compiler: cc, Source: source, Flags: append(toolchain.BaselineFlags(), flags...)},
		// Nothing is known of other people's C but its text.
		Code: &compiler.Code{Source: source, Parallel: strings.Contains(source, "uir_parallel_for")},
	}
	return loadPlain(ctx, program, unit, HostTarget(0).Threads)
}

// Every kernel's source gets one function appended, so that Go calls them all alike, whatever their number of buffers,
// and so that a batch of calls costs one crossing into C. Calling through a volatile pointer keeps the C compiler from
// merging the calls of a batch, or from compiling the kernel twice. The names all start with uir_ to miss any macro.
const (
	entrySymbol    = "uir_host_call"
	entrySignature = "int " + entrySymbol +
		"(void **uir_buffers, char *uir_arena, void *uir_run, long uir_threads, long uir_calls)"

	tunedEntry = "\n" + entrySignature + ` {
    __typeof__(uir_entry) *volatile uir_kernel = uir_entry;
    int uir_fault = 0;
    (void)uir_threads;
    for (; uir_calls > 0 && !uir_fault; uir_calls--) uir_fault = uir_kernel(uir_buffers, uir_arena, uir_run);
    return uir_fault;
}
`
	plainEntry = "\n\n#line 1 \"<uirjit's call of kernel>\"\n%s\n" + entrySignature + ` {
    __typeof__(kernel) *volatile uir_kernel = kernel;
    (void)uir_buffers, (void)uir_arena, (void)uir_run, (void)uir_threads;
    %s
    for (; uir_calls > 0; uir_calls--) uir_kernel(%s);
    return 0;
}
`
	connectPool = "uir_host_pool = __extension__(__typeof__(uir_host_pool))uir_run, uir_host_threads = (int)uir_threads;"
)

func loadPlain(ctx context.Context, program *compiler.Program, unit jit.Unit, threads int) (*Kernel, error) {
	kernel := newKernel(program, unit.Code, threads)
	kernel.hasStatics = true
	arguments := make([]string, len(kernel.layout))
	for i := range arguments {
		arguments[i] = fmt.Sprintf("uir_buffers[%d]", i)
	}
	var definitions, setUp string
	if unit.Code.Parallel {
		definitions, setUp = pool.ParallelFor, connectPool
	}
	loader.ProvideMath()
	unit.Source += fmt.Sprintf(plainEntry, definitions, setUp, strings.Join(arguments, ", "))
	return kernel.load(ctx, unit)
}

// load builds the kernel's object and, beside it, that of the thread pool if the kernel calls it.
func (k *Kernel) load(ctx context.Context, unit jit.Unit) (*Kernel, error) {
	var poolBuild errgroup.Group
	if unit.Code.Parallel {
		poolBuild.Go(func() (err error) {
			k.pool, err = loader.Pool(ctx, unit.Compiler)
			return err
		})
	}
	recipe := unit.Recipe
	recipe.LinkFlags = toolchain.ObjectFlags()
	var err error
	k.library, err = loader.Open(ctx, recipe)
	poolErr := poolBuild.Wait()
	if err != nil {
		return nil, err
	}
	if err = poolErr; err == nil {
		k.entry, err = k.library.Symbol(entrySymbol)
	}
	if err != nil {
		return nil, errors.Join(err, k.library.Close())
	}
	k.compileTime = unit.RenderTime + k.library.BuildTime
	return k, nil
}
