// Package adjust reads the file in which a teacher overrides scores, takes off penalties and leaves notes.
package adjust

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/tomlfile"
)

const version = 1

// Template is the file as it starts out.
const Template = `# Overrides, late penalties and notes. Grading reads this file, and never changes it.
# After an edit, "uirjit grade --out" with this folder brings every output up to date.
version = 1

# late_penalty = 10       # percent off each submission that the platform marked late

# [students."NAME"]       # a submission's name; with a roster, also a student's name, ID or email
# tests.matmul = 1.0      # the score of one test
# penalty = 25            # percent off the total, in place of late_penalty
# score = 14.5            # the total, whatever else applies
# note = "Regraded."      # the student sees it
`

// An Adjustment is what applies to one student. A nil number is one that is not set.
type Adjustment struct {
	Score   *float64
	Penalty *float64 // percent
	Tests   map[string]float64
	Note    string
}

// A File is all the adjustments. The zero File changes nothing.
type File struct {
	latePenalty *float64
	students    map[string]*Adjustment
	used        map[string]bool
}

// Parse reads the file. Its name is for messages.
func Parse(file string, source []byte) (File, error) {
	f := File{students: map[string]*Adjustment{}, used: map[string]bool{}}
	return f, tomlfile.Walk(file, source, f.set)
}

var studentKeys = []string{"score", "penalty", "note", "tests"}

func (f *File) set(key []string, value tomlfile.Value) error {
	switch name := key[0]; {
	case name == "version":
		if value.Number() != version {
			return fmt.Errorf("this uirjit reads adjustments of version %d, not %v", version, value)
		}
		return nil
	case name == "late_penalty":
		return setPenalty(&f.latePenalty, name, value)
	case name != "students":
		return fmt.Errorf(`unknown key %q%s (a student's settings go under [students."NAME"])`, name, tomlfile.Suggest(name, "version", "late_penalty", "students"))
	case len(key) < 3 && !value.IsTable():
		return fmt.Errorf(`%s must be a table: write [students."NAME"], and its settings on the lines below`, strings.Join(key, "."))
	case len(key) == 1:
		return nil
	case f.students[key[1]] == nil:
		f.students[key[1]] = &Adjustment{Tests: map[string]float64{}}
	}
	if len(key) == 2 {
		return nil
	}
	return f.students[key[1]].set(key[2:], value)
}

func (a *Adjustment) set(key []string, value tomlfile.Value) (err error) {
	const mostPoints = 1e9
	switch name := key[0]; {
	case name == "tests" && len(key) == 1 && value.IsTable():
	case name == "tests" && len(key) == 2 && !value.IsTable():
		a.Tests[key[1]], err = value.Between("a test's score", 0, mostPoints)
	case name == "tests":
		err = errors.New(`write tests."NAME" = SCORE`)
	case value.IsTable():
		err = errors.New(`a name with a dot needs quotes, as in [students."first.last"]`)
	case name == "score":
		a.Score = new(float64)
		*a.Score, err = value.Between(name, 0, mostPoints)
	case name == "penalty":
		err = setPenalty(&a.Penalty, name, value)
	case name == "note":
		a.Note, err = value.Text(name)
	case name == "late_penalty":
		err = errors.New("late_penalty is for the whole class: put it above the first student, or write penalty")
	default:
		err = fmt.Errorf("unknown key %q%s (a student has %s)", name, tomlfile.Suggest(name, studentKeys...), strings.Join(studentKeys, ", "))
	}
	return err
}

func setPenalty(penalty **float64, name string, value tomlfile.Value) error {
	percent, err := value.Between(name, 0, 100)
	if *penalty = &percent; 0 < percent && percent < 1 {
		return fmt.Errorf("%s is in percent, so %g would take off almost nothing: write %g, if you mean that", name, percent, 100*percent)
	}
	return err
}

// For gives the adjustment of a student who goes by the names. Where tables differ, that of the earlier name wins.
func (f File) For(late bool, names ...string) Adjustment {
	merged := Adjustment{Tests: map[string]float64{}}
	for _, name := range slices.Backward(names) {
		if a := f.students[name]; a != nil && name != "" {
			merged.Score, merged.Penalty, merged.Note = cmp.Or(a.Score, merged.Score), cmp.Or(a.Penalty, merged.Penalty), cmp.Or(a.Note, merged.Note)
			maps.Copy(merged.Tests, a.Tests)
			f.used[name] = true
		}
	}
	if late {
		merged.Penalty = cmp.Or(merged.Penalty, f.latePenalty)
	}
	return merged
}

// Unused lists the names that For has not been asked about.
func (f File) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.students)), func(name string) bool { return f.used[name] })
}
