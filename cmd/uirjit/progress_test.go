package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestProgressGivesWayToOutput(t *testing.T) {
	var screen strings.Builder
	p := &progress{terminal: &screen, started: time.Now().Add(-time.Hour)}
	p.describe("inputs: %s", "ties")
	p.draw()
	fmt.Fprintln(erasingWriter{&screen, p}, "a result")
	p.draw()
	p.end()
	p.draw()
	parts := strings.Split(screen.String(), eraseLine)
	isProgress := func(part string) bool {
		return strings.HasPrefix(part, "[1h") && strings.HasSuffix(part, "] inputs: ties")
	}
	if len(parts) != 5 || !isProgress(parts[1]) || parts[2] != "a result\n" || !isProgress(parts[3]) || parts[4] != "" {
		t.Errorf("the screen got %q", parts)
	}
}
