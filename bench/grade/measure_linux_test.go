package grade

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

// gradeCopies grades n copies of a sample submission from nothing.
func gradeCopies(t *testing.T, s *Suite, sample string, n int) (out string, standings *Standings) {
	t.Helper()
	class, out := t.TempDir(), t.TempDir()
	var copies []string
	for i := range n {
		copies = append(copies, filepath.Join(class, fmt.Sprint(i)))
		if err := os.CopyFS(copies[i], os.DirFS(filepath.Join(testdata, sample))); err != nil {
			t.Fatal(err)
		}
	}
	standings, err := Class(t.Context(), s, copies, out, ClassOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range standings.Rows {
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
	fast, _ := gradeCopies(t, s, "reference", 1)
	naive, _ := gradeCopies(t, s, "naive", 1)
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
	for range runs {
		out, standings := gradeCopies(t, s, "reference", 2)
		gaps[overall] = append(gaps[overall], gap(standings.Rows[0].SpeedUp, standings.Rows[1].SpeedUp))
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

func TestMeasureScale(t *testing.T) {
	const slack = 1.25
	s := measuredSuite(t, filepath.Join(testdata, "suite"))
	cost := func(n int) (secondsEach, peakMiB float64) {
		started := time.Now()
		gradeCopies(t, s, "class/fast", n)
		seconds := time.Since(started).Seconds()
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		secondsEach, peakMiB = seconds/float64(n), float64(usage.Maxrss>>10)
		fmt.Printf("| %d | %.0f s | %.2f s | %.0f MiB |\n", n, seconds, secondsEach, peakMiB)
		return secondsEach, peakMiB
	}
	fewSeconds, fewMiB := cost(20)
	if seconds, mib := cost(200); seconds > slack*fewSeconds || mib > slack*fewMiB {
		t.Error("a submission costs more time, or the class more memory, in the larger class")
	}
}
