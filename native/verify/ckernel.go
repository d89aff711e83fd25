package verify

import (
	"context"
	"sync/atomic"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
)

// CKernel is a built kernel that a [Timer] can time. It is bytes in memory, with nothing to close.
type CKernel struct {
	name    string
	program *compiler.Program
	runtime *worker.Runtime
	object  worker.Object

	batch atomic.Int64 // the calls in a sample, as earlier samples suggest; 0 before the first
}

// BuildPlan builds uirjit's own C for the program, to be timed by the same route as other people's. The baseline is
// the plain fused plan. The Timer needs at least options.Threads.
func BuildPlan(ctx context.Context, program *compiler.Program, options native.Options) (*CKernel, error) {
	if err := worker.Supported(); err != nil {
		return nil, err
	}
	cc, err := toolchain.Find()
	if err != nil {
		return nil, err
	}
	kernel := &CKernel{name: options.Plan.String(), program: program}
	var code *compiler.Code
	flags := toolchain.BaselineFlags()
	if options.Plain {
		code, err = program.Render(options.Plan)
	} else {
		var target compiler.Target
		if target, err = options.Target(); err == nil {
			flags = toolchain.TunedFlags(target.VectorBytes)
			code, err = program.RenderTuned(options.Plan, target)
		}
	}
	if err != nil {
		return nil, err
	}
	kernel.object = worker.Object{Tuned: !options.Plain, ArenaBytes: code.ArenaBytes}
	recipe := cache.Recipe{Compiler: cc, Source: code.Source, Flags: append(flags, linkFlags()...)}
	if kernel.object.ELF, err = worker.Build(ctx, recipe); err != nil {
		return nil, err
	}
	if kernel.runtime, err = worker.NewRuntime(ctx, cc); err != nil {
		return nil, err
	}
	return kernel, nil
}
