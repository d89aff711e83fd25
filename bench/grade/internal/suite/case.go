package suite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/compiler"
)

// NeutralName is what every test is called when a compiler sees it.
const NeutralName = "case.uir"

// A Case is one test file.
type Case struct {
	Name   string // with slashes, and no extension
	Path   string // just a file name for an embedded test
	Source []byte
	SHA256 string // of the source and the data files
	rubric.Terms

	data map[string][]byte // by relative path
}

// A test of an invalid program needs its data files too, so they are found in the text rather than by the parser.
var (
	localURL  = regexp.MustCompile(`\burl=([\w./-]+)(\s|#|$)`)
	remoteURL = regexp.MustCompile(`\burl=https://[^\s#]*`)
	digest    = regexp.MustCompile(`\bsha256=([0-9a-f]{64})`)
)

func readCase(files fs.FS, root, name string) (*Case, error) {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	return newCase(root, name, source), nil
}

func newCase(root, name string, source []byte) *Case {
	c := &Case{
		Name:   strings.TrimSuffix(name, path.Ext(name)),
		Path:   filepath.Join(root, name),
		Source: source,
		Terms:  rubric.Terms{Weight: 1},
		data:   map[string][]byte{},
	}
	code, _ := compiler.DecodeText(blankComments(source)) // text that cannot be decoded names no file
	for _, match := range localURL.FindAllSubmatch(code, -1) {
		if contents, ok := readInside(filepath.Dir(c.Path), string(match[1])); ok {
			c.data[string(match[1])] = contents
		}
	}
	sum := sha256.New()
	sum.Write(source)
	for _, file := range slices.Sorted(maps.Keys(c.data)) {
		fmt.Fprintf(sum, "\x00%s %x", file, sha256.Sum256(c.data[file]))
	}
	c.SHA256 = fmt.Sprintf("%x", sum.Sum(nil))
	return c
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

// Parse loads the test's program.
func (c *Case) Parse(ctx context.Context) (*compiler.Program, error) {
	return compiler.Parse(ctx, c.Path, c.Source)
}

// A Handout is the files that a compiler gets for a test, by relative path.
type Handout map[string][]byte

// Handout gives the test under NeutralName, without its comments, and its data files. program is the parsed test,
// or nil if it is invalid.
func (c *Case) Handout(program *compiler.Program) (Handout, error) {
	files := Handout(maps.Clone(c.data))
	files[NeutralName] = blankComments(c.Source)
	code, _ := compiler.DecodeText(files[NeutralName])
	if program == nil || !remoteURL.Match(code) {
		return files, nil
	}
	// A confined compiler has no network, so what was fetched goes beside the test, named by its hash.
	initial, err := program.Initial()
	if err != nil {
		return nil, err
	}
	var local []byte
	for line := range bytes.Lines(code) {
		if match := digest.FindSubmatch(line); match != nil && remoteURL.Match(line) {
			name := string(match[1])
			line = remoteURL.ReplaceAllLiteral(line, []byte("url="+name))
			for _, data := range initial {
				if fmt.Sprintf("%x", sha256.Sum256(data.Bytes)) == name {
					files[name] = data.Bytes
				}
			}
		}
		local = append(local, line...)
	}
	files[NeutralName] = local
	return files, nil
}

// Write puts the files in dir and returns the path of the test.
func (h Handout) Write(dir string) (string, error) {
	files := map[string][]byte{}
	for name, contents := range h {
		files[filepath.Join(dir, name)] = contents
	}
	return filepath.Join(dir, NeutralName), writeFiles(files)
}

// blankComments leaves only the # of each comment: spaces in its place would give a header away by its length. The
// encoding and the line ends stay, and so do bytes that are not UTF-8, since a test may be about any of those.
func blankComments(source []byte) []byte {
	next := utf8.DecodeRune
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(source) >= 2 && order.Uint16(source) == '\ufeff' {
			next = func(rest []byte) (rune, int) {
				if len(rest) < 2 {
					return utf8.RuneError, 1
				}
				return rune(order.Uint16(rest)), 2
			}
		}
	}
	blanked := make([]byte, 0, len(source))
	for inComment := false; len(source) > 0; {
		r, size := next(source)
		if !inComment || r == '\n' || r == '\r' || r == utf8.RuneError && size == 1 {
			blanked = append(blanked, source[:size]...)
		}
		inComment = r == '#' || inComment && r != '\n' && r != '\r'
		source = source[size:]
	}
	return blanked
}
