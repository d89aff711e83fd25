package profile

import (
	"fmt"
	"strings"
	"testing"
)

func TestLoopsAreFound(t *testing.T) {
	const text = `void f(float *x) {
		for (;;) if (*x) while (*x) s += 1; else do { t = t * 2; u = 1; } while (*x);
		do { x[0] = 1; } while (0);
		for (int i = 0; i < 2; i++) next: { float v = 1; v += 2; x[i] = v; }
	}`
	var got []string
	for _, l := range Read(text, text).loops {
		got = append(got, fmt.Sprint(l.line, " ", l.depth, " ", l.accumulators, " ", l.assignsElements, " ", l.text))
	}
	want := "2 0 2 false for (;;)|2 1 1 false while (*x)|2 1 1 false do|4 0 0 true for (int i = 0; i < 2; i++) next: { float v = 1; v +=..."
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestEachLineHasOneLoop(t *testing.T) {
	const text = "a; for (b;;) for (c;;) d;for (e;;) { f; } g;"
	lined, loopOfLine := Read(text, text).lined()
	var got string
	for i, line := range strings.Split(lined, "\n") {
		if line = strings.TrimSpace(line); line != "" && loopOfLine[i+1] != nil {
			got += fmt.Sprint(loopOfLine[i+1].id, ": ", line, "|")
		}
	}
	if want := "0: for (b;;)|1: for (c;;) d;|2: for (e;;) { f; }|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
