package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/native/sandbox"
)

const (
	// tieMargin is the difference that the placement of identical code and its
	// temporaries can make, however many samples are taken.
	tieMargin = 0.03
	// fewSamplesMargin stands in for the interval of a result that has none, when a run is compared with an earlier one.
	fewSamplesMargin = 0.5
)

// slower reports whether a takes longer than b by more than the margin, with 95% confidence.
func slower(a, b Result, margin float64) bool {
	if a.FewSamples || b.FewSamples {
		margin = max(margin, fewSamplesMargin)
	}
	return stats.Ratio(a.time(), b.time()).Low > 1+margin
}

// Winners returns the fastest of one program's plans and C kernels, followed by
// those that tie with it, and then the rest, also fastest first. The baseline,
// the interpreter and unverified results are in neither. Too few samples show
// nothing, so a result that has them ties with any other.
func Winners(results []Result) (winners, rest []Result) {
	contenders := slices.DeleteFunc(slices.Clone(results), func(r Result) bool {
		return !r.Verified || r.Variant == Baseline || r.Variant == Interp
	})
	slices.SortStableFunc(contenders, func(a, b Result) int { return cmp.Compare(a.Median, b.Median) })
	for _, r := range contenders {
		if best := contenders[0]; !best.FewSamples && !r.FewSamples && slower(r, best, tieMargin) {
			rest = append(rest, r)
		} else {
			winners = append(winners, r)
		}
	}
	return winners, rest
}

// An Outcome says how a result differs from an earlier one.
type Outcome string

// The outcomes of a comparison.
const (
	Unchanged Outcome = "unchanged" // no change beyond the tolerance was shown
	Faster    Outcome = "faster"
	Slower    Outcome = "slower"
	Unclear   Outcome = "unclear" // no change was shown, but noise or too few samples could hide one
	Unmatched Outcome = "unmatched"
)

// A Change is a result beside the earlier one of the same program and variant.
type Change struct {
	Old, New Result
	Outcome  Outcome // Unmatched if either has no time
	// The new median over the old, and its 95% interval.
	Ratio, RatioLow, RatioHigh float64
}

// A Comparison is a run beside an earlier one.
type Comparison struct {
	Changes []Change // one for each new result
	// Differences names the conditions that differ between the runs, any of which may explain a change.
	Differences []string
}

// Compare finds the results that changed from before by more than tolerance (0.05 is 5%), with 95% confidence.
func Compare(before, now *Report, tolerance float64) Comparison {
	earlier := make(map[string][]Result)
	for _, result := range before.Results {
		earlier[result.Program] = append(earlier[result.Program], result)
	}
	comparison := Comparison{Differences: differences(before, now)}
	for _, result := range now.Results {
		change := Change{New: result, Outcome: Unmatched}
		if old, ok := timed(earlier[result.Program], result.Variant); ok && result.Verified {
			ratio := stats.Ratio(result.time(), old.time())
			change = Change{old, result, outcome(old, result, tolerance), ratio.Value, ratio.Low, ratio.High}
		}
		comparison.Changes = append(comparison.Changes, change)
	}
	return comparison
}

func outcome(old, now Result, tolerance float64) Outcome {
	switch {
	case slower(now, old, tolerance):
		return Slower
	case slower(old, now, tolerance):
		return Faster
	case old.Noisy || now.Noisy || old.FewSamples || now.FewSamples:
		return Unclear
	}
	return Unchanged
}

// Count returns how many changes have the outcome.
func (c Comparison) Count(outcome Outcome) int {
	n := 0
	for _, change := range c.Changes {
		if change.Outcome == outcome {
			n++
		}
	}
	return n
}

func differences(before, now *Report) []string {
	return slices.Concat(
		difference("CPU", before.Machine.CPU, now.Machine.CPU),
		difference("cores", before.Machine.Cores, now.Machine.Cores),
		difference("C compiler", before.Machine.CC, now.Machine.CC),
		difference("threads", before.Threads, now.Threads),
		difference("vector bytes", before.VectorBytes, now.VectorBytes),
		difference("inputs", before.Inputs, now.Inputs),
		difference("baseline version", before.BaselineVersion, now.BaselineVersion),
		difference("plans", before.plans(), now.plans()),
		difference("timing", before.route(), now.route()),
	)
}

// difference takes a zero value before to mean that the file did not say.
func difference[T comparable](name string, before, now T) []string {
	var unknown T
	if before == now || before == unknown {
		return nil
	}
	return []string{fmt.Sprintf("%s: was %v, is %v", name, before, now)}
}

func (r *Report) route() string {
	if r.Confined && !sandbox.Probe().Seccomp {
		return "in a worker"
	} else if r.Confined {
		return "confined"
	}
	return "in-process"
}

func (r *Report) plans() string {
	if r.Plain {
		return "plain C"
	}
	return "tuned C"
}

// Conditions says in one line how the times were taken.
func (r *Report) Conditions() string {
	threads := fmt.Sprintf("%d threads", r.Threads)
	if r.Threads == 1 {
		threads = strings.TrimSuffix(threads, "s")
	}
	code := fmt.Sprintf("%s, %d-byte vectors", threads, r.VectorBytes)
	if r.Plain {
		code = "plain C at the grading flags, " + threads + " for thread loops"
	}
	return fmt.Sprintf("%s, %s inputs, seed %d, timed %s", code, r.Inputs, r.Seed, r.route())
}
