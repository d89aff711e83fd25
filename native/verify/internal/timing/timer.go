// Package timing times kernels in confined workers, on inputs that they cannot foresee, and checks what they give.
package timing

import (
	"context"
	"math"
	"slices"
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
	batch    atomic.Int64 // the calls in a batch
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
	return &Timer{Threads: 1, program: program, pool: newInputPool(program, distribution, seed)}
}

// Sample is one measurement.
type Sample struct {
	Nanoseconds float64 // for each call
	Calls       int
	Calibration Calibration // around its quietest batch
}

// WrongOutput is the error of a timed call that gave other bits than it should.
type WrongOutput struct {
	Inputs   *inputs.Set
	Mismatch *compare.Mismatch
}

func (w *WrongOutput) Error() string { return w.Mismatch.String() }

// A batch is long enough to dwarf the handover. It is also short enough to miss most interruptions, and its buffers are
// few enough to stay out of memory and of most of the last cache, where other work on the machine would set the speed.
// More threads have more cache, and take longer to wake.
func (t *Timer) batchLimits() (duration time.Duration, calls int) {
	const mostCalls = 1024
	duration = min(400*time.Microsecond*time.Duration(t.Threads*t.Threads), 2*time.Millisecond)
	bytes := min(t.Threads, 8) * 4 << 20
	return duration, min(mostCalls, max(1, bytes/t.frameBytes()))
}

func (t *Timer) frameBytes() int { return max(1, worker.FrameBytes(t.program.Buffers())) }

// batchesPerWorker is more than one where a batch costs less than a worker's start, and the pool can hold their inputs.
func (t *Timer) batchesPerWorker(kernel Kernel, calls int) int {
	const most, workerStart, poolBytes = 3, 5 * time.Millisecond, 32 << 20
	if call := time.Duration(kernel.History.quickest.Load()); call == 0 || call > workerStart {
		return 1
	}
	return min(most, max(1, poolBytes/(calls*t.frameBytes())))
}

// Sample times a kernel in one worker. If the kernel is at fault, the error is a *WrongOutput or a *worker.Fault.
func (t *Timer) Sample(ctx context.Context, kernel Kernel) (Sample, error) {
	batchTime, mostCalls := t.batchLimits()
	for {
		calls := max(1, int(kernel.History.batch.Load()))
		sample, err := t.Measure(ctx, kernel, calls, t.batchesPerWorker(kernel, calls))
		if err != nil {
			return Sample{}, err
		}
		if quickest := kernel.History.quickest.Load(); quickest == 0 || sample.Nanoseconds < float64(quickest) {
			kernel.History.quickest.Store(max(1, int64(sample.Nanoseconds)))
		}
		// A batch only grows, so that one disturbed sample does not change what the next one measures.
		enough := min(mostCalls, int(float64(batchTime)/sample.Nanoseconds)+1)
		kernel.History.batch.Store(int64(max(calls, enough)))
		if 3*calls >= 2*enough {
			return sample, nil
		}
	}
}

// Measure is Sample, for a given number of batches of a given size. The quickest counts.
func (t *Timer) Measure(ctx context.Context, kernel Kernel, calls, batches int) (Sample, error) {
	warmUp, sets, err := t.pool.draw(ctx, calls*batches)
	if err != nil {
		return Sample{}, err
	}
	// A batch of several calls is short, so the limit on one call serves for all of it.
	config := worker.Config{
		Object: kernel.Object, Buffers: t.program.Buffers(), Threads: t.Threads, Frames: calls, Budget: time.Duration(2+batches) * t.Limit,
	}
	sample := Sample{Nanoseconds: math.Inf(1), Calls: calls, Calibration: Calibration(math.Inf(1))}
	err = worker.With(ctx, kernel.Runtime, config, func(w *worker.Worker) error {
		handover, err := measureHandover(ctx, w)
		if err != nil {
			return err
		}
		if t.needsWarmUp(kernel) {
			fill(w, slices.Repeat([]*oracle.Case{warmUp}, calls))
			if _, err := w.Call(ctx, calls, worker.Threaded, t.Limit); err != nil {
				return err
			}
			w.SpreadThreads()
		}
		for batch := range slices.Chunk(sets, calls) {
			awaitQuiet()
			fill(w, batch)
			before := calibrate()
			elapsed, err := w.Call(ctx, calls, worker.Threaded, t.Limit)
			if err != nil {
				return err
			}
			sample.Calibration = min(sample.Calibration, max(before, calibrate()))
			// A batch that is lost in the handover's own noise must not come out as no time at all.
			sample.Nanoseconds = min(sample.Nanoseconds, float64(max(elapsed-handover, elapsed/4))/float64(calls))
			if err := t.checkOutputs(w, batch); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Sample{}, err
	}
	return sample, nil
}

func fill(w *worker.Worker, batch []*oracle.Case) {
	for i, c := range batch {
		inputs.Copy(w.Frame(i), c.Set)
	}
}

// needsWarmUp is false for a call of long loops that is slow enough to hide what a first call costs: starting its
// threads, and about a microsecond for each page of its buffers. A warm-up would double the time of each sample.
func (t *Timer) needsWarmUp(kernel Kernel) bool {
	const pageBytes, negligible = 4 << 10, 100
	firstCall := time.Millisecond + time.Duration(t.frameBytes()/pageBytes)*time.Microsecond
	return !t.pool.judge.Long() || kernel.History.quickest.Load() < int64(negligible*firstCall)
}

// measureHandover returns the least that an empty batch takes. None of the kernel's code has run yet, so it has no
// say in what is taken off its time.
func measureHandover(ctx context.Context, w *worker.Worker) (time.Duration, error) {
	awaitQuiet()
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
