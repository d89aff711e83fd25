package grade

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/suite"
)

// A Suite is a list of tests, each with the weight, target and visibility that the rubric gives it.
type Suite struct {
	cases  []*suite.Case
	paths  []string // as given; none for the embedded suite
	rubric string
}

// LoadSuite reads the .uir files at or beneath the paths, or with no path the embedded week 6 suite. The path "-" is
// one test on standard input. rubric names a rubric file; if it is empty, a rubric.toml in a folder applies to that
// folder's tests.
func LoadSuite(rubric string, paths ...string) (*Suite, error) {
	cases, err := suite.Load(paths, rubric)
	if err != nil {
		return nil, err
	}
	return &Suite{cases, slices.Clone(paths), rubric}, nil
}

// WriteSuite writes the embedded suite and its commented rubric into dir, and returns the number of tests. It never
// overwrites a file.
func WriteSuite(dir string) (int, error) { return suite.WriteEmbedded(dir) }

// Names lists the tests, in the order in which they are reported.
func (s *Suite) Names() []string {
	names := make([]string, len(s.cases))
	for i, c := range s.cases {
		names[i] = c.Name
	}
	return names
}

// Filter returns the tests whose names hold a match of a regular expression. To match none is an error.
func (s *Suite) Filter(pattern string) (*Suite, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	cases := slices.DeleteFunc(slices.Clone(s.cases), func(c *suite.Case) bool { return !wanted.MatchString(c.Name) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("none of the %d tests of %s matches %q", len(s.cases), s.name(), pattern)
	}
	return &Suite{cases, s.paths, s.rubric}, nil
}

func (s *Suite) name() string { return cmp.Or(strings.Join(s.paths, " "), suite.EmbeddedName) }
