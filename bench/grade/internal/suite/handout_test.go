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

	"github.com/uirjit/uirjit/compiler"
)

// handedOut gives the text that a compiler sees of a test that has no data.
func handedOut(t *testing.T, source string, edition compiler.Edition, week int) string {
	t.Helper()
	c := Case{Source: []byte(source), Edition: edition, Week: week, data: Handout{}}
	files, err := c.Handout(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(files[NeutralName])
}

func TestCommentsAreBlanked(t *testing.T) {
	for _, c := range []struct{ source, first, second string }{
		{"# render\r\n%a = add 1 2 # é, é #3\n\t#last", "#\r\n%a = add 1 2 #\n\t#", "#\r\n%a = add 1 2 #·\n\t#"},
		{"\ufeff# a\xffb\x00", "\ufeff#\xff", "\ufeff#\xff\x00"},
		{"# a\r%a = 1 # b\n", "#\r%a = 1 #\n", "#\r%a = 1 #\n"},
		{"# a\u2028%a = 1\n", "#\n", "#\u2028%a = 1\n"},
		{"x url=https://h/a#b c # url=https://h\n", "x url=https://h/a#\n", "x url=https://h/a#b c #\n"},
		{"xurl=https://h#b\nurl=a#b", "xurl=https://h#\nurl=a#", "xurl=https://h#\nurl=a#"},
	} {
		for edition, want := range map[compiler.Edition]string{compiler.FirstEdition: c.first, compiler.SecondEdition: c.second} {
			if got := handedOut(t, c.source, edition, 1); got != want {
				t.Errorf("%q in the %s: got %q, want %q", c.source, edition, got, want)
			}
		}
	}
}

func TestUTF16StaysUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoder := unicode.UTF16(order, unicode.UseBOM).NewEncoder()
		source, _ := encoder.String("# expect: pass\r\n%a = 1 # ਊ ⌣\n") // the bytes of those two are LF and #
		want, _ := encoder.String("#\r\n%a = 1 #\n")
		if got := handedOut(t, source, compiler.FirstEdition, 0); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASizeNearWeek1sBudgetIsKept(t *testing.T) {
	const start = "%a = assert 1 1 # secret é字😀"
	for _, size := range []int{4095, 4096, 4097, 9000} {
		source := start + strings.Repeat("x", size-len(start))
		got := handedOut(t, source, compiler.SecondEdition, 1)
		if len(got) != size || len([]rune(got)) != len([]rune(source)) || strings.ContainsAny(got, "cxé字😀") {
			t.Errorf("%d bytes became %d: %.60q", size, len(got), got)
		}
		if got := handedOut(t, source, compiler.SecondEdition, 2); got != "%a = assert 1 1 #·" {
			t.Errorf("in week 2: got %.60q", got)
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
	digest := func(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }
	for layout, address := range map[string]string{
		"%x = buffer 1 dtype=i32 slot=0 url=X sha256=HX\n%y = buffer 1 dtype=i32 slot=1 sha256=HY url=Y\n":    "https://data.invalid/a%20b=1",
		"%x = buffer 1 dtype=i32 slot=0 url=X\nsha256=HX %y\n= buffer 0x1 dtype=i32 slot=1 sha256=HY url=Y\n": "https://data.invalid/a#b",
	} {
		text := func(x, y string) []byte {
			return []byte(strings.NewReplacer("HX", digest("1234"), "HY", digest("5678"), "X", x, "Y", y).Replace(layout))
		}
		// The same program from local files stands in for the fetched one, so nothing is fetched.
		local := load(t, folderOf(t, Handout{"a.uir": text("x", "y"), "x": []byte("1234"), "y": []byte("5678")}))[0]
		program, err := local.Parse(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		fetching := Case{Source: text(address, address), Edition: local.Edition, data: Handout{}}
		got, err := fetching.Handout(program)
		want := Handout{NeutralName: text(digest("1234"), digest("5678")), digest("1234"): []byte("1234"), digest("5678"): []byte("5678")}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Error(diff, err)
		}
	}
}
