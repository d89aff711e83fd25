//go:build linux || darwin

package worker

import (
	"errors"
	"os"
	"runtime"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/reexec"
)

const role reexec.Role[setup] = "uirjit-worker"

func init() { role.Enter(serve) }

// setup is what a worker process is told. Its files are the shared memory, the kernel, the runtime's and the handover's.
type setup struct {
	Entry              string
	Size               int
	Writable, ReadOnly []span // the rest of the memory is guards
	Timed              bool
	Limits             jail.Resources
}

// serve is the worker process's whole life.
func serve(request setup, files []*os.File) error {
	watchParent()
	memory, err := mapShared(files[0], request.Size, unix.PROT_NONE)
	if err != nil {
		return err
	}
	for protection, spans := range map[int][]span{unix.PROT_READ: request.ReadOnly, unix.PROT_READ | unix.PROT_WRITE: request.Writable} {
		for _, s := range spans {
			err = errors.Join(err, os.NewSyscallError("mprotect", unix.Mprotect(memory[s.Start:s.End], protection)))
		}
	}
	if err != nil {
		return err
	}
	if request.Timed {
		populate(memory)
	}
	loaded, err := loadRuntime([2]*os.File(files[2:4]))
	if err != nil {
		return err
	}
	if err := closeStrays(files[len(files)-1].Fd()); err != nil {
		return err
	}

	var kernel uintptr
	var loadErr error
	err = jail.ConfineWorker(request.Limits, func() { _, kernel, loadErr = open(files[1], purego.RTLD_LOCAL, request.Entry) })
	if err != nil {
		return err
	}
	control := controlIn(memory)
	if loadErr == nil {
		loadErr = loaded.call(control, kernel, true, files[4:]...)
	}
	runtime.KeepAlive(files) // a file that is collected closes
	control.kernelAddress = 0
	copy(control.text[:], loadErr.Error())
	return nil
}
