package suite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/compiler"
)

// A Case is one test file.
type Case struct {
	Name    string // with slashes, and no extension
	Path    string // just a file name for an embedded test
	Source  []byte
	Edition compiler.Edition // of the source
	Week    int              // 0 if it is not known
	SHA256  string           // of all that decides the right answer, apart from the name
	rubric.Terms
	Misaimed bool // the rubric means to time it, but it has no kernel

	variants []variant
	data     map[string][]byte // by relative path
}

// A test of an invalid program needs its data files too, so they are found in the text rather than by the parser.
var localURL = map[compiler.Edition]*regexp.Regexp{
	compiler.FirstEdition:  regexp.MustCompile(`\burl=([\w./-]+)(\s|#|$)`),
	compiler.SecondEdition: regexp.MustCompile(`\burl=([\w./-]+)([\s#%\[\]]|$)`),
}

func readCase(files fs.FS, root, name string) (*Case, error) {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	return newCase(root, name, source), nil
}

func newCase(root, name string, source []byte) *Case {
	return &Case{
		Name:   strings.TrimSuffix(name, path.Ext(name)),
		Path:   filepath.Join(root, name),
		Source: source,
		Terms:  rubric.Usual,
		data:   map[string][]byte{},
	}
}

// settle gives the case its edition, and then reads its data files and hashes it.
func (c *Case) settle(edition compiler.Edition) {
	c.Edition = edition
	code, _ := compiler.DecodeText(editText(c.Source, c.blankComments)) // text that cannot be decoded names no file
	for _, match := range localURL[edition].FindAllSubmatch(code, -1) {
		if contents, ok := readInside(filepath.Dir(c.Path), string(match[1])); ok {
			c.data[string(match[1])] = contents
		}
	}
	sum := sha256.New()
	sum.Write(c.Source)
	for _, file := range slices.Sorted(maps.Keys(c.data)) {
		fmt.Fprintf(sum, "\x00%s %x", file, sha256.Sum256(c.data[file]))
	}
	// Stored records hold first-edition hashes without this. Week 1 is the only week with a language of its own.
	if edition != compiler.FirstEdition {
		fmt.Fprintf(sum, "\x00edition %d, week 1 %t", edition, c.Week == 1)
	}
	if c.Misaimed || c.NoOptimizePragmas || c.NoTargetAttributes {
		fmt.Fprint(sum, "\x00rubric ", c.Misaimed, c.NoOptimizePragmas, c.NoTargetAttributes)
	}
	c.SHA256 = fmt.Sprintf("%x", sum.Sum(nil))
}

// readInside reads a regular file beneath folder. Any other makes the program invalid, and so does its absence.
func readInside(folder, name string) ([]byte, bool) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, false
	}
	defer root.Close()
	if info, err := fs.Stat(root.FS(), name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	contents, err := root.ReadFile(name)
	return contents, err == nil
}

// Parse loads the test's program, in the full language of its edition.
func (c *Case) Parse(ctx context.Context) (*compiler.Program, error) {
	return compiler.ParseOptions{Edition: c.Edition}.Parse(ctx, c.Path, c.Source)
}
