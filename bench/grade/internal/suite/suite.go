// Package suite finds test files and their rubric, and hands a test to a compiler without giving its answer away.
package suite

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
)

// EmbeddedName is what reports call the suite that is built in.
const EmbeddedName = "week6"

const (
	rubricName = "rubric.toml"
	extension  = ".uir"
)

//go:embed week6
var embedded embed.FS

func week6() fs.FS {
	files, _ := fs.Sub(embedded, EmbeddedName) // fails only on a malformed name
	return files
}

// Load reads the tests in the given files and folders, or with no path the embedded ones. A folder's tests are named
// by their place in it, and with several paths by the path too. rubricFile, if not empty, replaces the rubrics found
// beside the tests.
func Load(paths []string, rubricFile string) ([]*Case, error) {
	var cases []*Case
	if len(paths) == 0 {
		var err error
		if cases, err = loadFolder(week6(), "", rubricFile == ""); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, root := range paths {
		found, err := loadPath(root, rubricFile == "")
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if len(paths) > 1 {
				c.Name = strings.TrimSuffix(filepath.ToSlash(c.Path), extension)
			}
			if !seen[c.Name] {
				cases, seen[c.Name] = append(cases, c), true
			}
		}
	}
	if rubricFile == "" {
		return cases, nil
	}
	source, err := os.ReadFile(rubricFile)
	if err != nil {
		return nil, err
	}
	return cases, applyRubric(rubricFile, source, cases, true)
}

func loadPath(root string, withRubric bool) ([]*Case, error) {
	if root == "-" {
		source, err := io.ReadAll(os.Stdin)
		return []*Case{newCase(".", "stdin", source)}, err
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return loadFolder(os.DirFS(root), root, withRubric)
	}
	folder := filepath.Dir(root)
	c, err := readCase(os.DirFS(folder), folder, filepath.Base(root))
	if err != nil || !withRubric {
		return []*Case{c}, err
	}
	return []*Case{c}, findRubric(os.DirFS(folder), folder, []*Case{c}, false)
}

// loadFolder reads every test in files, which is the folder root on disk, or embedded if root is empty.
func loadFolder(files fs.FS, root string, withRubric bool) ([]*Case, error) {
	var cases []*Case
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch dotted := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case dotted && entry.IsDir():
			return fs.SkipDir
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
	case !withRubric:
		return cases, nil
	}
	return cases, findRubric(files, root, cases, true)
}

// findRubric applies the folder's rubric, if it has one. To overlook a rubric would publish hidden tests, so the
// names that Windows editors give it count too.
func findRubric(files fs.FS, root string, cases []*Case, whole bool) error {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return fmt.Errorf("%s: %w", root, err)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return strings.TrimSuffix(strings.ToLower(entry.Name()), ".txt") != rubricName
	})
	if len(entries) == 0 {
		return nil
	} else if len(entries) > 1 {
		return fmt.Errorf("%s has two rubrics, %s and %s: remove one", root, entries[0].Name(), entries[1].Name())
	}
	source, err := fs.ReadFile(files, entries[0].Name())
	if err != nil {
		return fmt.Errorf("%s: %w", root, err)
	}
	return applyRubric(filepath.Join(root, entries[0].Name()), source, cases, whole)
}

// applyRubric sets each case's terms. If the cases are the whole suite, all the rubric's names must be among them.
func applyRubric(file string, source []byte, cases []*Case, whole bool) error {
	r, err := rubric.Parse(file, source)
	if err != nil {
		return err
	}
	names := make([]string, len(cases))
	for i, c := range cases {
		names[i], c.Terms = c.Name, r.Terms(c.Name)
	}
	if !whole {
		return nil
	}
	return r.Check(names)
}

// Hash identifies a suite: its tests, their data and their terms.
func Hash(cases []*Case) string {
	sum := sha256.New()
	for _, c := range cases {
		fmt.Fprintf(sum, "%q %s %g %g %t\n", c.Name, c.SHA256, c.Weight, c.Target, c.Hidden)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// WriteEmbedded writes the embedded suite into dir and returns how many tests it has. If that would overwrite a
// file with other contents, it writes nothing.
func WriteEmbedded(dir string) (tests int, err error) {
	entries, err := fs.ReadDir(week6(), ".")
	if err != nil {
		return 0, err
	}
	missing := map[string][]byte{}
	for _, entry := range entries {
		ours, err := fs.ReadFile(week6(), entry.Name())
		if err != nil {
			return 0, err
		}
		file := filepath.Join(dir, entry.Name())
		if theirs, err := os.ReadFile(file); errors.Is(err, fs.ErrNotExist) {
			missing[file] = ours
		} else if err != nil || !slices.Equal(ours, theirs) {
			return 0, cmp.Or(err, fmt.Errorf("%s exists and differs from the embedded file: move it, or choose another folder", file))
		}
	}
	return len(entries) - 1, writeFiles(missing) // all but the rubric
}

func writeFiles(files map[string][]byte) error {
	for file, contents := range files {
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, contents, 0o666); err != nil {
			return err
		}
	}
	return nil
}
