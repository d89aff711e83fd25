package verify

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
)

const alignmentFix = "a kernel may assume only its element type's alignment: add aligned(4) to vector types, as in " +
	"`typedef float vec __attribute__((vector_size(16), aligned(4)));`, or use unaligned loads and stores"

// mayBeSymptom reports whether a fault is one of memory or arithmetic, which another build may explain better.
func mayBeSymptom(fault *worker.Fault) bool {
	switch fault.Kind {
	case worker.Crashed, worker.OutOfBounds, worker.WroteInput, worker.Unaligned, worker.Undefined, worker.Raced, worker.StrayOnHeap:
		return true
	}
	return false
}

func (c *cCheck) describeFault(t *trial) Finding {
	finding := faultFinding(t.fault, t.build.limit)
	if hint := diagnosis.OperatorHint(c.program, finding.Message); hint != "" && finding.Verdict == OutOfBounds {
		finding.Hint += "\n  hint: " + hint
	} else if hint != "" {
		finding.Hint = hint
	}
	if t.fault.Kind != worker.NotLoaded {
		finding.Inputs = (*InputSet)(&t.Set)
	}
	return finding
}

func faultFinding(fault *worker.Fault, limit time.Duration) Finding {
	found := func(verdict Verdict, hint, format string, args ...any) Finding {
		return Finding{Verdict: verdict, Line: fault.Line, Message: fmt.Sprintf(format, args...), Hint: hint}
	}
	element := fmt.Sprintf("slot %d (%%%s) index %d", fault.Buffer.Slot, fault.Buffer.Name, fault.Index)
	switch fault.Kind {
	case worker.OutOfBounds:
		access, hint := "an access to", "check the loop's bounds and its tail"
		switch fault.Access {
		case worker.Read:
			access, hint = "a read of", hint+"; a read counts even if its value is thrown away, so under a pad's mask, test before you load"
		case worker.Write:
			access = "a write to"
		}
		return found(OutOfBounds, hint, "%s %s, which has %d elements", access, element, fault.Buffer.Len)
	case worker.StrayOnHeap:
		return found(OutOfBounds, "malloc counts bytes, so ask for n * sizeof *p", "%s", fault.Detail)
	case worker.WroteInput:
		return found(WroteInput, inputHint, "it writes %s, which the program never stores into", element)
	case worker.Unaligned:
		return found(Undefined, alignmentFix, "%s", fault.Detail)
	case worker.Undefined:
		what, hint, _ := strings.Cut(fault.Detail, "; ")
		return found(Undefined, hint, "%s", what)
	case worker.Raced:
		return found(ThreadOrder, threadHint, "%s", fault.Detail)
	case worker.StackOverflow:
		return found(Crashed, "look for recursion, and make huge temporaries static", "stack overflow: it used more than %s", humanize.IBytes(worker.StackBytes))
	case worker.Forbidden:
		return found(Forbidden, "", "%s", strings.TrimPrefix(fault.Detail+": a kernel is confined, with no files, network or other processes", ": "))
	case worker.Exited:
		return found(Exited, "", "it ended the process with exit status %d, where it should return", fault.Status)
	case worker.TimedOut:
		return found(TimedOut, "look for a loop that never ends, or a reduce that is recomputed for each element",
			"a call did not return within the time limit of %v", limit)
	case worker.Flooded:
		return found(TooMuchOutput, "", "it printed more than the output limit of %s", humanize.IBytes(worker.OutputBytes))
	case worker.NotLoaded:
		if strings.Contains(fault.Detail, "map") || strings.Contains(fault.Detail, "memory") {
			return found(Crashed, "", "it needs more than the memory limit of %s (%s)", humanize.IBytes(worker.MemoryBytes), fault.Detail)
		}
		return found(Crashed, "", "it cannot be loaded: %s", fault.Detail)
	case worker.RuntimeError:
		return found(WrongResult, "", "it reports a runtime error that the interpreter does not (code %d)", fault.Status)
	}
	return found(Crashed, "", "%s", fault.Detail)
}

const threadHint = "uir_parallel_for may run its iterations in any order, or at once: " +
	"none may read or write what another writes, and each needs its own scratch"

const inputHint = "inputs belong to the caller: keep temporaries in arrays of your own"

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
