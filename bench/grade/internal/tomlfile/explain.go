package tomlfile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// slips are what word processors, keyboards and habits from other formats put into a file. The decoder's own
// message for one of these shows a character that looks right.
var slips = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`[\x{a0}\x{202f}\x{2007}]`), "a no-break space; type an ordinary one"},
	{regexp.MustCompile(`[\x{200b}-\x{200d}\x{2060}\x{feff}]`), "an invisible character; delete it"},
	{regexp.MustCompile(`[−–—‐‑]`), "a typographic minus or dash; type -"},
	{regexp.MustCompile(`[“”„‘’]`), `a typographic quote; type "`},
	{regexp.MustCompile(`=\s*\d+,\d`), "a comma in a number; write it as 2.5 or 1000"},
	{regexp.MustCompile(`=\s*(True|TRUE|False|FALSE)\b`), "an uppercase boolean; write true or false"},
	{regexp.MustCompile(`=\s*[\d.]+\s*[x×%]`), "a unit after a number; write the number alone"},
	{regexp.MustCompile(`^\s*\[tests\.[^"']*[/*? ][^"']*\]`), `a name that needs quotes, as in [tests."week3/*"]`},
}

func explain(file, source string, failure toml.ParseError) error {
	if failure.Position.Line == 0 { // a table that only a dotted key implies
		return fmt.Errorf("%s: %s", file, failure.Message)
	}
	message := fmt.Sprintf("%s:%d: %s", file, failure.Position.Line, failure.Message)
	if lines := strings.Split(source, "\n"); failure.Position.Line <= len(lines) {
		code, _, _ := strings.Cut(lines[failure.Position.Line-1], "#")
		for _, slip := range slips {
			if slip.pattern.MatchString(code) {
				return fmt.Errorf("%s\nhint: the line has %s", message, slip.hint)
			}
		}
	}
	return fmt.Errorf("%s", message)
}
