package worker

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/reexec"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// Supported returns an error where there are no workers.
func Supported() error { return toolchain.Supported() }

// With starts a worker, calls use, and leaves nothing behind. The error is that of use, the context's, a fault of the
// system, or a *Fault if the kernel cannot be loaded.
func With(ctx context.Context, trusted *Runtime, config Config, use func(*Worker) error) error {
	if len(config.Buffers) > MaxBuffers {
		return fmt.Errorf("the program has %d buffers, over the limit of %d for a C kernel", len(config.Buffers), MaxBuffers)
	}
	// The worker is killed if the thread that started it ends, and inherits that thread's CPUs.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	w := &Worker{config: config, layout: newLayout(config.Buffers, config.Frames)}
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

// populate maps all pages at once, which is quicker than a fault for each. Where the system cannot, the faults do it.
func populate(memory []byte) { unix.Madvise(memory, unix.MADV_POPULATE_WRITE) }

func controlIn(memory []byte) *control { return (*control)(unsafe.Pointer(&memory[0])) }
