//go:build linux || darwin

package loader

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// ProvideMath makes <math.h> available to the objects opened after it, which are linked without any library.
var ProvideMath = sync.OnceFunc(func() {
	// Where there is no such file the C library itself has the functions, and otherwise opening names the missing one.
	if runtime.GOOS == "linux" {
		_, _ = purego.Dlopen("libm.so.6", purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	}
})

// MathFunction returns a function of <math.h> from float to float, or nil if there is none of that name.
func MathFunction(name string) (function func(float32) float32) {
	ProvideMath()
	if address, err := symbol(purego.RTLD_DEFAULT, name); err == nil {
		purego.RegisterFunc(&function, address)
	}
	return function
}

// onOneThread keeps a call and the dlerror that follows it together, as the message belongs to the thread.
func onOneThread(call func() (uintptr, error)) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return call()
}

func open(path string) (uintptr, error) {
	return onOneThread(func() (uintptr, error) { return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL) })
}

func symbol(handle uintptr, name string) (uintptr, error) {
	return onOneThread(func() (uintptr, error) { return purego.Dlsym(handle, name) })
}

func unload(handle uintptr) error { return purego.Dlclose(handle) }

// Call calls a C function that takes integers and pointers and returns an int. It allocates nothing if args is
// already on the heap.
func Call(function uintptr, args []uintptr) int32 {
	result, _, _ := purego.SyscallN(function, args...)
	return int32(result)
}
