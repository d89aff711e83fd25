package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// TuneOptions says what [Tune] searches for, and for how long. The zero value is that of `uirjit tune`.
type TuneOptions struct {
	Plan    compiler.Plan
	Threads int // 0 means GOMAXPROCS. Winners serve only kernels with the same number.
	// Budget is the time to aim for, all told; 0 means 30 s. The search ends sooner if it runs out of candidates.
	Budget time.Duration
	// Progress, if not nil, is called between candidates with the number tried, the speed-up so far and what is next.
	Progress func(tried int, speedup float64, next string)
}

// Tuning is what [Tune] found.
type Tuning struct {
	Tried     int  // candidates
	Exhausted bool // no others were left
	// Default and Best are the nanoseconds of a call, from the samples that confirmed the winner. Speedup comes from
	// their pairs, with its 95% interval. If nothing beat the default, Best is Default and the others are 1.
	Default, Best                    Measure
	Speedup, SpeedupLow, SpeedupHigh Measure
	// The rest is for people. Moves has the steps that led to the winner, each with its gain when it was made, and
	// Changes the default and the winning choice at each place where they differ. Both are empty if the default stays.
	Moves   []string
	Changes string
	Notes   []string // how the winner was verified, or why it was dropped
	Faults  []string // the candidates that were wrong or did not compile, which is a fault in uirjit
}

const (
	defaultTuneBudget = 30 * time.Second
	// Confirming a winner gets one part in closingShare of the budget, up to maxClosing, and so does verifying it.
	closingShare, maxClosing = 12, 5 * time.Second
	// keepEvery is how much of a long search an interruption can lose.
	keepEvery = time.Minute
)

// Tune searches for quicker schedules and temporaries than the default ones, by building and timing candidates in this
// process. It keeps the best in the cache, where [native.Compile] finds it, but only once that has given the right bits
// and has beaten the default again in fresh samples. Otherwise the program goes back to the default.
//
// After an error, or if ctx is cancelled, the cache holds what it did before, or a winner that has passed those checks.
// Other work on the machine hides small gains.
func Tune(ctx context.Context, program *compiler.Program, options TuneOptions) (*Tuning, error) {
	return newTuner(program, options).run(ctx)
}

// A tuner is the search of one program.
type tuner struct {
	TuneOptions
	program *compiler.Program
	trial   *trial
	// sample prepares to time a kernel, given the time of its first call.
	sample   func(ctx context.Context, kernel *native.Kernel, first time.Duration) (*sampler, error)
	deadline time.Time // of the last candidate

	usual, best compiler.Candidate
	leader      *entrant // the kernel of best
	speedup     float64  // of best, by the races that led to it
	moves       []string
	kept        time.Time
	settled     string // the winners that result speaks of
	result      Tuning
}

// An entrant is a kernel that is right on the timed inputs, and ready to be timed.
type entrant struct {
	*native.Kernel
	*sampler
}

func newTuner(program *compiler.Program, options TuneOptions) *tuner {
	options.Budget = cmp.Or(options.Budget, defaultTuneBudget)
	t := &tuner{TuneOptions: options, program: program, speedup: 1}
	t.sample = func(ctx context.Context, kernel *native.Kernel, first time.Duration) (*sampler, error) {
		return newSampler(t.trial.batchOf(ctx, kernel), first)
	}
	return t
}

var errBudgetSpent = errors.New("the budget is spent")

func (t *tuner) run(ctx context.Context) (*Tuning, error) {
	start := time.Now()
	if t.Budget < 0 {
		return nil, errors.New("the budget cannot be negative")
	}
	target, err := native.Options{Threads: t.Threads}.Target()
	if err != nil {
		return nil, err
	}
	t.report("building the default")
	kernel, err := t.compile(ctx, compiler.Candidate{})
	if err != nil {
		return nil, err
	}
	t.leader = &entrant{Kernel: kernel}
	defer func() { t.leader.Close() }()
	t.report("interpreting")
	if t.trial, err = (job{Options: Options{Inputs: verify.Signed, Seed: 1}, program: t.program}).newTrial(ctx); err != nil {
		return nil, err
	}
	defer t.trial.buffers.Close()
	debug.FreeOSMemory()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if t.leader.sampler, err = t.enter(ctx, kernel); err != nil {
		return nil, fmt.Errorf("the default kernel of %s: %w", t.program.Name(), err)
	}

	// A slow interpreter must not take all the time.
	t.kept, t.deadline = time.Now(), time.Now().Add(max(t.Budget-time.Since(start), t.Budget/2)-2*t.closingTime())
	err = t.program.Search(t.Plan, target, func(best compiler.Candidate, rivals []compiler.Candidate) ([]float64, error) {
		if t.result.Tried == 0 { // these race whatever the budget, or a short search would lose the earlier winners
			t.usual, t.best = best, best
			return t.race(ctx, ctx, rivals)
		}
		if time.Now().After(t.deadline) {
			return nil, errBudgetSpent
		}
		if time.Since(t.kept) > keepEvery && t.best != t.usual {
			if err := t.settle(ctx); err != nil {
				return nil, err
			}
		}
		building, cancel := context.WithDeadline(ctx, t.deadline)
		defer cancel()
		return t.race(ctx, building, rivals)
	})
	if t.result.Exhausted = err == nil && time.Now().Before(t.deadline); err != nil && !errors.Is(err, errBudgetSpent) {
		return nil, err
	}
	if err := t.settle(ctx); err != nil {
		return nil, err
	}
	return &t.result, nil
}

