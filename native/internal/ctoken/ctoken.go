// Package ctoken splits preprocessed C into tokens. It takes any bytes.
package ctoken

import (
	"slices"
	"strconv"
	"strings"
)

// Token is a token, with where the line markers put it.
type Token struct {
	Text   string
	File   string
	Line   int
	System bool // from a system header
	Offset int  // in the text
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// IsWord reports whether a token is a name or a keyword.
func IsWord(text string) bool {
	return isWordByte(text[0]) && !isDigit(text[0]) && !strings.ContainsAny(text, `"'`)
}

var digraphs = map[string]string{"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#"}

// Split splits C into tokens. It follows line markers, and drops pragmas and comments.
func Split(file, text string) []Token {
	tokens, _ := split(file, text)
	return tokens
}

// Pragmas returns each pragma's line as one token.
func Pragmas(file, text string) []Token {
	_, pragmas := split(file, text)
	return pragmas
}

func split(file, text string) (tokens, pragmas []Token) {
	next := Token{File: file, Line: 1}
	for lineStart := true; text != ""; {
		size := tokenSize(text)
		switch c := text[0]; {
		case c == '\n':
			next.Line++
			lineStart = true
		case c <= ' ' || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*"):
			next.Line += strings.Count(text[:size], "\n")
		case c == '#' && lineStart && next.follow(firstLine(text)):
			next.Text = firstLine(text)
			if size = len(next.Text); strings.HasPrefix(strings.TrimSpace(next.Text[1:]), "pragma") {
				pragmas = append(pragmas, next)
			}
		default:
			if next.Text = text[:size]; size == 2 && digraphs[next.Text] != "" {
				next.Text = digraphs[next.Text]
			}
			tokens = append(tokens, next)
			lineStart = false
		}
		text, next.Offset = text[size:], next.Offset+size
	}
	return tokens, pragmas
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// follow reports whether the line is a directive that a preprocessor leaves in its output, and moves t to where a
// line marker points.
func (t *Token) follow(directive string) bool {
	word, rest, _ := strings.Cut(strings.TrimSpace(directive[1:]), " ")
	line, err := strconv.Atoi(word)
	if err != nil {
		return word == "pragma" || word == "ident"
	}
	t.Line = line - 1 // its own newline is still to come
	if strings.HasPrefix(rest, `"`) {
		quoted := rest[:quotedSize(rest)]
		if t.File, err = strconv.Unquote(quoted); err != nil {
			t.File = quoted
		}
		t.System = slices.Contains(strings.Fields(rest[len(quoted):]), "3")
	}
	return true
}

var longPunctuators = strings.Fields("... <<= >>= -> ++ -- << >> <= >= == != && || *= /= %= += -= &= ^= |= <: :> <% %> %:")

// tokenSize returns the length of the token, comment or space that text starts with.
func tokenSize(text string) int {
	switch c := text[0]; {
	case c <= ' ':
		return 1
	case c == '"' || c == '\'':
		return quotedSize(text)
	case isWordByte(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return wordSize(text)
	case strings.HasPrefix(text, "//"):
		return len(firstLine(text))
	case strings.HasPrefix(text, "/*"):
		comment, _, _ := strings.Cut(text[2:], "*/")
		return min(len(comment)+4, len(text))
	}
	for _, punctuator := range longPunctuators {
		if strings.HasPrefix(text, punctuator) {
			return len(punctuator)
		}
	}
	if startsUniversalName(text) {
		return wordSize(text)
	}
	return 1
}

// startsUniversalName recognizes how gcc spells an accented letter in a name.
func startsUniversalName(text string) bool {
	return strings.HasPrefix(text, `\u`) || strings.HasPrefix(text, `\U`)
}

// wordSize measures a name, a number, or a literal with a prefix such as L.
func wordSize(text string) int {
	number := isDigit(text[0]) || text[0] == '.'
	size := 1
	for ; size < len(text); size++ {
		c := text[size]
		exponentSign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[size-1]) >= 0
		if !isWordByte(c) && !(number && (c == '.' || exponentSign)) && !startsUniversalName(text[size:]) {
			break
		}
	}
	if size < len(text) && (text[size] == '"' || text[size] == '\'') && slices.Contains([]string{"L", "u", "U", "u8"}, text[:size]) {
		size += quotedSize(text[size:])
	}
	return size
}

func quotedSize(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}
