package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/cache"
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
}

// Compile renders the program, builds it unless it is cached, and loads it. Calls from several goroutines build in
// parallel. The caller must Close the kernel.
func Compile(ctx context.Context, program *compiler.Program, options Options) (*Kernel, error) {
	target, err := options.Target()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	var code *compiler.Code
	err = unlessDone(ctx, func() (err error) {
		if options.Plain {
			code, err = program.Render(options.Plan)
		} else {
			code, err = program.RenderTuned(options.Plan, target)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	renderTime := time.Since(start)

	var kernel *Kernel
	if options.Plain {
		kernel, err = loadPlain(ctx, program, code, target.Threads, nil)
	} else {
		kernel, err = loadTuned(ctx, program, code, target)
	}
	if _, refused := errors.AsType[*CompileError](err); refused {
		return nil, &EnvironmentError{Err: err} // the C is ours, so the program is not at fault
	} else if err != nil {
		return nil, err
	}
	kernel.compileTime += renderTime
	return kernel, nil
}

// CompileC builds and loads C that defines the course's `void kernel(T0 *b0, T1 *b1, ...)` for the program. The flags
// follow the baseline's. C that does not compile gives a [*CompileError].
//
// The C must be trusted: it runs in this process, where a fault in it is fatal. Package verify runs other people's.
func CompileC(ctx context.Context, program *compiler.Program, source string, flags ...string) (*Kernel, error) {
	return loadPlain(ctx, program, &compiler.Code{Source: source}, HostTarget(0).Threads, flags)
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

func loadTuned(ctx context.Context, program *compiler.Program, code *compiler.Code, target compiler.Target) (*Kernel, error) {
	kernel := newKernel(program, code, target.Threads)
	threaded := strings.Contains(code.Source, "pool(")
	return kernel.load(ctx, code.Source+tunedEntry, toolchain.TunedFlags(target.VectorBytes), threaded)
}

func loadPlain(ctx context.Context, program *compiler.Program, code *compiler.Code, threads int, flags []string) (*Kernel, error) {
	kernel := newKernel(program, code, threads)
	kernel.hasStatics = true
	arguments := make([]string, len(kernel.layout))
	for i := range arguments {
		arguments[i] = fmt.Sprintf("uir_buffers[%d]", i)
	}
	var definitions, setUp string
	threaded := strings.Contains(code.Source, "uir_parallel_for")
	if threaded {
		definitions, setUp = pool.ParallelFor, connectPool
	}
	loader.ProvideMath()
	source := code.Source + fmt.Sprintf(plainEntry, definitions, setUp, strings.Join(arguments, ", "))
	return kernel.load(ctx, source, append(toolchain.BaselineFlags(), flags...), threaded)
}

// load builds the kernel's object and, beside it, that of the thread pool if the kernel calls it.
func (k *Kernel) load(ctx context.Context, source string, flags []string, threaded bool) (*Kernel, error) {
	if err := toolchain.Supported(); err != nil {
		return nil, err
	}
	cc, err := toolchain.Find()
	if err != nil {
		return nil, err
	}
	var poolBuild errgroup.Group
	if threaded {
		poolBuild.Go(func() (err error) {
			k.pool, err = loader.Pool(ctx, cc)
			return err
		})
	}
	k.library, err = loader.Open(ctx, cache.Recipe{Compiler: cc, Source: source, Flags: slices.Concat(flags, toolchain.ObjectFlags())})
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
	k.compileTime = k.library.BuildTime
	return k, nil
}
