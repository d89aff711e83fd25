// Package syntax turns the text of a program into statements with positions. It knows how names, literals and lists
// are spelt, and nothing of what the ops mean.
package syntax

import (
	"bytes"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/runenames"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Decode returns a file's text as UTF-8 with no byte order mark and with \n ending each line. Bytes that are not UTF-8
// pass through, since they do no harm in a comment.
func Decode(raw []byte) ([]byte, error) {
	starts := func(mark string) bool { return bytes.HasPrefix(raw, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return nil, errors.New("the file is UTF-32; save it as UTF-8")
	case starts("\xff\xfe"), starts("\xfe\xff"):
		if len(raw)%2 != 0 {
			return nil, errors.New("the file is UTF-16, but ends in the middle of a character")
		}
		var err error
		if raw, err = encoding.UTF16(encoding.LittleEndian, encoding.ExpectBOM).NewDecoder().Bytes(raw); err != nil {
			return nil, err
		}
	case len(raw) >= 4 && (raw[0] == 0) != (raw[1] == 0) && (raw[0] == 0) == (raw[2] == 0) && (raw[1] == 0) == (raw[3] == 0):
		return nil, errors.New("the file looks like UTF-16 with no byte order mark; save it as UTF-8")
	}
	text := bytes.TrimLeft(raw, "\ufeff")
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text, nil
}

// strayCharacter names a character that no statement may hold. Most come from word processors and web pages, and
// cannot be told from the right one by eye.
func strayCharacter(pos ir.Pos, rest string) *ir.Error {
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case r == utf8.RuneError && size == 1:
		return ir.Errorf(pos, "the byte 0x%02x is not UTF-8 text", rest[0]).WithHint("save the file as UTF-8")
	case r == '\ufeff':
		return ir.Errorf(pos, "a byte order mark (%U) in the middle of the file", r).WithHint("delete it")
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
