package verify

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/worker"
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
// Each sample has a fresh confined worker, warmed up on other inputs. Every call of its batch gets a different input
// set, which appears only after the clock starts; the clock is this process's; and the outputs are taken when it
// stops, and checked. The sets come from a pool that is interpreted once, so keep one Timer for all of a program's
// kernels. To compare kernels, sample each in turn, many times over.
//
// A Timer is safe for concurrent use, and takes one sample at a time.
type Timer struct {
	mu      sync.Mutex
	program *compiler.Program
	options TimerOptions
	pool    inputPool
}

// NewTimer returns a Timer whose pool is filled as samples need it.
func NewTimer(program *compiler.Program, options TimerOptions) *Timer {
	options.Threads, options.Time = max(1, options.Threads), cmp.Or(options.Time, defaultHeaders().Time)
	return &Timer{program: program, options: options, pool: newInputPool(program, options.Inputs, options.Seed)}
}

// Sample is one measurement.
type Sample struct {
	Nanoseconds float64 // for each call
	Calls       int
}

// A batch is long enough to dwarf the handover, unless its inputs would take more than these.
const (
	batchTime     = 2 * time.Millisecond
	maxBatchCalls = 4096
	maxBatchBytes = 32 << 20
)

// Sample times one batch of calls. If the kernel is wrong, crashes or hangs, the error is a [*Finding].
func (t *Timer) Sample(ctx context.Context, kernel *CKernel) (Sample, error) {
	if kernel == nil || kernel.program != t.program {
		return Sample{}, errors.New("verify: the kernel was not built for this Timer's program")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	mostCalls := min(maxBatchCalls, max(1, maxBatchBytes/max(1, worker.FrameBytes(t.program.Buffers()))))
	for {
		calls := max(1, int(kernel.batch.Load()))
		sample, err := t.measure(ctx, kernel, calls)
		if err != nil {
			return Sample{}, err
		}
		// A batch only grows, so that one disturbed sample does not change what the next one measures.
		enough := min(mostCalls, int(float64(batchTime)/sample.Nanoseconds)+1)
		kernel.batch.Store(int64(max(calls, enough)))
		if 3*calls >= 2*enough {
			return sample, nil
		}
	}
}

func (t *Timer) measure(ctx context.Context, kernel *CKernel, calls int) (sample Sample, err error) {
	warmUp, batch, err := t.pool.draw(ctx, calls)
	if err != nil {
		return Sample{}, err
	}
	// A batch of several calls is short, so the limit on one call serves for all of it.
	limit := t.options.Time
	config := worker.Config{Object: kernel.object, Buffers: t.program.Buffers(), Threads: t.options.Threads, Frames: calls, Budget: 3 * limit}
	err = worker.With(ctx, kernel.runtime, config, func(w *worker.Worker) error {
		handover, err := measureHandover(ctx, w)
		if err != nil {
			return err
		}
		for i := range batch {
			copyData(w.Frame(i), warmUp.Data)
		}
		if _, err := w.Call(ctx, calls, worker.Threaded, limit); err != nil {
			return err
		}
		w.SpreadThreads()
		for i, c := range batch {
			copyData(w.Frame(i), c.Data)
		}
		elapsed, err := w.Call(ctx, calls, worker.Threaded, limit)
		if err != nil {
			return err
		}
		// A batch that is lost in the handover's own noise must not come out as no time at all.
		sample = Sample{float64(max(elapsed-handover, elapsed/4)) / float64(calls), calls}
		return t.checkOutputs(w, kernel, batch)
	})
	if fault, ok := errors.AsType[*worker.Fault](err); ok {
		finding := faultFinding(fault, limit)
		finding.File, finding.Message = kernel.name, "while it was timed: "+finding.Message
		err = &finding
	}
	return sample, err
}

// measureHandover returns the least that an empty batch takes. None of the kernel's code has run yet, so it has no
// say in what is taken off its time.
func measureHandover(ctx context.Context, w *worker.Worker) (time.Duration, error) {
	least := time.Minute
	for range 8 {
		elapsed, err := w.Call(ctx, 0, worker.Threaded, time.Minute)
		if err != nil {
			return 0, err
		}
		least = min(least, elapsed)
	}
	return least, nil
}

func (t *Timer) checkOutputs(w *worker.Worker, kernel *CKernel, batch []*testCase) error {
	for i, c := range batch {
		if mismatch := Compare(t.program, w.Frame(i), c.want); mismatch != nil {
			return &Finding{
				Verdict: WrongResult, File: kernel.name, Message: "while it was timed: " + mismatch.String(),
				Hint:   "each timed call has new inputs, so a kernel cannot remember an answer or skip work after its first call",
				Inputs: &c.InputSet, Mismatch: mismatch,
			}
		}
	}
	return nil
}
