package main

import (
	"strings"
	"syscall"
	"unsafe"
)

// When the system refuses Go memory, the runtime prints every goroutine's stack and exits 2, and no recover sees it.
// The one place to step in is this hook on its writes, which the runtime has promised to keep (go.dev/issue/67401).
//
//go:linkname runtimeWrite runtime.overrideWrite
var runtimeWrite func(fd uintptr, p unsafe.Pointer, n int32) int32

// exitWhenOutOfMemory makes a failed allocation, wherever it is, one line and the environment's exit code.
func exitWhenOutOfMemory() { runtimeWrite = writeUnlessOutOfMemory }

const fatalPrefix = "fatal error: "

// prefixHeld says that fatalPrefix waits for the cause, which comes in the next write. The runtime prints under a lock.
var prefixHeld bool

// writeUnlessOutOfMemory runs inside the runtime, so it may not allocate or block.
//
//go:nosplit
//go:norace
func writeUnlessOutOfMemory(fd uintptr, p unsafe.Pointer, n int32) int32 {
	const stderr = 2
	text := unsafe.String((*byte)(p), n)
	switch {
	case fd != stderr:
	case text == fatalPrefix:
		prefixHeld = true
		return n
	case strings.HasPrefix(text, "runtime: out of memory"),
		prefixHeld && (strings.Contains(text, "out of memory") || strings.Contains(text, "cannot allocate memory")):
		rawWrite(stderr, "uirjit: out of memory: the system refused more. Free some, raise its limit (ulimit -d, -v), or use smaller sizes\n")
		syscall.RawSyscall(syscall.SYS_EXIT_GROUP, exitEnvironment, 0, 0)
	case prefixHeld:
		prefixHeld = false
		rawWrite(stderr, fatalPrefix)
	}
	return rawWrite(fd, text)
}

// rawWrite returns a count or a negated errno, as the runtime expects.
//
//go:nosplit
//go:norace
func rawWrite(fd uintptr, text string) int32 {
	written, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(unsafe.StringData(text))), uintptr(len(text)))
	if errno != 0 {
		return -int32(errno)
	}
	return int32(written)
}
