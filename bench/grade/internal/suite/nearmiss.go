package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/uirjit/uirjit/compiler"
)

// A headerForm is a header's name, what may follow that name in an attempt at it, and the right way to write it.
type headerForm struct {
	name    string
	value   *regexp.Regexp
	example string
	given   func(h, usual compiler.Headers) bool
}

var headerForms = []headerForm{
	{"render", regexp.MustCompile(`^(true|yes|c|test)?$`), "# render", func(h, _ compiler.Headers) bool { return h.Render }},
	{"rendercheck", regexp.MustCompile(`^slot ?\d`), "# render check: slot S >= V", func(h, _ compiler.Headers) bool { return h.Checks != nil }},
	{"speed", regexp.MustCompile(`^(>=? ?)?\d[\d.,]* ?[x×]?$`), "# speed: X", func(h, _ compiler.Headers) bool { return h.Speed > 0 }},
	{"simplify", regexp.MustCompile(`^(max.?ops\W*\d+|\d*)$`), "# simplify: max_ops=N", func(h, _ compiler.Headers) bool { return h.Simplify }},
	{"expect", regexp.MustCompile(`^(pass|assert.?fail|invalid)$`), "# expect: OUTCOME", func(h, _ compiler.Headers) bool { return h.Expect != "" }},
	{"maxbytes", regexp.MustCompile(`^\d+$`), "# max_bytes: B", func(h, usual compiler.Headers) bool { return h.MaxBytes != usual.MaxBytes }},
	{"time", regexp.MustCompile(`^[1-9][\d.,]* ?s?$`), "# time: T", func(h, usual compiler.Headers) bool { return h.Time != usual.Time }},
}

// These are a letter from a header's name, and mean something else.
var otherWords = []string{"seed", "tile", "times", "timed", "reader"}

// A comment splits into its first one or two words, and what follows them and their punctuation.
var firstWords = []*regexp.Regexp{
	regexp.MustCompile(`^#[# ]*([a-z]+)[ :：=.;!]*(.*)$`),
	regexp.MustCompile(`^#[# ]*([a-z]+[ _-][a-z]+)[ :：=.;!]*(.*)$`),
}

// ReadHeaders also refuses a comment that is nearly a header. The test would ask less than its author meant, and often nothing.
func (c *Case) ReadHeaders() (compiler.Headers, error) {
	options := compiler.ParseOptions{Edition: c.Edition}
	headers, err := options.ReadHeaders(c.Source)
	text, undecodable := compiler.DecodeText(c.Source)
	if err != nil || undecodable != nil {
		return headers, err
	}
	usual, _ := options.ReadHeaders(nil)
	for i, line := range strings.Split(string(text), "\n") {
		comment := normalize(line)
		if comment != "" && comment[0] != '#' {
			break // among the statements, a short comment is a heading
		}
		if form, near := resembled(comment); near && !form.given(headers, usual) && !isDefaultLimit(line) {
			return headers, fmt.Errorf("line %d: %q is no header, but nearly one: write %q, or reword the comment", i+1, strings.TrimSpace(line), form.example)
		}
	}
	return headers, nil
}

// isDefaultLimit recognizes a right header that changes nothing.
var isDefaultLimit = regexp.MustCompile(`^[ \t]*#[ \t]*(time|max_bytes)[ \t]*:`).MatchString

// normalize leaves lower case and single spaces, and nothing invisible.
func normalize(line string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
	return strings.Join(strings.Fields(visible), " ")
}

func resembled(comment string) (headerForm, bool) {
	for _, split := range firstWords {
		if match := split.FindStringSubmatch(comment); match != nil && !slices.Contains(otherWords, match[1]) {
			name := strings.NewReplacer(" ", "", "_", "", "-", "").Replace(match[1])
			for _, form := range headerForms {
				if misspells(name, form.name) && form.value.MatchString(match[2]) {
					return form, true
				}
			}
		}
	}
	return headerForm{}, false
}

// misspells allows one wrong letter, two that have changed places, or an ending, as in "speedup" and "expected".
func misspells(word, name string) bool {
	switch distance := levenshtein.ComputeDistance(word, name); {
	case distance <= 1:
		return true
	case distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(name)))):
		return true
	}
	ending, begins := strings.CutPrefix(word, name)
	return begins && slices.Contains([]string{"ed", "up", "out", "limit"}, ending)
}
