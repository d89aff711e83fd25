//go:build linux || darwin

package native

import (
	"fmt"
	"os"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "uirjit-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("UIRJIT_CACHE", cache)
	m.Run()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func parse(tb testing.TB, source string) *compiler.Program {
	tb.Helper()
	program, err := compiler.Parse(tb.Context(), "test.uir", []byte(source))
	must(tb, err)
	return program
}

func compile(tb testing.TB, program *compiler.Program, options Options) *Kernel {
	tb.Helper()
	kernel, err := Compile(tb.Context(), program, options)
	must(tb, err)
	tb.Cleanup(func() { must(tb, kernel.Close()) })
	return kernel
}

func compileC(tb testing.TB, program *compiler.Program, source string, flags ...string) *Kernel {
	tb.Helper()
	kernel, err := CompileC(tb.Context(), program, source, flags...)
	must(tb, err)
	tb.Cleanup(func() { must(tb, kernel.Close()) })
	return kernel
}

func newBuffers(tb testing.TB, program *compiler.Program) *Buffers {
	tb.Helper()
	buffers, err := NewBuffers(program)
	must(tb, err)
	tb.Cleanup(func() { must(tb, buffers.Close()) })
	return buffers
}

// doubler sets slot 1 to twice slot 0, by way of a temporary.
func doubler(n int) string {
	return fmt.Sprintf(`
%%xs = buffer %[1]d dtype=f32 slot=0
%%ys = buffer %[1]d dtype=f32 slot=1
%%x = load %%xs
%%sum = add %%x %%x
%%kept = stage %%sum
%%store = store %%ys %%kept
%%done = after %%ys %%store`, n)
}

// counter adds 1 to each element of slot 0, in a thread loop.
const counter = `
%counts = buffer 1000 dtype=i32 slot=0
%i = range 1000 axis=thread
%cell = shrink %counts %i shape=[]
%old = load %cell
%new = add %old 1
%store = store %cell %new
%loop = end %store %i
%done = after %counts %loop`

var bothForms = map[string]Options{"tuned": {Threads: 2}, "plain": {Plain: true, Threads: 2}}
