package suite

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
)

func TestNearMissesOfHeaders(t *testing.T) {
	for meant, comments := range map[string][]string{
		"# render":        {"# Render", "# RENDER", "# rendr", "# redner", "# render:", "## render", "#\u00a0render", "# render\u200b", "# render: true"},
		"# speed: X":      {"# speed 2", "# Speed: 2", "# speed = 2.5x", "# speedup: 2", "# speed-up >= 2", "# sped: 2", "# render\n# speed 2"},
		"# render check:": {"# render_check: slot 4 >= 1", "# render check slot 4 >= 1"},
		"# simplify:":     {"# simplify", "# simplify max_ops=3", "# simplfy: max_ops=3"},
		"# expect:":       {"# expected: invalid", "# expect invalid", "# Expect: pass"},
		"# max_bytes:":    {"# max bytes: 100", "# maxbytes=100"},
		"# time: T":       {"# Time: 30", "# timeout: 30", "# time 30s"},
		"": {"# render", "#render\r", "# render\n# Render", "# speed: 2", "# time: 10", "# max_bytes: 20000", "# render takes a BOM", "# reorder",
			"# seed: 42", "# tile 4", "# times 2", "# speed matters", "# time: about a second", "# expect nothing", "%a = assert 1 1\n# Render"},
	} {
		for _, comment := range comments {
			_, err := newCase("", "a.uir", []byte(comment+"\n%b = assert 1 1\n")).ReadHeaders()
			if (err == nil) != (meant == "") || err != nil && !strings.Contains(err.Error(), `write "`+meant) {
				t.Errorf("%q: got %v, want a hint at %q", comment, err, meant)
			}
		}
	}
}

const (
	copying  = "# size: n=4\n%x = buffer {n} dtype=f32 slot=0\n%v = load %x\n%y = buffer {n} dtype=f32 slot=1\n%s = store %y %v\n%d = after %y %s\n"
	holding  = "%a = assert 1 1\n"
	rendered = "# render\n" + copying
)

func TestATargetOnATestWithNoKernel(t *testing.T) {
	dir := folderOf(t, Handout{
		"named.uir": []byte(holding), "none/a.uir": []byte(holding),
		"mixed/timed.uir": []byte(rendered), "mixed/holds.uir": []byte(holding), "mixed/headless.uir": []byte(copying),
		rubricName: []byte("[tests]\nnamed.target = 2\nnone.target = 2\nmixed.target = 2"),
	})
	got := map[string]bool{}
	for _, c := range load(t, dir) {
		got[c.Name] = c.Misaimed
	}
	if diff := cmp.Diff(map[string]bool{"named": true, "none/a": true, "mixed/timed": false, "mixed/holds": false, "mixed/headless": true}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVariantsAreHiddenAndAHandoutHasNothingHidden(t *testing.T) {
	dir := filepath.Join(folderOf(t, Handout{
		"week3/copy.uir": []byte(rendered), "week3/secret.uir": []byte("%a = buffer 1 dtype=i32 slot=0 url=secret.bin"), "week3/secret.bin": []byte("abcd"),
		"week3/data.uir": []byte("%a = buffer 1 dtype=i32 slot=0 url=open.bin"), "week3/open.bin": []byte("efgh"),
		"week3/" + rubricName: []byte(`# The secret is in the sizes.
run = "./main"
tests.secret.hidden = true
tests.copy = {weight = 2, target = 3, variants = ["n=77", "n=1k"]}
tests."copy@n=1024".target = 5`),
	}), "week3")
	s, err := Load(t.Context(), []string{dir}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		name, buffer string
		target       float64
	}{{"copy", "buffer 4 ", 3}, {"copy@n=77", "buffer 77 ", 3}, {"copy@n=1024", "buffer 1024 ", 5}} {
		terms := rubric.Terms{Weight: 2, SpeedShare: 0.5, Target: want.target, Hidden: i > 0}
		if c := s.Cases[i]; c.Name != want.name || c.Terms != terms || !strings.Contains(string(c.Source), want.buffer) {
			t.Errorf("got %s with %+v:\n%s", c.Name, c.Terms, c.Source)
		}
	}

	out := t.TempDir()
	if n, err := s.WriteVisible(out); n != 2 || err != nil {
		t.Fatalf("wrote %d tests: %v", n, err)
	}
	fs.WalkDir(os.DirFS(out), ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(filepath.Join(out, name)); strings.Contains(name+string(text), "secret") || strings.Contains(string(text), "77") {
			t.Errorf("%s gives something away:\n%s", name, text)
		}
		return nil
	})
	handout, err := Load(t.Context(), []string{out}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range handout.Cases {
		if ours := s.Cases[3*i]; c.SHA256 != ours.SHA256 || c.Terms != ours.Terms || c.Week != 3 || handout.Run != "./main" {
			t.Errorf("%s differs in the handout: %+v", ours.Name, c)
		}
	}
	s.Cases[0].Hidden = true
	if _, err := s.WriteVisible(out); err == nil || !strings.Contains(err.Error(), "copy.uir is no visible test") {
		t.Errorf("over an earlier handout with a test that is now hidden: %v", err)
	}
}

func TestAVariantNeedsItsSize(t *testing.T) {
	dir := folderOf(t, Handout{"copy.uir": []byte(rendered), rubricName: []byte("tests.copy.variants = ['m=3']")})
	if _, err := Load(t.Context(), []string{dir}, Options{}); err == nil || !strings.Contains(err.Error(), "variant copy@m=3") {
		t.Errorf("got %v", err)
	}
}

func TestARubricInASubfolderIsNotOverlookedInSilence(t *testing.T) {
	dir := folderOf(t, Handout{"inner/a.uir": []byte(holding), "inner/" + rubricName: []byte("tests.a.hidden = true")})
	s, err := Load(t.Context(), []string{dir}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.WriteVisible(t.TempDir()); err == nil || !strings.Contains(err.Error(), rubricName+" does not apply") {
		t.Errorf("got %v", err)
	}
}
