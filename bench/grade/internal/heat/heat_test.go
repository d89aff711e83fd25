package heat

import (
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
)

// A machine's clock is synctest's, so these tests take no time.
type machine struct {
	started time.Time
	busy    func(since time.Duration) bool
	visits  int
}

func simulate(t *testing.T, busy func(time.Duration) bool, test func(*machine)) {
	synctest.Test(t, func(*testing.T) { test(&machine{started: time.Now(), busy: busy}) })
}

func idle(time.Duration) bool { return false }

// kernel takes ns a call, or slowed times that while the machine is busy.
func (m *machine) kernel(ns, slowed float64, cost time.Duration) func() (stats.Visit, error) {
	return func() (stats.Visit, error) {
		time.Sleep(cost)
		m.visits++
		busy, took := m.busy(time.Since(m.started)), ns*(1+0.005*math.Sin(float64(m.visits)))
		if busy {
			took *= slowed
		}
		return stats.Visit{Nanoseconds: took, Disturbed: func() bool { return busy }}, nil
	}
}

const quick = 10 * time.Millisecond

// race has n kernels that are four times the baseline on an idle machine, and twice on a busy one.
func (m *machine) race(n int, unsettled bool) Race {
	race := Race{Baseline: m.kernel(400, 1, quick)}
	for range n {
		race.Runners = append(race.Runners, &Runner{Visit: m.kernel(100, 2, quick), Unsettled: func(Outcome) bool { return unsettled }})
	}
	return race
}

func run(t *testing.T, budget time.Duration, races ...Race) Outcome {
	t.Helper()
	if err := Run(races, budget); err != nil {
		t.Fatal(err)
	}
	return races[0].Runners[0].Outcome()
}

func TestAClassSharesTheBaseline(t *testing.T) {
	simulate(t, idle, func(m *machine) {
		if o := run(t, 0, m.race(10, false)); o.Visits != preciseVisits || m.visits != 11*preciseVisits || math.Abs(o.SpeedUp.Value-4) > 0.04 {
			t.Errorf("got %+v after %d visits", o, m.visits)
		}
	})
}

func TestABusyMachine(t *testing.T) {
	for name, c := range map[string]struct {
		busy      func(time.Duration) bool
		speedUp   float64
		disturbed bool
	}{
		"at first":         {func(since time.Duration) bool { return since < 5*time.Second }, 4, false},
		"half of the time": {func(since time.Duration) bool { return since/time.Second%2 == 0 }, 4, false},
		"always":           {func(time.Duration) bool { return true }, 2, true},
	} {
		simulate(t, c.busy, func(m *machine) {
			o := run(t, 0, m.race(1, false), m.race(1, false))
			if math.Abs(o.SpeedUp.Value/c.speedUp-1) > 0.01 || o.Disturbed() != c.disturbed || time.Since(m.started) > 9*time.Second {
				t.Errorf("busy %s: got %+v after %v", name, o, time.Since(m.started))
			}
		})
	}
}

func TestOnlyAnUnsettledScoreGetsMoreVisits(t *testing.T) {
	simulate(t, idle, func(m *machine) {
		settled := m.race(1, false)
		if o := run(t, 0, m.race(1, true), settled); o.Visits < 5*preciseVisits || settled.Runners[0].Outcome().Visits != preciseVisits {
			t.Errorf("got %+v and %+v", o, settled.Runners[0].Outcome())
		}
		if o := run(t, time.Millisecond, m.race(1, true)); o.Visits != stats.MinSamples {
			t.Errorf("with no budget to speak of, got %+v", o)
		}
	})
}

func TestOneKernelCostsTheOthersNothing(t *testing.T) {
	simulate(t, idle, func(m *machine) {
		race, failures := m.race(4, false), 0
		race.Runners[1].Visit = m.kernel(1e10, 1, 20*time.Second)
		race.Runners[2].Visit = func() (stats.Visit, error) { failures++; return stats.Visit{}, ErrOut }
		race.Runners[3].Visit = nil
		if o := run(t, 0, race); o.Visits != preciseVisits || race.Runners[1].Outcome().Visits != stats.MinSamples || failures != 1 {
			t.Errorf("got %+v, the slow one %+v, and %d failures", o, race.Runners[1].Outcome(), failures)
		}
		if same := race.Runners[3].Outcome().SpeedUp; same.Low != 1 || same.High != 1 {
			t.Errorf("the baseline's own code got %+v", same)
		}
		race, broken := m.race(1, false), errors.New("no memory")
		race.Runners[0].Visit = func() (stats.Visit, error) { return stats.Visit{}, broken }
		if err := Run([]Race{race}, 0); err != broken {
			t.Errorf("a fault of the system gave %v", err)
		}
	})
}
