//go:build linux || darwin

package worker

import (
	"errors"
	"os"
	"syscall"
)

// A handover passes the turn between the parent and a worker.
type handover interface {
	resume(worker *os.Process)
	// await returns when the worker has paused, or else ended.
	await(worker *os.Process) (paused bool)
	close()
}

// A pipeHandover passes the turn as a byte. It pauses only the thread that calls the kernel.
type pipeHandover struct{ toWorker, fromWorker *os.File }

// newPipeHandover also returns the worker's ends, which the caller closes.
func newPipeHandover() (handover, []*os.File, error) {
	fromParent, toWorker, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	fromWorker, toParent, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, fromParent.Close(), toWorker.Close())
	}
	// A blocking read wakes the thread that keeps the clock, with no detour through Go's scheduler.
	syscall.SetNonblock(int(fromWorker.Fd()), false)
	return pipeHandover{toWorker, fromWorker}, []*os.File{fromParent, toParent}, nil
}

func (h pipeHandover) resume(*os.Process) { h.toWorker.Write([]byte{0}) }

func (h pipeHandover) await(*os.Process) (paused bool) {
	n, _ := h.fromWorker.Read([]byte{0})
	return n > 0
}

func (h pipeHandover) close() {
	h.toWorker.Close()
	h.fromWorker.Close()
}
