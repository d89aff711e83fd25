package suite

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/compiler"
)

func folderOf(t *testing.T, files Handout) string {
	t.Helper()
	dir := t.TempDir()
	if _, err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, paths ...string) []*Case {
	t.Helper()
	s, err := Load(t.Context(), paths, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s.Cases
}

func TestNamesAndRubrics(t *testing.T) {
	dir := folderOf(t, Handout{
		"a.uir": nil, "._a.uir": nil, ".git/b.uir": nil, "notes.txt": nil, "más allá/c.uir": nil,
		"Rubric.toml.txt": []byte("[tests.a]\nweight = 3\n[tests.\"más allá\"]\nhidden = true"),
	})
	for _, c := range []struct {
		paths []string
		want  map[string]rubric.Terms
	}{
		{[]string{dir}, map[string]rubric.Terms{"a": {SpeedShare: 0.5, Weight: 3}, "más allá/c": {SpeedShare: 0.5, Weight: 1, Hidden: true}}},
		{[]string{dir + "/a.uir"}, map[string]rubric.Terms{"a": {SpeedShare: 0.5, Weight: 3}}},
		{[]string{dir + "/a.uir", dir}, map[string]rubric.Terms{dir + "/a": {SpeedShare: 0.5, Weight: 3}, dir + "/más allá/c": {SpeedShare: 0.5, Weight: 1, Hidden: true}}},
	} {
		got := map[string]rubric.Terms{}
		for _, test := range load(t, c.paths...) {
			got[test.Name] = test.Terms
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(c.paths, diff)
		}
	}
	if _, err := Load(t.Context(), []string{t.TempDir()}, Options{}); err == nil || !strings.Contains(err.Error(), "no .uir file") {
		t.Errorf("an empty folder: %v", err)
	}
}

func TestEmbeddedSuite(t *testing.T) {
	cases := load(t)
	for _, c := range cases {
		headers, err := compiler.ReadHeaders(c.Source)
		if err == nil {
			_, err = c.Parse(t.Context())
		}
		if err != nil || !headers.Render || c.Target <= 1 {
			t.Errorf("%s: %v, headers %+v, target %g", c.Name, err, headers, c.Target)
		}
	}
	dir := t.TempDir()
	if n, err := WriteEmbedded(t.Context(), dir, Options{}, false); err != nil || n != len(cases) {
		t.Fatalf("wrote %d of %d tests: %v", n, len(cases), err)
	}
	if Hash(load(t, dir)) != Hash(cases) {
		t.Error("the suite changes when it is written out")
	}
	const released = "0f86aa27ebbae8aff77f6b9109ae5d683a908a4d6abcacef1719f695309cac4e" // stored grades are kept only while this holds
	if got := Hash(cases); got != released {
		t.Errorf("the suite's hash is %s, and was released as %s", got, released)
	}
}

func TestEmbeddedTemplatesTakeOtherSizes(t *testing.T) {
	for _, edition := range []compiler.Edition{compiler.FirstEdition, compiler.SecondEdition} {
		dir := t.TempDir()
		if _, err := WriteEmbedded(t.Context(), dir, Options{Edition: edition}, true); err != nil {
			t.Fatal(err)
		}
		// Each size differs from all others, so one that stands in another's place makes the program invalid.
		sizes := compiler.Sizes{"n": 3, "m": 5, "k": 7, "d": 11, "c": 13, "f": 17, "h": 19}
		s, err := Load(t.Context(), []string{dir}, Options{Sizes: sizes})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range s.Cases {
			program, err := c.Parse(t.Context())
			handout, _ := c.Handout(program)
			if text := string(handout[NeutralName]); err != nil || program.Edition() != edition || strings.Contains(text, "{") {
				t.Errorf("%s: %v\n%s", c.Name, err, text)
			} else if first := program.Buffers()[0]; first.Len%3 != 0 || first.Len > 1000 {
				t.Errorf("%s: its first buffer has %d elements", c.Name, first.Len)
			}
		}
	}
	if _, err := Load(t.Context(), nil, Options{Sizes: compiler.Sizes{"q": 1}}); err == nil || !strings.Contains(err.Error(), "no test has a size q") {
		t.Errorf("an unknown size: %v", err)
	}
}
