package rubric

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/uirjit/uirjit/compiler"
)

const sample = `version = 1 # barème
edition = 2
[tests."*"]
weight = 2

[tests.secret]
hidden = true

[tests."secret/mat*"]
target = 4.5

[tests."añadir uno.uir"]
weight = 0.5
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for form, source := range map[string]string{
		"clean":            sample,
		"BOM":              "\ufeff" + sample,
		"CRLF":             crlf,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"tabs":             strings.ReplaceAll(sample, " = ", "\t=\t"),
		"no final newline": strings.TrimSpace(sample),
		"inline tables": `edition = 2
tests."*".weight = 2
tests.secret = {hidden = true}
tests."secret/mat*".target = 4.5
tests."añadir uno" = {weight = 0.5}`,
	} {
		r, err := Parse("rubric.toml", []byte(source))
		if err != nil {
			t.Errorf("%s: %v", form, err)
			continue
		}
		if r.Edition != compiler.SecondEdition {
			t.Errorf("%s: the edition is %d", form, r.Edition)
		}
		for test, want := range map[string]Terms{
			"sum":           {SpeedShare: 0.5, Weight: 2},
			"añadir uno":    {SpeedShare: 0.5, Weight: 0.5},
			"secret/dot":    {SpeedShare: 0.5, Weight: 2, Hidden: true},
			"secret/matmul": {SpeedShare: 0.5, Weight: 2, Hidden: true, Target: 4.5},
		} {
			if got := r.Terms(test); got != want {
				t.Errorf("%s: %s has %+v, want %+v", form, test, got, want)
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for source, want := range map[string][]string{
		"[tests.a]\nweight\u00a0= 2":      {"rubric.toml:2:", "no-break space"},
		"[tests.a]\nweight = −2":          {":2:", "typographic minus"},
		"[tests.“a”]":                     {":1:", "typographic quote"},
		"[tests.a]\ntarget = 2,5":         {":2:", "comma"},
		"[tests.a]\ntarget = 4x":          {":2:", "unit"},
		"[tests.a]\nhidden = True":        {":2:", "uppercase"},
		"[tests.a]\n\nWeight = 2":         {":3:", `"Weight"; did you mean "weight"?`},
		"[tests.a]\nweight = \"2\"":       {":2:", "must be a number"},
		"[tests.a]\nweight = -1":          {":2:", "from 0"},
		"[tests.a]\nweight = nan":         {":2:", "from 0"},
		"[tests.a]\ntarget = 1":           {":2:", "above 1"},
		"[tests.a]\nhidden = 1":           {":2:", "true or false"},
		"[tests.a]\nweight=1\nweight=2":   {":3:", "already been defined"},
		"[tests.a.uir]\nweight = 1":       {`[tests."a.uir"]`},
		"[tests.week3/a]":                 {":1:", "needs quotes"},
		"[test.a]\nweight = 1":            {`did you mean "tests"?`},
		"[[tests]]\nname = \"a\"":         {"must be a table"},
		"weight = 2":                      {":1:", "[tests.NAME]"},
		"edition = 3":                     {":1:", "1 or 2"},
		"edition = \"second\"":            {":1:", "1 or 2"},
		"Edition = 2":                     {`did you mean "edition"?`},
		"[tests.a]\nedition = 2":          {":2:", "whole suite"},
		"speed_share = 30":                {":1:", "from 0 to 1,"},
		"reveal = true":                   {":1:", "after_published"},
		"run = 1":                         {":1:", "in quotes"},
		"[tests.a]\nrun = 'x'":            {":2:", "whole suite"},
		"[tests.a]\nvariants = [{n = 3}]": {":2:", "list of sizes in quotes"},
		"[tests.a]\nvariants = ['n=big']": {":2:", `the variant "n=big"`},
		"[tests.a]\nvariants = ['96']":    {":2:", "list of sizes"},
		"version = 2":                     {":1:", "version 1"},
		"[tests.matmull]\nhidden = false": {`matches "matmull"; did you mean "matmul"?`},
	} {
		r, err := Parse("rubric.toml", []byte(source))
		if err == nil {
			err = r.Check([]string{"a", "matmul"})
		}
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q: got %v, want %q in it", source, err, part)
			}
		}
	}
}

func TestSettingsForAllTestsAndForOne(t *testing.T) {
	r, err := Parse("rubric.toml", []byte(`run = 'python3 "my main.py"'
speed_share = 0.25
reveal = "after_published"
optimize_pragmas = false
[tests."a/b c"]
weight = 1e6
target = 3
speed_share = 0
reveal = "never"
target_attributes = false`))
	if err != nil {
		t.Fatal(err)
	}
	one := Terms{Weight: 1e6, Target: 3, NoOptimizePragmas: true, NoTargetAttributes: true}
	others := Terms{Weight: 1, SpeedShare: 0.25, Reveal: AfterPublished, NoOptimizePragmas: true}
	if r.Terms("a/b c") != one || r.Terms("a/d") != others {
		t.Errorf("got %+v and %+v", r.Terms("a/b c"), r.Terms("a/d"))
	}
	written, err := Parse("written.toml", []byte(r.Heading()+one.Table("a/b c")))
	if err != nil || written.Terms("a/b c") != one || written.Course != (Course{Run: `python3 "my main.py"`}) {
		t.Errorf("written and read again, it is %+v, %v", written, err)
	}
}
