package adjust

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFor(t *testing.T) {
	f, err := Parse("a.toml", []byte(`version = 1
late_penalty = 10
[students.a]
tests."week3/x" = 1.5
note = "Regraded."
[students."a@example.edu"]
score = 3
note = "Overruled."
[students.excused]
penalty = 0
[students.typo]
`))
	if err != nil {
		t.Fatal(err)
	}
	none := map[string]float64{}
	for _, c := range []struct{ got, want Adjustment }{
		{f.For(false, "a", "", "a@example.edu"), Adjustment{Score: new(3.0), Tests: map[string]float64{"week3/x": 1.5}, Note: "Regraded."}},
		{f.For(true, "b"), Adjustment{Penalty: new(10.0), Tests: none}},
		{f.For(true, "excused"), Adjustment{Penalty: new(0.0), Tests: none}},
		{f.For(false, "b"), Adjustment{Tests: none}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Error(diff)
		}
	}
	if got := f.Unused(); !slices.Equal(got, []string{"typo"}) {
		t.Errorf("unused: %q", got)
	}
}

func TestTheTemplatesExamplesAreValid(t *testing.T) {
	_, examples, _ := strings.Cut(Template, "version = 1")
	f, err := Parse("a.toml", []byte(strings.ReplaceAll(examples, "\n# ", "\n")))
	if a := f.For(false, "NAME"); err != nil || a.Score == nil || a.Penalty == nil || len(a.Tests) != 1 || a.Note == "" {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"version = 2":                      "version 1, not 2",
		"late_penalty = 0.1":               "write 10",
		"late_penalty = 110":               "late_penalty",
		"[a]":                              `[students."NAME"]`,
		"[students.a]\nscor = 1":           "score",
		"[students.a]\nscore = -1":         "a.toml:2",
		"[students.a]\nscore = \"ten\"":    "a.toml:2",
		"[students.first.last]\nscore = 1": "needs quotes",
		"[students.a]\nlate_penalty = 5":   "whole class",
		"[students.a]\ntests = 1":          `tests."NAME"`,
		"[students.a]\n[students.a]":       "a.toml:2",
	} {
		if _, err := Parse("a.toml", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
