package compiler

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func writeFile(t *testing.T, path, contents string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(contents), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# déjà vu\n# render\n%x = buffer 2 dtype=i32 slot=0 data=[1 2]\n%v = load %x\n%w = add %v %v\n%s = store %x %w\n%y = after %x %s\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":             strings.ReplaceAll(clean, " ", "\t"),
		"no final newline": strings.TrimSpace(clean),
		"Latin-1 comment":  strings.NewReplacer("é", "\xe9", "à", "\xe0").Replace(clean),
		"UTF-16LE":         utf16(t, unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16BE":         utf16(t, unicode.BigEndian, unicode.UseBOM, clean),
	} {
		path := filepath.Join(t.TempDir(), "mes données", "été 1.uir")
		writeFile(t, path, text)
		p, err := Load(t.Context(), path)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		headers, _ := ReadHeaders([]byte(text))
		if got := outputsOf(t, p, InterpretOptions{})[0]; got != "2 4" || p.Name() != "été 1" || !headers.Render {
			t.Errorf("%s: %q gives %s, with headers %+v", name, p.Name(), got, headers)
		}
	}
	for want, text := range map[string]string{
		"no byte order mark":          utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, clean),
		"8:1: replacement character":  utf16(t, unicode.LittleEndian, unicode.UseBOM, clean) + "x",
		"UTF-32":                      "\xff\xfe\x00\x00#\x00\x00\x00",
		"8:1: a byte order mark":      clean + "\ufeff%z = const 1",
		"1:7: the control character":  "%a = c\x1b[2Jonst 1",
		"1:3: the byte 0xe9 is not U": "%a\xe9 = const 1",
	} {
		if _, err := Parse(t.Context(), "test.uir", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("got %q, want an error about %q", err, want)
		}
	}
}

func TestAMissingProgram(t *testing.T) {
	if _, err := Load(t.Context(), "missing.uir"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "invalid: missing.uir: ") {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorQuotesOnlyPartOfALongLine(t *testing.T) {
	_, err := Parse(t.Context(), "test.uir", []byte("%x = buffer 2001 dtype=i32 slot=0 data=["+strings.Repeat("1 ", 1000)+"oops "+strings.Repeat("1 ", 1000)+"]"))
	if lines := strings.Split(err.Error(), "\n"); len(lines[1]) > 160 || !strings.HasPrefix(lines[1][len(lines[2])-1:], "oops") {
		t.Errorf("got\n%v", err)
	}
}

func TestDataFiles(t *testing.T) {
	folder := t.TempDir()
	declare := func(slot int, dtype, contents string) string {
		name := fmt.Sprintf("data/%d.bin", slot)
		writeFile(t, filepath.Join(folder, name), contents)
		return fmt.Sprintf("%%b%d = buffer 2 dtype=%s slot=%[1]d url=%[3]s sha256=%x\n", slot, dtype, name, sha256.Sum256([]byte(contents)))
	}
	text := declare(0, "f32", "\x00\x00\x80\x3f\x00\x00\x00\xc0") + declare(1, "bool", "\x00\x01")
	p, err := Parse(t.Context(), filepath.Join(folder, "test.uir"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"1.0 -2.0", "false true"}, outputsOf(t, p, InterpretOptions{})); diff != "" {
		t.Error(diff)
	}
	_, err = Parse(t.Context(), filepath.Join(folder, "test.uir"), []byte(text+declare(2, "bool", "\x01\x02")))
	if err == nil || !strings.Contains(err.Error(), "test.uir:3:38: cannot use the data file data/2.bin: byte 1 is 2") {
		t.Errorf("a bool of 2: %v", err)
	}
}

func TestHeaders(t *testing.T) {
	defaults := Headers{MaxBytes: 20_000, Time: 10 * time.Second}
	for text, want := range map[string]Headers{
		"# render version of a test\n# speed: as fast as it goes\n%x = const 1 # expect: pass": defaults,
		"#expect:assert_fail\n# simplify: max_ops=0\n# render\n# max_bytes: 900\n# time: 0.5": {
			Expect: AssertFail, Simplify: true, Render: true, MaxBytes: 900, Time: time.Second / 2,
		},
		"# speed: 2.5\n# render check: slot 3 >= 0.9\n# render check: slot 0 >= -1": {
			Render: true, Speed: 2.5, Checks: []RenderCheck{{Slot: 3, AtLeast: 0.9}, {Slot: 0, AtLeast: -1}}, MaxBytes: defaults.MaxBytes, Time: defaults.Time,
		},
	} {
		if got, err := ReadHeaders([]byte(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: %v\n%s", text, err, cmp.Diff(want, got))
		}
	}
	for text, want := range map[string]string{
		"\n# expect: pas": "line 2", "# expect: MATCH": "second edition", "# simplify: 3": "max_ops=N", "# max_bytes: -1": "positive",
		"# time: 0": "positive", "# speed: fast": "positive", "# render check: slot 0 > 1": "slot S >= V",
	} {
		if _, err := ReadHeaders([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error about %q", text, err, want)
		}
	}
}
