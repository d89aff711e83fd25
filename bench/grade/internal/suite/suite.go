// Package suite finds test files and their rubric, and hands a test to a compiler without giving its answer away.
package suite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/compiler"
)

const (
	rubricName = "rubric.toml"
	extension  = ".uir"
)

// Options adjust [Load].
type Options struct {
	Rubric  string           // a file that replaces the rubrics found beside the tests
	Edition compiler.Edition // 0 leaves it to the rubric, and then to the tests
	Week    int              // of the tests that no weekN folder holds
	Sizes   compiler.Sizes   // for the templates that have them
}

// A Suite is a list of cases of one edition.
type Suite struct {
	Cases         []*Case
	rubric.Course        // its Edition is 0 for the embedded suite, if nothing chose one
	Note          string // how the edition was chosen, if the user should know
	Overlooked    string // says that a rubric in a subfolder does not apply; usually empty
}

type loader struct {
	Options
	rubricEditions map[compiler.Edition]string // a rubric file that names each
	build, run     string
	overlooked     string
}

func newLoader(options Options) *loader {
	return &loader{Options: options, rubricEditions: map[compiler.Edition]string{}}
}

// Load reads the tests in the given files and folders, or with no path the embedded ones. A folder's tests are named
// by their place in it, and with several paths by the path too.
func Load(ctx context.Context, paths []string, options Options) (*Suite, error) {
	l := newLoader(options)
	cases, err := l.loadAll(paths)
	if err != nil {
		return nil, err
	}
	if cases, err = fill(cases, options.Sizes, len(paths) == 0); err != nil {
		return nil, err
	}
	s := &Suite{Cases: cases, Course: rubric.Course{Edition: options.Edition, Build: l.build, Run: l.run}, Overlooked: l.overlooked}
	if s.Edition == 0 && len(l.rubricEditions) > 1 {
		return nil, fmt.Errorf("the suite mixes two editions: %s names the first, and %s the second. Run them apart",
			l.rubricEditions[compiler.FirstEdition], l.rubricEditions[compiler.SecondEdition])
	}
	for edition := range l.rubricEditions {
		s.Edition = cmp.Or(s.Edition, edition)
	}
	if len(paths) == 0 {
		for _, c := range cases {
			c.settle(compiler.FirstEdition)
		}
		return s, nil
	}
	for _, c := range cases {
		c.Week = cmp.Or(c.Week, options.Week)
	}
	if s.Edition == 0 {
		if s.Edition, s.Note, err = detectEdition(ctx, cases); err != nil {
			return nil, err
		}
	}
	for _, c := range cases {
		c.settle(s.Edition)
	}
	return s, nil
}

func (l *loader) loadAll(paths []string) (cases []*Case, err error) {
	if len(paths) == 0 {
		if cases, err = l.loadFolder(week6(), ""); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, root := range paths {
		found, err := l.loadPath(root)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if len(paths) > 1 {
				c.Name = strings.TrimSuffix(filepath.ToSlash(c.Path), extension)
			}
			if root != "-" {
				c.Week = weekOf(c.Path)
			}
			if !seen[c.Name] {
				cases, seen[c.Name] = append(cases, c), true
			}
		}
	}
	if l.Rubric == "" {
		return cases, nil
	}
	source, err := os.ReadFile(l.Rubric)
	if err != nil {
		return nil, err
	}
	return cases, l.applyRubric(l.Rubric, source, cases, true)
}

func (l *loader) loadPath(root string) ([]*Case, error) {
	if root == "-" {
		source, err := io.ReadAll(os.Stdin)
		return []*Case{newCase(".", "stdin", source)}, err
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return l.loadFolder(os.DirFS(root), root)
	}
	folder := filepath.Dir(root)
	c, err := readCase(os.DirFS(folder), folder, filepath.Base(root))
	if err != nil || l.Rubric != "" {
		return []*Case{c}, err
	}
	return []*Case{c}, l.findRubric(os.DirFS(folder), folder, []*Case{c}, false)
}

// loadFolder reads every test in files, which is the folder root on disk, or embedded if root is empty.
func (l *loader) loadFolder(files fs.FS, root string) ([]*Case, error) {
	var cases []*Case
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch dotted := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case dotted && entry.IsDir():
			return fs.SkipDir
		case l.Rubric == "" && path.Dir(name) != "." && isRubric(entry):
			l.overlooked = fmt.Sprintf("%s does not apply, since only the rubric at the top of %s does", filepath.Join(root, name), root)
			return nil
		case dotted || entry.IsDir() || !strings.EqualFold(path.Ext(name), extension):
			return nil
		}
		c, err := readCase(files, root, name)
		cases = append(cases, c)
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", root, err)
	case len(cases) == 0:
		return nil, fmt.Errorf("%s holds no %s file", root, extension)
	case l.Rubric != "":
		return cases, nil
	}
	return cases, l.findRubric(files, root, cases, true)
}

// Hash identifies a suite: its tests, their data and their terms.
func Hash(cases []*Case) string {
	sum := sha256.New()
	for _, c := range cases {
		fmt.Fprintf(sum, "%q %s %g %g %t\n", c.Name, c.SHA256, c.Weight, c.Target, c.Hidden)
		if c.SpeedShare != rubric.Usual.SpeedShare || c.Reveal != "" { // stored records hold hashes without these
			fmt.Fprintf(sum, "%g %s\n", c.SpeedShare, c.Reveal)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
