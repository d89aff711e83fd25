package grade

import (
	"math"
	"testing"
)

func TestScores(t *testing.T) {
	timed := func(low, ratio, high float64, required bool) Result {
		return Result{Status: Passed, Speed: &Speed{Ratio: ratio, Low: low, High: high, Goal: 4, Required: required}}
	}
	disturbed := func(r Result) Result { r.Speed.Disturbed = true; return r }
	for _, c := range []struct {
		name                   string
		result                 Result
		status                 Status
		score                  float64
		undecided, provisional bool
	}{
		{"right", Result{Status: Passed}, Passed, 2, false, false},
		{"wrong", Result{Status: Failed}, Failed, 0, false, false},
		{"slower than the baseline", timed(0.1, 0.2, 0.3, false), Passed, 1, false, false},
		{"as fast as the baseline", timed(0.95, 1, 1.05, false), Passed, 1, false, false},
		{"halfway on a log scale", timed(1.9, 2, 2.1, false), Passed, 1.5, false, false},
		{"halfway, but noisy", timed(1.5, 2, 2.5, false), Passed, 1.5, false, true},
		{"past the target", timed(5, 10, 20, false), Passed, 2, false, false},
		{"within 5% of the target", timed(3.7, 3.85, 4.1, false), Passed, 2, true, false},
		{"within 5%, but surely short", timed(3.8, 3.85, 3.9, false), Passed, 1.9724, false, false},
		{"undecided further off", timed(3.5, 3.7, 4.1, false), Passed, 1.9438, true, true},
		{"noise alone reaches the target", timed(0.4, 0.96, 4.5, false), Passed, 1, true, true},
		{"steady on a busy core", disturbed(timed(1.9, 2, 2.1, false)), Passed, 1.5, false, true},
		{"far past the target on a busy core", disturbed(timed(9, 10, 11, false)), Passed, 2, false, false},
		{"short of a threshold", timed(3.7, 3.8, 3.9, true), Failed, 0, false, false},
		{"within 5% of a threshold", timed(3.7, 3.85, 4.1, true), Passed, 2, true, false},
		{"undecided further from a threshold", timed(3.5, 3.7, 4.1, true), Failed, 0, true, true},
		{"on a threshold", timed(4, 4.1, 4.2, true), Passed, 2, false, false},
	} {
		got := c.result.scored(2, 0.5)
		total := Sum([]Result{got})
		if got.Status != c.status || got.Score != c.score || got.MaxScore != 2 ||
			c.undecided != (total.Undecided == 1) || c.provisional != (total.Provisional == 1) {
			t.Errorf("%s: got %s, %g of %g, %v", c.name, got.Status, got.Score, got.MaxScore, got.Speed)
		}
	}
	if got := (Result{Status: Faulty}).scored(2, 0.5); got.Score != 0 || got.MaxScore != 0 {
		t.Errorf("a faulty test counts: %+v", got)
	}
	if got := timed(1.9, 2, 2.1, false).scored(2, 0.2); got.Score != 1.8 {
		t.Errorf("got %g with a fifth for speed, want 1.8", got.Score)
	}
}

func TestFailingATimedTestCannotRaiseTheSpeedUp(t *testing.T) {
	results := []Result{
		{Status: Passed, Timed: true, Speed: &Speed{Ratio: 2}},
		{Status: Passed, Timed: true, Speed: &Speed{Ratio: 8}},
		{Status: Faulty, Timed: true},
		{Status: Failed},
	}
	if got := Sum(results).SpeedUp; math.Abs(got-4) > 1e-9 {
		t.Errorf("speed-up %g, want 4", got)
	}
	results[0] = Result{Status: Failed, Timed: true}
	if got := Sum(results).SpeedUp; got != 0 {
		t.Errorf("speed-up %g with a wrong kernel, want none", got)
	}
}
