package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/compiler"
)

// A Suite is a list of tests, each with the weight, target and visibility that the rubric gives it.
type Suite struct {
	loaded      suite.Suite
	hash        string   // of the cases and their terms
	paths       []string // as given; none for the embedded suite
	rubric      string
	sizes       compiler.Sizes
	origin      *origin
	filteredOut []string
}

// SuiteOptions adjust how a suite is loaded or written. The zero value is ready to use.
type SuiteOptions struct {
	// Rubric names a rubric file. If it is empty, a rubric.toml in a folder applies to that folder's tests.
	Rubric string
	// Edition is that of all the tests. With 0 the rubric may say, or else the tests' headers, names and spelling
	// decide; and each compiler gets the embedded suite in the edition that it reads.
	Edition compiler.Edition
	// Week is that of the tests that have no weekN folder above them.
	Week int
	// Sizes, if not nil, are given to the templates that have them. Each must be a size of some test. It is a pointer
	// so that options can be compared.
	Sizes *compiler.Sizes
}

func (o SuiteOptions) internal() suite.Options {
	return suite.Options{Rubric: o.Rubric, Edition: o.Edition, Week: o.Week, Sizes: *cmp.Or(o.Sizes, new(compiler.Sizes))}
}

// Load reads the .uir files at or beneath the paths, or with no path the embedded week 6 suite. The path "-" is one
// test on standard input.
func (o SuiteOptions) Load(ctx context.Context, paths ...string) (*Suite, error) {
	if o.Edition > compiler.SecondEdition || o.Week < 0 {
		return nil, fmt.Errorf("there is no edition %d with a week %d", o.Edition, o.Week)
	}
	loaded, err := suite.Load(ctx, paths, o.internal())
	if err != nil {
		return nil, err
	}
	return &Suite{
		loaded: *loaded, hash: suite.Hash(loaded.Cases),
		paths: slices.Clone(paths), rubric: o.Rubric, sizes: o.internal().Sizes, origin: o.originOf(paths),
	}, nil
}

// Write writes the embedded suite and its commented rubric into dir, in the options' edition or else the first, and
// returns the number of tests. It never overwrites a file.
func (o SuiteOptions) Write(ctx context.Context, dir string) (int, error) {
	return suite.WriteEmbedded(ctx, dir, o.internal(), false)
}

// WriteTemplates is like [SuiteOptions.Write], but leaves the tests' sizes as parameters.
func (o SuiteOptions) WriteTemplates(ctx context.Context, dir string) (int, error) {
	return suite.WriteEmbedded(ctx, dir, o.internal(), true)
}

// LoadSuite is [SuiteOptions.Load] with only a rubric file, which may be empty.
func LoadSuite(rubric string, paths ...string) (*Suite, error) {
	return SuiteOptions{Rubric: rubric}.Load(context.Background(), paths...)
}

// WriteSuite is [SuiteOptions.Write] in the first edition.
func WriteSuite(dir string) (int, error) { return SuiteOptions{}.Write(context.Background(), dir) }

// WriteHandout writes the tests that are not hidden into dir, with their data and their part of the rubric, and returns
// how many they are. It never overwrites a file.
func (s *Suite) WriteHandout(dir string) (int, error) {
	if s.embedded() {
		return 0, errors.New("every student has the embedded suite already")
	}
	for _, path := range s.paths {
		if inner, err := filepath.Rel(absolute(path), absolute(dir)); err == nil && filepath.IsLocal(inner) {
			return 0, fmt.Errorf("a handout in %s would become part of the suite: choose a folder outside %s", dir, path)
		}
	}
	return s.loaded.WriteVisible(dir)
}

// Names lists the tests, in the order in which they are reported.
func (s *Suite) Names() []string {
	names := make([]string, len(s.loaded.Cases))
	for i, c := range s.loaded.Cases {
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
	filtered := *s
	cases := slices.DeleteFunc(slices.Clone(s.loaded.Cases), func(c *suite.Case) bool { return !wanted.MatchString(c.Name) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("none of the %d tests of %s matches %q", len(s.loaded.Cases), s.name(), pattern)
	}
	filtered.loaded.Cases, filtered.hash, filtered.origin = cases, suite.Hash(cases), nil
	filtered.filteredOut = slices.Concat(s.filteredOut, slices.DeleteFunc(s.Names(), wanted.MatchString))
	return &filtered, nil
}

func (s *Suite) embedded() bool { return len(s.paths) == 0 }

// An origin is how a suite was loaded, so that gathering can load it again and see a changed rubric.
type origin struct {
	Path    string           `json:"path,omitempty"` // empty for the embedded suite
	Rubric  string           `json:"rubric,omitempty"`
	Edition compiler.Edition `json:"edition,omitempty"`
	Week    int              `json:"week,omitempty"`
	Sizes   compiler.Sizes   `json:"sizes,omitempty"`
}

// originOf is nil for what cannot be loaded again from another working folder.
func (o SuiteOptions) originOf(paths []string) *origin {
	if len(paths) > 1 || slices.Contains(paths, "-") {
		return nil
	}
	return &origin{absolute(cmp.Or(paths...)), absolute(o.Rubric), o.Edition, o.Week, o.internal().Sizes}
}

// originWith gives the record's origin with another rubric, if one is named. The first release kept only the suite's
// name, and not which rubric it had.
func (r *record) originWith(rubric string) *origin {
	switch {
	case rubric == "":
		return r.Origin
	case r.Origin != nil:
		from := *r.Origin
		from.Rubric = rubric
		return &from
	case r.Suite.Name == suite.EmbeddedName:
		return &origin{Rubric: rubric}
	}
	return &origin{Path: r.Suite.Name, Rubric: rubric}
}

func (o *origin) load(ctx context.Context) (*Suite, error) {
	options := SuiteOptions{o.Rubric, o.Edition, o.Week, &o.Sizes}
	if o.Path == "" {
		return options.Load(ctx)
	}
	return options.Load(ctx, o.Path)
}

// absolute leaves an empty path empty.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

func (s *Suite) name() string { return cmp.Or(strings.Join(s.paths, " "), suite.EmbeddedName) }

// Target returns the speed-up that the rubric beside a test file sets for it, or 0.
func Target(ctx context.Context, path string) (float64, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.Mode().IsRegular() { // a pipe cannot be read again
		return 0, nil
	}
	loaded, err := suite.Load(ctx, []string{path}, suite.Options{})
	if err != nil {
		return 0, err
	}
	return loaded.Cases[0].Target, nil
}
