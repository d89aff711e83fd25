//go:build linux || darwin

package native

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/offheap"
)

const assorted = `
%c = buffer 3 dtype=bool slot=7 data=[true false true]
%a = buffer 2 dtype=f32 slot=0 data=[1.5 -2.0]
%d = buffer 2 dtype=f32 slot=9
%b = buffer 1 dtype=i32 slot=3 data=-5`

func TestBuffersHoldTheDeclaredDataAsTypedSlices(t *testing.T) {
	buffers := newBuffers(t, parse(t, assorted))
	floats, err := buffers.F32(0)
	must(t, err)
	ints, err := buffers.I32(3)
	must(t, err)
	bools, err := buffers.Bools(7)
	must(t, err)
	zeros, err := buffers.F32(9)
	must(t, err)
	if !slices.Equal(floats, []float32{1.5, -2}) || !slices.Equal(ints, []int32{-5}) ||
		!slices.Equal(bools, []bool{true, false, true}) || !slices.Equal(zeros, []float32{0, 0}) {
		t.Errorf("got %v, %v, %v and %v", floats, ints, bools, zeros)
	}
	if cap(floats) != len(floats) {
		t.Error("append would write past the buffer")
	}
	for i, data := range buffers.Data() {
		if offheap.Address(data.Bytes)%64 != 0 {
			t.Errorf("buffer %d is not aligned", i)
		}
	}
	for _, slot := range []int64{1, 3} {
		if _, err := buffers.F32(slot); !errors.Is(err, ErrMismatch) {
			t.Errorf("F32(%d) gave %v", slot, err)
		}
	}
}

func TestZerosAreNotBuiltOnTheHeap(t *testing.T) {
	program := parse(t, "%a = buffer 67108864 dtype=f32 slot=0")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	newBuffers(t, program)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 16<<20 {
		t.Errorf("a buffer of 256 MiB took %d MiB of Go's heap", allocated>>20)
	}
}

func TestSetChangesNothingUnlessEverythingMatches(t *testing.T) {
	program := parse(t, assorted)
	buffers := newBuffers(t, program)
	for name, spoil := range map[string]func([]compiler.Data) []compiler.Data{
		"count":  func(d []compiler.Data) []compiler.Data { return d[:3] },
		"dtype":  func(d []compiler.Data) []compiler.Data { d[3].DType = compiler.I32; return d },
		"length": func(d []compiler.Data) []compiler.Data { d[3] = compiler.NewData(compiler.F32, 3); return d },
		"bool":   func(d []compiler.Data) []compiler.Data { d[2].Bytes[1] = 2; return d },
		"alias":  func(d []compiler.Data) []compiler.Data { d[3] = buffers.Data()[0]; return d },
	} {
		data, err := program.Initial()
		must(t, err)
		data[0].F32()[0] = 99
		if err := buffers.Set(spoil(data)); !errors.Is(err, ErrMismatch) || buffers.Data()[0].F32()[0] != 1.5 {
			t.Errorf("a wrong %s gave %v and left %v", name, err, buffers.Data()[0].F32())
		}
	}
	must(t, buffers.Set(buffers.Data()))
}

func TestRunChecksTheBuffersOfAnotherProgram(t *testing.T) {
	kernel := compile(t, parse(t, doubler(3)), Options{})
	const first = "%a = buffer 3 dtype=f32 slot=0 data=[1.0 2.0 3.0]\n"
	for _, source := range []string{first, first + "%b = buffer 3 dtype=i32 slot=1", first + "%b = buffer 2 dtype=f32 slot=1"} {
		if err := kernel.Run(newBuffers(t, parse(t, source))); !errors.Is(err, ErrMismatch) {
			t.Errorf("%s\ngave %v", source, err)
		}
	}
	if err := kernel.Run(nil); !errors.Is(err, ErrMismatch) {
		t.Errorf("nil gave %v", err)
	}
	alike := newBuffers(t, parse(t, first+"%b = buffer 3 dtype=f32 slot=1"))
	must(t, kernel.Run(alike))
	if got := alike.Data()[1].F32(); !slices.Equal(got, []float32{2, 4, 6}) {
		t.Errorf("got %v", got)
	}
}
