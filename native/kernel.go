package native

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/jit"
	"github.com/uirjit/uirjit/native/internal/loader"
	"github.com/uirjit/uirjit/native/internal/offheap"
)

// Kernel is a program's native code, loaded into this process. It comes from [Compile] or [CompileC].
type Kernel struct {
	program     *compiler.Program
	layout      []compiler.Buffer
	code        *compiler.Code
	compileTime time.Duration
	threads     int
	hasStatics  bool // plain C keeps its temporaries in static variables

	library     *loader.Library
	entry, pool uintptr

	mu      sync.Mutex
	open    bool
	running int
	idle    []arena // as many as there have been calls at once
}

// arena holds the temporaries of one call at a time.
type arena struct {
	region  *offheap.Region
	address uintptr
}

var errKernelClosed = fmt.Errorf("kernel: %w", ErrClosed)

func newKernel(program *compiler.Program, code *compiler.Code, threads int) *Kernel {
	return &Kernel{program: program, layout: program.Buffers(), code: code, threads: threads, open: true}
}

// Code returns the kernel's C and what is known of its cost.
func (k *Kernel) Code() *compiler.Code { return k.code }

// CompileTime returns what a cold compile of the kernel takes: rendering, plus the C compiler's time when it built the
// object. It is therefore much the same whether or not the object came from the cache.
func (k *Kernel) CompileTime() time.Duration { return k.compileTime }

// Run computes the program's outputs in place. The buffers must be those of this program, or of one whose buffers have
// the same dtypes and lengths. Where the interpreter reports a [*compiler.RuntimeError], so does a tuned kernel that
// computes the element, and plain C leaves unspecified values. After the first call, Run allocates nothing.
func (k *Kernel) Run(buffers *Buffers) error { return k.Repeat(buffers, 1) }

// RunContext is like Run, but returns as soon as ctx is done. Native code cannot be stopped, so an abandoned call goes
// on using a CPU and the buffers until it ends by itself. It is safe to Close the kernel and the buffers meanwhile.
func (k *Kernel) RunContext(ctx context.Context, buffers *Buffers) error {
	return jit.UnlessDone(ctx, func() error { return k.Run(buffers) })
}

// Repeat is n calls of Run made from C, so that timing them leaves out the cost of entering C. It stops at an error.
func (k *Kernel) Repeat(buffers *Buffers, n int) error {
	if n < 0 {
		return fmt.Errorf("cannot run a kernel %d times", n)
	}
	scratch, err := k.beginCall()
	if err != nil {
		return err
	}
	defer k.endCall(scratch)
	if err := buffers.claim(); err != nil {
		return err
	}
	defer buffers.release()
	if buffers.program != k.program {
		if err := checkLayout(k.layout, buffers.data); err != nil {
			return err
		}
	}
	if k.hasStatics {
		k.library.Statics.Lock()
		defer k.library.Statics.Unlock()
	}
	buffers.arguments = [...]uintptr{buffers.table, scratch.address, k.pool, uintptr(k.threads), uintptr(n)}
	if fault := loader.Call(k.entry, buffers.arguments[:]); fault != 0 {
		return k.program.Fault(fault)
	}
	return nil
}

func (k *Kernel) beginCall() (arena, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.open {
		return arena{}, errKernelClosed
	}
	var scratch arena
	if last := len(k.idle) - 1; last >= 0 {
		scratch, k.idle = k.idle[last], k.idle[:last]
	} else if k.code.ArenaBytes > 0 {
		region, blocks, err := offheap.Allocate([]int64{k.code.ArenaBytes}, offheap.ArenaOffset)
		if err != nil {
			return arena{}, err
		}
		scratch = arena{region, offheap.Address(blocks[0])}
	}
	k.running++
	return scratch, nil
}

func (k *Kernel) endCall(scratch arena) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if scratch.region != nil {
		k.idle = append(k.idle, scratch)
	}
	if k.running--; k.running == 0 && !k.open {
		_ = k.unload() // Close has long returned, so there is no one to tell
	}
}

// Close unloads the kernel and frees its temporaries, at once or when the calls now running return. Closing again does
// nothing.
func (k *Kernel) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	wasOpen := k.open
	k.open = false
	if !wasOpen || k.running > 0 {
		return nil
	}
	return k.unload()
}

func (k *Kernel) unload() error {
	err := k.library.Close()
	for _, scratch := range k.idle {
		err = errors.Join(err, scratch.region.Free())
	}
	k.idle = nil
	return err
}
