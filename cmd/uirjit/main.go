// Command uirjit checks, compiles, runs, times and grades .uir tensor programs. Run "uirjit help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// gracePeriod is how long a cancelled command has to clean up. Nothing can stop a native kernel, so after that the
// process ends without it.
const gracePeriod = 3 * time.Second

func main() {
	exitWhenOutOfMemory()
	os.Exit(execute(os.Args[1:]))
}

// execute runs one command line and returns its exit code.
func execute(args []string) int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Caught, SIGPIPE becomes a write error, and the command cleans up as after any other. Ignoring it would pass that
	// on to child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stdout := &checkedWriter{file: os.Stdout, failed: cancel}
	root := newRootCommand(stdout, cancel)
	root.SetArgs(args)

	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	err := await(ctx, cancel, done, signals)
	if cause := context.Cause(ctx); cause != nil && (err != nil || stdout.broken.Load()) {
		err = cause // says why, where the command's own error only says "cancelled"
	}
	return reportError(os.Stderr, err)
}

// await waits for the command's result. A first signal cancels the command, and a second gives up on it.
func await(ctx context.Context, cancel context.CancelCauseFunc, done <-chan error, signals <-chan os.Signal) error {
	select {
	case err := <-done:
		return err
	case received := <-signals:
		number, _ := received.(syscall.Signal)
		cancel(withExitCode(exitSignal+int(number), errors.New("interrupted")))
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-signals:
	case <-time.After(gracePeriod):
	}
	return ctx.Err()
}

// addTimeoutFlag gives root and all its commands a --timeout that calls cancel, and returns what starts its clock.
func addTimeoutFlag(root *cobra.Command, cancel context.CancelCauseFunc) (start func()) {
	var timeout durationFlag
	root.PersistentFlags().Var(&timeout, "timeout", "give up after this long, such as 30s or 5m (default: no limit)")
	return func() {
		if timeout > 0 {
			time.AfterFunc(time.Duration(timeout), func() {
				cancel(withExitCode(exitEnvironment, fmt.Errorf("timed out after %s (--timeout)", &timeout)))
			})
		}
	}
}
