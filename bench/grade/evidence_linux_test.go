package grade

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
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

	writeFile(t, right, c.root, "class/fast/double.c")
	standings, err := Class(t.Context(), c.suite(""), []string{c.root + "/class/fast"}, c.out, ClassOptions{})
	if err != nil {
		t.Fatal(err)
	}
	holds(t, strings.Join(standings.Warnings, "\n"), "the files of an earlier attempt")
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

func TestAForgottenFlagChangesNothing(t *testing.T) {
	c := untimed(t)
	writeFile(t, "[tests.double]\nhidden = true", c.root, "other.toml")
	writeFile(t, "# size: n=2\n%a = assert {n} {n}", c.root, "suite/sized.uir")
	given := SuiteOptions{Rubric: c.root + "/other.toml", Sizes: &compiler.Sizes{"n": 3}}
	grade := func(options SuiteOptions) error {
		s, err := options.Load(t.Context(), c.root+"/suite")
		if err == nil {
			_, err = Class(t.Context(), s, []string{c.root + "/class/fast"}, c.out, ClassOptions{})
		}
		return err
	}
	if err := grade(given); err != nil {
		t.Fatal(err)
	}
	stored := readFile(t, c.out, "fast", resultsFile)
	for _, options := range []SuiteOptions{{Rubric: given.Rubric}, {Sizes: given.Sizes}} {
		if err := grade(options); err == nil || !strings.Contains(err.Error(), "--suite and --rubric and --size") {
			t.Errorf("got %v with only %+v", err, options)
		}
	}
	same(t, readFile(t, c.out, "fast", resultsFile), stored)
}

func TestAnEditOfTheSuiteCanBeUndone(t *testing.T) {
	c := untimed(t)
	c.mustRun(ClassOptions{}, "class/fast", 2)
	writeFile(t, "[tests.holds]\nweight = 5\n[tests.double]\ntarget = 2\nhidden = true", c.root, "suite/rubric.toml")
	gather(t, c.out)
	same(t, c.expect("fast", 6).Tests[0].Visibility, "hidden")
	writeFile(t, "", c.root, "suite/rubric.toml")
	gather(t, c.out)
	same(t, c.expect("fast", 2).Tests[0].Visibility, "visible")
}

func TestASuiteIsFollowedToItsNewPlace(t *testing.T) {
	c := untimed(t)
	c.mustRun(ClassOptions{}, "class/fast", 2)
	if err := os.Rename(c.root+"/suite", c.root+"/moved"); err != nil {
		t.Fatal(err)
	}
	holds(t, strings.Join(gather(t, c.out).Warnings, "\n"), "where their suite is now")
	s, err := LoadSuite("", c.root+"/moved")
	if err == nil {
		_, err = GatherOptions{Suite: s}.Gather(t.Context(), c.out)
	}
	writeFile(t, "[tests.holds]\nweight = 5", c.root, "moved/rubric.toml")
	if err == nil {
		s, err = LoadSuite("", c.root+"/moved/")
	}
	if err == nil {
		_, err = Class(t.Context(), s, []string{c.root + "/class/wrong"}, c.out, ClassOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	c.expect("fast", 6)
}

func TestAnInterruptionGivesNobodyZero(t *testing.T) {
	c := untimed(t)
	writeFile(t, "login\nfast\nwrong", c.root, "roster.csv")
	c.mustRun(ClassOptions{Roster: c.root + "/roster.csv"}, "class/wrong", 2)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := Class(ctx, c.suite(""), []string{c.root + "/class/fast"}, c.out, ClassOptions{Report: func(Progress) { interrupt() }})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	holds(t, strings.Join(gather(t, c.out).Warnings, "\n"), "named again: fast")
	same(t, columns(t, c.out, moodleFile, "Username", "Grade"), "fast|\nwrong|0")
	writeFile(t, "", c.root, "class/fast/README")
	c.mustRun(ClassOptions{}, "class/fast", 2)
	if attempts := folder(c.out + "/fast").attempts(); len(attempts) > 0 {
		t.Errorf("an empty record was kept as %q", attempts)
	}
}

func TestGatheringWithAnotherRubricKeepsTheSuite(t *testing.T) {
	c := untimed(t)
	c.mustRun(ClassOptions{}, "class/fast", 2)
	writeFile(t, "[tests.holds]\nweight = 10", c.root, "other.toml")
	if _, err := (GatherOptions{Rubric: c.root + "/other.toml"}).Gather(t.Context(), c.out); err != nil {
		t.Fatal(err)
	}
	c.expect("fast", 11)
	if _, err := (GatherOptions{Rubric: c.root + "/missing.toml"}).Gather(t.Context(), c.out); err == nil {
		t.Error("a missing rubric is no error")
	}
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
