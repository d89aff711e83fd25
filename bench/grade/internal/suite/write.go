package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
)

// WriteVisible writes the tests that are not hidden into dir, with their data and a rubric that has only their terms,
// and returns how many they are.
func (s *Suite) WriteVisible(dir string) (tests int, err error) {
	if s.Overlooked != "" {
		return 0, fmt.Errorf("%s, and so its hidden tests would be handed out: name its folder, or merge the rubrics", s.Overlooked)
	}
	files := map[string][]byte{rubricName: []byte(s.Heading())}
	for _, c := range s.Cases {
		if c.Hidden {
			continue
		}
		name := c.Name
		if c.Week != 0 && weekOf(filepath.Join("/", name)) != c.Week { // its week came from a folder above the suite
			name = fmt.Sprintf("week%d/%s", c.Week, name)
		}
		files[name+extension] = c.Source
		for file, contents := range c.data {
			files[path.Join(path.Dir(name), file)] = contents
		}
		files[rubricName] = append(files[rubricName], c.Table(name)...)
		tests++
	}
	if tests == 0 {
		return 0, errors.New("every test is hidden, so there is nothing to hand out")
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if _, ours := files[name]; !ours && strings.EqualFold(path.Ext(name), extension) {
			return fmt.Errorf("%s is no visible test, and would be handed out too: move it, or choose another folder", filepath.Join(dir, name))
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return tests, writeNew(dir, files)
}

// writeNew writes nothing if that would overwrite a file with other contents. It leaves no part of a file, so after a
// failure it can be tried again.
func writeNew(dir string, files map[string][]byte) error {
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(dir, name)
		if theirs, err := os.ReadFile(file); !errors.Is(err, fs.ErrNotExist) && (err != nil || !same(name, files[name], theirs)) {
			return cmp.Or(err, fmt.Errorf("%s exists and differs from the file to write: move it, or choose another folder", file))
		} else if err != nil {
			missing = append(missing, name)
		}
	}
	for _, name := range missing {
		if err := atomicfile.Write(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

var commentLine = regexp.MustCompile(`(?m)^#.*\n`)

// same overlooks a rubric's comments, which differ from one release to the next.
func same(name string, ours, theirs []byte) bool {
	if name == rubricName {
		ours, theirs = commentLine.ReplaceAll(ours, nil), commentLine.ReplaceAll(theirs, nil)
	}
	return bytes.Equal(ours, theirs)
}
