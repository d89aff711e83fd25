package suite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

// The embedded tests were released with no such line, and stored grades hold their hashes.
var filledNote = regexp.MustCompile(`(?m)^# filled in with .*\n`)

// fill makes plain programs of the templates among the cases, so that no compiler under test meets an expression. A
// broken template is an error, since it would otherwise pass for a test of an invalid program.
func fill(cases []*Case, sizes compiler.Sizes, embedded bool) error {
	unused := maps.Clone(sizes)
	for _, c := range cases {
		template, err := compiler.ParseTemplate(c.Path, c.Source)
		if err != nil {
			return err
		}
		if c.Source, err = template.Fill(template.Known(sizes)); err != nil {
			return err
		} else if embedded {
			c.Source = filledNote.ReplaceAll(c.Source, nil)
		}
		for _, name := range template.Names() {
			delete(unused, name)
		}
	}
	if len(unused) > 0 {
		return fmt.Errorf("no test has a size %s", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}
