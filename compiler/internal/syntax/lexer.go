package syntax

import (
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// kind is a kind of lexeme.
type kind uint8

const (
	endOfText  kind = iota
	definition      // %name and its =; the text is the name
	reference
	word
	openBracket
	closeBracket
)

type lexeme struct {
	kind
	Token
}

// lexer cuts free-form text into lexemes. It refuses nothing, so it can also look for markers in a text of any edition.
type lexer struct {
	text          string
	at, lineStart int
	line          int32
}

func newLexer(text string) *lexer { return &lexer{text: text, line: 1} }

const separators = " \t\r\n"

func isSeparator(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func (l *lexer) take(wanted func(byte) bool) {
	for ; l.at < len(l.text) && wanted(l.text[l.at]); l.at++ {
		if l.text[l.at] == '\n' {
			l.line, l.lineStart = l.line+1, l.at+1
		}
	}
}

func (l *lexer) next() lexeme {
	for l.take(isSeparator); strings.HasPrefix(l.text[l.at:], "#"); l.take(isSeparator) {
		l.take(func(c byte) bool { return c != '\n' })
	}
	start, pos := l.at, ir.Pos{Line: l.line, Col: int32(l.at - l.lineStart + 1)}
	found := word
	switch rest := l.text[l.at:]; {
	case rest == "":
		found = endOfText
	case rest[0] == '[':
		found, l.at = openBracket, l.at+1
	case rest[0] == ']':
		found, l.at = closeBracket, l.at+1
	case rest[0] == '%':
		found, l.at = reference, l.at+1
		l.take(isNameByte)
		if name := l.text[start+1 : l.at]; name != "" && strings.HasPrefix(strings.TrimLeft(l.text[l.at:], separators), "=") {
			l.take(isSeparator)
			l.at++
			return lexeme{definition, Token{name, pos}}
		}
	case strings.HasPrefix(rest, "url=https://"):
		l.take(func(c byte) bool { return !isSeparator(c) })
	default:
		l.take(func(c byte) bool { return !isSeparator(c) && c != '[' && c != ']' && c != '#' && c != '%' })
	}
	return lexeme{found, Token{l.text[start:l.at], pos}}
}
