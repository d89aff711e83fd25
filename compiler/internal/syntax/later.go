package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

var cudaHeader = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*cuda[ \t]*(\r?$|:|(check|speed)[ \t]*:)`)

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
	if !strings.Contains(text, "cuda") {
		return nil // the pattern is slow on a long text
	}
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
