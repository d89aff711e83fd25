//go:build linux || darwin

package jit

import (
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

func TestARecordHasTheLatestLineOfEachProgram(t *testing.T) {
	for _, c := range []struct{ record, added, want string }{
		{"", "a 1\n", "a 1\n"},
		{"a 1\nb 1\n", "a 2", "b 1\na 2\n"},
		{"a 1\nb 1\nc 1\n", "d 1\n", "b 1\nc 1\nd 1\n"},
		{"a 1\n", "b is past the limit\n", "b is past the limit\n"},
	} {
		if got := withLines(c.record, c.added, 12); got != c.want {
			t.Errorf("%q and %q: got %q, want %q", c.record, c.added, got, c.want)
		}
	}
}

func TestWinnersServeOneTargetAndRelease(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	target := compiler.Target{VectorBytes: 16, Threads: 2}
	if err := KeepWinners(target, "a 1\n"); err != nil || Winners(target) != "a 1\n" {
		t.Fatalf("got %q, %v", Winners(target), err)
	}
	if got := Winners(compiler.Target{VectorBytes: 32, Threads: 2}); got != "" {
		t.Errorf("another target has %q", got)
	}
	defer func(old func() string) { release = old }(release)
	if release = func() string { return "v99.0.0" }; Winners(target) != "" {
		t.Errorf("another release has %q", Winners(target))
	}
}
