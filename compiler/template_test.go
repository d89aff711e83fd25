package compiler

import (
	"errors"
	"strings"
	"testing"
)

func filled(text string, sizes Sizes) (string, error) {
	template, err := ParseTemplate("t.uir", []byte(text))
	if err != nil {
		return "", err
	}
	program, err := template.Fill(sizes)
	return string(program), err
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"n*m": "12288", " n / m ": "1365", "-n/m": "-1365", "n % m": "1", "(n+m)<<1": "8198", "n>>2": "1024", "half": "2048", "010": "10",
		"1.0/n": "0.00024414063", "1./m": "0.33333334", "1/n": "0", "n*1.0": "4096.0", "1e6*n": "4.096e+09", "1/sqrt(n)": "0.015625",
		"min(n, m)": "3", "max(n, m)": "4096", "max(n, 0.5)": "4096.0", "1.0*(n/m)": "1365.0",
	} {
		got, err := filled("# size: n=4k m=3 half=n/2\n%x = const {"+expression+"}", nil)
		if want = "# filled in with n=4096 m=3 half=2048\n%x = const " + want; got != want || err != nil {
			t.Errorf("{%s} gives %q, %v; want %q", expression, got, err, want)
		} else if _, err := Parse(t.Context(), "t.uir", []byte(got)); err != nil {
			t.Errorf("{%s}: %v", expression, err)
		}
	}
}

func TestFilling(t *testing.T) {
	const want = "# filled in with n=8 m=16\n%x = const 16 # 8 of {a, b} {q}\n"
	for _, text := range []string{
		"# size: n=1 m=2*n\n%x = const {m} # {n} of {a, b} {q}\n",
		"# size: n=1,m=max(2*n,1)\n%x = const {m} # {n} of {a, b} {q}\n",
		"\ufeff\t#size :  n = 1,\tm={2*n}  # rows=n\r\n%x = const { m } # {n} of {a, b} {q}\r\n",
	} {
		if got, err := filled(text, Sizes{"n": 8}); got != want || err != nil {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"# size: n=? {n}\r\n%x = const 1", "\ufeff# size: 4 rows\n%x = const {n}"} {
		if got, err := filled(text, nil); got != text || err != nil {
			t.Errorf("%q is no template, but gives %q, %v", text, got, err)
		}
	}
}

func TestBrokenTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"# size: n=4\n%x = const {m}":                "t.uir:2:12: cannot fill in {m}: there is no size m",
		"# size: n=4\n%x = const {1/(n-4)}":          "division by zero",
		"# size: n=4\n%x = const {n^2}":              "an expression has only",
		"# size: n=4\n%x = const {n//2}":             "there is no //",
		"# size: n=4 m=n//2\n%x = const {m}":         "there is no //",
		"# size: n=4\n%x = const {n/*2*/}":           "an expression has only",
		"# size: n=4\n%x = const {}":                 "an expression has only",
		"# size: n=4\n%x = const {n<<99}":            "from 0 to 62",
		"# size: n=4\n%x = const {n%1.5}":            "% takes whole numbers",
		"# size: n=4\n%x = const {1e99*n}":           "not a finite f32",
		"# size: n=4\n%x = const {sqrt(-n)}":         "not a finite f32",
		"# size: n=4\n%x = const {min(sqrt(-n), 1)}": "not a finite f32",
		"# size: n=4\n%x = const {n # }":             "t.uir:2:12: this { has no partner",
		"# size: n=4 n=5\n%x = const {n}":            "t.uir:1:13: the size n is declared twice",
		"# size: n=4 m\n%x = const {n}":              `t.uir:1:13: expected a size and its default, found "m"`,
		"# size: n=1.5\n%x = const {n}":              "a size is a whole number",
		"# size: n=2g\n%x = const {n}":               "a size is a whole number",
		"# size: n=m m=1\n%x = const {n}":            "there is no size m",
		"# sizes: n=4\n%x = const {n}":               `hint: a template has a header such as "# size: n=1024"`,
		"# size: n=4\n\n%x = reshape 1 shape=[{n}]":  "t.uir:3:",
	} {
		_, err := Parse(t.Context(), "t.uir", []byte(text))
		if !errors.As(err, new(*InvalidError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestATemplateIsReadAtItsDefaults(t *testing.T) {
	text := []byte("# size: n=6\n# max_bytes: {n*100}\n%x = {n}\n%ok = assert %x 6")
	headers, err := ParseOptions{}.ReadHeaders(text)
	verdict, _ := Judge(t.Context(), "t.uir", text, 1)
	if EditionOf(text) != SecondEdition || headers.MaxBytes != 600 || err != nil || verdict.Outcome != Match {
		t.Errorf("%v, %+v, %v, %+v", EditionOf(text), headers, err, verdict)
	}
}

func TestConvertingKeepsATemplate(t *testing.T) {
	template, _ := ParseTemplate("t.uir", []byte("# size: n=6\n%f = const {n / 4} dtype=f32\n%x = expand %f shape=[{n + 1} 2] # { n }\n"))
	got, err := template.Convert(t.Context(), ParseOptions{})
	if want := "# size: n=6\n%f = {1.0*(n/4)}\n%x = expand %f [{n+1} 2] # { n }\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
