package suite

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

func TestEditionOfASuite(t *testing.T) {
	var (
		unmarked = []byte("%a = assert 1 1")
		expects  = []byte("# expect: pass\n%a = assert 1 1")
		older    = []byte("%c = const 1\n%a = assert %c 1")
		newer    = []byte("%c = 1\n%a = assert %c 1")
	)
	const mixed = 0
	for name, c := range map[string]struct {
		files  Handout
		chosen compiler.Edition
		want   compiler.Edition
	}{
		"no marker":                  {Handout{"a.uir": unmarked}, 0, 1},
		"a header":                   {Handout{"a.uir": unmarked, "b.uir": expects}, 0, 1},
		"a spelling":                 {Handout{"a.uir": unmarked, "b.uir": newer}, 0, 2},
		"a name":                     {Handout{"a.uir": unmarked, "mismatch_b.uir": unmarked}, 0, 2},
		"a name beside a header":     {Handout{"a.uir": expects, "rejected_b.uir": unmarked}, 0, 1},
		"the name of a render test":  {Handout{"mismatch_b.uir": []byte("# render\n")}, 0, 1},
		"const is refused":           {Handout{"rejected_const.uir": older}, 0, 2},
		"hex is refused":             {Handout{"a.uir": []byte("# expect: invalid\n%a = assert 0x1 1")}, 0, 1},
		"a broken test in the first": {Handout{"a.uir": expects, "b.uir": []byte("%a = add [1")}, 0, 1},
		"a broken one in the second": {Handout{"a.uir": newer, "b.uir": []byte("%a = const")}, 0, 2},
		"a later week":               {Handout{"a.uir": expects, "week8/b.uir": newer}, 0, 1},
		"the name of a GPU test":     {Handout{"a.uir": unmarked, "rejected_b.uir": []byte("%r = range 2 axis=local")}, 0, 1},
		"both spellings":             {Handout{"a.uir": older, "b.uir": newer}, 0, mixed},
		"a header and a spelling":    {Handout{"a.uir": expects, "rejected_b.uir": []byte("%a = [1")}, 0, mixed},
		"the rubric":                 {Handout{"a.uir": older, "b.uir": newer, rubricName: []byte("edition = 2")}, 0, 2},
		"the option over the rubric": {Handout{"a.uir": unmarked, rubricName: []byte("edition = 2")}, 1, 1},
	} {
		s, err := Load(t.Context(), []string{folderOf(t, c.files)}, Options{Edition: c.chosen})
		switch {
		case c.want == mixed && (err == nil || !strings.Contains(err.Error(), `a.uir" is in the first`)):
			t.Errorf("%s: got %v, want an error that names a test of each edition", name, err)
		case c.want != mixed && (err != nil || s.Edition != c.want || s.Cases[0].Edition != c.want):
			t.Errorf("%s: got %+v and %v, want the %s", name, s, err, c.want)
		}
	}
}

func TestRubricsMustAgreeOnTheEdition(t *testing.T) {
	dir := folderOf(t, Handout{"a/a.uir": nil, "a/rubric.toml": []byte("edition = 1"), "b/b.uir": nil, "b/rubric.toml": []byte("edition = 2")})
	if _, err := Load(t.Context(), []string{dir + "/a", dir + "/b"}, Options{}); err == nil || !strings.Contains(err.Error(), "mixes") {
		t.Errorf("got %v", err)
	}
}

func TestWeekOfATest(t *testing.T) {
	weeks := map[string]int{"week1/run/a": 1, "week8/week3/a": 3, "week2/week52/a": 2, "Week07/a": 7, "week1": 5, "myweek1/a": 5}
	files := Handout{}
	for name := range weeks {
		files[name+extension] = nil
	}
	dir := folderOf(t, files)
	s, err := Load(t.Context(), []string{dir}, Options{Week: 5})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range s.Cases {
		if c.Week != weeks[c.Name] {
			t.Errorf("%s is of week %d, want %d", c.Name, c.Week, weeks[c.Name])
		}
	}
	t.Chdir(filepath.Join(dir, "week1/run"))
	if week := load(t, "a.uir")[0].Week; week != 1 {
		t.Errorf("a test in the working folder is of week %d, want 1", week)
	}
}

func TestEmbeddedSuiteHasOneBaselineInBothEditions(t *testing.T) {
	baseline := func(c *Case) string {
		program, err := c.Parse(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		code, err := program.Render(compiler.Fused)
		if err != nil {
			t.Fatal(err)
		}
		return code.Source
	}
	dir := t.TempDir()
	if _, err := WriteEmbedded(t.Context(), dir, Options{Edition: compiler.SecondEdition}, false); err != nil {
		t.Fatal(err)
	}
	respelled := load(t, dir)
	for i, c := range load(t) {
		if r := respelled[i]; r.Edition != compiler.SecondEdition || r.Terms != c.Terms || baseline(r) != baseline(c) {
			t.Errorf("%s differs in the second edition:\n%s", c.Name, r.Source)
		}
	}
}
