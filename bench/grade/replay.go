package grade

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
)

// replay is the command that repeats one test as it was run.
func (c *class) replay(s *student, t *test, under run) string {
	line := "uirjit test"
	add := func(words ...string) {
		for _, word := range words {
			if word = shellquote.Join(word); strings.HasPrefix(word, "#") {
				word = `\` + word // shellquote would let it start a comment
			}
			line += " " + word
		}
	}
	add(c.suite.paths...)
	line += " -k '^'" + shellquote.Join(regexp.QuoteMeta(t.Name)) + "'$'" // zsh gives an unquoted ^ a meaning
	add("-v", "--compiler", s.Path, "--seed", strconv.FormatUint(under.Seed, 10))
	// The student's copy of the tests may be in another folder, or lack those that show the edition.
	add("--edition", strconv.Itoa(int(under.edition())))
	if t.Edition == compiler.SecondEdition && t.Week != 0 {
		add("--week", strconv.Itoa(t.Week))
	}
	if len(c.suite.sizes) > 0 {
		add("--size", c.suite.sizes.String())
	}
	if c.suite.rubric != "" {
		add("--rubric", c.suite.rubric)
	}
	if c.options.Baseline != "" {
		add("--baseline", c.options.Baseline)
	}
	if under.Threads > 1 || t.threadedSpeed && !under.AllCPUs {
		add("--threads", strconv.Itoa(under.Threads))
	}
	for _, path := range under.AllowRead {
		add("--allow-read", path)
	}
	if c.options.Build != "" {
		add("--build", c.options.Build)
	}
	if c.options.Run != "" {
		add("--run", c.options.Run)
	}
	if !under.Confined {
		add("--trust")
	}
	add("--confine")
	return text.Line(line)
}
