package bench

import (
	"slices"
	"testing"
)

// around is a result whose samples lie evenly within a fraction of the median.
func around(variant Variant, median, fraction float64, samples int) Result {
	times := make([]float64, samples)
	for i := range times {
		times[i] = median * (1 + fraction*float64(2*i-(samples-1))/float64(samples))
	}
	result := Result{Program: "p", Variant: variant, Verified: true}
	result.setTimes(times, 1)
	return result
}

func variantsOf(results []Result) []Variant {
	var variants []Variant
	for _, result := range results {
		variants = append(variants, result.Variant)
	}
	return variants
}

func TestWinners(t *testing.T) {
	for name, test := range map[string]struct {
		results []Result
		want    []Variant
	}{
		"clear":            {[]Result{around(Fused, 110, 0.01, 31), around(Auto, 100, 0.01, 31)}, []Variant{Auto}},
		"within placement": {[]Result{around(Fused, 102, 0, 31), around(Auto, 100, 0, 31)}, []Variant{Auto, Fused}},
		"within the noise": {[]Result{around(Fused, 110, 0.5, 11), around(Auto, 100, 0.5, 11)}, []Variant{Auto, Fused}},
		"few and close":    {[]Result{around(Fused, 130, 0, 1), around(Auto, 100, 0, 31)}, []Variant{Auto, Fused}},
		"few and far":      {[]Result{around(Fused, 300, 0, 1), around(Auto, 100, 0, 31)}, []Variant{Auto, Fused}},
		"not contenders":   {[]Result{around(Baseline, 1, 0, 31), around(Interp, 1, 0, 31), {Variant: Fused}, around(Auto, 100, 0, 31)}, []Variant{Auto}},
	} {
		if winners, _ := Winners(test.results); !slices.Equal(variantsOf(winners), test.want) {
			t.Errorf("%s: %v win, want %v", name, variantsOf(winners), test.want)
		}
	}
}

func TestCompare(t *testing.T) {
	before := &Report{Threads: 2, Results: []Result{around(Auto, 100, 0.01, 31)}}
	for _, test := range []struct {
		now  Result
		want Outcome
	}{
		{around(Auto, 103, 0.01, 31), Unchanged},
		{around(Auto, 110, 0.01, 31), Slower},
		{around(Auto, 90, 0.01, 31), Faster},
		{around(Auto, 110, 0.5, 31), Unclear},
		{around(Auto, 300, 0.5, 31), Slower},
		{around(Auto, 120, 0, 2), Unclear},
		{around(Auto, 1000, 0, 1), Slower},
		{around(Fused, 100, 0.01, 31), Unmatched},
		{Result{Program: "p", Variant: Auto}, Unmatched},
	} {
		comparison := Compare(before, &Report{Threads: 4, Seed: 9, Inputs: "signed", Results: []Result{test.now}}, 0.05)
		if got := comparison.Changes[0].Outcome; got != test.want || comparison.Count(got) != 1 {
			t.Errorf("100 ns, then %s at %v in %d samples: %s, want %s", test.now.Variant, test.now.Median, test.now.Samples, got, test.want)
		}
		if want := []string{"threads: was 2, is 4"}; !slices.Equal(comparison.Differences, want) {
			t.Errorf("differences: %q, want %q", comparison.Differences, want)
		}
	}
}

func TestNoiseIsFlagged(t *testing.T) {
	if around(Auto, 100, 0.02, 101).Noisy {
		t.Error("samples within 2% are called noisy")
	}
	if wide := around(Auto, 100, 0.4, 1001); !wide.Noisy || wide.time().Spread() > noisySpread {
		t.Errorf("scattered samples must be noisy even when their median is certain: %v to %v", wide.Low, wide.High)
	}
}
