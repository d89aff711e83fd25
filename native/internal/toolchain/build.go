package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// CompileError is the C compiler's refusal of a source.
type CompileError struct {
	Compiler string // its command line, without flags
	Status   string // how it ended, such as "exit status 1"
	Output   string // its own messages
}

func (e *CompileError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the C compiler %s failed (%s)\n%s", e.Compiler, e.Status, e.Output))
}

// OutOfSpace reports whether the compiler failed for want of room for its files.
func (e *CompileError) OutOfSpace() bool {
	said := strings.ToLower(e.Status + e.Output)
	return slices.ContainsFunc([]string{"no space left on device", "quota exceeded", "file too large", "file size limit"},
		func(sign string) bool { return strings.Contains(said, sign) })
}

// sourceError matches an error at a line of the source. A missing header is a "fatal error" and a crash an "internal
// compiler error", so neither matches.
var sourceError = regexp.MustCompile(`(?m)^<[^>]+>:\d+:\d+: error: `)

// BlamesSource reports whether the compiler found the source invalid, as opposed to failing for a reason of its own or
// because CC makes errors of warnings.
func (e *CompileError) BlamesSource() bool {
	return sourceError.MatchString(e.Output) && !strings.Contains(e.Output, "[-Werror")
}

// Build compiles trusted source into the file output. The compiler keeps its own temporary files beside output, so
// removing that folder cleans up even after a kill.
func (c *Compiler) Build(ctx context.Context, source string, flags []string, output string) error {
	// The flags follow the source, as a library must follow what needs it.
	return c.run(ctx, slices.Concat([]string{"-x", "c", "-", "-x", "none"}, flags), source, output)
}

// Link is like Build, for object files.
func (c *Compiler) Link(ctx context.Context, objects, flags []string, output string) error {
	return c.run(ctx, slices.Concat(objects, flags), "", output)
}

func (c *Compiler) run(ctx context.Context, args []string, source, output string) error {
	cmd := c.command(ctx, append(args, "-o", output)...)
	cmd.Stdin = strings.NewReader(source)
	cmd.Env = append(os.Environ(), "TMPDIR="+filepath.Dir(output), "LC_ALL=C")
	messages, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit):
		return &CompileError{Compiler: c.String(), Status: exit.String(), Output: string(messages)}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return Errorf("the C compiler %s does not run (%w): %s", c, err, installHint)
	}
	if _, err := os.Stat(output); err != nil {
		return Errorf("the C compiler %s wrote no object: %s", c, installHint)
	}
	return nil
}

func (c *Compiler) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Path, c.Argv(args...)[1:]...)
	cmd.WaitDelay = time.Second // a wrapper may leave a daemon holding the pipes
	CancelChildrenToo(cmd)
	return cmd
}
