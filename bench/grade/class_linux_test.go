package grade

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/native/sandbox"
)

// A course is a copy of the sample suite and class that a test may change.
type course struct {
	*testing.T
	root, out string
}

func newCourse(t *testing.T) course {
	t.Parallel()
	if missing := sandbox.Probe().Missing(); len(missing) > 0 {
		t.Skip("this system lacks ", missing)
	}
	root := t.TempDir()
	if err := os.CopyFS(root, os.DirFS(testdata)); err != nil {
		t.Fatal(err)
	}
	return course{t, root, filepath.Join(root, "out")}
}

// suite gives those of the sample tests that match.
func (c course) suite(pattern string) *Suite {
	c.Helper()
	s, err := LoadSuite("", filepath.Join(c.root, "suite"))
	if err == nil {
		s, err = s.Filter(pattern)
	}
	if err != nil {
		c.Fatal(err)
	}
	return s
}

// grade returns the last report of progress.
func (c course) grade(pattern string, options Options, submissions ...string) (last Progress) {
	c.Helper()
	for i := range submissions {
		submissions[i] = filepath.Join(c.root, submissions[i])
	}
	report := func(p Progress) { last = p }
	if _, err := Class(c.Context(), c.suite(pattern), submissions, c.out, ClassOptions{Options: options, Report: report}); err != nil {
		c.Fatal(err)
	}
	return last
}

// expect checks a submission's results.json: its score, and that the feedback holds each phrase.
func (c course) expect(name string, score float64, phrases ...string) gradescopeResults {
	c.Helper()
	var results gradescopeResults
	if err := json.Unmarshal([]byte(readFile(c.T, c.out, name, resultsFile)), &results); err != nil {
		c.Fatal(err)
	}
	feedback := ""
	for _, test := range results.Tests {
		feedback += test.Name + ": " + test.Output + "\n"
	}
	if results.Score != score || strings.Contains(feedback, "\x1b") {
		c.Errorf("%s scored %g, want %g:\n%q", name, results.Score, score, feedback)
	}
	for _, phrase := range phrases {
		if !strings.Contains(feedback, phrase) {
			c.Errorf("the feedback of %s lacks %q:\n%s", name, phrase, feedback)
		}
	}
	return results
}

// The suite is worth 4: holds 1, double 1 (hidden), and weigh 2, of which 1 is for speed. The fast and the slow kernel
// are both far clear of the ends of that scale, so a busy machine changes no score.
func TestSampleClass(t *testing.T) {
	for _, student := range []struct {
		name    string
		score   float64
		phrases []string
	}{
		{"fast", 4, []string{"the baseline", "target 1.2x"}},
		{"slow", 3, []string{"weigh: 0."}},
		{"wrong", 0, []string{"ready kernels cannot answer a run test", "slot 2", "Replay: uirjit test "}},
		{"hanging", 1, []string{"time limit of 5s"}},
		{"crashing", 1, []string{"render crashed (segmentation fault)", "weigh: the kernel"}},
		{"flooding", 1, []string{"output limit"}},
		{"precomputing", 0, []string{"only on the declared data"}},
		{"remembering", 0, []string{"weigh: the kernel", "while it was timed"}},
		{"snooping", 0, []string{"confinement refused", "--allow-read"}},
	} {
		t.Run(student.name, func(t *testing.T) {
			c := newCourse(t)
			if _, err := os.Stat("/usr/bin/python3"); err != nil && student.name == "slow" {
				t.Skip(err)
			}
			writeFile(t, c.root, c.root, "class/snooping/root")
			c.grade("", Options{Jobs: 3}, "class/"+student.name)
			hidden := c.expect(student.name, student.score, student.phrases...).Tests[0]
			if hidden.Visibility != "hidden" || strings.Contains(hidden.Output, "\n") {
				t.Errorf("the hidden test gives away %+v", hidden)
			}
		})
	}
}

