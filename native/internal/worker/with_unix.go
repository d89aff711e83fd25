//go:build linux || darwin

package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/objfile"
	"github.com/uirjit/uirjit/native/internal/reexec"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// Supported returns an error where there are no workers.
func Supported() error { return toolchain.Supported() }

// With starts a worker, calls use, and leaves nothing behind. The error is that of use, the context's, a fault of the
// system, or a *Fault if the kernel cannot be loaded. After any fault it tries a known-good kernel, and if that fails
// too, the error is a fault of the system.
func With(ctx context.Context, trusted *Runtime, config Config, use func(*Worker) error) error {
	if len(config.Buffers) > MaxBuffers {
		return fmt.Errorf("the program has %d buffers, over the limit of %d for a C kernel", len(config.Buffers), MaxBuffers)
	}
	w := newWorker(config)
	err := w.run(ctx, trusted, use)
	if w.faulted || errors.As(err, new(*Fault)) {
		return cmp.Or(trusted.tryKnownGood(ctx, config), err)
	}
	return err
}

func newWorker(config Config) *Worker {
	return &Worker{config: config, layout: newLayout(config.Buffers, config.Frames)}
}

func (w *Worker) run(ctx context.Context, trusted *Runtime, use func(*Worker) error) error {
	// The worker is killed if the thread that started it ends, and inherits that thread's CPUs.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	config, object := w.config, objfile.Summarize(w.config.Object.ELF)
	if object.StaticBytes > MemoryBytes && !config.InProcess { // not every system keeps a process to its limit
		return &Fault{Kind: NotLoaded, Detail: "its static memory is " + humanize.IBytes(object.StaticBytes)}
	}
	shared, err := reexec.SharedMemory(w.layout.size)
	if err != nil {
		return cannotStart(err)
	}
	defer shared.Close()
	if w.memory, err = mapShared(shared, w.layout.size, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return cannotStart(err)
	}
	defer unix.Munmap(w.memory)
	if config.Frames > 0 {
		populate(w.memory)
	}
	w.control = controlIn(w.memory)
	w.control.stride, w.control.buffers = int64(w.layout.stride), int64(len(config.Buffers))
	w.control.threads, w.control.arenaBytes = int64(config.Threads), config.Object.ArenaBytes
	if entry, ok := object.Functions[config.Object.entry()]; ok {
		w.control.staticsOffset, w.control.staticsBytes = int64(object.Variables.Start-entry), int64(object.Variables.Bytes)
	}
	if config.Object.Tuned {
		w.control.tuned = 1
	}
	if config.InProcess {
		return w.inProcess(ctx, trusted, use)
	}
	return w.inChild(ctx, trusted, shared, use)
}

func cannotStart(err error) error {
	return toolchain.Errorf("cannot start a worker for the kernel: %w", err)
}

func mapShared(file *os.File, size, protection int) ([]byte, error) {
	memory, err := unix.Mmap(int(file.Fd()), 0, size, protection, unix.MAP_SHARED)
	return memory, os.NewSyscallError("mmap", err)
}

func controlIn(memory []byte) *control { return (*control)(unsafe.Pointer(&memory[0])) }
