//go:build linux || darwin

package cache

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a fresh cache and a stand-in compiler, whose object is its source and which logs each run.
type fixture struct {
	*testing.T
	*Cache
	cc *toolchain.Compiler
}

const copyingCompiler = `echo >> "$0.log"; for output; do :; done; cat > "$output"`

func newFixture(t *testing.T, compilerScript string) fixture {
	t.Setenv(dirSetting, filepath.Join(t.TempDir(), "cache"))
	cache, err := Open()
	must(t, err)
	cc := &toolchain.Compiler{Path: filepath.Join(t.TempDir(), "cc")}
	must(t, os.WriteFile(cc.Path, []byte("#!/bin/sh\n"+compilerScript+"\n"), 0o700))
	return fixture{t, cache, cc}
}

func (f fixture) try(source string) (Object, error) {
	recipe := Recipe{Compiler: f.cc, Source: source}
	return f.Get(f.Context(), recipe.Key(), recipe)
}

func (f fixture) get(source string) Object {
	f.Helper()
	object, err := f.try(source)
	must(f.T, err)
	contents, err := os.ReadFile(object.Path)
	must(f.T, err)
	if !bytes.HasPrefix(contents, []byte(source)) {
		f.Fatalf("the object of %.20q holds %.20q", source, contents)
	}
	return object
}

func (f fixture) compilerRuns() int {
	log, _ := os.ReadFile(f.cc.Path + ".log")
	return len(log)
}

func wantAdvice(t *testing.T, err error, dir string) {
	t.Helper()
	_, ok := errors.AsType[*toolchain.EnvironmentError](err)
	if !ok || !strings.Contains(err.Error(), dir) || !strings.Contains(err.Error(), dirSetting) {
		t.Errorf("got %v, want an EnvironmentError that names %s and %s", err, dir, dirSetting)
	}
}

func TestAHitStartsNoCompiler(t *testing.T) {
	f := newFixture(t, copyingCompiler)
	if first, second := f.get("a"), f.get("a"); !reflect.DeepEqual(first, second) || first.BuildTime <= 0 || f.compilerRuns() != 1 {
		t.Errorf("got %v, then %v, in %d runs of the compiler", first, second, f.compilerRuns())
	}
}

func TestEveryIngredientIsInTheKey(t *testing.T) {
	cc := &toolchain.Compiler{Path: "/bin/sh"}
	seen := map[Key]string{}
	for name, key := range map[string]Key{
		"nothing":        Recipe{Compiler: cc, Source: "a", Flags: []string{"-O2", "-g"}}.keyOn("zen3"),
		"source":         Recipe{Compiler: cc, Source: "b", Flags: []string{"-O2", "-g"}}.keyOn("zen3"),
		"flags":          Recipe{Compiler: cc, Source: "a", Flags: []string{"-O3", "-g"}}.keyOn("zen3"),
		"split of flags": Recipe{Compiler: cc, Source: "a", Flags: []string{"-O2 -g"}}.keyOn("zen3"),
		"units":          Recipe{Compiler: cc, Source: "a", Flags: []string{"-O2", "-g"}, Units: []string{"bc"}}.keyOn("zen3"),
		"split of units": Recipe{Compiler: cc, Source: "a", Flags: []string{"-O2", "-g"}, Units: []string{"b", "c"}}.keyOn("zen3"),
		"link flags":     Recipe{Compiler: cc, Source: "a", Flags: []string{"-O2"}, LinkFlags: []string{"-g"}}.keyOn("zen3"),
		"CPU":            Recipe{Compiler: cc, Source: "a", Flags: []string{"-O2", "-g"}}.keyOn("zen5"),
		"compiler":       Recipe{Compiler: &toolchain.Compiler{Path: "/bin/cat"}, Source: "a", Flags: []string{"-O2", "-g"}}.keyOn("zen3"),
	} {
		if other, clash := seen[key]; clash {
			t.Errorf("changing %s gives the same key as changing %s", name, other)
		}
		seen[key] = name
	}
}

func TestADamagedObjectIsRebuilt(t *testing.T) {
	f := newFixture(t, copyingCompiler)
	source := strings.Repeat("sound ", 20)
	another, err := os.ReadFile(f.get("another").Path)
	must(t, err)
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":      func([]byte) []byte { return nil },
		"truncated":    func(b []byte) []byte { return b[:len(b)/2] },
		"extended":     func(b []byte) []byte { return append(b, 0) },
		"code altered": func(b []byte) []byte { b[3] ^= 1; return b },
		"seal altered": func(b []byte) []byte { b[len(b)-sealBytes] ^= 1; return b },
		"swapped":      func([]byte) []byte { return another },
	} {
		path := f.get(source).Path
		contents, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, damage(contents), 0o600))
		before := f.compilerRuns()
		if f.get(source); f.compilerRuns() != before+1 {
			t.Errorf("an object that was %s was trusted", name)
		}
	}
}

