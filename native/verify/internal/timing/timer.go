// Package timing times kernels in confined workers, on inputs that they cannot foresee, and checks what they give.
package timing

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/oracle"
)

// Kernel is a built kernel.
type Kernel struct {
	Runtime *worker.Runtime
	Object  worker.Object
	History *History
}

// History is what the samples of a kernel have shown so far. Its zero value is that of a kernel with none.
type History struct {
	batch    atomic.Int64 // the calls in a sample
	quickest atomic.Int64 // the nanoseconds of a call
}

// Timer times kernels for one program. It is not safe for concurrent use.
type Timer struct {
	Threads int           // the CPUs that a kernel gets
	Limit   time.Duration // on a call

	program *compiler.Program
	pool    inputPool
}

// New returns a Timer whose pool is filled as samples need it.
func New(program *compiler.Program, distribution inputs.Distribution, seed uint64) *Timer {
	return &Timer{program: program, pool: newInputPool(program, distribution, seed)}
}

// Sample is one measurement.
type Sample struct {
	Nanoseconds float64 // for each call
	Calls       int
}

// WrongOutput is the error of a timed call that gave other bits than it should.
type WrongOutput struct {
	Inputs   *inputs.Set
	Mismatch *compare.Mismatch
}

func (w *WrongOutput) Error() string { return w.Mismatch.String() }

// A batch is long enough to dwarf the handover, unless its inputs would take more than these.
const (
	batchTime     = 2 * time.Millisecond
	maxBatchCalls = 4096
	maxBatchBytes = 32 << 20
)

// Sample times one batch of calls. If the kernel is at fault, the error is a *WrongOutput or a *worker.Fault.
func (t *Timer) Sample(ctx context.Context, kernel Kernel) (Sample, error) {
	mostCalls := min(maxBatchCalls, max(1, maxBatchBytes/max(1, worker.FrameBytes(t.program.Buffers()))))
	for {
		calls := max(1, int(kernel.History.batch.Load()))
		sample, err := t.Measure(ctx, kernel, calls)
		if err != nil {
			return Sample{}, err
		}
		if quickest := kernel.History.quickest.Load(); quickest == 0 || sample.Nanoseconds < float64(quickest) {
			kernel.History.quickest.Store(int64(sample.Nanoseconds))
		}
		// A batch only grows, so that one disturbed sample does not change what the next one measures.
		enough := min(mostCalls, int(float64(batchTime)/sample.Nanoseconds)+1)
		kernel.History.batch.Store(int64(max(calls, enough)))
		if 3*calls >= 2*enough {
			return sample, nil
		}
	}
}

// Measure is Sample, for a batch of a given size.
func (t *Timer) Measure(ctx context.Context, kernel Kernel, calls int) (sample Sample, err error) {
	warmUp, batch, err := t.pool.draw(ctx, calls)
	if err != nil {
		return Sample{}, err
	}
	// A batch of several calls is short, so the limit on one call serves for all of it.
	limit := t.Limit
	config := worker.Config{Object: kernel.Object, Buffers: t.program.Buffers(), Threads: t.Threads, Frames: calls, Budget: 3 * limit}
	err = worker.With(ctx, kernel.Runtime, config, func(w *worker.Worker) error {
		handover, err := measureHandover(ctx, w)
		if err != nil {
			return err
		}
		if t.needsWarmUp(kernel) {
			for i := range batch {
				inputs.Copy(w.Frame(i), warmUp.Set)
			}
			if _, err := w.Call(ctx, calls, worker.Threaded, limit); err != nil {
				return err
			}
			w.SpreadThreads()
		}
		for i, c := range batch {
			inputs.Copy(w.Frame(i), c.Set)
		}
		elapsed, err := w.Call(ctx, calls, worker.Threaded, limit)
		if err != nil {
			return err
		}
		// A batch that is lost in the handover's own noise must not come out as no time at all.
		sample = Sample{float64(max(elapsed-handover, elapsed/4)) / float64(calls), calls}
		return t.checkOutputs(w, batch)
	})
	return sample, err
}

// needsWarmUp is false for a call of long loops that is slow enough to hide what a first call costs: starting its
// threads, and about a microsecond for each page of its buffers. A warm-up would double the time of each sample.
func (t *Timer) needsWarmUp(kernel Kernel) bool {
	const pageBytes, negligible = 4 << 10, 100
	firstCall := time.Millisecond + time.Duration(worker.FrameBytes(t.program.Buffers())/pageBytes)*time.Microsecond
	return !t.pool.judge.Long() || kernel.History.quickest.Load() < int64(negligible*firstCall)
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

func (t *Timer) checkOutputs(w *worker.Worker, batch []*oracle.Case) error {
	for i, c := range batch {
		if mismatch := compare.Results(t.program, w.Frame(i), c.Want); mismatch != nil {
			return &WrongOutput{&c.Set, mismatch}
		}
	}
	return nil
}
