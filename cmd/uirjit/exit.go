package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/uirjit/uirjit/bench/grade"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

const (
	exitFailed      = 1   // a check failed
	exitInvalid     = 2   // invalid input or usage; any error that is not known to be something else
	exitEnvironment = 3   // the machine is at fault
	exitSignal      = 128 // plus the signal's number, as shells report it
)

// errCheckFailed ends a command with exit code 1 and no message, once its report has said what failed.
var errCheckFailed = withExitCode(exitFailed, errors.New("a check failed"))

type exitError struct {
	code int
	error
}

func (e *exitError) Unwrap() error { return e.error }

// withExitCode makes err end the command with the given code.
func withExitCode(code int, err error) error { return &exitError{code, err} }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	switch {
	case err == nil:
		return 0
	case is[*compiler.AssertError](err), is[*verify.Finding](err), is[*grade.RenderError](err):
		return exitFailed
	case is[*native.EnvironmentError](err), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return exitEnvironment
	}
	return exitInvalid
}

// reportError prints err, if it has anything to say, and returns the exit code.
func reportError(stderr io.Writer, err error) int {
	switch {
	case err == nil, errors.Is(err, errCheckFailed):
	case errors.Is(err, syscall.EPIPE): // the reader left on purpose, as head does
	case strings.HasPrefix(err.Error(), "invalid:"), strings.HasPrefix(err.Error(), "assert failed:"):
		fmt.Fprintln(stderr, err) // the course's contract fixes how these lines start
	default:
		fmt.Fprintln(stderr, "uirjit:", err)
	}
	return exitCode(err)
}
