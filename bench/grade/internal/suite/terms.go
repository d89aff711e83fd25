package suite

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/compiler"
)

// To overlook a rubric would publish hidden tests, so the names that Windows editors give it count too.
func isRubric(entry fs.DirEntry) bool {
	return strings.TrimSuffix(strings.ToLower(entry.Name()), ".txt") == rubricName
}

// findRubric applies the folder's rubric, if it has one.
func (l *loader) findRubric(files fs.FS, root string, cases []*Case, whole bool) error {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return fmt.Errorf("%s: %w", root, err)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !isRubric(entry) })
	if len(entries) == 0 {
		return nil
	} else if len(entries) > 1 {
		return fmt.Errorf("%s has two rubrics, %s and %s: remove one", root, entries[0].Name(), entries[1].Name())
	}
	source, err := fs.ReadFile(files, entries[0].Name())
	if err != nil {
		return fmt.Errorf("%s: %w", root, err)
	}
	return l.applyRubric(filepath.Join(root, entries[0].Name()), source, cases, whole)
}

// applyRubric sets each case's terms. If the cases are the whole suite, all the rubric's names must be among them.
func (l *loader) applyRubric(file string, source []byte, cases []*Case, whole bool) error {
	r, err := rubric.Parse(file, source)
	if err == nil {
		err = l.adopt(file, r.Course)
	}
	if err != nil {
		return err
	}
	var names []string
	for _, c := range cases {
		names, c.Terms = append(names, c.Name), r.Terms(c.Name)
		for _, sizes := range r.Variants(c.Name) {
			v := variant{sizes: sizes}
			v.terms = r.Terms(c.Name, v.name(c))
			v.terms.Hidden = true
			names, c.variants = append(names, v.name(c)), append(c.variants, v)
		}
	}
	markMisaimed(r, cases, whole)
	if !whole {
		return nil
	}
	return r.Check(names)
}

// adopt takes what a rubric says of the whole suite, unless another has said otherwise.
func (l *loader) adopt(file string, course rubric.Course) error {
	if course.Edition != 0 {
		l.rubricEditions[course.Edition] = file
	}
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	if differ(l.build, course.Build) || differ(l.run, course.Run) {
		return fmt.Errorf("%s has another build or run command than the suite's other rubric: run them apart", file)
	}
	l.build, l.run = cmp.Or(l.build, course.Build), cmp.Or(l.run, course.Run)
	return nil
}

// markMisaimed finds the targets that were meant for a test that has no kernel. A pattern may take in other kinds of
// test beside some that it times, but not one that asks nothing, which has lost its header.
func markMisaimed(r rubric.Rubric, cases []*Case, whole bool) {
	timing, untimed := map[string]bool{}, map[*Case]compiler.Headers{}
	for _, c := range cases {
		if c.Target == 0 {
			continue
		}
		if headers, _ := compiler.ReadHeaders(c.Source); headers.Render {
			timing[r.TargetTable(c.Name)] = true
		} else {
			untimed[c] = headers
		}
	}
	for c, headers := range untimed {
		text, _ := compiler.DecodeText(c.Source)
		asksNothing := headers.Expect == "" && !headers.Simplify && c.NamedOutcome() == compiler.Match && !bytes.Contains(text, []byte("assert"))
		table := r.TargetTable(c.Name)
		c.Misaimed = table == c.Name || whole && !timing[table] || asksNothing
	}
}
