// Package stats turns timing samples into medians and ratios with 95%
// intervals. It assumes nothing about their distribution, since timings are
// skewed and have outliers.
package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// MinSamples is the fewest samples that bound a median with 95% confidence.
const MinSamples = 6

const confidence = 0.95

// An Estimate is a positive quantity and its 95% interval.
type Estimate struct {
	Value, Low, High float64
	// Samples is how many measurements it rests on. Below MinSamples the
	// interval is only their range, and has less than 95% confidence.
	Samples int
}

// Median estimates the median of what the samples were drawn from. With no
// samples it returns the zero Estimate.
func Median(samples []float64) Estimate {
	if len(samples) == 0 {
		return Estimate{}
	}
	sorted := benchmath.NewSample(slices.Clone(samples), &benchmath.DefaultThresholds)
	summary := benchmath.AssumeNothing.Summary(sorted, confidence)
	return Estimate{
		Value:   summary.Center,
		Low:     max(summary.Lo, sorted.Values[0]),
		High:    min(summary.Hi, sorted.Values[len(samples)-1]),
		Samples: len(samples),
	}
}

// Ratio estimates a/b for independent a and b. Their errors add in quadrature
// on a log scale, each side of the interval on its own, which keeps its skew.
func Ratio(a, b Estimate) Estimate {
	value := a.Value / b.Value
	below := math.Hypot(math.Log(a.Value/a.Low), math.Log(b.High/b.Value))
	above := math.Hypot(math.Log(a.High/a.Value), math.Log(b.Value/b.Low))
	return Estimate{
		Value:   value,
		Low:     value * math.Exp(-below),
		High:    value * math.Exp(above),
		Samples: min(a.Samples, b.Samples),
	}
}

// PairedRatio estimates a/b from interleaved samples, a[i] taken next to b[i].
// Whatever slowed both of a pair cancels. Unpaired samples at the end are ignored.
func PairedRatio(a, b []float64) Estimate {
	ratios := make([]float64, min(len(a), len(b)))
	for i := range ratios {
		ratios[i] = a[i] / b[i]
	}
	return Median(ratios)
}

// Spread is half the interval's width, as a fraction of the value.
func (e Estimate) Spread() float64 {
	return (e.High - e.Low) / 2 / e.Value
}

// Scatter is the width of the middle half of the samples, as a fraction of their median.
func Scatter(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	quarter := len(sorted) / 4
	return (sorted[len(sorted)-1-quarter] - sorted[quarter]) / sorted[len(sorted)/2]
}
