package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

var (
	expectHeader = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*expect[ \t]*:`)
	cudaHeader   = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*cuda[ \t]*(\r?$|:|(check|speed)[ \t]*:)`)
)

// Marked returns the edition whose spellings the text has, or nil if it has none of either's. A text with both is valid
// in neither, and goes to the edition that has more of them, whose messages will help the most.
func Marked(text string) *edition.Edition {
	if expectHeader.MatchString(text) {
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

// laterWeekWords are what only weeks 8 to 10 of the course have.
var laterWeekWords = []string{"axis=global", "axis=local", "axis=warp", "dtype=i8", "mma"}

// LaterWeekWord returns an error at the first thing in the text that only weeks 8 to 10 have, if there is one.
func LaterWeekWord(text string) *ir.Error {
	l := newLexer(text)
	for now := l.next(); now.kind != endOfText; now = l.next() {
		if now.kind == word && slices.Contains(laterWeekWords, now.Text) {
			return laterWeek(now.Pos, now.Text)
		}
	}
	return nil
}

// CUDAHeader returns an error at the header that asks for a GPU kernel, if the text has one.
func CUDAHeader(text string) *ir.Error {
	match := cudaHeader.FindStringIndex(text)
	if match == nil {
		return nil
	}
	return laterWeek(ir.Pos{Line: int32(1 + strings.Count(text[:match[0]], "\n")), Col: 1}, "the header # cuda")
}

func laterWeek(pos ir.Pos, what string) *ir.Error {
	return ir.Errorf(pos, "%s belongs to weeks 8 to 10 of the course, which are not supported yet", what).
		WithHint("uirjit runs weeks 1 to 7, on the CPU")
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
