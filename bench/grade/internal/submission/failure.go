package submission

import (
	"bytes"
	"regexp"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/uirjit/uirjit/native/sandbox"
)

// A Failure is an error that the compiler under test is to blame for.
type Failure struct {
	Cause  string // one line, which quotes nothing that the compiler wrote
	Detail string // untrusted

	NeverStarted bool // none of the compiler's own work was done, so the failure says nothing about it
}

func (f *Failure) Error() string { return f.Cause }

func neverStarted(cause, detail string) *Failure {
	return &Failure{Cause: cause, Detail: detail, NeverStarted: true}
}

// notFound matches how shells, Python, Node and the loader report something that they looked for and could not see.
var notFound = regexp.MustCompile(`(?m)(: |command )not found$|env: .*No such file|No module named|Cannot find module|cannot open shared object`)

// Blame makes a failure of what the compiler's process did.
func (c *Compiler) Blame(cause string, result *sandbox.Result) *Failure {
	return &Failure{Cause: cause + c.ConfinementNote(result), Detail: string(result.Stderr)}
}

// ConfinementNote is a clause to add to a failure's cause if confinement seems to be behind it, and otherwise empty.
func (c *Compiler) ConfinementNote(result *sandbox.Result) string {
	const rules = " (it may read only its own folder and the system's, write only to HOME and TMPDIR, " +
		"and use no network; --allow-read adds a path)"
	switch {
	case result.Denial() != "":
		return "; confinement refused it something" + rules
	case !c.command.Trusted && notFound.Match(result.Stderr):
		return "; confinement may hide what it did not find" + rules
	}
	return ""
}

// StartTime is ample for a compiler to fail to load. One that is still running by then has started.
const StartTime = 5 * time.Second

// What the runtimes print when they give up before a program has begun its work. Python's traceback then shows no
// function, and Node's stack starts in its loader: a SyntaxError that a student's parser raises has neither sign.
var (
	courseAnswer = regexp.MustCompile(`(?m)^(invalid|assert failed):`)
	inFunction   = regexp.MustCompile(`(?m)^  File "[^<].*", line \d+, in \w`)
	pythonModule = regexp.MustCompile(`(?m)^(ModuleNotFoundError|\S+: No module named)`)
	pythonImport = regexp.MustCompile(`(?m)^ImportError: `)
	pythonSyntax = regexp.MustCompile(`(?m)^  File ".*", line \d+\n(    .*\n)*(Syntax|Indentation|Tab)Error: |\ASyntaxError: (Non-UTF-8|source code)`)
	nodeModule   = regexp.MustCompile(`(?m)^Error( \[ERR_MODULE_NOT_FOUND\])?: Cannot find (module|package) `)
	nodeSyntax   = regexp.MustCompile(`(?m)^SyntaxError: .*\n(\S.*\n|\n)*    at .*\(node:(internal/(modules|vm)|vm)`)
	shellSyntax  = regexp.MustCompile(`(?m)^\S+: (\d+: Syntax error: |line \d+: syntax error)`)
	missingFile  = regexp.MustCompile(`(?m)^\S+: (can't open file |\d+: (cannot|Can't) open )|^Error: (Could not find or load main class|Unable to access jarfile)`)
	sharedObject = regexp.MustCompile(`error while loading shared libraries|version .GLIBC\w*_[\d.]+' not found`)
	noProgram    = regexp.MustCompile(`(?m)(not found|No such file or directory|Permission denied|Exec format error)$`)
	noDependency = regexp.MustCompile(`GOPROXY=off|missing go.sum entry|no required module provides|offline mode|--offline was specified|ENOTCACHED`)
)

// failureToStart is nil unless the compiler ended before it had begun its own work.
func (c *Compiler) failureToStart(result *sandbox.Result) *Failure {
	stderr, cause := result.Stderr, ""
	loading := !inFunction.Match(stderr)
	switch {
	case result.Ending == sandbox.NotStarted:
		cause = "the compiler could not be started: it or its interpreter is missing, or is no program for this system"
	case result.Ending != sandbox.Exited, result.OK(), len(bytes.TrimSpace(result.Stdout)) > 0, courseAnswer.Match(stderr):
		return nil
	case loading && pythonModule.Match(stderr):
		return neverStarted("the compiler imports a Python module that is missing"+c.pythonHint(), string(stderr))
	case loading && pythonImport.Match(stderr):
		cause = "the compiler fails in one of its imports"
	case nodeModule.Match(stderr):
		return neverStarted("the compiler needs a Node module that is missing: nothing is downloaded, so send node_modules too", string(stderr))
	case loading && pythonSyntax.Match(stderr), nodeSyntax.Match(stderr), shellSyntax.Match(stderr):
		cause = "the compiler's source has a syntax error, or needs a newer version of its language"
	case missingFile.Match(stderr):
		cause = "the submission lacks a file that its command runs"
	case sharedObject.Match(stderr):
		cause = "the compiler needs a shared library that is missing: send its source, with a Makefile or a \"build\""
	case (result.ExitCode == 126 || result.ExitCode == 127) && noProgram.Match(stderr):
		cause = "the compiler needs a program that is missing"
	default:
		return nil
	}
	return neverStarted(cause+c.ConfinementNote(result), string(stderr))
}

func (c *Compiler) pythonHint() string {
	if c.command.Trusted {
		return ""
	} else if other := c.otherPython(); other != "" {
		return "; --allow-read " + shellquote.Join(other) + " gives it your Python, and likewise any virtual environment"
	}
	return "; --allow-read with the folder of a virtual environment gives it that Python"
}

func (c *Compiler) blameBuild(result *sandbox.Result) *Failure {
	cause := "the build " + result.String()
	result.Stderr = []byte(dropFolder(string(result.Stdout)+string(result.Stderr), c.copy))
	switch {
	case result.Ending == sandbox.NotStarted: // the result's own phrase may quote the submission
		cause = "the build could not be started: the program that it needs is missing"
	case noDependency.Match(result.Stderr):
		return neverStarted("the build needs a package that it would have to download: send it too (go mod vendor, cargo vendor, node_modules)", string(result.Stderr))
	case pythonModule.Match(result.Stderr):
		return neverStarted(cause+c.pythonHint(), string(result.Stderr))
	}
	return neverStarted(cause+c.ConfinementNote(result), string(result.Stderr))
}
