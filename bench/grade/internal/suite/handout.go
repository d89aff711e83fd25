package suite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"

	"github.com/uirjit/uirjit/compiler"
)

// NeutralName is what every test is called when a compiler sees it.
const NeutralName = "case.uir"

// A Handout is the files that a compiler gets for a test, by relative path.
type Handout map[string][]byte

// Handout gives the test under NeutralName, without the text of its comments, and its data files. program is the parsed
// test, or nil if it is invalid.
func (c *Case) Handout(program *compiler.Program) (Handout, error) {
	files := Handout(maps.Clone(c.data))
	var err error
	files[NeutralName] = editText(c.Source, func(text []byte) []byte {
		if text = c.blankComments(text); program != nil && bytes.Contains(text, []byte(remotePrefix)) {
			text, err = files.localize(text, program)
		}
		return text
	})
	return files, err
}

// HandoutOf is the handout of a program that is part of no suite.
func HandoutOf(program *compiler.Program) (Handout, error) {
	path, text := program.Source()
	c := newCase(filepath.Dir(path), filepath.Base(path), []byte(text))
	c.settle(program.Edition())
	return c.Handout(program)
}

// RespelledHandout is the handout of an embedded test in the second edition.
func (c *Case) RespelledHandout(ctx context.Context) (Handout, error) {
	source, err := respell(ctx, c.Path, c.Source)
	if err != nil {
		return nil, err
	}
	respelled := *c
	respelled.Source, respelled.Edition = source, compiler.SecondEdition
	return respelled.Handout(nil)
}

// editText applies an edit of UTF-8 text to a file and keeps the file's encoding, which may be what a test is about.
// Bytes that are not UTF-8 reach the edit as they are.
func editText(source []byte, edit func([]byte) []byte) []byte {
	for order, mark := range map[utf.Endianness]string{utf.LittleEndian: "\xff\xfe", utf.BigEndian: "\xfe\xff"} {
		if bytes.HasPrefix(source, []byte(mark)) {
			// These two replace what they cannot convert, and so never fail.
			encoding := utf.UTF16(order, utf.UseBOM)
			text, _ := encoding.NewDecoder().Bytes(source)
			edited, _ := encoding.NewEncoder().Bytes(edit(text))
			return edited
		}
	}
	return edit(source)
}

const remotePrefix = "url=https://"

// In the second edition an https address may hold a #, and only LF ends a comment. But blanking stops at whatever else
// a compiler might take for the end of a line, so that the text after it still catches a compiler that does.
var (
	firstEditionComment  = regexp.MustCompile(`#[^\n\r]*`)
	secondEditionComment = regexp.MustCompile(`(?:^|[\s\[\]])` + remotePrefix + `\S*|#[^\n\r\v\f\x1c-\x1e\x{85}\x{2028}\x{2029}]*`)
)

// From nearBudget bytes on, the exact size of a week 1 test may be what it tests: the budget is 4,096.
const nearBudget = 4000

// blankComments leaves only the # of each comment, since spaces in its place would give a header away by its length.
// It keeps what a test may be about: bytes that are not UTF-8, and in the second edition control codes, the presence
// of a character beyond ASCII, and a size near or past week 1's budget.
func (c *Case) blankComments(text []byte) []byte {
	second := c.Edition == compiler.SecondEdition
	keepSize := second && c.Week == 1 && len(c.Source) >= nearBudget
	comments := firstEditionComment
	if second {
		comments = secondEditionComment
	}
	return comments.ReplaceAllFunc(text, func(comment []byte) []byte {
		if comment[0] != '#' {
			return comment
		}
		blanked, beyondASCII := []byte("#"), false
		for rest := comment[1:]; len(rest) > 0; {
			r, size := utf8.DecodeRune(rest)
			switch {
			case r == utf8.RuneError && size == 1, second && !unicode.IsGraphic(r) && r != '\t':
				blanked = append(blanked, rest[:size]...)
			case keepSize, second && size > 1 && !beyondASCII:
				blanked, beyondASCII = append(blanked, placeholders[size]...), size > 1
			}
			rest = rest[size:]
		}
		return blanked
	})
}

// placeholders has a meaningless character of each size in UTF-8.
var placeholders = [...]string{1: " ", 2: "·", 3: "•", 4: "🞄"}

// statementPart matches the start of a statement, and the two attributes of a fetched buffer. An address is matched
// whole, since it may hold what looks like one of the others.
var statementPart = regexp.MustCompile(`%\w+\s*=|` + remotePrefix + `\S*|\bsha256=[0-9a-f]{64}`)

// localize adds each fetched file to the handout, named by its hash, and has the text name that copy, because a confined
// compiler has no network.
func (h Handout) localize(text []byte, program *compiler.Program) ([]byte, error) {
	initial, err := program.Initial()
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for _, data := range initial {
		contents[fmt.Sprintf("%x", sha256.Sum256(data.Bytes))] = data.Bytes
	}
	var local []byte
	var address []int
	var digest string
	copied := 0
	for _, span := range statementPart.FindAllIndex(text, -1) {
		switch part := string(text[span[0]:span[1]]); {
		case strings.HasPrefix(part, "%"):
			address, digest = nil, ""
		case strings.HasPrefix(part, remotePrefix):
			address = span
		default:
			digest = strings.TrimPrefix(part, "sha256=")
		}
		if data, fetched := contents[digest]; fetched && address != nil {
			h[digest] = data
			local = fmt.Appendf(local, "%surl=%s", text[copied:address[0]], digest)
			copied, address = address[1], nil
		}
	}
	return append(local, text[copied:]...), nil
}

// Write puts the files in dir and returns the path of the test.
func (h Handout) Write(dir string) (string, error) {
	for name, contents := range h {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(file, contents, 0o666); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, NeutralName), nil
}
