//go:build linux || darwin

package native

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
)

func TestRepeatRunsAThreadLoopOnAnyNumberOfThreads(t *testing.T) {
	program := parse(t, counter)
	for _, options := range []Options{{Threads: 1}, {Threads: 5}, {Plain: true, Threads: 1}, {Plain: true, Threads: 2}, {Plain: true, Threads: 5}} {
		kernel, buffers := compile(t, program, options), newBuffers(t, program)
		must(t, kernel.Run(buffers))
		must(t, kernel.Repeat(buffers, 0))
		must(t, kernel.Repeat(buffers, 99))
		if counts := buffers.Data()[0].I32(); slices.Min(counts) != 100 || slices.Max(counts) != 100 {
			t.Errorf("%+v: 100 calls left counts from %d to %d", options, slices.Min(counts), slices.Max(counts))
		}
	}
}

func TestEveryVectorWidthRunsHere(t *testing.T) {
	program := parse(t, doubler(101))
	for _, width := range []int{16, 32, 64} {
		buffers := newBuffers(t, program)
		x, y := buffers.Data()[0].F32(), buffers.Data()[1].F32()
		x[0], x[100] = 1, 3
		must(t, compile(t, program, Options{VectorBytes: width}).Run(buffers))
		if y[0] != 2 || y[100] != 6 {
			t.Errorf("%d bytes: got %v and %v", width, y[0], y[100])
		}
	}
}

