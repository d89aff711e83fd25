package compiler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

func mustParse(t testing.TB, text string) *Program {
	t.Helper()
	return mustParseAs(t, FirstEdition, text)
}

func mustParseAs(t testing.TB, edition Edition, text string) *Program {
	t.Helper()
	p, err := ParseOptions{edition}.Parse(t.Context(), "test.uir", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// parseAndCheck is the run command.
func parseAndCheck(t testing.TB, edition Edition, path, text string) (*Program, error) {
	p, err := ParseOptions{edition}.Parse(t.Context(), path, []byte(text))
	if err != nil {
		return nil, err
	}
	return p, p.CheckAsserts(t.Context())
}

// outputsOf interprets p on its declared data, and spells each buffer's elements.
func outputsOf(t testing.TB, p *Program, options InterpretOptions) []string {
	t.Helper()
	data, err := p.Initial()
	if err == nil {
		err = p.Interpret(t.Context(), data, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, d := range data {
		var words []string
		for i := range d.Len() {
			bits := uint32(d.Bytes[i])
			if d.DType != Bool {
				bits = uint32(Data{I32, d.Bytes}.I32()[i])
			}
			words = append(words, ir.Literal(ir.DType(d.DType), bits))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

var caseFolders = map[Edition]string{FirstEdition: "testdata/cases", SecondEdition: "testdata/cases/second"}

// languageCases returns the programs of an edition, where a line of --- separates one from the next.
func languageCases(t testing.TB, edition Edition) map[string]string {
	files, err := filepath.Glob(caseFolders[edition] + "/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	cases := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		line := 1
		for program := range strings.SplitSeq(string(text), "---\n") {
			cases[fmt.Sprintf("%s:%d", filepath.Base(file), line)] = program
			line += strings.Count(program, "\n") + 1
		}
	}
	return cases
}

type report struct {
	col  int
	text string
}

func reportsByLine(err error) map[int]report {
	reports := map[int]report{}
	add := func(p Problem) { reports[p.Line] = report{p.Col, p.Cause + "; " + p.Hint} }
	if invalid, ok := errors.AsType[*InvalidError](err); ok {
		for _, problem := range invalid.Problems {
			add(problem)
		}
	} else if fault, ok := errors.AsType[*RuntimeError](err); ok {
		add(fault.Problem)
	} else if failure, ok := errors.AsType[*AssertError](err); ok {
		reports[failure.Line] = report{text: failure.Error()}
	} else if err != nil {
		reports[0] = report{text: err.Error()}
	}
	return reports
}

var expectedError = regexp.MustCompile(`### (?:(\d+): )?(.*)`)

// TestLanguage runs each case. "### COLUMN: TEXT" marks a line that must get an error, the column being optional, and
// the lines that start with "#=" give the outputs.
func TestLanguage(t *testing.T) {
	for edition := range caseFolders {
		t.Run(edition.String(), func(t *testing.T) { runLanguageCases(t, edition) })
	}
}

func runLanguageCases(t *testing.T, edition Edition) {
	for name, text := range languageCases(t, edition) {
		t.Run(name, func(t *testing.T) {
			p, err := parseAndCheck(t, edition, "test.uir", text)
			reports := reportsByLine(err)
			var outputs []string
			for i, line := range strings.Split(text, "\n") {
				if want := expectedError.FindStringSubmatch(line); want != nil {
					if got := reports[i+1]; !strings.Contains(got.text, want[2]) || want[1] != "" && want[1] != strconv.Itoa(got.col) {
						t.Errorf("%s\ngot %d: %s", line, got.col, got.text)
					}
					delete(reports, i+1)
				} else if buffer, ok := strings.CutPrefix(line, "#= "); ok {
					outputs = append(outputs, buffer)
				}
			}
			if len(reports) > 0 {
				t.Fatalf("unexpected errors: %v", reports)
			}
			if outputs != nil {
				if diff := cmp.Diff(outputs, outputsOf(t, p, InterpretOptions{})); diff != "" {
					t.Errorf("outputs (-want +got):\n%s", diff)
				}
			}
		})
	}
}

func TestLessons(t *testing.T) {
	const folder = "../testdata/lessons"
	paths, err := fs.Glob(os.DirFS(folder), "*/*.uir")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no lessons: %v", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(filepath.Join(folder, path))
		if err != nil {
			t.Fatal(err)
		}
		headers, err := ReadHeaders(text)
		if err != nil {
			t.Fatal(err)
		}
		p, err := parseAndCheck(t, FirstEdition, path, string(text))
		got := Pass
		if _, failed := errors.AsType[*AssertError](err); failed {
			got = AssertFail
		} else if err != nil {
			got = Invalid
		}
		if got != headers.Expect && (headers.Expect != "" || got != Pass) {
			t.Errorf("%s: %s, want %s: %v", path, got, headers.Expect, err)
		}
		if err != nil || !headers.Render {
			continue
		}
		code, err := p.Render(Auto)
		if err != nil {
			t.Fatal(err)
		}
		if len(code.Source) > headers.MaxBytes || !p.LoopsAllowed() && strings.Contains(code.Source, "for (") {
			t.Errorf("%s breaks the size or the loop rule:\n%s", path, code.Source)
		}
	}
}

func TestTheExamplesInTheManualHold(t *testing.T) {
	page, err := os.ReadFile("../docs/language.md")
	examples := regexp.MustCompile("(?s)```uir\n(.*?)```").FindAllSubmatch(page, -1)
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, example := range examples {
		if _, err := parseAndCheck(t, 0, "language.md", string(example[1])); err != nil {
			t.Error(err)
		}
	}
}

// FuzzParse holds that in each edition any bytes give a program or an error with a place, that a program can be used,
// and that what convert accepts computes the same.
func FuzzParse(f *testing.F) {
	for edition := range caseFolders {
		for _, text := range languageCases(f, edition) {
			f.Add([]byte(text))
			f.Add([]byte(regexp.MustCompile(`(?m)^.*###.*\n|#.*`).ReplaceAllString(text, "")))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if strings.Contains(strings.ReplaceAll(string(text), "\x00", ""), "https:") {
			t.Skip("must not reach the network")
		}
		// A valid program may run for hours.
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/4)
		defer cancel()
		path := filepath.Join("testdata", "no such folder", "fuzz.uir")
		_, _ = ParseOptions{}.ReadHeaders(text)
		_, _ = Judge(ctx, path, text, 1)
		for edition := range caseFolders {
			p, err := ParseOptions{edition}.Parse(t.Context(), path, text)
			if invalid, ok := errors.AsType[*InvalidError](err); err != nil && (!ok || invalid.Problems[0].Line < 1 || invalid.Problems[0].Col < 1) {
				t.Fatalf("an error with no place: %v", err)
			}
			if err == nil && !slices.ContainsFunc(p.checked.Written(), func(n *ir.Node) bool { return n.Shape.Size() > 1<<16 }) {
				useFuzzed(ctx, t, p)
			}
		}
	})
}

func useFuzzed(ctx context.Context, t *testing.T, p *Program) {
	if simplified, err := p.Simplify(); err == nil {
		mustParseAs(t, p.Edition(), simplified)
	}
	_, _ = p.lowered()
	outputs := func(p *Program) ([]Data, error) {
		data, err := p.Initial()
		if err == nil {
			err = p.Interpret(t.Context(), data, InterpretOptions{MaxSteps: 1 << 18})
		}
		return data, err
	}
	want, undefined := outputs(p)
	if p.Edition() == SecondEdition {
		_, _ = Judge(ctx, p.path, []byte(p.text), 2)
	} else if text, err := p.Convert(ctx, SecondEdition); err == nil && undefined == nil {
		if got, err := outputs(mustParseAs(t, SecondEdition, text)); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("converted, it gives %v (%v) for %v", got, err, want)
		}
	}
}
