package syntax

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/runenames"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Decode returns a file's text as UTF-8 with no byte order mark and with \n ending each line. A lone \r ends one too,
// except in free-form text. Bytes that are not UTF-8 pass through, since they do no harm in a comment.
func Decode(e *edition.Edition, raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), raw)
	text = bytes.ReplaceAll(bytes.TrimLeft(text, "\ufeff"), []byte("\r\n"), []byte("\n"))
	if !e.FreeForm {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, err
}

func isStray(r rune) bool { return r > '~' || r < ' ' && r != '\t' }

// strayCharacter names a character that no statement may hold. Most come from word processors and web pages, and
// cannot be told from the right one by eye.
func strayCharacter(pos ir.Pos, rest string) *ir.Error {
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case r == utf8.RuneError && size == 1:
		return ir.Errorf(pos, "the byte 0x%02x is not UTF-8 text", rest[0]).WithHint("save the file as UTF-8")
	case r == '\ufeff':
		return ir.Errorf(pos, "a byte order mark (%U) in the middle of the file", r).WithHint("delete it")
	case r == 0:
		return ir.Errorf(pos, "a NUL byte cannot appear in a statement").
			WithHint("UTF-32 has those, and so has UTF-16 with no byte order mark; save the file as UTF-8")
	case unicode.IsControl(r):
		return ir.Errorf(pos, "the control character %U cannot appear in a statement", r).WithHint("delete it")
	}
	name := strings.ToLower(runenames.Name(r))
	if name == "" {
		name = "an unknown character"
	}
	err := ir.Errorf(pos, "%s (%U) cannot appear in a statement", name, r)
	switch {
	case r == '\u2212', unicode.Is(unicode.Pd, r):
		return ir.Errorf(pos, "a typographic minus: %s", err.Cause).WithHint("write the ASCII - instead")
	case unicode.IsSpace(r):
		return err.WithHint("write a plain space instead")
	case unicode.Is(unicode.Cf, r):
		return err.WithHint("it is invisible; delete it")
	}
	return err.WithHint("outside comments a program is ASCII, and names hold only A-Z, a-z, 0-9 and _")
}

// SwallowedLine returns an error at a lone CR in a comment of free-form text, if anything follows it in that comment.
// Many editors show what follows as a line of its own.
func SwallowedLine(text string) *ir.Error {
	var number int32
	for line := range strings.Lines(text) {
		number++
		code, comment, _ := strings.Cut(line, "#")
		if at := strings.IndexByte(strings.TrimRight(comment, separators), '\r'); at >= 0 {
			return ir.Errorf(ir.Pos{Line: number, Col: int32(len(code) + at + 2)}, "this comment runs on past a carriage return").
				WithHint("in the second edition only a line feed ends a comment: save the file with LF or CRLF line ends")
		}
	}
	return nil
}
