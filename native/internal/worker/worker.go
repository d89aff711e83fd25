// Package worker calls a kernel's shared object on buffers that it shares with the caller, in a confined process.
//
// The worker stops itself (SIGSTOP) after each batch of calls, and the caller touches the buffers only while it is
// stopped. So the kernel cannot see an input before [Worker.Call] starts its clock, or change an output after that
// clock stops, and yet no copying is timed.
//
// On macOS, and on Linux under the build tag portable, a worker is a process of its own but is neither confined nor
// pinned, and it pauses by waiting on a pipe. It pauses so under gVisor too.
package worker

import (
	"context"
	"time"

	"github.com/uirjit/uirjit/compiler"
)

// Limits on a kernel.
const (
	MaxBuffers  = 2048
	StackBytes  = 1 << 30
	MemoryBytes = 4 << 30 // static and allocated, besides the stacks and the buffers
	OutputBytes = 64 << 10

	poolStackBytes = 64 << 20
)

// Object is a built kernel.
type Object struct {
	ELF        []byte // Mach-O on macOS
	Tuned      bool   // its entry is uir_entry, not kernel
	ArenaBytes int64
}

func (o Object) entry() string {
	if o.Tuned {
		return "uir_entry"
	}
	return "kernel"
}

// Config describes a worker.
type Config struct {
	Object  Object
	Buffers []compiler.Buffer
	Threads int           // for the order Threaded, and for tuned code
	Budget  time.Duration // at least the sum of the limits of all its calls

	// Frames, if not 0, makes a worker for timing: it has this many aligned copies of the buffers and is pinned to
	// Threads CPUs. Otherwise there is one copy, between guard pages, with the inputs read-only.
	Frames int

	// InProcess calls a trusted kernel in this process, with no guard pages and no limits.
	InProcess bool
}

// Order is how uir_parallel_for runs its iterations.
type Order int64

// The orders.
const (
	Forward Order = iota
	Backward
	Watched // backward, and a fault if iterations share scratch
	Scattered
	Threaded
)

// Worker is a loaded kernel with its buffers. It belongs to the goroutine that called [With].
type Worker struct {
	config  Config
	layout  layout
	memory  []byte
	control *control
	host    host
	faulted bool
}

// A host is where the kernel runs.
type host interface {
	// runBatch does what the control block asks. A fault that it returns may lack what the control block holds.
	runBatch(ctx context.Context, limit time.Duration) (time.Duration, *Fault)
	spreadThreads()
}

// Frame returns one copy of the buffers.
func (w *Worker) Frame(frame int) []compiler.Data {
	data := make([]compiler.Data, len(w.config.Buffers))
	for i, buffer := range w.config.Buffers {
		start := w.layout.offset(i) + frame*w.layout.stride
		data[i] = compiler.Data{DType: buffer.DType, Bytes: w.memory[start : start+byteSize(buffer)]}
	}
	return data
}

// Place moves the buffers of a worker that has guard pages, without their contents.
func (w *Worker) Place(placement Placement) { w.layout.placement = placement }

// Call calls the kernel on each of the first frames in turn, and returns how long that took by this process's clock.
// The error is the context's or a *Fault, after which the worker is of no more use.
func (w *Worker) Call(ctx context.Context, frames int, order Order, limit time.Duration) (time.Duration, error) {
	w.control.calls, w.control.order, w.control.finished = int64(frames), order, 0
	for i := range w.config.Buffers {
		w.control.offsets[i] = int64(w.layout.offset(i))
	}
	elapsed, fault := w.host.runBatch(ctx, limit)
	switch {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case fault != nil || w.control.finished == 0:
		w.faulted = true
		return 0, w.explain(fault)
	}
	return elapsed, nil
}

// SpreadThreads gives each thread that the kernel has started so far a CPU of its own, which a confined pool cannot
// see to itself.
func (w *Worker) SpreadThreads() { w.host.spreadThreads() }
