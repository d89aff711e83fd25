package grade

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// baselineTime is how long one call of the baseline may take, however short the limit on a submission's kernel is.
const baselineTime = time.Minute

// prepareTiming builds the baseline, and the timer whose pool of interpreted inputs the whole class shares.
func (j *judge) prepareTiming(ctx context.Context, t *test, key *answerKey) (err error) {
	relaxed := *t
	relaxed.Time = max(t.Time, baselineTime)
	if key.baseline, err = j.buildBaseline(ctx, &relaxed, *key); err != nil {
		return err
	}
	options := verify.TimerOptions{Seed: j.conditions.Seed, Threads: t.threads, Time: relaxed.Time}
	key.timer = verify.NewTimer(key.program, options)
	sample, err := key.timer.Sample(ctx, key.baseline)
	if errors.As(err, new(*verify.Finding)) {
		return faultf(err, "the baseline cannot be timed on it")
	}
	// The timer has one limit for both kernels.
	key.timer.SetTime(max(t.Time, time.Second+5*time.Duration(sample.Nanoseconds)))
	return err
}

func (j *judge) buildBaseline(ctx context.Context, t *test, key answerKey) (*verify.CKernel, error) {
	if j.baseline.Compiler == nil {
		return verify.BuildPlan(ctx, key.program, native.Options{Plan: compiler.Fused, Plain: true})
	}
	key.request.Time = t.Time
	attempt, err := j.checkRender(ctx, j.baseline, t, &key)
	if failure, ok := errors.AsType[*submission.Failure](err); ok { // not wrapped: no submission is to blame
		return nil, fmt.Errorf("the baseline fails this test: %s", paragraphs(failure.Cause, text.Block(failure.Detail)))
	} else if err != nil {
		return nil, err
	}
	return attempt.Report.Kernel, nil
}

// measure times a right kernel beside the baseline.
func (j *judge) measure(ctx context.Context, t *test, kernel *verify.CKernel) (*Speed, error) {
	sample := func(k *verify.CKernel) (float64, error) {
		sample, err := t.key.timer.Sample(ctx, k)
		if finding, ok := errors.AsType[*verify.Finding](err); ok && k == kernel {
			err = rejected(finding.Verdict, finding.Error())
		} else if ok {
			err = fmt.Errorf("the baseline failed while it was timed: %w", err)
		}
		return sample.Nanoseconds, err
	}
	speed, err := sampleUntilSettled(t.goal(), j.quick.timingShare,
		func() (float64, error) { return sample(t.key.baseline) },
		func() (float64, error) { return sample(kernel) })
	if err == nil && t.threadedSpeed {
		speed.CPUs = min(t.threads, usableCPUs())
	}
	return speed, err
}

// Samples are split into rounds, and a round counts the fastest sample of each kernel, since a disturbance only ever
// adds time. Rounds of consecutive samples show whether the machine was steady. The ratio comes from interleaved
// rounds, so that each has samples from the quietest period: sustained load slows two kernels unequally. Of nine
// rounds, the lowest and the highest fall outside the interval.
const rounds = 9

// wantedSpread is the half-width of an interval that is narrow enough to stop at.
const wantedSpread = 0.025

// A stage of sampling ends at a number of pairs of samples, or when its time is spent, which only slow kernels see.
type stage struct {
	pairs int
	time  time.Duration // as on an idle machine, since a busy one needs the samples most
}

const (
	callsPerSample = 2 // of a slow kernel: one to warm up
	maxSlowdown    = 3 // on a busy machine, a stage may take this many times its time
)

var (
	always         = stage{3 * rounds, 5 * time.Second}
	whileImprecise = stage{15 * rounds, 10 * time.Second} // the interval is wider than wantedSpread
	whileUndecided = stage{18 * rounds, 30 * time.Second} // the interval holds the goal
)

// sampleUntilSettled takes samples of the two kernels by turns, until their ratio is known well enough, or
// until the budget, if that is not 0, is spent.
func sampleUntilSettled(goal float64, budget time.Duration, baseline, kernel func() (float64, error)) (*Speed, error) {
	var times [2][]float64
	sides := [2]func() (float64, error){baseline, kernel}
	started, current := time.Now(), always
	for pairs := 1; ; pairs++ {
		for turn := range sides {
			side := (turn + pairs) % 2 // neither always goes first
			ns, err := sides[side]()
			if err != nil {
				return nil, err
			}
			times[side] = append(times[side], ns)
		}
		ifIdle := time.Duration(callsPerSample * float64(pairs) * (slices.Min(times[0]) + slices.Min(times[1])))
		within := func(s stage) bool {
			spent := time.Since(started)
			return pairs < s.pairs && ifIdle < s.time && spent < maxSlowdown*s.time && (budget == 0 || spent < budget)
		}
		// The more often sampling may stop, the likelier it stops on an interval that is wrong by chance.
		if pairs < stats.MinSamples || within(always) || pairs%rounds != 0 && within(current) {
			continue
		}
		steadiness := stats.PairedRatio(bestOfRounds(times[0]), bestOfRounds(times[1]))
		baselines, kernels := bestOfInterleavedRounds(times[0]), bestOfInterleavedRounds(times[1])
		ratio := stats.PairedRatio(baselines, kernels)
		ratio.Low, ratio.High = min(ratio.Low, steadiness.Low), max(ratio.High, steadiness.High)
		speed := &Speed{
			Ratio: ratio.Value, Low: ratio.Low, High: ratio.High, Samples: pairs, Goal: goal,
			BaselineNS: math.Round(stats.Median(baselines).Value), KernelNS: math.Round(stats.Median(kernels).Value),
		}
		switch {
		case speed.straddles() && within(whileUndecided):
			current = whileUndecided
		case ratio.Spread() > wantedSpread && within(whileImprecise):
			current = whileImprecise
		default:
			return speed, nil
		}
	}
}

func bestOfRounds(samples []float64) []float64 {
	best := make([]float64, min(rounds, len(samples)))
	for i := range best {
		best[i] = slices.Min(samples[i*len(samples)/len(best) : (i+1)*len(samples)/len(best)])
	}
	return best
}

func bestOfInterleavedRounds(samples []float64) []float64 {
	best := slices.Clone(samples[:min(rounds, len(samples))])
	for i, sample := range samples {
		// Each pass over the rounds starts one later, so that a periodic disturbance does not always hit the same rounds.
		round := (i + i/rounds) % rounds
		best[round] = min(best[round], sample)
	}
	return best
}
