package grade

import (
	"math"
	"testing"
)

func TestScores(t *testing.T) {
	timed := func(low, ratio, high float64, required bool) Result {
		return Result{Status: Passed, Speed: &Speed{Ratio: ratio, Low: low, High: high, Goal: 4, Required: required}}
	}
	for _, c := range []struct {
		name      string
		result    Result
		status    Status
		score     float64
		undecided bool
	}{
		{"right", Result{Status: Passed}, Passed, 2, false},
		{"wrong", Result{Status: Failed}, Failed, 0, false},
		{"slower than the baseline", timed(0.1, 0.2, 0.3, false), Passed, 1, false},
		{"as fast as the baseline", timed(0.9, 1, 1.1, false), Passed, 1, false},
		{"halfway on a log scale", timed(1.9, 2, 2.1, false), Passed, 1.5, false},
		{"past the target", timed(9, 10, 11, false), Passed, 2, false},
		{"undecided at the target", timed(3.7, 3.8, 4.1, false), Passed, 2, true},
		{"short of a threshold", timed(3.7, 3.8, 3.9, true), Failed, 0, false},
		{"undecided at a threshold", timed(3.7, 3.8, 4.1, true), Passed, 2, true},
		{"on a threshold", timed(4, 4.1, 4.2, true), Passed, 2, false},
	} {
		got := c.result.scored(2)
		if got.Status != c.status || got.Score != c.score || got.MaxScore != 2 || c.undecided != (Sum([]Result{got}).Undecided == 1) {
			t.Errorf("%s: got %s, %g of %g, %v", c.name, got.Status, got.Score, got.MaxScore, got.Speed)
		}
	}
	if got := (Result{Status: Faulty}).scored(2); got.Score != 0 || got.MaxScore != 0 {
		t.Errorf("a faulty test counts: %+v", got)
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
