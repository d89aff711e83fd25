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
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"

	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
)

// maxOutput bounds what a compiler prints on each stream, and a ready kernel.
const maxOutput = 16 << 20

// A Failure is an error that the compiler under test is to blame for.
type Failure struct {
	Cause  string // one line, which quotes nothing that the compiler wrote
	Detail string // untrusted

	NeverStarted bool // none of the compiler's own work was done, so the failure says nothing about it
}

func (f *Failure) Error() string { return f.Cause }

// A Compiler answers the course's commands. It is safe for concurrent use.
type Compiler struct {
	command sandbox.Command // with no Args if dir holds ready kernels
	dir     string          // a submission's private copy
	broken  *Failure        // the answer to every test, if there is nothing to run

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
		if s, err := Find(word); err == nil && !s.isFolder {
			io.WriteString(sum, s.Hash(nil))
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// OpenAny opens a submission, if that is what line names, and else takes it for a command. Only a submission can be
// confined: there is no telling which files a command needs.
func OpenAny(ctx context.Context, line string, policy Policy) (*Compiler, error) {
	s, err := Find(line)
	switch {
	case err == nil && (s.isFolder || policy.Confined):
		return s.Open(ctx, policy)
	case policy.Confined:
		return nil, fmt.Errorf("only a submission's file or folder can be confined: %w", err)
	}
	return Command(line)
}

// Open copies the submission to a private folder and builds it there. One that cannot be read, built or run opens all
// the same, and fails each test with the reason.
func (s Submission) Open(ctx context.Context, policy Policy) (*Compiler, error) {
	dir, err := tempDir("uirjit-submission-")
	if err != nil {
		return nil, err
	}
	c := &Compiler{dir: dir, command: sandbox.Command{
		Dir:     dir,
		Read:    append([]string{dir, s.Real}, policy.AllowRead...),
		Hide:    s.hidden(policy),
		Trusted: !policy.Confined,
	}}
	if err := c.install(ctx, s, policy); err != nil && !errors.As(err, &c.broken) {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Compiler) install(ctx context.Context, s Submission, policy Policy) error {
	if err := s.copyInto(c.dir, policy.Private); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return err
	} else if err != nil {
		return &Failure{Cause: "the submission cannot be read", Detail: err.Error()}
	}
	if build, err := os.Stat(filepath.Join(c.dir, buildScript)); s.isFolder && err == nil && isExecutable(build) {
		command := c.command
		command.Args, command.Write = []string{filepath.Join(c.dir, buildScript)}, []string{c.dir}
		command.Limits = sandbox.Limits{Time: policy.BuildTime, Output: maxOutput}
		result, err := sandbox.Run(ctx, command)
		if err != nil {
			return err
		} else if !result.OK() {
			result.Stderr = append(result.Stdout, result.Stderr...)
			return c.Blame("the build "+ending(result), result)
		}
	}
	compile, err := os.Stat(filepath.Join(c.dir, s.entry()))
	switch {
	case err == nil && isExecutable(compile):
		c.command.Args = []string{filepath.Join(c.dir, s.entry())}
	case err == nil && !compile.IsDir():
		return &Failure{Cause: "the compiler is not executable (chmod +x it)"}
	case !hasKernels(c.dir):
		return &Failure{Cause: `the submission has neither an executable "compile" nor a NAME.c kernel at the top of its folder` +
			` (a "build" that makes them must be executable)`}
	}
	return nil
}

func isExecutable(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Mode()&0o100 != 0 }

func hasKernels(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		found = found || filepath.Ext(name) == ".c"
		return nil
	})
	return found
}

// ReadsTests is false for ready kernels, and for a submission that has nothing to run.
func (c *Compiler) ReadsTests() bool { return c.broken == nil && c.command.Args != nil }

// Close removes the private copy.
func (c *Compiler) Close() {
	if c.dir == "" || os.RemoveAll(c.dir) == nil {
		return
	}
	// A build may leave read-only folders, as Go's module cache does.
	_ = filepath.WalkDir(c.dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	os.RemoveAll(c.dir)
}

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
	if c.broken != nil {
		return Answer{}, c.broken
	} else if c.command.Args == nil {
		result, err := c.readyKernel(verb, request.Test)
		return Answer{Result: result}, err
	}
	dir, err := tempDir("uirjit-case-")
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
	result.Stderr = []byte(dropFolder(answer.Shorten(string(result.Stderr)), cmp.Or(c.dir, dir)))
	if result.Ending != sandbox.Exited && (verb != Outcome || result.Ending != sandbox.Signaled) {
		return Answer{}, c.Blame(fmt.Sprintf("the compiler's %s %s", verb.phrase(), ending(result)), result)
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

func (c *Compiler) readyKernel(verb Verb, test string) (*sandbox.Result, error) {
	if verb != Render {
		kind := "a " + string(verb)
		if verb == Outcome {
			kind = "an outcome"
		}
		return nil, &Failure{Cause: fmt.Sprintf(`ready kernels cannot answer %s test: that needs an executable "compile"`, kind)}
	}
	root, err := os.OpenRoot(c.dir) // no link leads out of it, to a classmate's kernel
	if err != nil {
		return nil, &Failure{Cause: "the submission cannot be read", Detail: err.Error()}
	}
	defer root.Close()
	name := test + ".c"
	if _, err := root.Lstat(name); err != nil {
		name = path.Base(name)
	}
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, &Failure{Cause: "the submission has no kernel for this test",
			Detail: name + ` must be a file inside the submission's folder, unless that has an executable "compile"`}
	}
	kernel, err := root.Open(name)
	if err != nil {
		return nil, &Failure{Cause: "the kernel cannot be read", Detail: err.Error()}
	}
	defer kernel.Close()
	source, err := io.ReadAll(io.LimitReader(kernel, maxOutput+1))
	if len(source) > maxOutput {
		return nil, &Failure{Cause: "the kernel is over " + humanize.IBytes(maxOutput)}
	}
	return &sandbox.Result{Stdout: source}, err
}

// ending is the result's own phrase, less the reason for not starting, which may quote the submission.
func ending(result *sandbox.Result) string {
	if result.Ending == sandbox.NotStarted {
		return "could not be started"
	}
	return result.String()
}

func tempDir(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err == nil {
		dir, err = Resolve(dir)
	}
	if err != nil {
		return "", &native.EnvironmentError{Err: fmt.Errorf("%w (TMPDIR names the folder for temporary files)", err)}
	}
	return dir, nil
}
