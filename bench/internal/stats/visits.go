package stats

import "slices"

// A Visit is a kernel's time in one confined worker.
type Visit struct {
	Nanoseconds float64
	Disturbed   func() bool // asked late, since it takes a quiet moment to show that an earlier one was not
}

// Visits are those of one kernel, in the order in which they were made.
type Visits []Visit

// Quiet counts the visits that had their core to themselves.
func (v Visits) Quiet() (count int) {
	for _, visit := range v {
		if !visit.Disturbed() {
			count++
		}
	}
	return count
}

// Samples turns visits into the samples that [Median] and [Ratio] take, for benchmarks and grades alike.
//
// Disturbed visits are left out, except that the quickest of them make up too small a number. Each sample is then the
// best of three visits from the start, the middle and the end of the run, since whatever else disturbs one only adds time.
func (v Visits) Samples() []float64 {
	const bestOf = 3
	var times, disturbed []float64
	for _, visit := range v {
		if visit.Disturbed() {
			disturbed = append(disturbed, visit.Nanoseconds)
		} else {
			times = append(times, visit.Nanoseconds)
		}
	}
	slices.Sort(disturbed)
	times = append(times, disturbed[:min(len(disturbed), max(0, MinSamples-len(times)))]...)
	samples := slices.Clone(times[:min(len(times), max(MinSamples, len(times)/bestOf))])
	for i, ns := range times {
		samples[i%len(samples)] = min(samples[i%len(samples)], ns)
	}
	return samples
}
