//go:build !linux && !darwin

package worker

import (
	"context"
	"syscall"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// Supported returns an error where there are no workers.
func Supported() error {
	return toolchain.Errorf("verifying and timing a C kernel needs Linux or macOS")
}

// With returns the error of Supported.
func With(context.Context, *Runtime, Config, func(*Worker) error) error { return Supported() }

func signalFault(signal syscall.Signal, _ int) *Fault { return &Fault{Detail: signal.String()} }
