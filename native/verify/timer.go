package verify

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/timing"
)

// TimerOptions adjusts a [Timer].
type TimerOptions struct {
	Seed    uint64 // of the inputs; keep it from a kernel's author, who could otherwise precompute the answers
	Inputs  Distribution
	Threads int           // the CPUs that a kernel gets; 0 means 1
	Time    time.Duration // the limit on a call; 0 means 10 s
}

// Timer times kernels for one program in a way that they cannot cheat.
//
// Each sample has a fresh confined worker, warmed up on other inputs unless a call is too long to gain by that.
// Every call in it gets a different input set, which appears only after the clock starts; the clock is this
// process's; and the outputs are taken when it stops, and checked. The sets come from a pool that is computed once, so
// keep one Timer for all of a program's kernels. To compare kernels, sample each in turn, many times over.
//
// A Timer is safe for concurrent use, and takes one sample at a time.
type Timer struct {
	mu      sync.Mutex
	program *compiler.Program
	timer   *timing.Timer
}

// NewTimer returns a Timer whose pool is filled as samples need it.
func NewTimer(program *compiler.Program, options TimerOptions) *Timer {
	t := &Timer{program: program, timer: timing.New(program, inputs.Distribution(options.Inputs), options.Seed)}
	t.timer.Threads = max(1, options.Threads)
	t.SetTime(options.Time)
	return t
}

// SetTime changes [TimerOptions].Time, and keeps the pool.
func (t *Timer) SetTime(limit time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer.Limit = cmp.Or(limit, defaultHeaders().Time)
}

// Sample is one measurement.
type Sample struct {
	Nanoseconds float64 // for each call
	Calls       int     // in a batch

	calibration timing.Calibration
}

// Disturbed reports whether other work shared the core. That is judged by the quietest moments that this process has
// seen, so ask once all samples are taken.
func (s Sample) Disturbed() bool { return s.calibration.Disturbed() }

// Sample times a few batches of calls in one worker, and gives the quickest. If the kernel is wrong, crashes or hangs,
// the error is a [*Finding].
func (t *Timer) Sample(ctx context.Context, kernel *CKernel) (Sample, error) {
	if kernel == nil || kernel.program != t.program {
		return Sample{}, errors.New("verify: the kernel was not built for this Timer's program")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	sample, err := t.timer.Sample(ctx, kernel.timed())
	return Sample{sample.Nanoseconds, sample.Calls, sample.Calibration}, t.blame(kernel, err)
}

func (k *CKernel) timed() timing.Kernel {
	return timing.Kernel{Runtime: k.runtime, Object: k.object, History: &k.history}
}

// blame makes a Finding of an error that is the kernel's fault.
func (t *Timer) blame(kernel *CKernel, err error) error {
	var finding Finding
	if fault, ok := errors.AsType[*worker.Fault](err); ok {
		finding = faultFinding(fault, t.timer.Limit)
	} else if wrong, ok := errors.AsType[*timing.WrongOutput](err); ok {
		finding = Finding{
			Verdict: WrongResult, Message: wrong.Error(), Inputs: (*InputSet)(wrong.Inputs), Mismatch: exportMismatch(wrong.Mismatch),
			Hint: "each timed call has new inputs, so a kernel cannot remember an answer or skip work after its first call",
		}
	} else {
		return err
	}
	finding.File, finding.Message = kernel.name, "while it was timed: "+finding.Message
	return &finding
}
