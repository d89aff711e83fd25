package grade

import (
	"math"
	"testing"
)

func TestSampling(t *testing.T) {
	// A wave that is longer than any round moves the rounds' best samples.
	wave := func(size float64) func(int) float64 {
		return func(i int) float64 { return math.Exp(size * math.Sin(float64(i)*2*math.Pi/float64(always.pairs))) }
	}
	// A slowdown just under 1 comes too seldom to be in every round, and too often to be in only one.
	wavering := func(i int) float64 {
		if i%40 == 1 || i == 20 {
			return 0.99
		}
		return 1.01
	}
	for _, c := range []struct {
		name      string
		goal      float64
		slowdown  func(sample int) float64
		pairs     int
		undecided bool
		tolerance float64
	}{
		{"steady and far from the goal", 2, wave(0.001), always.pairs, false, 0.01},
		{"two samples in three are disturbed", 2, func(i int) float64 { return float64(1 + i%3) }, always.pairs, false, 0},
		{"drifting and far from the goal", 2, wave(0.2), whileImprecise.pairs, false, 1},
		{"either side of the goal", 4, wavering, whileUndecided.pairs, true, 0.05},
	} {
		sample := 0
		baseline := func() (float64, error) { return 400, nil }
		kernel := func() (float64, error) {
			sample++
			return 100 * c.slowdown(sample), nil
		}
		speed, err := sampleUntilSettled(c.goal, 0, baseline, kernel)
		if err != nil || speed.Samples != c.pairs || speed.straddles() != c.undecided || speed.noisy() || math.Abs(speed.Ratio-4) > c.tolerance {
			t.Errorf("%s: got %+v, %v; want %d pairs", c.name, speed, err, c.pairs)
		}
	}
}

func TestAQuietMomentDecidesTheRatio(t *testing.T) {
	sample := 0
	speed, err := sampleUntilSettled(1.1, 0, func() (float64, error) { return 400, nil }, func() (float64, error) {
		if sample++; sample <= 2*rounds {
			return 100, nil
		}
		return 200, nil
	})
	if err != nil || speed.Ratio != 4 || speed.Low != 2 {
		t.Errorf("got %+v, %v; want a ratio of 4, and an interval that holds the busy machine's 2", speed, err)
	}
}

func TestLastingDisturbanceIsNoticed(t *testing.T) {
	sample := 0
	speed, err := sampleUntilSettled(1.1, 0, func() (float64, error) { return 400, nil }, func() (float64, error) {
		if sample++; sample > always.pairs/2 && sample < whileImprecise.pairs/2 {
			return 200, nil
		}
		return 100, nil
	})
	if err != nil || !speed.noisy() || speed.Samples != whileImprecise.pairs || speed.Ratio != 4 {
		t.Errorf("got %+v, %v; want a ratio of 4 with a wide interval", speed, err)
	}
}
