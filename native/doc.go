// Package native builds a program's C into a shared object, loads it into this process and runs it.
//
// [Compile] gives a [Kernel], [NewBuffers] gives the memory that it runs on, and [Kernel.Run] joins the two. Objects
// are kept in a disk cache that any number of processes may share, so only the first Compile of a program starts the C
// compiler. The environment variable CC picks that compiler, and UIRJIT_CACHE the cache folder.
//
// # Concurrent use
//
// Every function and method may be called from any goroutine. One Kernel runs on many Buffers at once, except that
// calls of plain C take turns, because its temporaries are static. One Buffers serves one call at a time; a second
// gets [ErrInUse]. Close never waits: what a running call uses is released when that call returns.
//
// Kernels run on Linux and macOS. Elsewhere Compile and NewBuffers return an [EnvironmentError].
package native
