// Package toolchain finds the C compiler and holds the flags that kernels are built with.
package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// EnvironmentError is a failure that the machine is to blame for, not the input.
type EnvironmentError struct{ Err error }

func (e *EnvironmentError) Error() string { return e.Err.Error() }
func (e *EnvironmentError) Unwrap() error { return e.Err }

// Errorf formats an *EnvironmentError.
func Errorf(format string, args ...any) error {
	return &EnvironmentError{fmt.Errorf(format, args...)}
}

// Supported returns an *EnvironmentError on a system where kernels cannot be loaded.
func Supported() error {
	if runtime.GOOS == "linux" || runtime.GOOS == "darwin" {
		return nil
	}
	return Errorf("native kernels need Linux or macOS, not %s; run, render, simplify, explain and exec --engine interp work here",
		runtime.GOOS)
}

const installHint = "install gcc or clang (Debian and Ubuntu: apt install gcc; Fedora: dnf install gcc; " +
	"macOS: xcode-select --install), or set CC to a C compiler"

// Compiler is a C compiler that takes gcc's options.
type Compiler struct {
	Path string   // absolute, with symbolic links kept, since a driver may act on its own name
	Args []string // the rest of CC, as in CC="ccache gcc"
}

// Find returns the compiler that CC names, or else the first of cc, gcc and clang on PATH. It starts no process.
func Find() (*Compiler, error) {
	setting := strings.TrimSpace(os.Getenv("CC"))
	if setting == "" {
		for _, name := range []string{"cc", "gcc", "clang"} {
			if path, err := locate(name); err == nil {
				return &Compiler{Path: path}, nil
			}
		}
		return nil, Errorf("no C compiler found: %s", installHint)
	}
	if path, err := locate(setting); err == nil { // a path may hold spaces
		return &Compiler{Path: path}, nil
	}
	words := strings.Fields(setting)
	path, err := locate(words[0])
	if err != nil {
		return nil, Errorf("no C compiler found at CC=%q: %s", setting, installHint)
	}
	return &Compiler{Path: path, Args: words[1:]}, nil
}

func locate(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Argv returns the whole command line that runs the compiler with args.
func (c *Compiler) Argv(args ...string) []string {
	return slices.Concat([]string{c.Path}, c.Args, args)
}

func (c *Compiler) String() string { return strings.Join(c.Argv(), " ") }

// Identity changes when the compiler is replaced, upgraded or pointed at other parts. It comes from the file system,
// because asking the compiler for its version would cost a cache hit more than all the rest of it.
func (c *Compiler) Identity() string {
	var id strings.Builder
	for _, word := range c.Argv() {
		fmt.Fprintf(&id, "%q", word)
		if path, err := locate(word); err == nil {
			target, _ := filepath.EvalSymlinks(path)
			if info, err := os.Stat(path); err == nil {
				fmt.Fprintf(&id, " %q %d %d", target, info.Size(), info.ModTime().UnixNano())
			}
		}
		id.WriteByte('\n')
	}
	for _, name := range []string{"CPATH", "C_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS"} {
		fmt.Fprintf(&id, "%s=%q\n", name, os.Getenv(name))
	}
	return id.String()
}

// Version runs the compiler and returns the first line of what it says about itself.
func (c *Compiler) Version(ctx context.Context) (string, error) {
	out, err := c.command(ctx, "--version").Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", Errorf("the C compiler %s does not run (%w): %s", c, err, installHint)
	}
	line, _, _ := strings.Cut(string(out), "\n")
	return strings.TrimSpace(line), nil
}
