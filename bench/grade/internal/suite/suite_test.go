package suite

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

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
	cases, err := Load(paths, "")
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestCommentsAreBlanked(t *testing.T) {
	const source, want = "# expect: pass\r\n%a = add 1 2 # é #3\n\t#last", "#\r\n%a = add 1 2 #\n\t#"
	if got := string(blankComments([]byte("\ufeff" + source + "\xff"))); got != "\ufeff"+want+"\xff" {
		t.Errorf("got %q", got)
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoding := unicode.UTF16(order, unicode.UseBOM)
		encoded, _ := encoding.NewEncoder().Bytes([]byte(source))
		if got, err := encoding.NewDecoder().Bytes(blankComments(encoded)); string(got) != want {
			t.Errorf("UTF-16: got %q, %v", got, err)
		}
	}
}

func TestHandoutHasTheDataFilesAndNothingElse(t *testing.T) {
	dir := folderOf(t, Handout{
		"suite/a.uir":      []byte("# url=a.want\n%x = buffer url=data/x.f32 url=../secret url=link\n"),
		"suite/a.want":     []byte("the answer"),
		"suite/data/x.f32": []byte("1234"),
		"secret":           []byte("outside"),
	})
	if err := os.Symlink("../secret", filepath.Join(dir, "suite/link")); err != nil {
		t.Skip(err)
	}
	before := load(t, filepath.Join(dir, "suite"))[0]
	got, err := before.Handout(nil)
	want := Handout{NeutralName: []byte("#\n%x = buffer url=data/x.f32 url=../secret url=link\n"), "data/x.f32": []byte("1234")}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if err := os.WriteFile(filepath.Join(dir, "suite/data/x.f32"), []byte("5678"), 0o666); err != nil {
		t.Fatal(err)
	}
	if load(t, filepath.Join(dir, "suite"))[0].SHA256 == before.SHA256 {
		t.Error("the test's hash does not cover its data")
	}
}

func TestFetchedDataIsHandedOutAsAFile(t *testing.T) {
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte("1234")))
	line := func(url string) []byte {
		return []byte("%x = buffer 1 dtype=i32 slot=0 url=" + url + " sha256=" + digest + "\n")
	}
	// The same program from a local file stands in for the fetched one, so nothing is fetched.
	program, err := load(t, folderOf(t, Handout{"a.uir": line("x"), "x": []byte("1234")}))[0].Parse(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got, err := load(t, folderOf(t, Handout{"a.uir": line("https://data.invalid/x")}))[0].Handout(program)
	if diff := cmp.Diff(Handout{NeutralName: line(digest), digest: []byte("1234")}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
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
		{[]string{dir}, map[string]rubric.Terms{"a": {Weight: 3}, "más allá/c": {Weight: 1, Hidden: true}}},
		{[]string{dir + "/a.uir"}, map[string]rubric.Terms{"a": {Weight: 3}}},
		{[]string{dir + "/a.uir", dir}, map[string]rubric.Terms{dir + "/a": {Weight: 3}, dir + "/más allá/c": {Weight: 1, Hidden: true}}},
	} {
		got := map[string]rubric.Terms{}
		for _, test := range load(t, c.paths...) {
			got[test.Name] = test.Terms
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(c.paths, diff)
		}
	}
	if _, err := Load([]string{t.TempDir()}, ""); err == nil || !strings.Contains(err.Error(), "no .uir file") {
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
	if n, err := WriteEmbedded(dir); err != nil || n != len(cases) {
		t.Fatalf("wrote %d of %d tests: %v", n, len(cases), err)
	}
	if Hash(load(t, dir)) != Hash(cases) {
		t.Error("the suite changes when it is written out")
	}
}
