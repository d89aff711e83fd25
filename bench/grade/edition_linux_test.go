package grade

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

// gradeEmbedded grades one submission on one embedded test, and returns the last progress and all notices.
func (c course) gradeEmbedded(name string, edition compiler.Edition) (last Progress, notices string) {
	c.Helper()
	s, err := SuiteOptions{Edition: edition}.Load(c.Context())
	if err == nil {
		s, err = s.Filter("^max$")
	}
	if err == nil {
		_, err = Class(c.Context(), s, []string{filepath.Join(c.root, name)}, c.out, ClassOptions{
			Options: Options{Notice: func(notice string) { notices += notice }},
			Report:  func(p Progress) { last = p },
		})
	}
	if err != nil {
		c.Fatal(err)
	}
	return last, notices
}

// Each compiler shows the spelling that it got, by way of a kernel that does not compile.
func TestEachSubmissionGetsTheEditionThatItReads(t *testing.T) {
	const (
		show       = "echo \"#error $(grep -m1 -o 'shape=\\| \\[' \"$2\" | sed 's/shape=/older/;s/ \\[/newer/')\"\n"
		probeRight = "void kernel(float *x, float *y) { for (int i = 0; i < 3; i++) y[i] = x[i] + x[i + 3]; }"
	)
	for name, student := range map[string]struct{ script, notice, spelling string }{
		"first":   {`grep -q shape= "$2" || exit 2` + "\n" + show, "first reads the first edition", "older"},
		"second":  {`grep -q shape= "$2" && exit 2` + "\n" + show, "second reads the second edition", "newer"},
		"lax":     {`grep -q 'x_flat \[2 3\]' "$2" && exec echo '` + probeRight + "'\n" + show, "lax reads the second edition", "newer"},
		"neither": {`grep -q 'buffer 6 ' "$2" && exit 2` + "\n" + show, "in neither edition", "older"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCourse(t)
			writeFile(t, "#!/bin/sh\n"+student.script, c.root, name)
			if _, notices := c.gradeEmbedded(name, 0); !strings.Contains(notices, student.notice) {
				t.Errorf("got the notices %q, want %q", notices, student.notice)
			}
			c.expect(name, 0, "#error "+student.spelling)
			if p, _ := c.gradeEmbedded(name, 0); p.Kept != 1 {
				t.Errorf("got %+v, want the result kept", p)
			}
		})
	}
}

func TestNoEmbeddedResultOutlivesItsEdition(t *testing.T) {
	c := newCourse(t)
	writeFile(t, "#!/bin/sh\ngrep -q shape= \"$2\" || echo nonsense", c.root, "student")
	for i, step := range []struct {
		edition compiler.Edition
		kept    int
		replay  string
	}{{1, 0, "--edition 1"}, {0, 0, "--edition 2"}, {2, 1, "--edition 2"}, {1, 0, "--edition 1"}} {
		if p, _ := c.gradeEmbedded("student", step.edition); p.Kept != step.kept {
			t.Errorf("step %d: got %+v, want %d kept", i, p, step.kept)
		}
		c.expect("student", 0, step.replay)
	}
}

func TestReadyKernelsNeedNoEdition(t *testing.T) {
	c := newCourse(t)
	if _, notices := c.gradeEmbedded("class/wrong", 0); notices != "" {
		t.Errorf("got the notices %q", notices)
	}
}