func TestTheLeastRecentlyUsedObjectsGo(t *testing.T) {
	const objectBytes = 2*ledgerUnit - sealBytes
	t.Setenv(limitSetting, "64KiB")
	f := newFixture(t, copyingCompiler)
	source := func(i int) string { return fmt.Sprintf("%*d", objectBytes, i) }
	favourite := f.get(source(0))
	for i := 1; i <= 30; i++ {
		past := time.Now().Add(-time.Hour)
		must(t, os.Chtimes(f.get(source(i)).Path, past, past.Add(time.Duration(i)*time.Second)))
		must(t, os.Chtimes(favourite.Path, past, past))
		f.get(source(0))
		if count, size, err := f.Usage(); err != nil || size > f.Limit || count < min(i, 5) {
			t.Fatalf("after %d objects the cache holds %d in %d bytes, %v", i, count, size, err)
		}
	}
	if f.compilerRuns() != 31 {
		t.Errorf("%d runs of the compiler, want 31: the object in constant use was evicted", f.compilerRuns())
	}
}

func TestClearLeavesOtherFilesAlone(t *testing.T) {
	f := newFixture(t, copyingCompiler)
	f.get("a")
	must(t, os.Mkdir(f.downloadsDir(), 0o700))
	download := filepath.Join(f.downloadsDir(), strings.Repeat("5a", 32))
	must(t, os.WriteFile(download, nil, 0o600))
	if count, _, _ := f.Usage(); count != 2 {
		t.Errorf("counted %d files, want an object and a download", count)
	}
	theirs := []string{filepath.Join(f.downloadsDir(), "x.npy"), filepath.Join(f.Dir, "notes.txt"), filepath.Join(f.objectsDir(), "mine.so")}
	for _, path := range theirs {
		must(t, os.WriteFile(path, nil, 0o600))
	}
	must(t, f.Clear())
	if count, size, err := f.Usage(); count != 0 || size != 0 || err != nil {
		t.Errorf("%d objects in %d bytes are left, %v", count, size, err)
	}
	for _, path := range theirs {
		_, err := os.Stat(path)
		must(t, err)
	}
}

func TestAbandonedWorkIsSweptAndLiveWorkIsNot(t *testing.T) {
	f := newFixture(t, copyingCompiler)
	abandoned, err := f.newWorkDir()
	must(t, err)
	live, err := f.newWorkDir()
	must(t, err)
	must(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	f.get("a")
	if left, _ := filepath.Glob(filepath.Join(f.workDirs(), "*")); len(left) != 1 || left[0] != live {
		t.Errorf("left %q, want only %s", left, live)
	}
}

func TestAFullDiskNamesTheFolderAndTheSetting(t *testing.T) {
	f := newFixture(t, `echo "ld: final link failed: No space left on device" >&2; exit 1`)
	_, err := f.try("a")
	wantAdvice(t, err, f.Dir)
}

func TestTheCacheIsPrivate(t *testing.T) {
	f := newFixture(t, copyingCompiler)
	check := func(paths ...string) {
		t.Helper()
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s is open to others: %v, %v", path, info, err)
			}
		}
	}
	check(f.Dir, f.objectsDir(), f.get("a").Path)

	must(t, os.Chmod(f.Dir, 0o777))
	must(t, os.Chmod(f.objectsDir(), 0o777))
	_, err := Open()
	must(t, err)
	check(f.Dir, f.objectsDir())
}

func TestAFolderThatIsNotOursIsRefused(t *testing.T) {
	f := newFixture(t, copyingCompiler)
	if os.Geteuid() == 0 {
		must(t, os.Chown(f.get("a").Path, 65534, -1))
		if f.get("a"); f.compilerRuns() != 2 {
			t.Error("another user's object was trusted")
		}
		for _, dir := range []string{f.Dir, f.objectsDir()} {
			must(t, os.Chown(dir, 65534, -1))
			_, err := Open()
			wantAdvice(t, err, f.Dir)
			must(t, os.Chown(dir, 0, -1))
		}
	}
	must(t, os.RemoveAll(f.objectsDir()))
	must(t, os.Symlink(t.TempDir(), f.objectsDir()))
	_, err := Open()
	wantAdvice(t, err, f.Dir)
}

func TestWithoutAUsableHomeTheCacheIsInTheTemporaryFolder(t *testing.T) {
	base := t.TempDir()
	missing, file, readOnly := filepath.Join(base, "missing"), filepath.Join(base, "file"), filepath.Join(base, "read-only")
	must(t, os.WriteFile(file, nil, 0o600))
	homes := []string{"", missing, file}
	if os.Geteuid() != 0 {
		must(t, os.Mkdir(readOnly, 0o500))
		homes = append(homes, readOnly)
	}
	t.Setenv(dirSetting, "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", base)
	for _, home := range homes {
		t.Setenv("HOME", home)
		if cache, err := Open(); err != nil || cache.Dir != filepath.Join(base, fmt.Sprint("uirjit-", os.Getuid())) {
			t.Errorf("HOME=%q: got %v, %v", home, cache, err)
		}
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("the missing home was created")
	}

	t.Setenv(dirSetting, filepath.Join(file, "cache"))
	_, err := Open()
	wantAdvice(t, err, file) // a folder that was asked for is never replaced silently
}
