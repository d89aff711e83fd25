//go:build !portable

package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/reexec"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// A command runs beneath two helpers. The supervisor stays outside the confinement, enforces the limits and cleans
// up. The launcher confines itself and then becomes the command.
const (
	supervisor reexec.Role[job] = "uirjit-supervisor"
	launcher   reexec.Role[job] = "uirjit-launcher"
)

func init() {
	supervisor.Enter(supervise)
	launcher.Enter(launch)
}

// A job is a command with what its helpers need to know of the caller.
type job struct {
	Command
	Environment []string // the caller's: all of it if the command is trusted, else only PATH
	Scratch     string   // the folder for temporary files; to the launcher, the command's own within it
}

// Probe reports what confinement this system offers.
func Probe() Support {
	support := Support{Landlock: jail.LandlockVersion(), Seccomp: jail.HasSeccomp()}
	if support != (Support{}) { // a system with nothing has the zero Support
		support.noSubreaper, support.noStops = !jail.HasSubreaper(), !jail.StopsReliably()
	}
	return support
}

func run(ctx context.Context, command Command) (*Result, error) {
	result, err := runSupervised(ctx, command)
	if err != nil {
		return nil, toolchain.Errorf("cannot run %s: %w", command.Args[0], err)
	}
	return result, nil
}

func runSupervised(ctx context.Context, command Command) (*Result, error) {
	stdin, err := reexec.File(command.Stdin)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	var stdout, stderr, report, lifeline pipe
	for _, p := range []*pipe{&stdout, &stderr, &report, &lifeline} {
		if p.r, p.w, err = os.Pipe(); err != nil {
			return nil, err
		}
		defer p.close()
	}
	request := job{Command: command, Environment: []string{"PATH=" + os.Getenv("PATH")}, Scratch: os.TempDir()}
	request.Stdin = nil
	if command.Trusted {
		request.Environment = os.Environ()
	}
	var complaint bytes.Buffer
	files := []*os.File{stdin, stdout.w, stderr.w, report.w, lifeline.r}
	cmd, err := supervisor.Start(request, files, func(cmd *exec.Cmd) { cmd.Stderr = &complaint })
	for _, f := range files {
		f.Close()
	}
	if err != nil {
		return nil, err
	}

	// The supervisor ends the command when the lifeline closes, which it also does if this process dies.
	end := func() { lifeline.w.Close() }
	defer context.AfterFunc(ctx, end)()
	printed := &jail.Output{Limit: command.Limits.Output, Overflow: end}
	diagnostics := &jail.Output{Limit: command.Limits.Output, Overflow: end}
	var readers sync.WaitGroup
	readers.Go(func() { io.Copy(printed, stdout.r) })
	readers.Go(func() { io.Copy(diagnostics, stderr.r) })
	var result Result
	reportErr := gob.NewDecoder(report.r).Decode(&result)
	waitErr := cmd.Wait()
	// Every writer is dead by now, unless a trusted command gave its output away.
	stdout.r.SetReadDeadline(time.Now().Add(5 * time.Second))
	stderr.r.SetReadDeadline(time.Now().Add(5 * time.Second))
	readers.Wait()
	switch {
	case reportErr != nil && complaint.Len() > 0:
		return nil, errors.New(string(bytes.TrimSpace(complaint.Bytes())))
	case reportErr != nil:
		return nil, errors.Join(waitErr, reportErr)
	case result.Ending == NotStarted:
		return &result, nil
	case printed.Flooded() || diagnostics.Flooded():
		result.Ending, result.ExitCode, result.Signal = TooMuchOutput, -1, ""
	}
	result.Stdout, result.Stderr = printed.Bytes(), diagnostics.Bytes()
	return &result, nil
}

type pipe struct{ r, w *os.File }

func (p *pipe) close() {
	p.r.Close()
	p.w.Close()
}
