// Package pool holds the C of the thread pool that kernels run their parallel loops on.
//
// The pool is an object of its own, which must never be unloaded, because its threads live as long as the process.
// They are plain pthreads that never call into Go. On Linux they need these system calls beyond those that start a
// thread: futex, getcpu, getpid, clock_gettime, sched_getaffinity and sched_setaffinity. Any of the last two, and
// starting a thread, may fail without harm.
package pool

import (
	_ "embed"
	"fmt"
	"runtime"
)

// MaxThreads is the most threads that work on one loop, the caller included.
const MaxThreads = 256

// Symbol names the pool's one function:
//
//	void uir_pool_run(int32_t threads, int32_t tasks, void (*body)(int32_t task, int32_t worker, void *ctx), void *ctx);
//
// It runs every task once, with worker in [0, threads) and never two tasks at once with the same worker, and returns
// when all are done. A call that finds the pool busy, as one from inside a task does, runs its tasks itself.
const Symbol = "uir_pool_run"

// The C files are in a folder of their own because Go takes a .c file beside a .go file for cgo's.
var (
	//go:embed c/pool.c
	source string
	//go:embed c/system.h
	system string

	// ParallelFor is C that defines uir_parallel_for on top of the pool, for linking with plain C. It has two static
	// variables to set before a call: uir_host_pool, to the address of Symbol, and uir_host_threads. It includes no
	// header and declares only names that start with uir_, so it may be appended to a kernel's source.
	//
	//go:embed c/parallel_for.c
	ParallelFor string
)

// Source returns the pool's C.
func Source() string {
	return fmt.Sprintf("#define MAX_THREADS %d\n%s\n%s", MaxThreads, system, source)
}

// Flags returns all the flags that build Source into a shared object. Optimizing it would double the time that takes.
func Flags() []string {
	flags := []string{"-std=gnu11", "-O0", "-pipe", "-fPIC", "-shared", "-pthread"}
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		// Here atomics need none of the compiler's own libraries, and the link is quicker without them.
		flags = append(flags, "-nostdlib", "-lpthread", "-lc")
	}
	return flags
}
