package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// An Attempt is what a compiler made of one program. It has either a Refusal, or C and a Report. Where the compiler
// only had to check asserts, it has a Refusal for a wrong answer, and otherwise nothing.
type Attempt struct {
	Program *compiler.Program
	Refusal *RenderError
	C       []byte
	Report  *verify.CReport

	options   verify.COptions
	rendering time.Duration
	asserts   bool
	week      int // of a test of asserts
}

// Verify has the compiler render a program, within the options' time limit, and checks the C as [verify.C] does.
func (c *Compiler) Verify(ctx context.Context, program *compiler.Program, options verify.COptions) (*Attempt, error) {
	a, err := c.attempt(ctx, program, options)
	if err == nil && a.Refusal == nil {
		a.Report, err = verify.C(ctx, program, a.C, a.options)
	}
	return a, err
}

func defaultTime() time.Duration {
	defaults, _ := compiler.ReadHeaders(nil)
	return defaults.Time
}

// attempt only renders.
func (c *Compiler) attempt(ctx context.Context, program *compiler.Program, options verify.COptions) (*Attempt, error) {
	options.Headers.Time = cmp.Or(options.Headers.Time, defaultTime())
	a, started := &Attempt{Program: program, options: options}, time.Now()
	var err error
	a.C, err = c.render(ctx, program, options.Headers.Time)
	if a.rendering = time.Since(started); errors.As(err, &a.Refusal) {
		err = nil
	}
	return a, cmp.Or(ctx.Err(), err)
}

// OK reports whether the kernel is verified.
func (a *Attempt) OK() bool { return a.Refusal == nil && (a.asserts || a.Report.OK()) }

// String gives the evidence, and a last line with the verdict.
func (a *Attempt) String() string {
	switch {
	case a.asserts && a.OK():
		return "passed"
	case a.asserts:
		return a.Refusal.Error() + "\nfailed: every assert holds"
	case a.Refusal != nil:
		return a.Refusal.Error() + "\nfailed: the compiler gave no C"
	}
	return a.Report.String()
}

// finding returns the first finding that is about what the kernel does, and not about the rules, or nil.
func (a *Attempt) finding() *verify.Finding {
	if a.Report == nil {
		return nil
	}
	i := slices.IndexFunc(a.Report.Findings, func(f verify.Finding) bool { return f.Verdict != verify.BrokenRule })
	if i < 0 {
		return nil
	}
	return &a.Report.Findings[i]
}

// A symptom is a failure without its particulars, such as names, sizes and values. Two failures with different
// symptoms are not taken for one bug. The empty symptom is none.
type symptom string

const wrongBits symptom = "wrong bits"

var (
	particulars = regexp.MustCompile(`%\w+|-?\b[a-z_]*\d\w*\b(?:[\s,.\-]+\d+)*`)
	opWithDigit = regexp.MustCompile(`^(exp2|log2|f32|i32)$`)
	cError      = regexp.MustCompile(`error: .*`)
	quoted      = regexp.MustCompile(`'[^']*'`)
	causeLine   = regexp.MustCompile(`(?i).*(panic|exception|error|assert|invalid).*`)
	// Python names only the kind of an error on its last line. The frame above it tells two of a kind apart.
	pythonFrame = regexp.MustCompile(`(?m)^\s*File ".*", line \d+`)
)

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func generalize(text string) string {
	return particulars.ReplaceAllStringFunc(text, func(word string) string {
		if opWithDigit.MatchString(word) {
			return word
		}
		return "_"
	})
}

func (a *Attempt) symptom() symptom {
	if a.Refusal != nil {
		stderr := a.Refusal.Stderr
		frames := append([]string{""}, pythonFrame.FindAllString(stderr, -1)...)
		if a.asserts && (strings.Contains(stderr, "assert failed:") || strings.Contains(a.Refusal.Cause, string(compiler.Mismatch))) {
			return wrongBits
		} else if a.timedOut() { // it was stopped anywhere
			return symptom(generalize(a.Refusal.Cause))
		}
		return symptom(generalize(paragraphs(a.Refusal.Cause, causeLine.FindString(stderr), lastLine(stderr))) + frames[len(frames)-1])
	}
	switch f := a.finding(); {
	case f == nil:
		return ""
	case f.Verdict == verify.WrongResult, f.Verdict == verify.DeclaredOnly, f.Verdict == verify.NeverWritten:
		return wrongBits
	case f.Verdict == verify.CompileFailed:
		return symptom(fmt.Sprint(f.Verdict, generalize(quoted.ReplaceAllString(cError.FindString(f.Message), ""))))
	case f.Mismatch != nil:
		return symptom(f.Verdict.String())
	default:
		return symptom(fmt.Sprint(f.Verdict, generalize(f.Message)))
	}
}

func (a *Attempt) timedOut() bool {
	if a.Refusal != nil {
		return a.rendering >= a.options.Headers.Time
	}
	f := a.finding()
	return f != nil && f.Verdict == verify.TimedOut
}
