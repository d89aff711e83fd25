package grade

import (
	"errors"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

func openCompiler(t *testing.T, command string) *Compiler {
	t.Helper()
	c, err := OpenCompiler(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestRenderGivesTheProgramAndKeepsTheEndOfStderr(t *testing.T) {
	program, err := compiler.Parse(t.Context(), "p.uir", []byte("\ufeff%a = buffer 1 dtype=i32 slot=0 # a secret\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	printed, err := openCompiler(t, `sh -c 'cat "$1"'`).Render(t.Context(), program)
	if want := "%a = buffer 1 dtype=i32 slot=0 #\n"; err != nil || string(printed) != want {
		t.Errorf("got %q, %v; want %q", printed, err, want)
	}
	_, err = openCompiler(t, `sh -c 'seq 500 >&2; echo KeyError >&2; exit 1'`).Render(t.Context(), program)
	if failed, ok := errors.AsType[*RenderError](err); !ok || !strings.HasSuffix(failed.Stderr, "500\nKeyError") {
		t.Errorf("got %v", err)
	}
}
