// Package text keeps what a student wrote, a name or a compiler's output, from acting on whatever shows it.
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out as escapes whatever could move a cursor, reorder the display or end the line.
func Line(s string) string {
	var out strings.Builder
	for previous := rune(0); len(s) > 0; {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case unicode.IsGraphic(r), unicode.Is(unicode.Join_Control, r) && previous > unicode.MaxLatin1: // as in Persian names
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		s, previous = s[size:], r
	}
	return out.String()
}

// What Block keeps: enough for a stack trace, and little enough to store for every test of every student.
const (
	maxLines     = 40
	maxLineRunes = 300
)

// Block is [Line] for several lines. It shortens long lines, and drops the middle of a long text: a C compiler puts
// the cause first, and Python puts it last.
func Block(s string) string {
	lines := strings.Split(strings.TrimRight(s, " \t\r\n"), "\n")
	if extra := len(lines) - maxLines; extra > 1 {
		lines[maxLines/2] = fmt.Sprintf("... %d more lines ...", extra)
		lines = append(lines[:maxLines/2+1], lines[maxLines/2+extra:]...)
	}
	for i, line := range lines {
		lines[i] = Short(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// Short is [Line] with a bound on the length.
func Short(s string) string {
	short := fmt.Sprintf("%.*s", maxLineRunes, s)
	if len(short) < len(s) {
		short += "..."
	}
	return Line(short)
}

// Spreadsheets in many locales split a row at semicolons, so a cell may begin after one too.
var formula = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@＝＋－＠])`)

// Cell is [Line] for a spreadsheet: an apostrophe goes before what would be taken for a formula.
func Cell(s string) string {
	return formula.ReplaceAllString(Line(s), "$1'$2")
}
