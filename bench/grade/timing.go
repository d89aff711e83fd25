package grade

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/heat"
	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// timingMethod goes up when a kernel's speed-up would come out differently. Records without it are of the first.
const timingMethod = 2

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
	key.timer, key.speeds = verify.NewTimer(key.program, options), map[string]Speed{}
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

// An entrant is one kernel in a heat, however many submissions have given the same machine code.
type entrant struct {
	heat.Runner
	test        *test
	fingerprint string
	findings    []*finding
	failure     *submission.Failure
}

// testsPerHeat bounds the memory for one submission, since each test of a heat keeps some 20 MB of inputs.
const testsPerHeat = 16

// timeAll times the findings' kernels and completes their results, which it hands over after each heat. Nothing else may
// run meanwhile.
func (j *judge) timeAll(ctx context.Context, findings []*finding, done func([]*finding) error) error {
	var tests []*test
	for _, f := range findings {
		tests = append(tests, f.test)
	}
	slices.SortFunc(tests, func(a, b *test) int { return a.index - b.index })
	tests = slices.Compact(tests)
	heats := (len(tests) + testsPerHeat - 1) / testsPerHeat
	for i := range heats {
		part := tests[i*len(tests)/heats : (i+1)*len(tests)/heats]
		entered := slices.DeleteFunc(slices.Clone(findings), func(f *finding) bool { return !slices.Contains(part, f.test) })
		if err := j.timeHeat(ctx, entered, j.quick.budget/time.Duration(heats)); err != nil {
			return err
		} else if err := done(entered); err != nil {
			return err
		}
		for _, t := range part {
			if j.last {
				t.key = nil
			}
		}
	}
	return nil
}

func (j *judge) timeHeat(ctx context.Context, findings []*finding, budget time.Duration) error {
	type identity struct {
		*test
		fingerprint string
	}
	entrants, raceOf := map[identity]*entrant{}, map[*test]int{}
	var races []heat.Race
	for _, f := range findings {
		id := identity{f.test, f.kernel.Fingerprint()}
		if speed, known := f.test.key.speeds[id.fingerprint]; known {
			f.complete(&speed, nil)
			continue
		}
		if _, known := raceOf[f.test]; !known {
			raceOf[f.test], races = len(races), append(races, heat.Race{Baseline: f.test.baselineVisit(ctx)})
		}
		if race := &races[raceOf[f.test]]; entrants[id] == nil {
			entrants[id] = newEntrant(ctx, f.test, f.kernel, id.fingerprint)
			race.Runners = append(race.Runners, &entrants[id].Runner)
		}
		entrants[id].findings = append(entrants[id].findings, f)
	}
	if err := heat.Run(races, budget); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return err
	}
	for _, e := range entrants {
		e.finish()
	}
	return nil
}

func (t *test) visit(ctx context.Context, kernel *verify.CKernel) (stats.Visit, error) {
	sample, err := t.key.timer.Sample(ctx, kernel)
	if err != nil {
		return stats.Visit{}, fmt.Errorf("%s: %w", text.Line(t.Name), err)
	}
	return stats.Visit{Nanoseconds: sample.Nanoseconds, Disturbed: sample.Disturbed}, nil
}

func (t *test) baselineVisit(ctx context.Context) func() (stats.Visit, error) {
	return func() (stats.Visit, error) {
		visit, err := t.visit(ctx, t.key.baseline)
		if errors.As(err, new(*verify.Finding)) {
			err = fmt.Errorf("the baseline failed while it was timed: %w", err)
		}
		return visit, err
	}
}

func newEntrant(ctx context.Context, t *test, kernel *verify.CKernel, fingerprint string) *entrant {
	e := &entrant{test: t, fingerprint: fingerprint}
	e.Unsettled = func(o heat.Outcome) bool {
		speed := t.score(Result{Speed: t.speedOf(o)}).Speed
		return speed.Provisional || speed.Undecided
	}
	if fingerprint != t.key.baseline.Fingerprint() {
		e.Visit = func() (stats.Visit, error) {
			visit, err := t.visit(ctx, kernel)
			if finding, ok := errors.AsType[*verify.Finding](err); ok {
				e.failure, err = rejected(finding.Verdict, finding.Error()), heat.ErrOut
			}
			return visit, err
		}
	}
	return e
}

func (t *test) speedOf(o heat.Outcome) *Speed {
	speed := &Speed{
		Ratio: o.SpeedUp.Value, Low: o.SpeedUp.Low, High: o.SpeedUp.High, Samples: o.Visits,
		KernelNS: math.Round(o.KernelNS), BaselineNS: math.Round(o.BaselineNS), Disturbed: o.Disturbed(),
	}
	if t.threadedSpeed {
		speed.CPUs = min(t.threads, usableCPUs())
	}
	return speed
}

func (e *entrant) finish() {
	var speed *Speed
	if e.failure == nil {
		speed = e.test.speedOf(e.Outcome())
	}
	for _, f := range e.findings {
		f.Seconds = round(f.Seconds + e.Spent.Seconds())
		if f.complete(speed, e.failure); speed != nil && !speed.Disturbed && !f.Speed.Provisional {
			e.test.key.speeds[e.fingerprint] = *speed
		}
	}
}
