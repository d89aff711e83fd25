package submission

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
)

// maxOutput bounds what a compiler prints on each stream, and a ready kernel.
const maxOutput = 16 << 20

// A Compiler answers the course's commands. It is safe for concurrent use.
type Compiler struct {
	command sandbox.Command // with no Args if there are only ready kernels
	broken  *Failure        // the answer to every test that no kernel answers, if there is nothing to run

	// Only for a submission:
	dir         string            // what Close removes
	copy        string            // its private copy
	how         []string          // what showed how to build and run it
	kernels     []string          // the folders in which to look for ready kernels
	uploaded    map[string]string // as in Submission
	otherPython func() string     // as in language.Tools

	// IsUirjit has each call say the edition and the week. As in the course, no other compiler is told them.
	IsUirjit bool
}

// Command returns the trusted compiler that a command line runs.
func Command(line string) (*Compiler, error) {
	words := []string{line}
	if _, err := os.Stat(line); err != nil { // a file's name needs no quotes
		if words, err = shellquote.Split(line); err != nil {
			return nil, fmt.Errorf("the compiler's command %q: %w", line, err)
		} else if len(words) == 0 {
			return nil, errors.New("the compiler's command is empty")
		}
	}
	program, err := exec.LookPath(words[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot) {
		if local, localErr := exec.LookPath("." + string(filepath.Separator) + words[0]); !errors.Is(localErr, fs.ErrNotExist) {
			program, err = local, localErr
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run the compiler: %w", err)
	}
	words[0] = program
	dir, err := os.Getwd()
	return &Compiler{command: sandbox.Command{Args: words, Dir: dir, Trusted: true}}, err
}

// Hash identifies a command by the contents of the files that its words name.
func (c *Compiler) Hash() string {
	sum := sha256.New()
	for _, word := range c.command.Args {
		if info, err := os.Stat(word); err == nil && !info.IsDir() {
			real, _ := Resolve(word)
			io.WriteString(sum, Submission{Name: filepath.Base(word), Real: real}.Hash(nil))
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// ReadsTests is false for ready kernels, and for a submission that has nothing to run.
func (c *Compiler) ReadsTests() bool { return c.broken == nil && c.command.Args != nil }

// How says which files showed how to build and run a submission. It quotes no name of the student's own.
func (c *Compiler) How() string { return strings.Join(c.how, ", then ") }

// Close removes the private copy.
func (c *Compiler) Close() { removeAll(c.dir) }

// Verb is one of the course's commands.
type Verb string

// The course's commands.
const (
	Run      Verb = "run"     // in the first edition
	Outcome  Verb = "outcome" // in the second, where it is called with no subcommand
	Simplify Verb = "simplify"
	Render   Verb = "render"
)

// A Request is one test as a compiler gets it.
type Request struct {
	Test  string // only to pick a ready kernel; a compiler never sees it
	Files suite.Handout
	Time  time.Duration

	Edition compiler.Edition
	Week    int // 0 if it is not known
}

// An Answer is what a compiler did with a request.
type Answer struct {
	*sandbox.Result
	File string // the path that it was given
}

// Shorten drops the test's temporary folder from a text, where it would mean nothing to the reader of the feedback.
func (a Answer) Shorten(text string) string { return dropFolder(text, filepath.Dir(a.File)) }

func dropFolder(text, folder string) string {
	return strings.ReplaceAll(text, folder+string(filepath.Separator), "")
}

// arguments are those that follow the compiler's own command.
func (c *Compiler) arguments(verb Verb, request Request, file string) (words []string) {
	if c.IsUirjit {
		words = append(words, "--edition", strconv.Itoa(int(request.Edition)))
		if verb == Outcome && request.Week != 0 {
			words = append(words, "--week", strconv.Itoa(request.Week))
		}
	}
	if verb != Outcome {
		words = append(words, string(verb))
	}
	return append(words, file)
}

// Ask gives the compiler a test. The answer is of a process that exited by itself, with any status, or of an outcome
// command that crashed, since only its stdout counts. Every other ending is a [*Failure]. Each call has a new HOME, so
// nothing that a hidden test showed can reach a visible one.
func (c *Compiler) Ask(ctx context.Context, verb Verb, request Request) (Answer, error) {
	if c.broken == nil && c.command.Args == nil {
		return c.readyKernel(verb, request.Test)
	}
	answer, err := c.run(ctx, verb, request)
	gaveNoC := errors.As(err, new(*Failure)) || err == nil && (!answer.OK() || !kernelName.Match(answer.Stdout))
	if verb == Render && gaveNoC && c.HasKernel(request.Test) {
		return c.readyKernel(verb, request.Test)
	}
	return answer, err
}

func (c *Compiler) run(ctx context.Context, verb Verb, request Request) (Answer, error) {
	if c.broken != nil {
		return Answer{}, c.broken
	}
	dir, err := tempDir(c.dir, "uirjit-case-")
	if err != nil {
		return Answer{}, err
	}
	defer os.RemoveAll(dir)
	file, err := request.Files.Write(dir)
	if err != nil {
		return Answer{}, &native.EnvironmentError{Err: err}
	}
	command := c.command
	command.Args = slices.Concat(command.Args, c.arguments(verb, request, file))
	command.Read = slices.Concat(command.Read, []string{dir})
	command.Limits = sandbox.Limits{Time: request.Time, Output: maxOutput}
	result, err := sandbox.Run(ctx, command)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{result, file}
	result.Stderr = []byte(dropFolder(answer.Shorten(string(result.Stderr)), cmp.Or(c.copy, dir)))
	if failure := c.failureToStart(result); failure != nil {
		return Answer{}, failure
	} else if result.Ending != sandbox.Exited && (verb != Outcome || result.Ending != sandbox.Signaled) {
		return Answer{}, c.Blame(fmt.Sprintf("the compiler's %s %s", verb.phrase(), result), result)
	}
	return answer, nil
}

func (v Verb) phrase() string {
	if v == Outcome {
		return "outcome command"
	}
	return string(v)
}

// Output is Ask for the commands that must succeed and print their answer.
func (c *Compiler) Output(ctx context.Context, verb Verb, request Request) (*sandbox.Result, error) {
	answer, err := c.Ask(ctx, verb, request)
	switch {
	case err != nil:
		return nil, err
	case !answer.OK():
		return nil, c.Blame(fmt.Sprintf("the compiler's %s %s", verb, answer.Result), answer.Result)
	case len(answer.Stdout) == 0:
		return nil, c.Blame(fmt.Sprintf("the compiler's %s printed nothing", verb), answer.Result)
	}
	return answer.Result, nil
}
