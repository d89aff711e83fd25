package grade

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// These take minutes and want an idle machine, so only their make targets run them. UIRJIT_MEASURE is a regular
// expression that picks tests of the embedded suite.
func measuredSuite(t *testing.T) *Suite {
	t.Helper()
	pattern := os.Getenv("UIRJIT_MEASURE")
	if pattern == "" {
		t.Skip("a measurement: see make help")
	}
	s, err := LoadSuite("")
	if err == nil {
		s, err = s.Filter(pattern)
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

func TestMeasureTargets(t *testing.T) {
	out, _ := gradeCopies(t, measuredSuite(t), "reference", 1)
	for _, e := range speedsOf(t, out, 0) {
		t.Logf("%-14s %7.1f µs, baseline %7.1f µs: %v", e.Test, e.Speed.KernelNS/1e3, e.Speed.BaselineNS/1e3, e.Speed)
		if e.Speed.Low < e.Speed.Goal {
			t.Errorf("%s: the reference kernel does not clearly reach the target", e.Test)
		}
	}
}

func TestMeasureRepeatability(t *testing.T) {
	s := measuredSuite(t)
	gap := func(a, b float64) float64 { return 100 * (max(a, b)/min(a, b) - 1) }
	within5 := func(gaps []float64) int {
		slices.Sort(gaps)
		n, _ := slices.BinarySearchFunc(gaps, 5, cmp.Compare)
		return n
	}
	var overall, single []float64
	for range 20 {
		out, standings := gradeCopies(t, s, "reference", 2)
		overall = append(overall, gap(standings.Rows[0].SpeedUp, standings.Rows[1].SpeedUp))
		second := speedsOf(t, out, 1)
		for i, first := range speedsOf(t, out, 0) {
			single = append(single, gap(first.Speed.Ratio, second[i].Speed.Ratio))
		}
	}
	for _, gaps := range [][]float64{overall, single} {
		n := within5(gaps)
		t.Logf("%d of %d pairs of speed-ups are within 5%%; median gap %.1f%%, largest %.1f%%", n, len(gaps), gaps[len(gaps)/2], gaps[len(gaps)-1])
	}
	if within5(overall) < 19 {
		t.Error("two copies agree in fewer than 19 runs of 20")
	}
}

func TestMeasureScale(t *testing.T) {
	measuredSuite(t)
	s, err := LoadSuite("", filepath.Join(testdata, "suite"))
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range []int{10, 50, 200} {
		started := time.Now()
		gradeCopies(t, s, "class/fast", n)
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		seconds := time.Since(started).Seconds()
		t.Logf("%3d submissions: %5.1f s, %.2f s each; peak memory so far %d MiB", n, seconds, seconds/float64(n), usage.Maxrss>>10)
	}
}
