package suite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/compiler"
)

// A variant is a template at other sizes, as a hidden test of its own.
type variant struct {
	sizes compiler.Sizes
	terms rubric.Terms
}

func (v variant) name(of *Case) string { return of.Name + "@" + v.sizes.String() }

// The embedded tests were released with no such line, and stored grades hold their hashes.
var filledNote = regexp.MustCompile(`(?m)^# filled in with .*\n`)

// fill makes plain programs of the templates among the cases, so that no compiler under test meets an expression, and
// puts its variants after each. A broken template is an error, since it would otherwise pass for a test of an invalid program.
func fill(cases []*Case, sizes compiler.Sizes, embedded bool) (filled []*Case, err error) {
	unused := maps.Clone(sizes)
	for _, c := range cases {
		template, err := compiler.ParseTemplate(c.Path, c.Source)
		if err != nil {
			return nil, err
		}
		if c.Source, err = template.Fill(template.Known(sizes)); err != nil {
			return nil, err
		} else if embedded {
			c.Source = filledNote.ReplaceAll(c.Source, nil)
		}
		filled = append(filled, c)
		for _, v := range c.variants {
			other, err := v.fill(c, template, template.Known(sizes))
			if err != nil {
				return nil, fmt.Errorf("the rubric's variant %s: %w", v.name(c), err)
			} else if !slices.ContainsFunc(filled, func(earlier *Case) bool { return earlier.Name == other.Name }) {
				filled = append(filled, other)
			}
		}
		for _, name := range template.Names() {
			delete(unused, name)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no test has a size %s", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return filled, nil
}

func (v variant) fill(of *Case, template *compiler.Template, common compiler.Sizes) (_ *Case, err error) {
	sizes := compiler.Sizes{}
	maps.Copy(sizes, common)
	maps.Copy(sizes, v.sizes)
	c := *of
	c.Name, c.Terms, c.data = v.name(of), v.terms, map[string][]byte{}
	c.Source, err = template.Fill(sizes)
	return &c, err
}
