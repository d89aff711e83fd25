package grade

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// run grades the course's whole suite, and counts the tests that were run.
func (c course) run(options ClassOptions, submission string) (done int, err error) {
	options.Report = func(p Progress) { done = p.Done }
	s, err := LoadSuite("", filepath.Join(c.root, "suite"))
	if err == nil {
		_, err = Class(c.Context(), s, []string{filepath.Join(c.root, submission)}, c.out, options)
	}
	return done, err
}

func (c course) mustRun(options ClassOptions, submission string, want int) *record {
	c.Helper()
	done, err := c.run(options, submission)
	if err != nil || done != want {
		c.Fatalf("%d tests were run, want %d: %v", done, want, err)
	}
	r, err := readRecord(filepath.Join(c.out, filepath.Base(submission)))
	if err != nil {
		c.Fatal(err)
	}
	return r
}

// untimed leaves the tests holds and double.
func untimed(t *testing.T) course {
	c := newCourse(t)
	writeFile(t, "", c.root, "suite/rubric.toml")
	if err := os.Remove(c.root + "/suite/weigh.uir"); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEveryAttemptIsKeptWithItsC(t *testing.T) {
	c := untimed(t)
	right := readFile(t, c.root, "class/fast/double.c")
	first := c.mustRun(ClassOptions{}, "class/fast", 2)
	stored := readFile(t, c.out, "fast", recordFile)
	if first.Tests[0].Date.IsZero() || first.Runs[0].Started.IsZero() {
		t.Errorf("the record has no dates:\n%s", stored)
	}
	const wrong = "void kernel(float *x, float *y) {}\n"
	writeFile(t, wrong, c.root, "class/fast/double.c")
	second := c.mustRun(ClassOptions{}, "class/fast", 2)
	c.expect("fast", 1)
	same(t, readFile(t, c.out, "fast", attemptFile(1)), stored)
	same(t, readFile(t, c.out, "fast", first.Tests[0].Kernel), right)
	same(t, readFile(t, c.out, "fast", second.Tests[0].Kernel), wrong)

	stored = readFile(t, c.out, "fast", recordFile)
	c.mustRun(ClassOptions{}, "class/fast", 0)
	c.mustRun(ClassOptions{Again: []string{"holds"}}, "class/fast", 1)
	same(t, readFile(t, c.out, "fast", attemptFile(2)), stored)
	if attempts := folder(c.out + "/fast").attempts(); len(attempts) != 2 {
		t.Errorf("got %q, want two attempts", attempts)
	}
	if _, err := c.run(ClassOptions{Again: []string{"hold"}}, "class/fast"); err == nil || !strings.Contains(err.Error(), "holds") {
		t.Errorf("got %v, want the test's name suggested", err)
	}
}

func TestAnotherSuiteDropsNothing(t *testing.T) {
	c := untimed(t)
	c.mustRun(ClassOptions{}, "class/fast", 2)
	stored := readFile(t, c.out, "fast", recordFile)
	embedded, err := LoadSuite("")
	if err != nil {
		t.Fatal(err)
	}
	if _, err = Class(t.Context(), embedded, []string{c.root + "/class/fast"}, c.out, ClassOptions{}); err == nil || !strings.Contains(err.Error(), "--new-suite") {
		t.Errorf("got %v without the suite", err)
	}
	if err := os.Remove(c.root + "/suite/double.uir"); err != nil {
		t.Fatal(err)
	}
	if _, err := c.run(ClassOptions{}, "class/fast"); err == nil || !strings.Contains(err.Error(), `has no test "double"`) {
		t.Errorf("got %v without a test", err)
	}
	holds(t, strings.Join(gather(t, c.out).Warnings, "\n"), "keep their scores: fast")
	same(t, readFile(t, c.out, "fast", recordFile), stored)
	c.mustRun(ClassOptions{NewSuite: true}, "class/fast", 0)
	c.expect("fast", 1)
	same(t, readFile(t, c.out, "fast", attemptFile(1)), stored)
}

func TestGatheringScoresByThePresentRubric(t *testing.T) {
	c := untimed(t)
	c.mustRun(ClassOptions{}, "class/fast", 2)
	writeFile(t, "reveal = \"after_published\"\n[tests.holds]\nweight = 5\nhidden = true", c.root, "suite/rubric.toml")
	if warnings := gather(t, c.out).Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
	if results := c.expect("fast", 6); results.Tests[1].Visibility != "after_published" || results.Leaderboard[0].Value != 1 {
		t.Errorf("got %+v, want the hidden test's points shown later and kept off the leaderboard", results)
	}
	writeFile(t, "%a = assert 2 2", c.root, "suite/new.uir")
	holds(t, strings.Join(gather(t, c.out).Warnings, "\n"), "some tests are new")
	c.mustRun(ClassOptions{}, "class/fast", 1)
}

func TestAProvisionalSpeedIsTimedAgain(t *testing.T) {
	c := newCourse(t)
	plant(t, c.out, "fast", noisy...)
	c.mustRun(ClassOptions{}, "class/fast", 1)
	c.expect("fast", 4)
	holds(t, readFile(t, c.out, "fast", attemptFile(1)), `"ratio": 0.96`)
}

func TestIdenticalKernelsAreTimedOnce(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "// The same machine code.\n"+readFile(t, c.root, "class/fast/weigh.c"), c.root, "copy/weigh.c")
	c.grade("weigh", Options{}, "class/fast", "copy")
	if speeds := strings.Split(columns(t, c.out, gradesFile, "speedup"), "\n"); speeds[0] == "" || speeds[0] != speeds[1] {
		t.Errorf("got the speed-ups %q", speeds)
	}
}