func TestAKernelThatHangsOnlyWhenTimedCostsOneTest(t *testing.T) {
	c := newCourse(t)
	writeFile(t, strings.Replace(readFile(t, c.root, "suite/weigh.uir"), "time: 5", "time: 3", 1), c.root, "suite/weigh.uir")
	writeFile(t, strings.Replace(readFile(t, c.root, "class/fast/weigh.c"), "{", `{
		// Checking puts the buffers in three places, and a timed batch in a new one for each call.
		static volatile unsigned long highest, places;
		if ((unsigned long)x > highest) highest = (unsigned long)x, places++;
		for (; places > 3;) {}`, 1), c.root, "class/fast/weigh.c")
	c.grade("", Options{}, "class/fast")
	c.expect("fast", 2, "while it was timed")
}

func TestAllowReadOpensNothingPrivate(t *testing.T) {
	c := newCourse(t)
	writeFile(t, c.root, c.root, "class/snooping/root")
	writeFile(t, "#!/bin/sh\ncat "+c.root+"/class/fast/double.c", c.root, "borrower")
	writeFile(t, "#!/bin/sh\ncat "+c.root+"/out/fast/record.json", c.root, "reader")
	c.grade("holds", Options{AllowRead: []string{c.root}}, "class/fast", "class/snooping", "borrower", "reader")
	c.expect("fast", 1)
	for _, name := range []string{"snooping", "borrower", "reader"} {
		c.expect(name, 0, "confinement refused")
	}
}

func TestAllowReadAddsAPath(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "true", c.root, "tools/library.sh")
	writeFile(t, "#!/bin/sh\ntouch \"$HOME/a\" \"$TMPDIR/b\" && . "+c.root+"/tools/library.sh", c.root, "student")
	c.grade("holds", Options{}, "student")
	c.expect("student", 0, "--allow-read")
	c.grade("holds", Options{AllowRead: []string{c.root + "/tools"}}, "student")
	c.expect("student", 1)
}

// A class that is spread over machines is graded one submission at a time, so no run names the classmates.
func TestUnnamedClassmatesStayHidden(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "#!/bin/sh\ncat "+c.root+"/class/fast/double.c", c.root, "class/borrower")
	c.grade("double", Options{AllowRead: []string{c.root}}, "class/borrower")
	c.expect("borrower", 0, "confinement refused")
}

func TestConfinementIsNamedWhereItMayBeTheCause(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "", c.root, "tools/body.c")
	writeFile(t, "#!/bin/sh\nmy-own-tool", c.root, "seeker")
	writeFile(t, "#!/bin/sh\ncat "+c.root+"/tools/body.c; echo 'void kernel(float *x, float *y) {}'", c.root, "careless")
	c.grade("double", Options{}, "seeker", "careless")
	c.expect("seeker", 0, "confinement may hide")
	c.expect("careless", 0, "the kernel is rejected", "confinement refused")
}

func TestALongerBuildTimeRedoesFailures(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "#!/bin/sh\nsleep 0.2; cp /bin/true compile", c.root, "student/build")
	c.grade("holds", Options{BuildTime: time.Millisecond}, "student")
	c.expect("student", 0, "the build ran past the time limit")
	c.grade("holds", Options{}, "student")
	c.expect("student", 1)
}

func TestTheTeachersFoldersAreNoSubmissions(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "", c.out, "fast", "."+recordFile+"123")
	if p := c.grade("holds", Options{}, "class/fast", "suite", "out"); p.Done != 1 {
		t.Errorf("got %+v, want one test run", p)
	}
	if files, _ := filepath.Glob(c.out + "/*/*"); len(files) != 2 {
		t.Errorf("the output folder holds %q, want one record and its feedback", files)
	}
}

func TestGoSubmissionIsBuiltInACopy(t *testing.T) {
	c := newCourse(t)
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil || testing.Short() {
		t.Skip("needs go, and builds its runtime from nothing")
	}
	c.grade("holds|double", Options{AllowRead: strings.Fields(string(goRoot)), BuildTime: 10 * time.Minute}, "go-submission")
	c.expect("go-submission", 2)
	if _, err := os.Stat(filepath.Join(c.root, "go-submission/compile")); err == nil {
		t.Error("the build wrote into the submission")
	}
}

