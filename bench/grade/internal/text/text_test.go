package text

import (
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("Zoë O'Neil 李"), "Zoë O'Neil 李"},
		{Line("\x1b[2Ja\nb\r\a"), `\x1b[2Ja\nb\r\a`},
		{Line("\u009b\u202e\xff"), `\u009b\u202e\xff`},
		{Block("a\r\n\tb\x1b\n\n"), "a\n    b\\x1b"},
		{Cell("=1+1"), "'=1+1"},
		{Cell("  @SUM(A1)"), "'  @SUM(A1)"},
		{Cell("\t=1"), `\t=1`},
		{Cell("a;-1"), "a;'-1"},
		{Cell("anne-marie"), "anne-marie"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestBlockKeepsBothEnds(t *testing.T) {
	got := Block("first\n" + strings.Repeat(strings.Repeat("x", 5000)+"\n", 998) + "last\n")
	if !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "\nlast") ||
		!strings.Contains(got, "... 960 more lines ...") || len(got) > 13000 {
		t.Errorf("got %d bytes:\n%s", len(got), got)
	}
}

func TestJoinersStayWhereTheySpell(t *testing.T) {
	if got := Line("ی\u200cر a\u200cb"); got != "ی\u200cر a\\u200cb" {
		t.Errorf("got %q", got)
	}
}
