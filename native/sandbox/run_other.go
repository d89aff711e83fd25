//go:build !linux || portable

package sandbox

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// Probe reports what confinement this system offers.
func Probe() Support { return Support{} }

// run bounds only the time and the output.
func run(ctx context.Context, command Command) (*Result, error) {
	if !command.Trusted {
		return nil, toolchain.Errorf("confining a command needs Linux")
	}
	ctx, cancel := context.WithTimeout(ctx, command.Limits.Time)
	defer cancel()
	stdout := &jail.Output{Limit: command.Limits.Output, Overflow: cancel}
	stderr := &jail.Output{Limit: command.Limits.Output, Overflow: cancel}
	cmd := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = command.Dir, append(os.Environ(), command.Env...), time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(command.Stdin), stdout, stderr
	toolchain.CancelChildrenToo(cmd)
	start := time.Now()
	err := cmd.Run()
	if cmd.Process != nil {
		cmd.Cancel() // for the children that it left
	}
	result := &Result{ExitCode: -1, Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Elapsed: time.Since(start)}
	switch {
	case cmd.ProcessState == nil:
		result.Ending, result.Stderr = NotStarted, []byte(err.Error())
	case stdout.Flooded() || stderr.Flooded():
		result.Ending = TooMuchOutput
	case ctx.Err() != nil:
		result.Ending = TimedOut
	case !cmd.ProcessState.Exited():
		result.Ending, result.Signal = Signaled, strings.TrimPrefix(cmd.ProcessState.String(), "signal: ")
	default:
		result.ExitCode = cmd.ProcessState.ExitCode()
	}
	return result, nil
}
