package grade

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// Status is how a test ended.
type Status string

const (
	// Passed means that the answer was right, and as fast as a "# speed:" header demands.
	Passed Status = "passed"
	// Failed means that it was not.
	Failed Status = "failed"
	// Faulty means that the test itself is wrong. It counts for nobody.
	Faulty Status = "faulty"
	// Skipped means that the test is of a week that uirjit does not support. It counts for nobody.
	Skipped Status = "skipped"
)

// A Result is what one compiler did on one test. Its texts hold no control codes.
type Result struct {
	Test     string  `json:"test"`
	Status   Status  `json:"status"`
	Score    float64 `json:"score"`
	MaxScore float64 `json:"max_score"`
	Hidden   bool    `json:"hidden,omitempty"`
	// Cause says in one line why the test did not pass. It quotes neither the test nor the compiler's output.
	Cause string `json:"cause,omitempty"`
	// Detail is the evidence, or for a test that passed, what was checked.
	Detail  string  `json:"detail,omitempty"`
	Speed   *Speed  `json:"speed,omitempty"` // nil unless the test is timed and the kernel was right
	Timed   bool    `json:"timed,omitempty"`
	Seconds float64 `json:"seconds"` // spent on the test, by the wall clock
	// Note says where the expected outputs came from, unless they are simply the interpreter's.
	Note string `json:"note,omitempty"`
	// Diagnosis is nil unless [TestOptions] asks for it.
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
}

// Speed compares a kernel with the baseline, and with what the test asks of it.
type Speed struct {
	// Ratio is the baseline's time over the kernel's, and Low and High are its 95% interval. Samples counts the pairs
	// of samples behind it, and the two times are for one call.
	Ratio      float64 `json:"ratio"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Samples    int     `json:"samples"`
	KernelNS   float64 `json:"kernel_ns"`
	BaselineNS float64 `json:"baseline_ns"`
	// Goal is the rubric's target, or if Required, the threshold of a "# speed:" header.
	Goal     float64 `json:"goal"`
	Required bool    `json:"required,omitempty"`
	// Undecided means that the interval still held the goal when sampling stopped. The goal then counts as reached.
	Undecided bool `json:"undecided,omitempty"`
	// CPUs is how many both kernels could use, for a "# speed" test with a thread loop. For any other test it is 0.
	CPUs int `json:"cpus,omitempty"`
}

// enoughCPUs is how many the course needs to tell a kernel that runs its thread loops in parallel from one that does not.
const enoughCPUs = 4

func (s Speed) tooFewCPUs() bool { return 0 < s.CPUs && s.CPUs < enoughCPUs }

// String gives the speed-up, its interval and its goal.
func (s Speed) String() string {
	goal := "target"
	if s.Required {
		goal = "needs"
	}
	line := fmt.Sprintf("%.2fx the baseline [%.2f, %.2f], %s %gx", s.Ratio, s.Low, s.High, goal, s.Goal)
	if s.CPUs > 0 {
		line += ", on " + english.Plural(s.CPUs, "CPU", "CPUs")
	}
	if s.tooFewCPUs() {
		line += fmt.Sprintf(" (too few to tell whether its thread loops run in parallel: that takes %d)", enoughCPUs)
	}
	if s.Undecided {
		line += "; undecided, so counted as reached"
	}
	return line
}

// straddles reports whether the samples cannot tell on which side of the goal the kernel is.
func (s Speed) straddles() bool { return s.Low < s.Goal && s.Goal <= s.High }

// noisy reports whether the interval is wider than an idle machine leaves it.
func (s Speed) noisy() bool { return s.High > 1.5*s.Low }

// credit is the share of a test's weight that a right kernel earns.
func (s Speed) credit() float64 {
	switch {
	case s.High >= s.Goal:
		return 1
	case s.Required:
		return 0
	}
	return 0.5 + 0.5*max(0, math.Log(s.Ratio)/math.Log(s.Goal))
}

// scored returns r with the points, out of weight, that its status and speed earn.
func (r Result) scored(weight float64) Result {
	credit := 0.0
	switch {
	case r.Status == Faulty, r.Status == Skipped:
		weight = 0
	case r.Speed != nil:
		speed := *r.Speed
		speed.Undecided = speed.straddles()
		r.Speed, r.Status, r.Cause = &speed, Passed, ""
		if credit = speed.credit(); credit == 0 {
			r.Status, r.Cause = Failed, "right, but too slow"
		}
	case r.Status == Passed:
		credit = 1
	}
	r.Score, r.MaxScore = round(weight*credit), weight
	return r
}

// round keeps four decimals, so that printed scores add up to the printed total.
func round(points float64) float64 { return math.Round(points*1e4) / 1e4 }

// A Total sums up the results of one compiler.
type Total struct {
	Score, MaxScore                   float64
	Passed, Failed, Faulty, Undecided int
	// SpeedUp is the geometric mean over the timed tests. It is 0 unless all of those were right, or a compiler
	// could raise it by failing its slowest.
	SpeedUp float64
	Skipped int
}

// Sum adds up results.
func Sum(results []Result) Total {
	var total Total
	var timed, measured, logs float64
	for _, r := range results {
		total.Score, total.MaxScore = round(total.Score+r.Score), round(total.MaxScore+r.MaxScore)
		switch r.Status {
		case Passed:
			total.Passed++
		case Failed:
			total.Failed++
		case Faulty:
			total.Faulty++
			continue
		case Skipped:
			total.Skipped++
			continue
		}
		if r.Timed {
			timed++
		}
		if r.Speed != nil {
			measured, logs = measured+1, logs+math.Log(r.Speed.Ratio)
			if r.Speed.Undecided {
				total.Undecided++
			}
		}
	}
	if measured > 0 && measured == timed {
		total.SpeedUp = math.Exp(logs / measured)
	}
	return total
}

// right reports whether the compiler's answer was right, fast enough or not.
func (r Result) right() bool { return r.Status == Passed || r.Speed != nil }

// summary is the result in one line, without its name and status. It is empty for an untimed test that passed.
func (r Result) summary() string {
	switch {
	case r.Speed == nil:
		return r.Cause
	case r.Cause == "":
		return r.Speed.String()
	}
	return r.Cause + ": " + r.Speed.String()
}

// String is the test's name and why it failed or how fast it was, safe to print.
func (r Result) String() string {
	return strings.TrimSuffix(text.Line(r.Test)+": "+r.summary(), ": ")
}
