package worker

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/ccprobe"
	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// control starts the shared memory, and mirrors struct control in c/harness.c. The kernel can write to it.
type control struct {
	// The request.
	calls, stride                       int64
	order                               Order
	threads, buffers, tuned, arenaBytes int64
	staticsOffset, staticsBytes         int64 // the offset is from the entry

	finished, result int64

	// The record of a fault.
	signal, code, syscall        int64
	access                       Access
	stackOverflow, line          int64
	address, pc, caller          uint64
	memoryAddress, kernelAddress uint64
	text                         [textBytes]byte

	offsets [MaxBuffers]int64
}

const textBytes = 512

func (c *control) message() string {
	text, _, _ := bytes.Cut(c.text[:], []byte{0})
	return string(text)
}

//go:embed c/harness.c
var harnessSource string

//go:embed c/heap.c
var heapSource string

const (
	harnessSymbol = "uir_harness"
	misaligned    = "an access through a misaligned pointer"
	raced         = "two iterations of a thread loop write the same static or local variable"
	strayOnHeap   = "an access outside a block from malloc, or to one that is freed"
)

func harness() string {
	var source strings.Builder
	for _, constant := range []struct {
		name  string
		value int64
	}{
		{"TEXT_BYTES", textBytes}, {"MAX_BUFFERS", MaxBuffers}, {"STACK_BYTES", StackBytes}, {"POOL_STACK_BYTES", poolStackBytes},
		{"FORWARD", int64(Forward)}, {"BACKWARD", int64(Backward)}, {"WATCHED", int64(Watched)}, {"SCATTERED", int64(Scattered)},
		{"READ", int64(Read)}, {"WRITE", int64(Write)},
	} {
		fmt.Fprintf(&source, "#define %s %d\n", constant.name, constant.value)
	}
	fmt.Fprintf(&source, "#define MISALIGNED %q\n#define RACED %q\n#define STRAY_ON_HEAP %q\n", misaligned, raced, strayOnHeap)
	source.WriteString(harnessSource + heapSource)
	return source.String()
}

// SanitizerFlags turns on those checks of UBSan that the harness has handlers for.
func SanitizerFlags() []string {
	return []string{"-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds,bool,float-cast-overflow," +
		"unreachable,vla-bound,pointer-overflow,builtin,null,alignment"}
}

// GuardedHeapFlag links a kernel to the harness's malloc, whose blocks have guards and do not start as zeros.
const GuardedHeapFlag = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=free"

// GuardedHeapSource is C that does the same, for linking with the kernel where the linker cannot wrap a function.
//
//go:embed c/wrappers.c
var GuardedHeapSource string

// Runtime is the trusted objects that a worker loads before a kernel.
type Runtime struct {
	harness, pool []byte
	cc            *toolchain.Compiler
	proven        atomic.Bool // a known-good kernel has run
}

// NewRuntime builds the objects, unless they are cached.
func NewRuntime(ctx context.Context, cc *toolchain.Compiler) (*Runtime, error) {
	runtime := Runtime{cc: cc}
	var builds errgroup.Group
	builds.Go(func() error { return ccprobe.Check(ctx, cc) })
	builds.Go(func() (err error) {
		// These flags do not optimize, which for the longest call would take seconds.
		runtime.harness, err = Build(ctx, cache.Recipe{Compiler: cc, Source: harness(), Flags: pool.Flags()})
		return err
	})
	builds.Go(func() (err error) {
		runtime.pool, err = Build(ctx, cache.Recipe{Compiler: cc, Source: pool.Source(), Flags: pool.Flags()})
		return err
	})
	return &runtime, builds.Wait()
}

// Build returns the object that trusted C compiles to, through the cache.
func Build(ctx context.Context, recipe cache.Recipe) ([]byte, error) {
	store, err := cache.Open()
	if err != nil {
		return nil, err
	}
	object, err := store.Get(ctx, recipe.Key(), recipe)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, &toolchain.EnvironmentError{Err: err}
	}
	return object.Contents, nil
}
