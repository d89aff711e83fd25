//go:build !portable

package worker

import (
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/jail"
)

func newHandover() (handover, []*os.File, error) {
	if !jail.StopsReliably() {
		return newPipeHandover()
	}
	return stopHandover{}, nil, nil
}

// With a stopHandover, a worker gives the turn back by stopping all its threads.
type stopHandover struct{}

func (stopHandover) resume(worker *os.Process) { worker.Signal(unix.SIGCONT) }

func (stopHandover) await(worker *os.Process) (paused bool) {
	const stopped = 5 // CLD_STOPPED
	var info unix.Siginfo
	err := error(unix.EINTR)
	for err == unix.EINTR {
		err = unix.Waitid(unix.P_PID, worker.Pid, &info, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
	}
	return err == nil && info.Code == stopped
}

func (stopHandover) close() {}

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// watchParent leaves that to dieWithParent.
func watchParent() {}

// closeStrays closes the descriptors above last that some ancestor left open, which would still be writable. Those
// that close on exec cannot be inherited. They are the Go runtime's own, and it crashes without them.
func closeStrays(last uintptr) error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && uintptr(fd) > last && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
	return err
}

// populate maps all pages at once, which is quicker than a fault for each. Where the system cannot, the faults do it.
func populate(memory []byte) { unix.Madvise(memory, unix.MADV_POPULATE_WRITE) }

// loadablePath needs no disk that allows execution. The loader knows an object by its path, so the file must stay open
// for as long as the object is loaded.
func loadablePath(file *os.File) (path string, release func(), err error) {
	return fmt.Sprintf("/proc/self/fd/%d", file.Fd()), func() {}, nil
}
