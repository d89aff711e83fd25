// Package heat decides which kernel is timed when. A heat is the kernels of several submissions on all timed tests.
//
// It goes in rounds. A round visits each test's baseline once, and each kernel that needs it. So every kernel's visits
// are spread over the whole heat, a busy spell costs each only a few, and all of a test's kernels share the baseline's.
package heat

import (
	"errors"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
)

// ErrOut is what a visit returns to take its kernel out of the heat.
var ErrOut = errors.New("the kernel has failed")

// A Race is one test's part of a heat.
type Race struct {
	Baseline func() (stats.Visit, error)
	Runners  []*Runner
}

// A Runner is one kernel.
type Runner struct {
	Visit func() (stats.Visit, error) // nil if it is the baseline's own code
	// Unsettled reports whether more visits could change the score.
	Unsettled func(Outcome) bool
	Spent     time.Duration

	own, baseline stats.Visits
	charged       time.Duration // its own visits, or its share of the baseline's where those are longer
	out           bool
}

// An Outcome is what a kernel's visits show.
type Outcome struct {
	SpeedUp              stats.Estimate
	KernelNS, BaselineNS float64
	Visits               int
	Quiet                int // of the kernel's visits or the baseline's, whichever has fewer
}

// Disturbed reports whether the estimate had to take in visits that shared their core.
func (o Outcome) Disturbed() bool { return o.Quiet < stats.MinSamples }

// Outcome needs at least one visit.
func (r *Runner) Outcome() Outcome {
	own, baseline := stats.Median(r.own.Samples()), stats.Median(r.baseline.Samples())
	o := Outcome{stats.Ratio(baseline, own), own.Value, baseline.Value, len(r.own), min(r.own.Quiet(), r.baseline.Quiet())}
	if r.Visit == nil {
		o.SpeedUp.Value, o.SpeedUp.Low, o.SpeedUp.High, o.Quiet = 1, 1, 1, o.Visits
	}
	return o
}

const (
	// A settled score still has a speed-up on the leaderboard. That gets preciseTime of undisturbed visits to reach
	// preciseVisits, and an interval of ±preciseSpread.
	preciseVisits, preciseSpread, preciseTime = 30, 0.02, 750 * time.Millisecond
	// An unsettled score gets up to unsettledTime. The first unsettledVisits do not depend on the heat's own limit.
	unsettledVisits, unsettledTime = 18, 30 * time.Second
	// The heat's limit grows with each kernel, and each test adds enough to outlast a busy spell. A visit counts as at most
	// longestVisit, so that one student's slow kernel takes no visits from the others.
	timePerKernel, timePerTest, longestVisit = time.Second, 3 * time.Second, 30 * time.Millisecond
	// The more often a kernel may stop, the likelier it stops on an interval that is narrow by chance.
	roundsPerDecision = 3
)

func (r *Runner) wantsMore(timeIsLeft bool) bool {
	o := r.Outcome()
	if r.Unsettled(o) {
		return r.charged < unsettledTime && (timeIsLeft || o.Visits < unsettledVisits)
	}
	quietTime := r.charged * time.Duration(max(1, o.Quiet)) / time.Duration(o.Visits)
	return timeIsLeft && quietTime < preciseTime && (o.Quiet < preciseVisits || o.SpeedUp.Spread() > preciseSpread)
}

type heat struct {
	left    time.Duration
	round   int
	running [][]*Runner // for each race
}

// Run visits the kernels until each is known well enough. A budget that is not 0 ends it sooner, but never before each
// kernel has an interval. The error is that of a visit.
func Run(races []Race, budget time.Duration) error {
	h := heat{running: make([][]*Runner, len(races))}
	for _, race := range races {
		h.left += timePerTest + timePerKernel*time.Duration(len(race.Runners))
	}
	for started := time.Now(); ; h.round++ {
		if h.round >= stats.MinSamples && budget > 0 && time.Since(started) >= budget || !h.choose(races) {
			return nil
		}
		for i, race := range races {
			if err := h.visit(race, h.running[i]); err != nil {
				return err
			}
		}
	}
}

// choose picks the runners of a round, and reports whether there are any. One that had stopped starts again if its visits
// have since proved disturbed.
func (h *heat) choose(races []Race) (some bool) {
	for i, race := range races {
		if h.round%roundsPerDecision == 0 {
			h.running[i] = slices.DeleteFunc(slices.Clone(race.Runners), func(r *Runner) bool {
				return r.out || h.round >= stats.MinSamples && !r.wantsMore(h.left > 0)
			})
		}
		h.running[i] = slices.DeleteFunc(h.running[i], func(r *Runner) bool { return r.out })
		some = some || len(h.running[i]) > 0
	}
	return some
}

func (h *heat) visit(race Race, runners []*Runner) error {
	if len(runners) == 0 {
		return nil
	}
	baseline, baselineCost, err := h.take(race.Baseline)
	if err != nil {
		return err
	}
	share := baselineCost / time.Duration(len(runners))
	for i := range runners {
		r := runners[(i+h.round)%len(runners)] // so that none always follows the same one
		own, cost := baseline, time.Duration(0)
		if r.Visit != nil {
			own, cost, err = h.take(r.Visit)
		}
		if r.Spent += cost + share; errors.Is(err, ErrOut) {
			r.out, err = true, nil
			continue
		} else if err != nil {
			return err
		}
		r.own, r.baseline = append(r.own, own), append(r.baseline, baseline)
		if h.round > 0 { // the first also interprets the inputs, and sizes the batches
			r.charged += max(cost, share)
		}
	}
	return nil
}

func (h *heat) take(visit func() (stats.Visit, error)) (stats.Visit, time.Duration, error) {
	started := time.Now()
	v, err := visit()
	cost := time.Since(started)
	h.left -= min(cost, longestVisit)
	return v, cost, err
}
