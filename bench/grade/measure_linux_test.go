package grade

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uirjit/uirjit/bench"
)

var measure = flag.String("measure", "", "run the measurements, on the tests that this `regexp` matches")

// Measurements take minutes and want an idle machine, so only their make targets run them.
func measuredSuite(t *testing.T, paths ...string) *Suite {
	t.Helper()
	if *measure == "" {
		t.Skip("a measurement: see make help")
	}
	t.Log(bench.HostMachine())
	s, err := LoadSuite("", paths...)
	if err == nil {
		s, err = s.Filter(*measure)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// gradeCopies grades a class of n from nothing. They are copies of the samples in turn, of which the first must be right.
func gradeCopies(t *testing.T, s *Suite, n int, samples ...string) (out string, standings *Standings) {
	t.Helper()
	class, out := t.TempDir(), t.TempDir()
	var copies []string
	for i := range n {
		copies = append(copies, filepath.Join(class, fmt.Sprint(i)))
		if err := os.CopyFS(copies[i], os.DirFS(filepath.Join(testdata, samples[i%len(samples)]))); err != nil {
			t.Fatal(err)
		}
	}
	standings, err := Class(t.Context(), s, copies, out, ClassOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range standings.Rows[:n/len(samples)] {
		if row.SpeedUp == 0 {
			t.Fatalf("a copy failed:\n%s", readFile(t, out, row.Submission, resultsFile))
		}
	}
	return out, standings
}

func speedsOf(t *testing.T, out string, copy int) []entry {
	t.Helper()
	r, err := readRecord(filepath.Join(out, fmt.Sprint(copy)))
	if err != nil {
		t.Fatal(err)
	}
	return r.Tests
}

// TestMeasureTargets prints the rows of the table in docs/grading.md.
func TestMeasureTargets(t *testing.T) {
	s := measuredSuite(t)
	fast, _ := gradeCopies(t, s, 1, "reference")
	naive, _ := gradeCopies(t, s, 1, "naive")
	slow := speedsOf(t, naive, 0)
	for i, e := range speedsOf(t, fast, 0) {
		fmt.Printf("| %s | %.0f | %.2g | %.1f | %g |\n", e.Test, e.Speed.BaselineNS/1e3, slow[i].Speed.Ratio, e.Speed.Ratio, e.Speed.Goal)
		if e.Speed.Low < e.Speed.Goal {
			t.Errorf("%s: the reference kernel does not clearly reach the target: %v", e.Test, e.Speed)
		}
	}
}

func TestMeasureRepeatability(t *testing.T) {
	const runs, wanted = 20, 19
	s := measuredSuite(t)
	gap := func(a, b float64) float64 { return 100 * (max(a, b)/min(a, b) - 1) }
	const overall = "the submission's speed-up"
	gaps := map[string][]float64{}
	for run := range runs {
		out, standings := gradeCopies(t, s, 2, "reference")
		gaps[overall] = append(gaps[overall], gap(standings.Rows[0].SpeedUp, standings.Rows[1].SpeedUp))
		t.Logf("run %d: %.1f%% apart", run+1, gaps[overall][run])
		second := speedsOf(t, out, 1)
		for i, first := range speedsOf(t, out, 0) {
			gaps[first.Test] = append(gaps[first.Test], gap(first.Speed.Ratio, second[i].Speed.Ratio))
		}
	}
	for _, what := range append([]string{overall}, s.Names()...) {
		sorted := slices.Sorted(slices.Values(gaps[what]))
		within, _ := slices.BinarySearch(sorted, 5)
		fmt.Printf("| %s | %d of %d | %.1f%% | %.1f%% |\n", what, within, runs, sorted[runs/2], sorted[runs-1])
		if what == overall && within < wanted {
			t.Errorf("two copies agree in fewer than %d runs of %d", wanted, runs)
		}
	}
}

// usage gives the CPU time of this process and all that it has started, and its own peak of memory.
func usage(t *testing.T) (cpu time.Duration, peakMiB float64) {
	var own, children syscall.Rusage
	if err := errors.Join(syscall.Getrusage(syscall.RUSAGE_SELF, &own), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)); err != nil {
		t.Fatal(err)
	}
	// Not own.Maxrss, which starts at the size of the go command.
	_, status, _ := strings.Cut(readFile(t, "/proc/self/status"), "VmHWM:")
	var peakKiB float64
	if _, err := fmt.Sscan(status, &peakKiB); err != nil {
		t.Fatal(err)
	}
	return time.Duration(own.Utime.Nano() + own.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()), peakKiB / 1024
}

func TestMeasureScale(t *testing.T) {
	const slack = 1.25
	s := measuredSuite(t, filepath.Join(testdata, "suite"))
	cost := func(n int) (cpuEach, peakMiB float64) {
		started := time.Now()
		before, _ := usage(t)
		gradeCopies(t, s, n, "class/fast", "class/wrong", "class/crashing", "class/precomputing")
		after, peakMiB := usage(t)
		seconds, cpuEach := time.Since(started).Seconds(), (after-before).Seconds()/float64(n)
		fmt.Printf("| %d | %.0f s | %.2f s | %.2f s | %.0f MiB |\n", n, seconds, seconds/float64(n), cpuEach, peakMiB)
		return cpuEach, peakMiB
	}
	fewCPU, fewMiB := cost(20)
	if cpu, mib := cost(200); cpu > slack*fewCPU || mib > slack*fewMiB {
		t.Error("a submission costs more time, or the class more memory, in the larger class")
	}
}
