//go:build darwin || (linux && portable)

package worker

import (
	"errors"
	"io"
	"math"
	"os"
	"syscall"
	"time"
)

func newHandover() (handover, []*os.File, error) { return newPipeHandover() }

// loadablePath copies the object, since the loader takes only a file with a name. Release it once it is loaded.
func loadablePath(file *os.File) (path string, release func(), err error) {
	named, err := os.CreateTemp("", "uirjit-object-")
	if err != nil {
		return "", nil, err
	}
	release = func() { os.Remove(named.Name()) }
	_, err = io.Copy(named, io.NewSectionReader(file, 0, math.MaxInt64))
	if err = errors.Join(err, named.Close()); err != nil {
		release()
	}
	return named.Name(), release, err
}

// watchParent ends a worker whose parent is killed while the kernel runs. A paused one finds its pipes closed.
func watchParent() {
	parent := os.Getppid()
	go func() {
		for os.Getppid() == parent {
			time.Sleep(500 * time.Millisecond)
		}
		syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	}()
}

// What follows has no portable form, and a worker does without it.

func dieWithParent(*syscall.SysProcAttr) {}
func closeStrays(uintptr) error          { return nil }
func populate([]byte)                    {}

type pinning struct{}

func pinThread(int) (*pinning, error) { return nil, nil }
func (*pinning) release()             {}
func (*pinning) started(int)          {}
func (*pinning) spread(int)           {}
