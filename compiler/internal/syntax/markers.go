package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
)

var expectHeader = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*expect[ \t]*:`)

// Marked returns the edition whose spellings the text has, or nil if it has none of either's. A text with both is valid
// in neither, and goes to the edition that has more of them, whose messages will help the most.
func Marked(text string) *edition.Edition {
	if strings.Contains(text, "expect") && expectHeader.MatchString(text) { // the pattern is slow on a long text
		return edition.First // a test of an invalid program may wear the other edition's marker on purpose
	}
	first, second := 0, 0
	var start, last lexeme // of the statement so far
	for l := newLexer(text); ; {
		now := l.next()
		if now.kind == endOfText {
			break
		}
		switch {
		case marksFirst(last, now):
			first++
		case marksSecond(start, last, now):
			second++
		}
		if last = now; now.kind == definition {
			start = now
		}
	}
	switch {
	case second > first:
		return edition.Second
	case first > 0:
		return edition.First
	}
	return nil
}

func marksFirst(last, now lexeme) bool {
	if now.kind != word {
		return false
	}
	key, _, isAttribute := strings.Cut(now.Text, "=")
	return isAttribute && slices.Contains([]string{"shape", "order", "pads", "data"}, key) ||
		last.kind == definition && now.Text == "const" || last.kind == word && last.Text == "param" && isDigits(now.Text)
}

func marksSecond(start, last, now lexeme) bool {
	switch {
	case start.kind != definition:
		return false
	case now.kind == definition:
		return now.Pos.Line == last.Pos.Line
	case now.Pos.Line > start.Pos.Line && last.Pos.Line == start.Pos.Line:
		return true
	case now.kind == openBracket:
		return last.kind != word || !strings.HasSuffix(last.Text, "=")
	case now.kind == word && (strings.HasPrefix(now.Text, "addrspace=") || strings.HasPrefix(now.Text, "0x")):
		return true
	}
	return last.kind == definition && (now.kind == reference || now.looksLikeLiteral())
}
