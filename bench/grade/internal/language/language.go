// Package language gives a confined submission the compilers and interpreters of this machine, wherever they are installed.
package language

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
)

// A Language is one whose tools are often installed in a home folder, which a submission cannot read.
type Language struct {
	program string
	// home asks the user's own program where it really is, since what PATH finds may be a version manager's shim.
	home func() string
	// parts are what a submission gets to read of that folder. The rest may hold settings and credentials.
	parts []string
}

// The languages.
var (
	Python = &Language{"python3", prefixFrom("python3", "-Ic", "import sys; print(sys.executable)"), []string{"bin", "lib", "lib64", "pyvenv.cfg"}}
	Node   = &Language{"node", prefixFrom("node", "-p", "process.execPath"), []string{"bin", "lib"}}
	Rust   = &Language{"cargo", answerOf("rustc", "--print", "sysroot"), []string{"bin", "lib", "libexec"}}
	Go     = &Language{"go", answerOf("go", "env", "GOROOT"), []string{"."}}
)

// answerOf runs one of the user's programs, once, away from any folder whose files could tell it what to run.
func answerOf(program string, arguments ...string) func() string {
	return sync.OnceValue(func() string {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, program, arguments...)
		command.Dir = string(filepath.Separator)
		if answer, err := command.Output(); err == nil {
			return strings.TrimSpace(string(answer))
		}
		return ""
	})
}

// prefixFrom is answerOf for a program that prints PREFIX/bin/NAME.
func prefixFrom(program string, arguments ...string) func() string {
	executable := answerOf(program, arguments...)
	return func() string {
		if executable() == "" {
			return ""
		}
		return prefixOf(executable())
	}
}

func prefixOf(executable string) string { return filepath.Dir(filepath.Dir(executable)) }

func (l *Language) in(prefix string) string { return filepath.Join(prefix, "bin", l.program) }

// Tools are the programs that a submission can use.
type Tools struct {
	Read []string // what it may read, besides the system's files

	confined bool
	path     []string
}

// NewTools starts from those on the user's PATH that the submission can read.
func NewTools(confined bool, allowed []string) *Tools {
	t := &Tools{Read: slices.Clone(allowed), confined: confined, path: filepath.SplitList(os.Getenv("PATH"))}
	if confined {
		t.path = append(slices.DeleteFunc(t.path, func(dir string) bool { return !t.canRead(dir) }), "/usr/bin", "/bin")
	}
	return t
}

var systemFile = regexp.MustCompile(`^/(usr|s?bin|lib\d*|opt|snap|(nix|gnu)/store)(/|$)`)

// Has reports whether a file, or a program that is named without a folder, is there for the submission.
func (t *Tools) Has(name string) bool {
	if !strings.Contains(name, "/") {
		return t.find(name) != ""
	}
	return t.canRead(name)
}

func (t *Tools) canRead(name string) bool {
	real, err := filepath.EvalSymlinks(name)
	return err == nil && (!t.confined || systemFile.MatchString(real) || slices.ContainsFunc(t.Read, func(dir string) bool {
		inner, err := filepath.Rel(dir, real)
		return err == nil && filepath.IsLocal(inner)
	}))
}

func (t *Tools) find(program string) string {
	for _, dir := range t.path {
		if file := filepath.Join(dir, program); t.canRead(file) {
			return file
		}
	}
	return ""
}

// Add makes a language work under confinement. An installation that the user allowed comes first. Otherwise a compiler
// is the user's own, which is the newer, and an interpreter is the system's, which has the system's packages.
func (t *Tools) Add(l *Language) {
	if !t.confined {
		return
	}
	for _, prefix := range t.Read {
		if _, err := os.Stat(l.in(prefix)); err == nil && !l.isShim(l.in(prefix)) {
			t.install(l, prefix)
			return
		}
	}
	found := t.find(l.program)
	if found != "" && !l.isShim(found) && (l == Python || l == Node) {
		return
	}
	if l.home() != "" && found != l.in(l.home()) {
		t.install(l, l.home())
	}
}

// isShim tells the stand-ins of pyenv, asdf and rustup, which look for the real program in HOME.
func (l *Language) isShim(program string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(program), "rustup"))
	return l == Rust && err == nil || filepath.Base(filepath.Dir(program)) == "shims"
}

func (t *Tools) install(l *Language, prefix string) {
	prefixes := []string{prefix}
	if real, err := filepath.EvalSymlinks(l.in(prefix)); err == nil { // a virtual environment links to its base
		prefixes = append(prefixes, prefixOf(real))
	}
	for _, prefix := range prefixes {
		for _, part := range l.parts {
			if real, err := filepath.EvalSymlinks(filepath.Join(prefix, part)); err == nil && !t.canRead(real) {
				t.Read = append(t.Read, real)
			}
		}
	}
	t.path = slices.Insert(t.path, 0, filepath.Join(prefix, "bin"))
}

// OtherPython gives the folder of the user's own Python, if the submission got another. Allowing it selects it.
func (t *Tools) OtherPython() string {
	if own, err := exec.LookPath(Python.program); err != nil || t.canRead(own) || Python.home() == "" || t.canRead(Python.in(Python.home())) {
		return ""
	}
	return Python.home()
}

// Env gives the variables that a submission runs with. It makes "python" mean python3, by a script in the folder
// aliases, where the system has no such program.
func (t *Tools) Env(aliases *os.Root) ([]string, error) {
	path := t.path
	if !t.Has("python") {
		path = append(slices.Clone(path), aliases.Name())
		if err := archive.WriteFile(aliases, "python", strings.NewReader("#!/bin/sh\nexec python3 \"$@\"\n"), 0o700, time.Time{}); err != nil {
			return nil, err
		}
	}
	env := []string{"PATH=" + strings.Join(path, string(filepath.ListSeparator))}
	if t.confined { // there is no network, and it is better to hear so at once
		env = append(env, "GOTOOLCHAIN=local", "GOPROXY=off", "CARGO_NET_OFFLINE=true", "npm_config_offline=true", "npm_config_update_notifier=false")
	}
	return env, nil
}
