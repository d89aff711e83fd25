//go:build linux || darwin

package jit

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
)

const negation = "%b = buffer 64 dtype=f32 slot=0\n%x = load %b\n%y = neg %x\n%s = store %b %y\n%done = after %b %s\n"

func TestARenderingIsReusedOnlyWhileAllThatWentIntoItHolds(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("UIRJIT_CACHE", cache)
	t.Setenv("UIRJIT_CHECK_PASSES", "")
	stored := 0
	rendered := func(what string, fresh bool, edition compiler.Edition, text string, plan compiler.Plan, target *compiler.Target) rendering {
		t.Helper()
		program, err := compiler.ParseOptions{Edition: edition}.Parse(t.Context(), "test.uir", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		r, err := render(program, plan, target)
		if fresh {
			stored++
		}
		if records, _ := filepath.Glob(filepath.Join(cache, "objects", "*.record")); err != nil || len(records) != stored {
			t.Errorf("%s: got %d records and %v, want %d", what, len(records), err, stored)
		}
		return r
	}
	first := rendered("the first", true, 1, negation, compiler.Auto, &compiler.Target{Threads: 2})
	// Only the cache could give the very same time.
	if again := rendered("the same", false, 1, negation, compiler.Auto, &compiler.Target{Threads: 2}); !reflect.DeepEqual(again, first) {
		t.Errorf("got %+v, and then %+v", first, again)
	}
	rendered("another text", true, 1, negation+"# more\n", compiler.Auto, &compiler.Target{Threads: 2})
	rendered("another edition", true, 2, negation, compiler.Auto, &compiler.Target{Threads: 2})
	rendered("another plan", true, 1, negation, compiler.Fused, &compiler.Target{Threads: 2})
	rendered("another target", true, 1, negation, compiler.Auto, &compiler.Target{Threads: 3})
	rendered("plain C", true, 1, negation, compiler.Auto, nil)
	t.Setenv("UIRJIT_CHECK_PASSES", "1")
	rendered("checked passes", true, 1, negation, compiler.Auto, nil)

	defer func(build string) { executable = build }(executable)
	executable += " upgraded"
	rendered("another build", true, 1, negation, compiler.Auto, &compiler.Target{Threads: 2})
	executable = ""
	rendered("an unknown build", false, 1, negation, compiler.Auto, &compiler.Target{Threads: 5})
}

func TestAReplacedFileHasAnotherIdentityWhateverItsSizeAndTime(t *testing.T) {
	path, next := filepath.Join(t.TempDir(), "uirjit"), filepath.Join(t.TempDir(), "uirjit")
	for _, name := range []string{path, next} {
		if err := errors.Join(os.WriteFile(name, []byte("build"), 0o700), os.Chtimes(name, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
	}
	before := fileIdentity(path)
	if err := os.Rename(next, path); err != nil {
		t.Fatal(err)
	}
	if after := fileIdentity(path); before == "" || after == before || executable == "" {
		t.Errorf("got %q and then %q, and %q for this test", before, after, executable)
	}
}
