package grade

import (
	"math"
	"testing"
)

func TestSamplingGoesOnOnlyWhileItHelps(t *testing.T) {
	for _, c := range []struct {
		name        string
		goal, noise float64
		pairs       int
		undecided   bool
	}{
		{"steady and far from the goal", 2, 0.001, always.pairs, false},
		{"noisy and far from the goal", 2, 0.2, whileRough.pairs, false},
		{"on the goal", 4, 0.001, whileInDoubt.pairs, true},
	} {
		sign := 1.0
		baseline := func() (float64, error) { return 400, nil }
		kernel := func() (float64, error) {
			sign = -sign
			return 100 * math.Exp(sign*c.noise), nil
		}
		speed, err := sampleUntilSettled(c.goal, baseline, kernel)
		if err != nil || speed.Samples != c.pairs || speed.straddles() != c.undecided || math.Abs(speed.Ratio-4) > 0.1 {
			t.Errorf("%s: got %+v, %v; want %d pairs", c.name, speed, err, c.pairs)
		}
	}
}