func TestBadOptions(t *testing.T) {
	program := parse(t, counter)
	for _, options := range []Options{{Threads: -1}, {Threads: MaxThreads + 1}, {VectorBytes: 24}} {
		if _, err := Compile(t.Context(), program, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
	t.Setenv(vectorSetting, "16")
	if target := HostTarget(3); target.VectorBytes != 16 || target.Threads != 3 {
		t.Errorf("got %+v", target)
	}
	t.Setenv(vectorSetting, "wide")
	if _, err := Compile(t.Context(), program, Options{}); err == nil || !strings.Contains(err.Error(), vectorSetting) {
		t.Errorf("got %v", err)
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	for _, source := range []string{doubler(100), counter} {
		program := parse(t, source)
		for name, options := range bothForms {
			kernel, buffers := compile(t, program, options), newBuffers(t, program)
			if n := testing.AllocsPerRun(200, func() { must(t, kernel.Run(buffers)) }); n != 0 {
				t.Errorf("%s: %v allocations a call", name, n)
			}
		}
	}
}

func TestAnyNumberOfBuffers(t *testing.T) {
	const n = 1100
	var source strings.Builder
	for slot := range n {
		fmt.Fprintf(&source, "%%b%d = buffer 1 dtype=i32 slot=%d data=%d\n", slot, 2*slot, slot)
	}
	fmt.Fprintf(&source, "%%v = load %%b%d\n%%s = store %%b0 %%v\n%%done = after %%b0 %%s\n", n-1)
	many, none := parse(t, source.String()), parse(t, "")
	for name, options := range bothForms {
		buffers := newBuffers(t, many)
		must(t, compile(t, many, options).Run(buffers))
		if got := buffers.Data()[0].I32()[0]; got != n-1 {
			t.Errorf("%s: got %d", name, got)
		}
		must(t, compile(t, none, options).Run(newBuffers(t, none)))
	}
}

func TestATunedKernelReportsARuntimeError(t *testing.T) {
	program := parse(t, `
%b = buffer 4 dtype=i32 slot=0 data=[1 2 0 4]
%x = load %b
%q = div %x %x
%s = store %b %q
%done = after %b %s`)
	err := compile(t, program, Options{}).Run(newBuffers(t, program))
	if _, ok := errors.AsType[*compiler.RuntimeError](err); !ok || !strings.Contains(err.Error(), "test.uir:4:") {
		t.Errorf("got %v, want a RuntimeError at the div", err)
	}
}

// Two kernels of one source share their object, and so its static variables.
func TestKernelsRunFromManyGoroutines(t *testing.T) {
	program := parse(t, doubler(1<<17))
	var callers sync.WaitGroup
	for name, options := range bothForms {
		kernels := []*Kernel{compile(t, program, options), compile(t, program, options)}
		for caller := range 6 {
			buffers := newBuffers(t, program)
			callers.Go(func() {
				x, y := buffers.Data()[0].F32(), buffers.Data()[1].F32()
				for i := range x {
					x[i] = float32(caller)
				}
				for range 30 {
					clear(y)
					if err := kernels[caller%2].Run(buffers); err != nil || slices.Min(y) != 2*x[0] || slices.Max(y) != 2*x[0] {
						t.Errorf("%s: caller %d got values from %v to %v, %v", name, caller, slices.Min(y), slices.Max(y), err)
						return
					}
				}
			})
		}
	}
	callers.Wait()
}

func TestUseAfterClose(t *testing.T) {
	program := parse(t, counter)
	kernel, buffers := compile(t, program, Options{}), newBuffers(t, program)
	closedKernel, closedBuffers := compile(t, program, Options{}), newBuffers(t, program)
	must(t, closedKernel.Close())
	must(t, closedBuffers.Close())
	_, sliceErr := closedBuffers.I32(0)
	for name, err := range map[string]error{
		"a closed kernel": closedKernel.Run(buffers),
		"closed buffers":  kernel.Run(closedBuffers),
		"a zero Kernel":   new(Kernel).Run(buffers),
		"zero Buffers":    kernel.Run(new(Buffers)),
		"Set":             closedBuffers.Set(buffers.Data()),
		"I32":             sliceErr,
	} {
		if !errors.Is(err, ErrClosed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if closedBuffers.Data() != nil {
		t.Error("Data points at freed memory")
	}
	must(t, kernel.Run(buffers)) // closing its twin did not unload it
}

func TestAnAbandonedCallKeepsItsKernelAndBuffers(t *testing.T) {
	program := parse(t, "%flags = buffer 2 dtype=i32 slot=0")
	kernel := compileC(t, program, `int usleep(unsigned);
		void kernel(volatile int *flags) { flags[0] = 1; while (!flags[1]) usleep(100); }`)
	buffers := newBuffers(t, program)
	flags := buffers.Data()[0].I32()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for atomic.LoadInt32(&flags[0]) == 0 {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if err := kernel.RunContext(ctx, buffers); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if err := kernel.Run(buffers); !errors.Is(err, ErrInUse) {
		t.Errorf("a second call on the same buffers gave %v", err)
	}
	must(t, kernel.Close())
	must(t, buffers.Close())
	time.Sleep(5 * time.Millisecond) // time for the kernel to crash, had either been released
	atomic.StoreInt32(&flags[1], 1)
	for running := 1; running > 0; time.Sleep(time.Millisecond) {
		kernel.mu.Lock()
		running = kernel.running
		kernel.mu.Unlock()
	}
}

func TestCompileC(t *testing.T) {
	program := parse(t, "%b = buffer 2 dtype=f32 slot=0 data=[8.0 0.0]")
	buffers := newBuffers(t, program)
	must(t, compileC(t, program, `#include <math.h>
		#define buffers calls
		__attribute__((noinline)) int nice(int x) { return x + STEP; }
		void kernel(float *b) { b[0] = log2f(b[0]); b[1] = nice(1); } // no final newline`,
		"-DSTEP=4", "-ffast-math", "-Wall", "-Wextra", "-Wpedantic", "-Werror").Run(buffers))
	b := buffers.Data()[0].F32()
	if !slices.Equal(b, []float32{3, 5}) {
		t.Errorf("got %v, want [3 5]", b)
	}
	if b[0] = math.SmallestNonzeroFloat32; b[0]*b[1] == 0 {
		t.Error("-ffast-math turned on flush-to-zero for Go")
	}
}

func TestCompileCErrors(t *testing.T) {
	program := parse(t, "%b = buffer 2 dtype=f32 slot=0")
	_, err := CompileC(t.Context(), program, "void kernel(float *b) {\n b[0] = mystery; }")
	if refusal, ok := errors.AsType[*CompileError](err); !ok || !strings.Contains(refusal.Output, ":2:") {
		t.Errorf("got %v, want the compiler's message for line 2", err)
	}
	for source, want := range map[string]string{
		"void kernel(float *a, float *b) {}":                             "too few arguments",
		"void other(float *b) {}":                                        "kernel",
		"float mystery(void); void kernel(float *b) { *b = mystery(); }": "mystery",
	} {
		if _, err := CompileC(t.Context(), program, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestCompileBlamesTheEnvironmentForABrokenCompiler(t *testing.T) {
	program := parse(t, doubler(3))
	garbage := filepath.Join(t.TempDir(), "cc")
	must(t, os.WriteFile(garbage, []byte("#!/bin/sh\nfor output; do :; done; cat > \"$output\"\n"), 0o700))
	for _, cc := range []string{"/nowhere/cc", "false", "true", garbage, "cc -no-such-flag", "cc -include /nowhere.h"} {
		t.Setenv("CC", cc)
		_, err := Compile(t.Context(), program, Options{})
		if _, ok := errors.AsType[*EnvironmentError](err); !ok || strings.Contains(err.Error(), "fault in uirjit") {
			t.Errorf("CC=%s: got %v", cc, err)
		}
	}
}

func TestCompileCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	program := parse(t, counter)
	cancel()
	if _, err := Compile(ctx, program, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	program := parse(b, doubler(1))
	kernel, buffers := compile(b, program, Options{}), newBuffers(b, program)
	for b.Loop() {
		_ = kernel.Run(buffers)
	}
}

func BenchmarkCompile(b *testing.B) {
	program := parse(b, doubler(4096))
	for name, cold := range map[string]bool{"cold": true, "cached": false} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if cold {
					must(b, ClearCache())
				}
				kernel, err := Compile(b.Context(), program, Options{})
				must(b, err)
				must(b, kernel.Close())
			}
		})
	}
}
