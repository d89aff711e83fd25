//go:build !portable

package sandbox

import (
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/jail"
)

const pollInterval = 50 * time.Millisecond

// supervise is the supervisor's whole life. It is a subreaper: an orphan of the command becomes its child, so that
// neither setsid nor a double fork takes a process out of its sight. Where the system has no subreapers, it goes by the
// command's session, which a confined process then cannot leave.
func supervise(request job, files []*os.File) error {
	stdio, report, lifeline := files[:3:3], files[3], files[4]
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil && jail.HasSubreaper() {
		return os.NewSyscallError("prctl", err)
	}
	abandoned := make(chan os.Signal, 1)
	signal.Notify(abandoned, unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	go func() {
		io.Copy(io.Discard, lifeline)
		abandoned <- unix.SIGHUP
	}()
	scratch, err := os.MkdirTemp(request.Scratch, "uirjit-run-")
	if err != nil {
		return fmt.Errorf("%w (TMPDIR names the folder for temporary files)", err)
	}
	defer removeAll(scratch)
	if request.Scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}

	failure, failureWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd, err := launcher.Start(request, stdio, func(cmd *exec.Cmd) {
		cmd.Stderr = failureWriter
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	})
	failureWriter.Close()
	if err != nil {
		return err
	}
	// The pipe closes in silence when the launcher becomes the command.
	reason, _ := io.ReadAll(failure)
	result := watch(cmd.Process.Pid, request.Limits, abandoned)
	if len(reason) > 0 && result.ExitCode != cannotExecute {
		return fmt.Errorf("confining it failed: %.500s", reason)
	} else if len(reason) > 0 {
		result = Result{Ending: NotStarted, ExitCode: -1, Stderr: reason}
	}
	return gob.NewEncoder(report).Encode(result)
}

// watch waits until the command is over, and returns once all its processes are.
func watch(pid int, limits Limits, abandoned <-chan os.Signal) Result {
	start := time.Now()
	exited, childless := make(chan unix.WaitStatus, 1), make(chan struct{})
	go reap(pid, exited, childless)
	defer sweep(pid, childless)
	deadline, poll := time.After(limits.Time), time.Tick(pollInterval)
	ended := func(how Ending) Result { return Result{Ending: how, ExitCode: -1, Elapsed: time.Since(start)} }
	for {
		select {
		case status := <-exited:
			result := ended(Exited)
			result.ExitCode = status.ExitStatus()
			if status.Signaled() {
				result.Ending, result.Signal = Signaled, status.Signal().String()
			}
			return result
		case <-deadline:
			return ended(TimedOut)
		case <-abandoned:
			result := ended(Signaled)
			result.Signal = unix.SIGKILL.String()
			return result
		case <-poll:
			members := family(pid)
			var resident int64
			for _, p := range members {
				resident += p.residentBytes
			}
			if len(members) > limits.Processes {
				return ended(TooManyProcesses)
			}
			if resident > limits.Memory {
				return ended(OutOfMemory)
			}
		}
	}
}

// reap collects children until there are none, and reports the end of the first.
func reap(first int, exited chan<- unix.WaitStatus, childless chan<- struct{}) {
	defer close(childless)
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		if err == unix.ECHILD {
			return
		}
		if pid == first {
			exited <- status
			first = 0
		}
	}
}

// sweep kills the command's processes until none is left. It has a session of its own, so each of their process groups
// holds no others, and killing a group catches a process that is forking faster than it can be listed.
func sweep(session int, childless <-chan struct{}) {
	adoptsOrphans := jail.HasSubreaper()
	for {
		select {
		case <-childless:
			if adoptsOrphans || len(family(session)) == 0 {
				return
			}
			time.Sleep(time.Millisecond)
		case <-time.After(time.Millisecond):
		}
		for _, p := range family(session) {
			if p.group > 1 && p.group != unix.Getpgrp() {
				unix.Kill(-p.group, unix.SIGKILL)
			}
			unix.Kill(p.pid, unix.SIGKILL)
		}
	}
}

// removeAll also removes read-only folders, such as Go's module cache.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			os.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(dir)
}
