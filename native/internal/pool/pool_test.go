//go:build linux || darwin

package pool_test

import (
	"os"
	"sync"
	"testing"

	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/loader"
	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// harness returns a caller for one of the functions in testdata/harness.c, which all take the pool first.
func harness(tb testing.TB, name string) func(args ...uintptr) int32 {
	tb.Helper()
	tb.Setenv("UIRJIT_CACHE", tb.TempDir())
	must := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	source, err := os.ReadFile("testdata/harness.c")
	must(err)
	cc, err := toolchain.Find()
	must(err)
	run, err := loader.Pool(tb.Context(), cc)
	must(err)
	library, err := loader.Open(tb.Context(), cache.Recipe{Compiler: cc, Source: string(source), Flags: append(pool.Flags(), "-O1")})
	must(err)
	tb.Cleanup(func() { library.Close() })
	function, err := library.Symbol(name)
	must(err)
	return func(args ...uintptr) int32 { return loader.Call(function, append([]uintptr{run}, args...)) }
}

func TestEveryTaskRunsOnceOnAWorkerOfItsOwn(t *testing.T) {
	violations := harness(t, "count_violations")
	for _, threads := range []uintptr{0, 1, 2, 3, 5, 16, pool.MaxThreads + 1} {
		for _, tasks := range []uintptr{0, 1, 2, 3, 7, 64, 1000} {
			if n := violations(threads, tasks, 20, 0); n != 0 {
				t.Errorf("%d threads, %d tasks: %d violations", threads, tasks, n)
			}
		}
	}
}

func TestMoreTasksThanAShareCanCount(t *testing.T) {
	if n := harness(t, "count_violations")(3, 1<<24+5, 1, 0); n != 0 {
		t.Errorf("%d violations", n)
	}
}

func TestWorkersThatFellAsleep(t *testing.T) {
	violations := harness(t, "count_violations")
	for _, pauseMicroseconds := range []uintptr{100, 200, 400} {
		if n := violations(2, 64, 100, pauseMicroseconds) + violations(5, 64, 100, pauseMicroseconds); n != 0 {
			t.Errorf("pausing %d µs between jobs: %d violations", pauseMicroseconds, n)
		}
	}
}

// A worker left over from a larger team must stay out of a smaller one's job.
func TestCallersWithTeamsOfDifferentSizes(t *testing.T) {
	violations := harness(t, "count_violations")
	var callers sync.WaitGroup
	for caller := range uintptr(3) {
		callers.Go(func() {
			for round := range uintptr(3000) {
				if n := violations(2+(caller+round)%5, 1+round%40, 2, 0); n != 0 {
					t.Errorf("round %d: %d violations", round, n)
					return
				}
			}
		})
	}
	callers.Wait()
}

func TestTasksRunAtOnce(t *testing.T) {
	meet := harness(t, "meet")
	for _, threads := range []uintptr{2, 5, 2, 9} {
		if met := meet(threads); met != int32(threads) {
			t.Errorf("%d of %d tasks were running at once", met, threads)
		}
	}
}

func TestATaskMayUseThePool(t *testing.T) {
	if total := harness(t, "nest")(4, 10); total != 100 {
		t.Errorf("%d inner tasks ran, want 100", total)
	}
}

func BenchmarkForkAndJoin(b *testing.B) {
	repeat := harness(b, "repeat_brief")
	repeat(2, 1000)
	b.ResetTimer()
	repeat(2, uintptr(b.N))
}
