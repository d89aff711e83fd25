package native

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

type resources struct{ mappings, threads, descriptors, goroutines, heapBytes, residentBytes int }

func resourcesInUse(t *testing.T) resources {
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	threads, err := os.ReadDir("/proc/self/task")
	must(t, err)
	descriptors, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	statm, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	var pages, residentPages int
	_, err = fmt.Sscan(string(statm), &pages, &residentPages)
	must(t, err)
	return resources{bytes.Count(maps, []byte("\n")), len(threads), len(descriptors), runtime.NumGoroutine(),
		int(memory.HeapAlloc), residentPages * os.Getpagesize()}
}

func TestTenThousandCyclesLeakNothing(t *testing.T) {
	programs := []*compiler.Program{parse(t, doubler(2000)), parse(t, counter)}
	cycles := func(n int) {
		for i := range n {
			program := programs[i%2]
			kernel, err := Compile(t.Context(), program, Options{Plain: i%4 >= 2, Threads: 2})
			must(t, err)
			buffers, err := NewBuffers(program)
			must(t, err)
			must(t, kernel.Run(buffers))
			must(t, kernel.Close())
			must(t, buffers.Close())
		}
	}
	cycles(200)
	before := resourcesInUse(t)
	cycles(10_000)
	after := resourcesInUse(t)

	// Go's runtime adds a few threads and mappings as it sees fit. One page a cycle would be 40 MB.
	threads := 8 + runtime.GOMAXPROCS(0)
	if after.mappings > before.mappings+8*threads || after.threads > before.threads+threads ||
		after.descriptors > before.descriptors || after.goroutines > before.goroutines ||
		after.heapBytes > before.heapBytes+256<<10 || after.residentBytes > before.residentBytes+32<<20 {
		t.Errorf("before: %+v\nafter:  %+v", before, after)
	}
}

func TestCloseUnloads(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	mapped := func() bool {
		maps, err := os.ReadFile("/proc/self/maps")
		must(t, err)
		return bytes.Contains(maps, []byte(os.Getenv("UIRJIT_CACHE")))
	}
	kernel := compile(t, parse(t, doubler(5)), Options{Plain: true})
	if !mapped() {
		t.Fatal("the kernel is not among the mappings")
	}
	if must(t, kernel.Close()); mapped() {
		t.Error("the kernel is still mapped")
	}
}
