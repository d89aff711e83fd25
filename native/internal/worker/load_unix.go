//go:build linux || darwin

package worker

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/uirjit/uirjit/native/internal/loader"
	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/reexec"
)

// open loads an object. The file must stay open for as long as it is loaded.
func open(file *os.File, mode int, symbol string) (handle, address uintptr, err error) {
	path, release, err := loadablePath(file)
	if err != nil {
		return 0, 0, err
	}
	defer release()
	if handle, err = purego.Dlopen(path, purego.RTLD_NOW|mode); err == nil {
		if address, err = purego.Dlsym(handle, symbol); err != nil {
			purego.Dlclose(handle)
		}
	}
	if err != nil {
		return 0, 0, errors.New(strings.ReplaceAll(err.Error(), path+": ", ""))
	}
	return handle, address, nil
}

// loadedRuntime is a Runtime in this process, for good.
type loadedRuntime struct {
	files         [2]*os.File
	harness, pool uintptr
}

func (r *Runtime) files() (files [2]*os.File, err error) {
	if files[0], err = reexec.File(r.harness); err == nil {
		if files[1], err = reexec.File(r.pool); err != nil {
			files[0].Close()
		}
	}
	return files, err
}

func loadRuntime(files [2]*os.File) (*loadedRuntime, error) {
	loader.ProvideMath()
	_, harness, harnessErr := open(files[0], purego.RTLD_GLOBAL, harnessSymbol)
	_, poolRun, poolErr := open(files[1], purego.RTLD_LOCAL, pool.Symbol)
	return &loadedRuntime{files, harness, poolRun}, errors.Join(harnessErr, poolErr)
}

// call runs one batch, or in a worker serves them for good. pipes are those of the worker's handover, if it has any.
func (r *loadedRuntime) call(c *control, kernel uintptr, inWorker bool, pipes ...*os.File) error {
	args := []uintptr{uintptr(unsafe.Pointer(c)), kernel, r.pool, 0, 0, 0}
	if inWorker {
		args[3] = 1
	}
	for i, pipe := range pipes {
		args[4+i] = pipe.Fd()
	}
	if loader.Call(r.harness, args) != 0 {
		return errors.New("no memory for the kernel's stack")
	}
	return nil
}

// local holds this process's harness, whose static variables serve one call at a time.
var local struct {
	sync.Mutex
	runtime *loadedRuntime
}

func localRuntime(trusted *Runtime) (*loadedRuntime, error) {
	local.Lock()
	defer local.Unlock()
	if local.runtime == nil {
		files, err := trusted.files()
		if err != nil {
			return nil, err
		}
		loaded, err := loadRuntime(files)
		if err != nil {
			return nil, err
		}
		local.runtime = loaded
	}
	return local.runtime, nil
}

// localHost runs a trusted kernel in this process.
type localHost struct {
	runtime *loadedRuntime
	control *control
	kernel  uintptr
}

func (w *Worker) inProcess(ctx context.Context, trusted *Runtime, use func(*Worker) error) error {
	loaded, err := localRuntime(trusted)
	if err != nil {
		return cannotStart(err)
	}
	file, err := reexec.File(w.config.Object.ELF)
	if err != nil {
		return cannotStart(err)
	}
	defer file.Close()
	handle, kernel, err := open(file, purego.RTLD_LOCAL, w.config.Object.entry())
	if err != nil {
		return &Fault{Kind: NotLoaded, Detail: err.Error()}
	}
	defer purego.Dlclose(handle)
	if err := ctx.Err(); err != nil {
		return err
	}
	w.host = localHost{loaded, w.control, kernel}
	return use(w)
}

// runBatch cannot stop a kernel, but can say afterwards that it was late.
func (h localHost) runBatch(_ context.Context, limit time.Duration) (time.Duration, *Fault) {
	local.Lock()
	defer local.Unlock()
	start := time.Now()
	if err := h.runtime.call(h.control, h.kernel, false); err != nil {
		return 0, &Fault{Kind: NotLoaded, Detail: err.Error()}
	}
	if elapsed := time.Since(start); elapsed <= limit {
		return elapsed, nil
	}
	return 0, &Fault{Kind: TimedOut}
}

func (localHost) spreadThreads() {}
