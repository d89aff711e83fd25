package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// settle decides between the best candidate and the default, and keeps the outcome in the cache.
func (t *tuner) settle(ctx context.Context) error {
	if t.settled != "" && t.settled == t.best.Winners {
		return nil
	}
	t.report("confirming")
	var kernels [2]*native.Kernel
	defer func() { closeAll(kernels[:]) }()
	times, worst, err := t.confirm(ctx, &kernels)
	if err != nil {
		return err
	}
	speedup := stats.PairedRatio(times[0], times[1])

	r, usual, outcome := &t.result, Measure(stats.Median(times[0]).Value), t.usual
	*r = Tuning{Tried: r.Tried, Exhausted: r.Exhausted, Faults: r.Faults, Default: usual, Best: usual, Speedup: 1, SpeedupLow: 1, SpeedupHigh: 1}
	switch {
	case t.best == t.usual:
	case !quicker(speedup) || worst < 1:
		r.Notes = []string{fmt.Sprintf("the best candidate's lead did not hold in fresh samples: %.2fx in all, and %.2fx in the worst round", speedup.Value, worst)}
	default:
		t.report("verifying")
		sets, err := t.compareOnEdges(ctx, kernels)
		if err != nil {
			if err := t.excuse(ctx, t.best, err); err != nil {
				return err
			}
			break
		}
		outcome, r.Moves, r.Changes, r.Best = t.best, t.moves, t.best.Changes, Measure(stats.Median(times[1]).Value)
		r.Speedup, r.SpeedupLow, r.SpeedupHigh = Measure(speedup.Value), Measure(speedup.Low), Measure(speedup.High)
		r.Notes = []string{joinNotes(fmt.Sprintf("the winner has the interpreter's bits on the timed inputs, and the default's on %d more input sets", sets), t.trial.note)}
	}
	t.kept, t.settled = time.Now(), t.best.Winners
	if outcome.Winners == "" { // the program has no other way to run
		return nil
	}
	return t.options(outcome).KeepWinners()
}

// confirm times the default and the best in several rounds, and returns their samples and the least speed-up of any round.
// The number of samples is fixed beforehand, so that luck cannot choose when to stop.
//
// A lead can come from where a kernel's temporaries lie, or from which cores the threads are on. So each round loads
// both kernels anew, after a pause in which the threads go to sleep. It leaves the last two in kernels.
func (t *tuner) confirm(ctx context.Context, kernels *[2]*native.Kernel) (times [2][]float64, worst float64, err error) {
	const mostRounds, roundPairs, pause = 4, 40, 20 * time.Millisecond
	rounds := mostRounds
	if t.best == t.usual {
		rounds = 1 // only to tell the time
	}
	worst = math.Inf(1)
	for range rounds {
		closeAll(kernels[:])
		time.Sleep(pause)
		var p pairs
		for i, c := range []compiler.Candidate{{}, t.best} {
			if kernels[i], err = t.compile(ctx, c); err != nil {
				return times, 0, err
			}
			if p.samplers[i], err = t.enter(ctx, kernels[i]); err != nil {
				return times, 0, err
			}
		}
		var speedup stats.Estimate
		for range min(max(int(t.closingTime()/mostRounds/max(p.samplers[0].cost+p.samplers[1].cost, 1)), stats.MinSamples), roundPairs) {
			if speedup, err = p.add(ctx); err != nil {
				return times, 0, err
			}
		}
		times[0], times[1], worst = append(times[0], p.times[0]...), append(times[1], p.times[1]...), min(worst, speedup.Value)
	}
	return times, worst, nil
}

// compareOnEdges runs two kernels on the input sets of package verify while time allows, and returns how many it
// compared. The interpreter would take far longer over them than the search did.
func (t *tuner) compareOnEdges(ctx context.Context, kernels [2]*native.Kernel) (compared int, err error) {
	const leastSets, slack = 4, 1 << 24
	buffers, deadline := t.trial.buffers, time.Now().Add(t.closingTime())
	defer func() { err = errors.Join(err, buffers.Set(t.trial.inputs)) }()
	usualSteps, _ := t.program.LoopSteps(ctx, t.trial.inputs)
	for set, err := range verify.InputSets(t.program, 2) {
		if err != nil || compared >= leastSets && time.Now().After(deadline) {
			return compared, err
		}
		// An input can steer a loop, and nothing can stop a kernel.
		if steps, err := t.program.LoopSteps(ctx, set.Data); err != nil || steps/4 > usualSteps+slack {
			continue
		}
		var results [2][]compiler.Data
		for i, kernel := range kernels {
			if err := buffers.Set(set.Data); err != nil {
				return compared, err
			}
			err := kernel.RunContext(ctx, buffers)
			if _, undefined := errors.AsType[*compiler.RuntimeError](err); undefined {
				// A temporary can hold an element that fails and that the default never computes. The interpreter fails too.
				if i == 1 && t.program.Interpret(ctx, set.Clone(), compiler.InterpretOptions{}) == nil {
					return compared, wrongKernel(fmt.Sprintf("on inputs %q, an error that the interpreter does not report: %v", set.Name, err))
				}
				break
			} else if err != nil {
				return compared, err
			}
			results[i] = verify.InputSet{Data: buffers.Data()}.Clone()
		}
		if results[1] == nil {
			continue
		}
		if mismatch := verify.Compare(t.program, results[1], results[0]); mismatch != nil {
			return compared, wrongKernel(fmt.Sprintf("on inputs %q: %v", set.Name, mismatch))
		}
		compared++
	}
	return compared, ctx.Err()
}
