package stats

import (
	"slices"
	"testing"
)

// visitsOf takes a negative time for that of a disturbed visit.
func visitsOf(times ...float64) (visits Visits) {
	for _, ns := range times {
		visits = append(visits, Visit{max(ns, -ns), func() bool { return ns < 0 }})
	}
	return visits
}

func TestSamplesOfVisits(t *testing.T) {
	run := func(ns float64, n int) []float64 { return slices.Repeat([]float64{ns}, n) }
	for name, c := range map[string]struct {
		times, want []float64
	}{
		"none":                       {nil, nil},
		"too few to choose from":     {[]float64{3, -9, 1}, []float64{3, 1, 9}},
		"a slow spell goes unseen":   {slices.Concat(run(20, 14), run(10, 7)), run(10, 7)},
		"a long disturbance":         {slices.Concat(run(-20, 100), run(10, 6), run(-20, 100)), run(10, 6)},
		"hardly ever a quiet moment": {slices.Concat(run(-30, 9), run(-20, 4), run(10, 2)), slices.Concat(run(10, 2), run(20, 4))},
	} {
		if got := visitsOf(c.times...).Samples(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
