// Package rubric reads the TOML file that gives a suite's weights, targets and hidden tests.
package rubric

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/uirjit/uirjit/compiler"
)

const version = 1

// Terms say how one test counts.
type Terms struct {
	Weight float64
	Target float64 // the speed-up that earns full marks, or 0 for none
	Hidden bool
}

// A Rubric is a list of settings in file order. The zero Rubric makes every test worth 1 point.
type Rubric struct {
	Edition compiler.Edition // of the suite; 0 if the rubric does not say

	file    string
	entries []entry
}

type entry struct {
	pattern string
	apply   func(*Terms)
}

// Parse reads a rubric. The file's name is for messages.
func Parse(file string, source []byte) (Rubric, error) {
	source, err := compiler.DecodeText(source)
	if err != nil {
		return Rubric{}, fmt.Errorf("%s: %w", file, err)
	}
	r := Rubric{file: file}
	err = r.parse(string(source))
	if failure, ok := errors.AsType[toml.ParseError](err); ok {
		return Rubric{}, explain(file, string(source), failure)
	} else if err != nil {
		return Rubric{}, fmt.Errorf("%s: %w", file, err)
	}
	return r, nil
}

// A table is left undecoded, since only then can the decoder put a line number on an error of ours.
type table = map[string]toml.Primitive

// A reader takes one TOML value.
type reader func(value any) error

func (r reader) UnmarshalTOML(value any) error { return r(value) }

func (r *Rubric) parse(source string) error {
	var root table
	meta, err := toml.Decode(source, &root)
	if err != nil {
		return err
	}
	for _, key := range meta.Keys() {
		// Walk down from the root: a dotted key has no entry of its own for the tables that it passes through.
		parent := root
		for depth, name := range key {
			value := parent[name]
			read := reader(func(v any) error {
				apply, err := r.setting(key[:depth+1], v)
				if apply != nil {
					r.entries = append(r.entries, entry{key[1], apply})
				}
				return err
			})
			if err := meta.PrimitiveDecode(value, &read); err != nil {
				return err
			}
			if parent = nil; depth+1 < len(key) {
				if err := meta.PrimitiveDecode(value, &parent); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// setting checks one key and its value. For the keys that name a test, it returns their effect on that test.
func (r *Rubric) setting(key toml.Key, value any) (func(*Terms), error) {
	_, isTable := value.(map[string]any)
	switch name := key[len(key)-1]; {
	case len(key) == 1 && name == "version":
		if number(value) != version {
			return nil, fmt.Errorf("this uirjit reads rubrics of version %d, not %#v", version, value)
		}
		return nil, nil
	case len(key) == 1 && name == "edition":
		edition := number(value)
		if edition != 1 && edition != 2 {
			return nil, fmt.Errorf("edition must be 1 or 2, not %#v", value)
		}
		r.Edition = compiler.Edition(edition)
		return nil, nil
	case len(key) == 1 && name != "tests":
		return nil, fmt.Errorf("unknown key %q%s (settings go under [tests.NAME])", name, suggest(name, "version", "edition", "tests"))
	case len(key) < 3 && !isTable:
		return nil, fmt.Errorf("%s must be a table: write [tests.NAME], and its settings on the lines below", key)
	case len(key) == 1:
		return nil, nil
	case len(key) == 2:
		return func(*Terms) {}, nil
	case isTable:
		return nil, fmt.Errorf(`a name with a dot needs quotes: [tests."%s"]`, strings.Join(key[1:], "."))
	case name == "edition":
		return nil, errors.New("edition is for the whole suite: put it above the first [tests.NAME]")
	case name == "weight":
		weight := number(value)
		if !(weight >= 0 && weight <= 1e6) {
			return nil, fmt.Errorf("weight must be a number from 0 to 1000000, not %#v", value)
		}
		return func(t *Terms) { t.Weight = weight }, nil
	case name == "target":
		target := number(value)
		if !(target > 1 && target <= 1e6) {
			return nil, fmt.Errorf("target must be a number above 1 and at most 1000000, not %#v", value)
		}
		return func(t *Terms) { t.Target = target }, nil
	case name == "hidden":
		hidden, ok := value.(bool)
		if !ok {
			return nil, fmt.Errorf("hidden must be true or false, not %#v", value)
		}
		return func(t *Terms) { t.Hidden = hidden }, nil
	default:
		return nil, fmt.Errorf("unknown key %q%s (a test has weight, target and hidden)",
			name, suggest(name, "weight", "target", "hidden"))
	}
}

// number gives NaN for a value that is no number.
func number(value any) float64 {
	switch v := value.(type) {
	case int64:
		return float64(v)
	case float64:
		return v
	}
	return math.NaN()
}

// Terms gives the terms of a test. Where several tables match it, the later one wins.
func (r Rubric) Terms(test string) Terms {
	terms := Terms{Weight: 1}
	for _, e := range r.entries {
		if e.matches(test) {
			e.apply(&terms)
		}
	}
	return terms
}

// Check reports a table that matches none of the tests: a misspelt name would silently change grades.
func (r Rubric) Check(tests []string) error {
	for _, e := range r.entries {
		if !slices.ContainsFunc(tests, e.matches) {
			return fmt.Errorf("%s: the suite has no test or folder that matches %q%s",
				r.file, e.pattern, suggest(e.pattern, tests...))
		}
	}
	return nil
}

func (e entry) matches(test string) bool {
	pattern := strings.TrimSuffix(path.Clean(e.pattern), ".uir")
	for name := test; name != "." && name != "/"; name = path.Dir(name) {
		if matched, _ := path.Match(pattern, name); matched || name == pattern {
			return true
		}
	}
	return false
}

func suggest(word string, choices ...string) string {
	best, nearest := "", 3
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); distance < nearest {
			best, nearest = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
