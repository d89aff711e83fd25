// Package jit is the one path from a program to a built kernel. Its callers differ only in how they link the C: into
// this process, or for a worker.
package jit

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/ccprobe"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"golang.org/x/sync/errgroup"
)

// Unit is rendered C, with the compiler and flags that it is meant for. The recipe lacks the flags for linking.
type Unit struct {
	cache.Recipe
	Code       *compiler.Code
	RenderTime time.Duration
}

// Build renders the program, as tuned C for a target or as plain C without one, and has link build the result.
func Build[Kernel any](ctx context.Context, program *compiler.Program, plan compiler.Plan, target *compiler.Target,
	link func(Unit) (*Kernel, error)) (*Kernel, error) {
	// With an empty cache the check runs the C compiler, so it takes the core that rendering leaves idle.
	var check errgroup.Group
	check.Go(func() error {
		_, err := CheckedCompiler(ctx)
		return err
	})
	kernel, err := build(ctx, program, plan, target, link)
	unfit := check.Wait()
	if _, invalid := errors.AsType[*compiler.InvalidError](err); unfit == nil || invalid {
		return kernel, err
	}
	if closer, ok := any(kernel).(io.Closer); ok && err == nil {
		_ = closer.Close() // unfit says more
	}
	return nil, unfit
}

func build[Kernel any](ctx context.Context, program *compiler.Program, plan compiler.Plan, target *compiler.Target,
	link func(Unit) (*Kernel, error)) (*Kernel, error) {
	var r rendering
	err := UnlessDone(ctx, func() (err error) {
		r, err = render(program, plan, target)
		return err
	})
	if err != nil {
		return nil, err
	}
	last := len(r.Units) - 1
	unit := Unit{cache.Recipe{Source: r.Units[last], Units: r.Units[:last], Flags: toolchain.BaselineFlags()}, r.Code, r.Took}
	if target != nil {
		unit.Flags = toolchain.TunedFlags(target.VectorBytes)
	}
	if unit.Compiler, err = FindCompiler(); err != nil {
		return nil, err
	}
	kernel, err := link(unit)
	// The C is ours, so the program is never at fault. Callers know that case as an EnvironmentError.
	switch refusal, refused := errors.AsType[*toolchain.CompileError](err); {
	case refused && refusal.BlamesSource():
		return nil, toolchain.Errorf("the C that uirjit wrote for %s does not compile. This is a fault in uirjit, not in "+
			"the program or this machine: please report it, with the program. Another --plan may avoid it.\n%w", program.Name(), refusal)
	case refused:
		return nil, &toolchain.EnvironmentError{Err: refusal}
	}
	return kernel, err
}

// FindCompiler returns the C compiler, on a system where kernels can be loaded.
func FindCompiler() (*toolchain.Compiler, error) {
	if err := toolchain.Supported(); err != nil {
		return nil, err
	}
	return toolchain.Find()
}

// CheckedCompiler is like FindCompiler, but refuses one that is too old or changes bits.
func CheckedCompiler(ctx context.Context) (*toolchain.Compiler, error) {
	cc, err := FindCompiler()
	if err != nil {
		return nil, err
	}
	return cc, ccprobe.Check(ctx, cc)
}

// UnlessDone waits for work that cannot be cancelled, but only until ctx is done.
func UnlessDone(ctx context.Context, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