func (t *tuner) closingTime() time.Duration { return min(t.Budget/closingShare, maxClosing) }

func (t *tuner) report(next string) {
	if t.Progress != nil {
		t.Progress(t.result.Tried, t.speedup, next)
	}
}

// options says how to build a candidate. The zero one is the default.
func (t *tuner) options(c compiler.Candidate) native.Options {
	return native.Options{Plan: t.Plan, Threads: t.Threads, Winners: c.Winners, DefaultSchedules: c.Winners == ""}
}

func (t *tuner) compile(ctx context.Context, c compiler.Candidate) (*native.Kernel, error) {
	return native.Compile(ctx, t.program, t.options(c))
}

// A wrongKernel says how a kernel differs from what it must give.
type wrongKernel string

func (w wrongKernel) Error() string { return "it is wrong, which is a fault in uirjit: " + string(w) }

// enter compares a kernel with the interpreter, and prepares to time it.
func (t *tuner) enter(ctx context.Context, kernel *native.Kernel) (*sampler, error) {
	first, problem, err := t.trial.check(ctx, t.trial.batchOf(ctx, kernel))
	if err != nil {
		return nil, err
	} else if problem != "" {
		return nil, errors.Join(wrongKernel(problem), t.trial.buffers.Set(t.trial.inputs)) // it may have written to an input
	}
	return t.sample(ctx, kernel, first)
}

// race builds the rivals side by side until building is done, and then times each against the best. The quickest takes
// its place.
func (t *tuner) race(ctx, building context.Context, rivals []compiler.Candidate) ([]float64, error) {
	t.report(rivals[0].Move)
	kernels, failures := make([]*native.Kernel, len(rivals)), make([]error, len(rivals))
	defer closeAll(kernels)
	var builds sync.WaitGroup
	for i, rival := range rivals {
		builds.Go(func() { kernels[i], failures[i] = t.compile(building, rival) })
	}
	builds.Wait()

	speeds, samplers, quickest := make([]float64, len(rivals)), make([]*sampler, len(rivals)), 0
	for i, err := range failures {
		if err != nil && building.Err() != nil && ctx.Err() == nil {
			continue
		}
		if t.result.Tried++; err == nil {
			samplers[i], err = t.enter(ctx, kernels[i])
		}
		if err == nil {
			speeds[i], err = duel(ctx, t.leader.sampler, samplers[i], t.deadline)
		}
		if err := t.excuse(ctx, rivals[i], err); err != nil {
			return nil, err
		}
		if speeds[i] > speeds[quickest] {
			quickest = i
		}
	}
	if speed := speeds[quickest]; speed > 1 {
		t.best, t.speedup = rivals[quickest], t.speedup*speed
		t.moves = append(t.moves, fmt.Sprintf("%.2fx  %s", speed, t.best.Move))
		t.leader, kernels[quickest] = &entrant{kernels[quickest], samplers[quickest]}, t.leader.Kernel
	}
	return speeds, nil
}

// excuse returns nil for an error that only rules out one candidate.
func (t *tuner) excuse(ctx context.Context, c compiler.Candidate, err error) error {
	_, wrong := errors.AsType[wrongKernel](err)
	refusal, refused := errors.AsType[*native.CompileError](err)
	_, tooLarge := errors.AsType[*compiler.InvalidError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case wrong || refused && refusal.BlamesSource():
		t.result.Faults = append(t.result.Faults, fmt.Sprintf("%s: %v\n%s", c.Move, err, c.Changes))
	case !tooLarge:
		return err
	}
	return nil
}
