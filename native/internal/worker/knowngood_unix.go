//go:build linux || darwin

package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

const knownGood = `void uir_parallel_for(int n, void (*body)(int, void *), void *ctx);
static void body(int i, void *out) { ((int *)out)[i] = i + 1; }
void kernel(int *out) { uir_parallel_for(3, body, out); }
`

// tryKnownGood returns a fault of the environment unless a worker like the one that failed can run a right kernel.
func (r *Runtime) tryKnownGood(ctx context.Context, failed Config) error {
	if r.proven.Load() {
		return nil
	}
	object, err := Build(ctx, cache.Recipe{Compiler: r.cc, Source: knownGood, Flags: toolchain.BaselineFlags(), LinkFlags: toolchain.ObjectFlags()})
	if err != nil {
		return err
	}
	want := []int32{1, 2, 3}
	config := Config{
		Object: Object{ELF: object}, Buffers: []compiler.Buffer{{DType: compiler.I32, Len: len(want), Written: true}},
		Threads: failed.Threads, Frames: min(failed.Frames, 1), InProcess: failed.InProcess, Budget: startLimit,
	}
	err = newWorker(config).run(ctx, r, func(w *Worker) error {
		_, err := w.Call(ctx, 1, Threaded, startLimit)
		if got := w.Frame(0)[0].I32(); err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("it gave %v, not %v", got, want)
		}
		return err
	})
	if err == nil || ctx.Err() != nil || errors.As(err, new(*toolchain.EnvironmentError)) {
		r.proven.Store(err == nil)
		return err
	}
	// The cause is not wrapped, so that nobody takes it for a fault of their kernel.
	return toolchain.Errorf("a worker cannot run even a known-good kernel on this system, so no kernel is at fault: %v", err)
}
