package verify

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/uirjit/uirjit/compiler"
)

// Verdict is what a check makes of a C kernel.
type Verdict uint8

// The verdicts. All but Verified are failures.
const (
	Verified       Verdict = iota
	Unverified             // the program itself has no result on any input set
	CompileFailed          // the C compiler refused it
	BrokenRule             // see package cscan
	Crashed                // by a signal, or out of stack or memory
	TimedOut               // one call of the ordinary build passed the time limit
	Exited                 // it called exit
	TooMuchOutput          // it printed without end
	Forbidden              // it tried to use a file, the network or another process
	OutOfBounds            // of a buffer
	WroteInput             // a buffer that the program does not store into
	Undefined              // behaviour, as UBSan finds it
	Uninitialized          // a local variable, or an output before it is written
	NeedsAlignment         // right only on aligned buffers
	NeverWritten           // an output element
	SecondCall             // right only on a first call
	ThreadOrder            // right only if thread iterations run in one order, or one at a time
	DeclaredOnly           // right only on the declared data
	WrongResult            // other bits than the interpreter's, or short of the test's threshold
)

func (v Verdict) String() string {
	return [...]string{
		Verified: "verified", Unverified: "unverified", CompileFailed: "does not compile", BrokenRule: "breaks a rule",
		Crashed: "crashed", TimedOut: "timed out", Exited: "called exit", TooMuchOutput: "too much output",
		Forbidden: "forbidden system call", OutOfBounds: "out of bounds", WroteInput: "write to an input",
		Undefined: "undefined behaviour", Uninitialized: "uninitialized memory", NeedsAlignment: "assumes alignment",
		NeverWritten: "output never written", SecondCall: "second call gives another answer",
		ThreadOrder: "depends on the order of thread iterations", DeclaredOnly: "right only on the declared data",
		WrongResult: "wrong result",
	}[v]
}

// Finding is one thing that is wrong with a C kernel.
type Finding struct {
	Verdict  Verdict
	File     string
	Line     int // 0 if it is not known
	Message  string
	Hint     string    // the likely cause or the fix, or ""
	Inputs   *InputSet // what the kernel was called on, if it was; not to be changed
	Mismatch *Mismatch // if its bits differed
	Location *Location // of the Mismatch, if that is in an output

	outputs *outputs
	named   bool // the hint names the mistakes that give the kernel's very bits
}

// outputs is a program's buffers after a wrong call, and as they should be.
type outputs struct{ got, want []compiler.Data }

// Error describes the finding in a line or more, with no control codes.
func (f *Finding) Error() string {
	var text strings.Builder
	text.WriteString(f.File)
	if f.Line > 0 {
		fmt.Fprintf(&text, ":%d", f.Line)
	}
	fmt.Fprintf(&text, ": %v: %s", f.Verdict, f.Message)
	for _, line := range f.Location.Lines() {
		fmt.Fprintf(&text, "\n  %s", line)
	}
	if f.Inputs != nil {
		fmt.Fprintf(&text, "\n  inputs: %s", f.Inputs.Name)
	}
	if f.Hint != "" {
		fmt.Fprintf(&text, "\n  hint: %s", f.Hint)
	}
	return printable(text.String())
}

// printable makes safe for a terminal what a kernel's source, or its process, had a say in.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// CReport is what [C] found.
type CReport struct {
	Findings  []Finding // rules first, then the likeliest root cause
	Unchecked []string  // each check that could not be made, and why; never a failure
	Notes     []string  // what is no failure but worth knowing, such as an unusual source of the expected outputs
	Run       []string  // the input sets that the kernel was called on, by name
	Skipped   []SkippedSet
	Kernel    *CKernel // for a [Timer]; nil unless the report is OK

	// LiftedRules holds the rules that the kernel breaks and only [COptions].NoRules excuses, so grading would enforce
	// them. Set Timed too, to leave out those that do not bind a timed test.
	LiftedRules []Finding
}

// OK reports whether the kernel is verified.
func (r *CReport) OK() bool { return r.Verdict() == Verified }

// Verdict returns that of the first finding, if there is one.
func (r *CReport) Verdict() Verdict {
	switch {
	case len(r.Findings) > 0:
		return r.Findings[0].Verdict
	case len(r.Run) == 0:
		return Unverified
	}
	return Verified
}

// FailingInputs returns the inputs of the first finding that has any, or nil.
func (r *CReport) FailingInputs() *InputSet {
	for _, finding := range r.Findings {
		if finding.Inputs != nil {
			return finding.Inputs
		}
	}
	return nil
}

// FailingOutputs returns the buffers that the kernel left on [CReport.FailingInputs], and those that it should have.
// Both are nil if that call did not return, or is not judged by its bits.
func (r *CReport) FailingOutputs() (got, want []compiler.Data) {
	for _, finding := range r.Findings {
		if finding.outputs != nil && finding.Inputs.Name == r.FailingInputs().Name {
			return finding.outputs.got, finding.outputs.want
		}
	}
	return nil, nil
}

// String gives the findings, what went unchecked, and a last line with the verdict.
func (r *CReport) String() string {
	var text strings.Builder
	for _, finding := range r.Findings {
		fmt.Fprintln(&text, finding.Error())
	}
	writeRemarks(&text, r.Notes, r.Unchecked)
	writeSummary(&text, len(r.Findings) > 0, r.Run, r.Skipped)
	return text.String()
}