func TestBrokenSubmissionsScoreZero(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "#!/bin/sh\necho no such rule; exit 7", c.root, "unbuilt/build")
	writeFile(t, "#!/bin/sh\r\n", c.root, "crlf/compile")
	writeFile(t, "", c.root, "empty/README")
	writeFile(t, "#!/bin/sh\n", c.root, "mode/compile")
	writeFile(t, "void kernel(void) {}", c.root, "link/other.c")
	if err := errors.Join(os.Chmod(c.root+"/mode/compile", 0o644), os.Symlink(c.root+"/class/fast/weigh.c", c.root+"/link/weigh.c")); err != nil {
		t.Fatal(err)
	}
	c.grade("weigh", Options{}, "unbuilt", "crlf", "empty", "mode", "link")
	c.expect("unbuilt", 0, "the build exited with status 7", "no such rule")
	c.expect("crlf", 0, "printed nothing")
	c.expect("empty", 0, `neither an executable "compile"`)
	c.expect("mode", 0, "printed nothing")
	c.expect("link", 0, "no kernel for this test")
	if !strings.Contains(readFile(t, c.out, "empty", resultsFile), `"score": 0,`) {
		t.Error("a score of 0 is not written")
	}
}

func TestOnlyWhatChangedIsRedone(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "%a = assert 2 2", c.root, "suite/holds2.uir")
	writeFile(t, "#!/bin/sh\n", c.root, "a")
	writeFile(t, "#!/bin/sh\n", c.root, "b")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := Class(ctx, c.suite("holds"), []string{c.root + "/a", c.root + "/b"}, c.out, ClassOptions{
		Options: Options{Jobs: 1},
		Report: func(p Progress) {
			if p.Done == 3 {
				interrupt()
			}
		},
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	step := func(what string, options Options, redone int, scoreOfB float64) {
		t.Helper()
		if p := c.grade("holds", options, "a", "b"); p.Done != redone || p.Kept != 4-redone {
			t.Errorf("after %s: %+v, want %d tests run", what, p, redone)
		}
		c.expect("b", scoreOfB)
	}
	step("an interruption", Options{}, 1, 2)
	before, _ := os.Stat(filepath.Join(c.out, "b", resultsFile))
	step("no change", Options{}, 0, 2)
	if after, _ := os.Stat(filepath.Join(c.out, "b", resultsFile)); !os.SameFile(before, after) {
		t.Error("feedback that has not changed was written again")
	}
	writeFile(t, "[tests.holds]\nweight = 5", c.root, "suite/rubric.toml")
	step("a new weight", Options{}, 0, 6)
	writeFile(t, "%a = assert 2 3", c.root, "suite/holds2.uir")
	step("a changed test", Options{}, 2, 5)
	writeFile(t, "#!/bin/sh\nexit 2", c.root, "b")
	step("a changed submission", Options{}, 2, 0)
	writeFile(t, "{", c.out, "a", recordFile)
	step("a damaged record", Options{}, 2, 0)
	step("a chosen seed", Options{Seed: 7}, 4, 0)
}

// Were a hash or a field of version 1 to change its meaning, this would run the tests again.
func TestVersion1RecordIsResumed(t *testing.T) {
	c := newCourse(t)
	plant(t, c.out, "fast")
	if p := c.grade("", Options{}, "class/fast"); p.Done != 0 || p.Kept != 3 {
		t.Errorf("got %+v, want every result kept", p)
	}
	c.expect("fast", 4)
	writeFile(t, "[tests.weigh]\ntarget = 2.5", c.root, "suite/rubric.toml")
	if p := c.grade("", Options{}, "class/fast"); p.Done != 0 || p.Finished.Score != 3 {
		t.Errorf("got %+v and %+v, want the stored speed scored against the new target", p, p.Finished)
	}
}

func TestNamesMustDiffer(t *testing.T) {
	c := newCourse(t)
	_, err := Class(t.Context(), c.suite(""), []string{c.root + "/class/fast/compile", c.root + "/class/slow/compile"}, c.out, ClassOptions{})
	if err == nil || !strings.Contains(err.Error(), `would both be called "compile"`) {
		t.Errorf("got %v", err)
	}
}
