// Package rubric reads the TOML file that says how a suite's tests count, and how its submissions are run.
package rubric

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/uirjit/uirjit/bench/grade/internal/tomlfile"
	"github.com/uirjit/uirjit/compiler"
)

const version = 1

// Course is what a rubric says of the whole suite. Any field may be zero.
type Course struct {
	Edition compiler.Edition `toml:"edition,omitzero"`
	Build   string           `toml:"build,omitempty"`
	Run     string           `toml:"run,omitempty"`
}

var courseKeys = []string{"version", "edition", "build", "run"}

// Heading writes the start of a rubric.
func (c Course) Heading() string {
	settings, _ := toml.Marshal(c) // a number and two strings always can be
	return fmt.Sprintf("version = %d\n%s", version, settings)
}

// A Rubric is a list of settings in file order. The zero Rubric makes every test worth 1 point.
type Rubric struct {
	Course

	file    string
	entries []entry
}

// An entry is one key of a table, or the table itself.
type entry struct {
	pattern  string
	key      string
	apply    func(*Terms) // may be nil
	variants []compiler.Sizes
}

// Parse reads a rubric. The file's name is for messages.
func Parse(file string, source []byte) (Rubric, error) {
	r := Rubric{file: file}
	if err := tomlfile.Walk(file, source, r.set); err != nil {
		return Rubric{}, err
	}
	return r, nil
}

func (r *Rubric) set(key []string, value tomlfile.Value) (err error) {
	e := entry{pattern: "*", key: key[len(key)-1]}
	switch {
	case len(key) == 1 && slices.Contains(sharedKeys, e.key):
		e.apply, err = readTerm(e.key, value)
		r.entries = slices.Insert(r.entries, 0, e) // any table overrules it
		return err
	case len(key) == 1 && e.key != "tests":
		return r.Course.set(e.key, value)
	case len(key) < 3 && !value.IsTable():
		return fmt.Errorf("%s must be a table: write [tests.NAME], and its settings on the lines below", toml.Key(key))
	case len(key) == 1:
		return nil
	case len(key) == 2:
		e.key = ""
	case value.IsTable():
		return fmt.Errorf(`a name with a dot needs quotes: [tests."%s"]`, strings.Join(key[1:], "."))
	case slices.Contains(courseKeys, e.key):
		return fmt.Errorf("%s is for the whole suite: put it above the first [tests.NAME]", e.key)
	case e.key == "variants":
		e.variants, err = readVariants(value)
	default:
		e.apply, err = readTerm(e.key, value)
	}
	e.pattern = key[1]
	r.entries = append(r.entries, e)
	return err
}

func (c *Course) set(name string, value tomlfile.Value) (err error) {
	switch name {
	case "version":
		if value.Number() != version {
			return fmt.Errorf("this uirjit reads rubrics of version %d, not %v", version, value)
		}
	case "edition":
		edition := value.Number()
		if edition != 1 && edition != 2 {
			return fmt.Errorf("edition must be 1 or 2, not %v", value)
		}
		c.Edition = compiler.Edition(edition)
	case "build":
		c.Build, err = value.Text(name)
	case "run":
		c.Run, err = value.Text(name)
	default:
		suggestion := tomlfile.Suggest(name, slices.Concat(courseKeys, sharedKeys, []string{"tests"})...)
		return fmt.Errorf("unknown key %q%s (a test's settings go under [tests.NAME])", name, suggestion)
	}
	return err
}

// Terms gives the terms of a test that goes by any of the names. Where several tables match it, the later one wins.
func (r Rubric) Terms(names ...string) Terms {
	terms := Usual
	for _, e := range r.entries {
		if e.apply != nil && slices.ContainsFunc(names, e.matches) {
			e.apply(&terms)
		}
	}
	return terms
}

// Variants lists the other sizes at which a test is also given, hidden.
func (r Rubric) Variants(test string) []compiler.Sizes { return r.last("variants", test).variants }

// TargetTable gives the name of the table that sets a test's target, or "".
func (r Rubric) TargetTable(test string) string {
	if e := r.last("target", test); e.key != "" {
		return e.name()
	}
	return ""
}

func (r Rubric) last(key, test string) entry {
	for _, e := range slices.Backward(r.entries) {
		if e.key == key && e.matches(test) {
			return e
		}
	}
	return entry{}
}

// Check reports a table that matches none of the tests: a misspelt name would silently change grades.
func (r Rubric) Check(tests []string) error {
	for _, e := range r.entries {
		if !slices.ContainsFunc(tests, e.matches) {
			return fmt.Errorf("%s: the suite has no test or folder that matches %q%s", r.file, e.pattern, tomlfile.Suggest(e.pattern, tests...))
		}
	}
	return nil
}

func (e entry) name() string { return plain(e.pattern) }

func (e entry) matches(test string) bool { return Matches(e.pattern, test) }

func plain(pattern string) string { return strings.TrimSuffix(path.Clean(pattern), ".uir") }

// Matches reports whether a pattern names a test, or a folder that holds it.
func Matches(pattern, test string) bool {
	pattern = plain(pattern)
	for name := test; name != "." && name != "/"; name = path.Dir(name) {
		if matched, _ := path.Match(pattern, name); matched || name == pattern {
			return true
		}
	}
	return false
}
