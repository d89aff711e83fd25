package grade

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/uirjit/uirjit/bench"
)

var (
	measure = flag.String("measure", "", "run the measurements, on the tests that this `regexp` matches")
	binary  = flag.String("uirjit", "", "the `file` of uirjit, for measurements of separate runs")
	tries   = flag.Int("tries", 10, "how many pairs of runs to compare")
)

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

// TestMeasureTargets prints the rows of the table in docs/performance.md.
func TestMeasureTargets(t *testing.T) {
	s := measuredSuite(t)
	fast, _ := gradeCopies(t, s, 1, "reference")
	naive, _ := gradeCopies(t, s, 1, "naive")
	slow := speedsOf(t, naive, 0)
	for i, e := range speedsOf(t, fast, 0) {
		fmt.Printf("| %s | %.0f | %.2g | %.1f | %g |\n", e.Test, e.Speed.BaselineNS/1e3, slow[i].Speed.Ratio, e.Speed.Ratio, e.Speed.Goal)
		if slow[i].Score == slow[i].MaxScore {
			t.Errorf("%s: the naive compiler has full marks: %v", e.Test, slow[i].Speed)
		}
		if e.Speed.Low < e.Speed.Goal {
			t.Errorf("%s: the reference kernel does not clearly reach the target: %v", e.Test, e.Speed)
		}
	}
}

// gradeApart grades a sample from nothing, in a process that shares nothing with any other run.
func gradeApart(t *testing.T, sample string) []Result {
	t.Helper()
	out := t.TempDir()
	if said, err := exec.Command(*binary, "grade", "--out", out, filepath.Join(testdata, sample)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	r, err := readRecord(filepath.Join(out, sample))
	if err != nil || Sum(r.results()).SpeedUp == 0 {
		t.Fatalf("%s failed: %v", sample, err)
	}
	return r.results()
}

func percentApart(a, b float64) float64 { return 100 * (max(a, b)/min(a, b) - 1) }

// compareRuns prints a row of the table, and returns how far apart the runs are overall and how many tests are not within 5%.
func compareRuns(try int, first, second []Result) (overall float64, astray int) {
	worst := 0.0
	for i := range first {
		gap := percentApart(first[i].Speed.Ratio, second[i].Speed.Ratio)
		if worst = max(worst, gap); gap > 5 {
			astray++
		}
	}
	a, b := Sum(first), Sum(second)
	overall = percentApart(a.SpeedUp, b.SpeedUp)
	fmt.Printf("| %d | %.2f | %.2f | %.1f%% | %d of %d | %.1f%% |\n", try+1, a.SpeedUp, b.SpeedUp, overall, len(first)-astray, len(first), worst)
	return overall, astray
}

func TestMeasureRepeatability(t *testing.T) {
	measuredSuite(t)
	agreed := 0
	for try := range *tries {
		if overall, astray := compareRuns(try, gradeApart(t, "reference"), gradeApart(t, "reference")); overall <= 3 && astray <= 2 {
			agreed++
		}
	}
	if 10*agreed < 9**tries {
		t.Errorf("two runs agree in only %d tries of %d", agreed, *tries)
	}
}

// halfBusy runs work while this process keeps a CPU busy for half of the time, in spells of up to four seconds.
func halfBusy(work func()) {
	var done atomic.Bool
	var neighbour sync.WaitGroup
	defer neighbour.Wait()
	defer done.Store(true)
	neighbour.Go(func() {
		for memory := make([]byte, 16<<20); !done.Load(); {
			spell := rand.N(4 * time.Second)
			for start := time.Now(); time.Since(start) < spell; {
				sha256.Sum256(memory[:1<<20])
				copy(memory, memory[len(memory)/2:])
			}
			time.Sleep(spell)
		}
	})
	work()
}

func TestMeasureBusy(t *testing.T) {
	measuredSuite(t)
	for try := range *tries {
		var busy, naive []Result
		halfBusy(func() { busy, naive = gradeApart(t, "reference"), gradeApart(t, "naive") })
		if overall, _ := compareRuns(try, gradeApart(t, "reference"), busy); overall > 5 {
			t.Error("a busy neighbour has changed the speed-up by over 5%")
		}
		for _, r := range naive {
			if r.Score == r.MaxScore {
				t.Errorf("the naive compiler has full marks: %v", r)
			}
		}
	}
}

// TestMeasureClass grades the naive compiler, and the reference kernels under nine ways of optimizing.
func TestMeasureClass(t *testing.T) {
	s, class := measuredSuite(t), []string{filepath.Join(testdata, "naive")}
	for i, options := range []string{
		`"O2"`, `"O1"`, `"O3"`, `"Os"`, `"unroll-loops"`, `"schedule-insns"`, `"no-schedule-insns2"`, `"no-ivopts"`, `"align-loops=64"`,
	} {
		dir := filepath.Join(t.TempDir(), fmt.Sprint(i))
		if err := os.CopyFS(dir, os.DirFS(filepath.Join(testdata, "reference"))); err != nil {
			t.Fatal(err)
		}
		// A word of its own in each object, so that no two are timed as one.
		header := fmt.Sprintf("#pragma GCC optimize(%s)\nconst int student = %d;\n", options, i)
		writeFile(t, header+readFile(t, dir, "vector.h"), dir, "vector.h")
		class = append(class, dir)
	}
	started := time.Now()
	standings, err := Class(t.Context(), s, class, t.TempDir(), ClassOptions{})
	if err != nil {
		t.Fatal(err)
	}
	each := time.Since(started).Seconds() / float64(len(class))
	fmt.Printf("%s%.1f s for each submission\n", standings.Leaderboard(), each)
	if each > 30 || slices.ContainsFunc(standings.Rows, func(row Standing) bool { return row.Failed > 0 }) {
		t.Error("a submission has failed, or takes over 30 s")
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
