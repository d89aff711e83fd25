//go:build linux || darwin

package worker

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/reexec"
)

const startLimit = time.Minute

// child is the parent's side of a worker process.
type child struct {
	cmd      *exec.Cmd
	output   *jail.Output
	handover handover
	pinning  *pinning // nil unless it is timed
	kill     func()   // ends its process group, once, so never after its number is free again
}

func (w *Worker) inChild(ctx context.Context, trusted *Runtime, shared *os.File, use func(*Worker) error) error {
	runtimeFiles, err := trusted.files()
	if err != nil {
		return cannotStart(err)
	}
	defer runtimeFiles[0].Close()
	defer runtimeFiles[1].Close()
	object, err := reexec.File(w.config.Object.ELF)
	if err != nil {
		return cannotStart(err)
	}
	defer object.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	flooded := make(chan struct{})
	c := &child{output: &jail.Output{Limit: OutputBytes, Overflow: func() { close(flooded) }}}
	if w.config.Frames > 0 {
		if c.pinning, err = pinThread(w.config.Threads); err != nil {
			return cannotStart(err)
		}
		defer c.pinning.release()
	}
	var pipes []*os.File
	if c.handover, pipes, err = newHandover(); err != nil {
		return cannotStart(err)
	}
	defer c.handover.close()
	files := slices.Concat([]*os.File{shared, object}, runtimeFiles[:], pipes)
	c.cmd, err = role.Start(w.setup(), files, func(cmd *exec.Cmd) {
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.output, c.output, time.Second
		dieWithParent(cmd.SysProcAttr)
	})
	for _, pipe := range pipes {
		pipe.Close()
	}
	if err != nil {
		return cannotStart(err)
	}
	c.kill = sync.OnceFunc(func() { unix.Kill(-c.cmd.Process.Pid, unix.SIGKILL) })
	defer c.end()
	go func() {
		select {
		case <-ctx.Done():
		case <-flooded:
		}
		c.kill()
	}()

	_, fault := c.await(startLimit, func() {})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case fault != nil && (w.control.message() != "" || fault.Kind != Exited):
		return w.explain(fault)
	case fault != nil:
		return cannotStart(fmt.Errorf("it exited with status %d: %.500s", fault.Status, c.output.Bytes()))
	}
	c.pinning.started(c.cmd.Process.Pid)
	w.host = c
	return use(w)
}

func (w *Worker) setup() setup {
	threads := uint64(max(1, w.config.Threads))
	s := setup{Entry: w.config.Object.entry(), Size: w.layout.size, Limits: jail.Resources{
		DataBytes:  MemoryBytes + StackBytes + threads*poolStackBytes + uint64(w.config.Object.ArenaBytes),
		CPUSeconds: threads * uint64((w.config.Budget + startLimit).Seconds()),
	}}
	if w.config.Frames > 0 {
		s.Writable, s.Timed = []span{{0, s.Size}}, true
		return s
	}
	s.Writable = []span{{0, controlBytes()}}
	for i, buffer := range w.config.Buffers {
		if buffer.Written {
			s.Writable = append(s.Writable, w.layout.spans[i])
		} else {
			s.ReadOnly = append(s.ReadOnly, w.layout.spans[i])
		}
	}
	return s
}

func (c *child) runBatch(_ context.Context, limit time.Duration) (time.Duration, *Fault) {
	return c.await(limit, func() { c.handover.resume(c.cmd.Process) })
}

func (c *child) spreadThreads() { c.pinning.spread(c.cmd.Process.Pid) }

// await times from just before begin until the process has paused, or else says how it ended.
func (c *child) await(limit time.Duration, begin func()) (time.Duration, *Fault) {
	watchdog := time.AfterFunc(limit, c.kill)
	start := time.Now()
	begin()
	paused := c.handover.await(c.cmd.Process)
	elapsed := time.Since(start)
	inTime := watchdog.Stop()
	if inTime && paused {
		return elapsed, nil
	}
	c.end()
	switch status, _ := c.cmd.ProcessState.Sys().(syscall.WaitStatus); {
	case c.output.Flooded():
		return 0, &Fault{Kind: Flooded}
	case !inTime:
		return 0, &Fault{Kind: TimedOut}
	case status.Signaled():
		return 0, signalFault(status.Signal(), -1)
	default:
		return 0, &Fault{Kind: Exited, Status: status.ExitStatus()}
	}
}

// end kills the process and waits for it. Its group holds others only where there is no seccomp to forbid them.
func (c *child) end() {
	if c.cmd.ProcessState == nil {
		c.kill()
		c.cmd.Wait()
	}
}

func signalFault(signal syscall.Signal, syscallNumber int) *Fault {
	switch signal {
	case unix.SIGSYS:
		return &Fault{Kind: Forbidden, Detail: jail.SyscallName(syscallNumber)}
	case unix.SIGILL, unix.SIGTRAP:
		return &Fault{Detail: "a trap, or an instruction that this CPU lacks (" + unix.SignalName(signal) + ")"}
	case unix.SIGFPE:
		return &Fault{Detail: "an integer division by zero, or INT_MIN / -1 (SIGFPE)"}
	case unix.SIGABRT:
		return &Fault{Detail: "abort, from a call or after a write past a local array (SIGABRT)"}
	}
	return &Fault{Detail: signal.String()}
}
