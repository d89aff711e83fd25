package sandbox

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Ending says why a command is over.
type Ending uint8

// The ways for a command to end.
const (
	Exited           Ending = iota // by itself, with Result.ExitCode
	Signaled                       // by Result.Signal
	NotStarted                     // Result.Stderr has the reason
	TimedOut                       // past Limits.Time
	OutOfMemory                    // past Limits.Memory
	TooMuchOutput                  // past Limits.Output
	TooManyProcesses               // past Limits.Processes
)

// Result is what a command did. Its output is untrusted text, cut at the limit.
type Result struct {
	Ending         Ending
	ExitCode       int    // -1 unless it Exited
	Signal         string // such as "segmentation fault"
	Stdout, Stderr []byte
	Elapsed        time.Duration

	limits   Limits
	confined bool
}

// OK reports whether the command exited with status 0.
func (r *Result) OK() bool { return r.Ending == Exited && r.ExitCode == 0 }

// String says how the command ended, as a phrase to follow its name.
func (r *Result) String() string {
	switch r.Ending {
	case Signaled:
		return fmt.Sprintf("crashed (%s)", r.Signal)
	case NotStarted:
		return fmt.Sprintf("could not be started (%s)", bytes.TrimSpace(r.Stderr))
	case TimedOut:
		return fmt.Sprintf("ran past the time limit of %v", r.limits.Time)
	case OutOfMemory:
		return "went past the memory limit of " + humanize.IBytes(uint64(r.limits.Memory))
	case TooMuchOutput:
		return fmt.Sprintf("printed more than the output limit of %d bytes", r.limits.Output)
	case TooManyProcesses:
		return fmt.Sprintf("went past the limit of %d processes", r.limits.Processes)
	}
	return fmt.Sprintf("exited with status %d", r.ExitCode)
}

// Denial returns the line of stderr that suggests that confinement refused the command something, or "". The system
// tells only the command of a refusal, so one that the command keeps quiet about is not seen.
func (r *Result) Denial() string {
	if !r.confined {
		return ""
	}
	return strings.TrimSpace(string(regexp.MustCompile(`(?im)^.*(permission ?denied|EACCES|AccessDenied).*$`).Find(r.Stderr)))
}
