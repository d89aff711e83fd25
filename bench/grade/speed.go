package grade

import (
	"context"
	"errors"
	"fmt"
	"math"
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
	patient := *t
	patient.Time = max(t.Time, baselineTime)
	if key.baseline, err = j.buildBaseline(ctx, &patient, *key); err != nil {
		return err
	}
	options := verify.TimerOptions{Seed: j.conditions.Seed, Threads: j.conditions.Threads, Time: patient.Time}
	sample, err := verify.NewTimer(key.program, options).Sample(ctx, key.baseline)
	if errors.As(err, new(*verify.Finding)) {
		return faultf(err, "the baseline cannot be timed on it")
	}
	// The timer has one limit for both kernels.
	options.Time = max(t.Time, time.Second+5*time.Duration(sample.Nanoseconds))
	key.timer = verify.NewTimer(key.program, options)
	return err
}

func (j *judge) buildBaseline(ctx context.Context, t *test, key answerKey) (*verify.CKernel, error) {
	if j.baseline == nil {
		return verify.BuildPlan(ctx, key.program, native.Options{Plan: compiler.Fused, Plain: true})
	}
	key.request.Time = t.Time
	report, err := j.checkRender(ctx, j.baseline, t, &key)
	if failure, ok := errors.AsType[*submission.Failure](err); ok { // not wrapped: no submission is to blame
		return nil, fmt.Errorf("the baseline fails this test: %s", paragraphs(failure.Cause, text.Block(failure.Detail)))
	} else if err != nil {
		return nil, err
	}
	return report.Kernel, nil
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
	return sampleUntilSettled(t.goal(),
		func() (float64, error) { return sample(t.key.baseline) },
		func() (float64, error) { return sample(kernel) })
}

// A stage of sampling ends at a number of pairs of samples, or when its time is spent, which only slow kernels see.
type stage struct {
	pairs int
	time  time.Duration
}

var (
	always       = stage{20, 5 * time.Second}
	whileRough   = stage{60, 10 * time.Second}  // the interval is wider than wantedSpread
	whileInDoubt = stage{160, 30 * time.Second} // the interval holds the goal
)

const (
	wantedSpread = 0.015
	// The more often sampling may stop, the likelier it stops on an interval that is wrong by chance.
	pairsPerLook = 10
)

// sampleUntilSettled takes samples of the two kernels by turns, until their ratio is known well enough.
func sampleUntilSettled(goal float64, baseline, kernel func() (float64, error)) (*Speed, error) {
	var times [2][]float64
	sides := [2]func() (float64, error){baseline, kernel}
	started := time.Now()
	for pairs := 1; ; pairs++ {
		for turn := range sides {
			side := (turn + pairs) % 2 // neither always goes first
			ns, err := sides[side]()
			if err != nil {
				return nil, err
			}
			times[side] = append(times[side], ns)
		}
		within := func(s stage) bool { return pairs < s.pairs && time.Since(started) < s.time }
		if pairs < stats.MinSamples || within(always) || pairs%pairsPerLook != 0 && within(whileRough) {
			continue
		}
		ratio := stats.PairedRatio(times[0], times[1])
		speed := &Speed{
			Ratio: ratio.Value, Low: ratio.Low, High: ratio.High, Samples: pairs, Goal: goal,
			BaselineNS: math.Round(stats.Median(times[0]).Value), KernelNS: math.Round(stats.Median(times[1]).Value),
		}
		if !(ratio.Spread() > wantedSpread && within(whileRough) || speed.straddles() && within(whileInDoubt)) {
			return speed, nil
		}
	}
}
