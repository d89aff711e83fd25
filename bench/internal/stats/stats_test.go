package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMedian(t *testing.T) {
	for _, test := range []struct {
		samples []float64
		want    Estimate
	}{
		{nil, Estimate{}},
		{[]float64{7}, Estimate{7, 7, 7, 1}},
		{[]float64{9, 1, 4}, Estimate{4, 1, 9, 3}},
		{[]float64{6, 5, 4, 3, 2, 1}, Estimate{3.5, 1, 6, 6}},
		// Nine samples are the fewest whose interval leaves out both extremes.
		{[]float64{1000, 2, 3, 4, 5, 6, 7, 8, 1}, Estimate{5, 2, 8, 9}},
	} {
		before := slices.Clone(test.samples)
		got := Median(test.samples)
		if math.Abs(got.Value-test.want.Value) < 1e-12 {
			got.Value = test.want.Value
		}
		if got != test.want {
			t.Errorf("Median(%v) = %+v, want %+v", before, got, test.want)
		}
		if !slices.Equal(before, test.samples) {
			t.Errorf("Median reordered %v", before)
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 2))
	skewed := func(median float64, n int) []float64 {
		samples := make([]float64, n)
		for i := range samples {
			samples[i] = median * (1 + random.ExpFloat64()) / (1 + math.Ln2)
		}
		return samples
	}
	for name, estimateThree := range map[string]func(n int) Estimate{
		"Median":      func(n int) Estimate { return Median(skewed(3, n)) },
		"Ratio":       func(n int) Estimate { return Ratio(Median(skewed(6, n)), Median(skewed(2, n))) },
		"PairedRatio": func(n int) Estimate { return PairedRatio(skewed(6, n), skewed(2, n)) },
	} {
		for _, n := range []int{MinSamples, 15, 60} {
			covered := 0
			for range trials {
				if e := estimateThree(n); e.Low <= 3 && 3 <= e.High {
					covered++
				}
			}
			if share := float64(covered) / trials; share < 0.925 || share > 0.999 {
				t.Errorf("%s of %d samples covers the truth in %.1f%% of trials", name, n, 100*share)
			}
		}
	}
}

func TestPairedRatioCancelsDrift(t *testing.T) {
	got := PairedRatio([]float64{2, 4, 8, 16, 32, 64, 1}, []float64{1, 2, 4, 8, 16, 32})
	if want := (Estimate{2, 2, 2, 6}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSpread(t *testing.T) {
	if got := (Estimate{Value: 100, Low: 90, High: 130}).Spread(); got != 0.2 {
		t.Errorf("got %v, want 0.2", got)
	}
}

func TestScatterIgnoresOutliers(t *testing.T) {
	if got := Scatter([]float64{1000, 9, 10, 11, 1}); got != 0.2 {
		t.Errorf("got %v, want 0.2", got)
	}
}
