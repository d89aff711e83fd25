package grade

import (
	"math"
	"strings"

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
	// NeverStarted means that the compiler could not be found, built or loaded, so the failure says nothing of its work.
	NeverStarted bool `json:"never_started,omitempty"`
}

// scored returns r with the points, out of weight, that its status and speed earn. share is the part for speed.
func (r Result) scored(weight, share float64) Result {
	credit := 0.0
	switch {
	case r.Status == Faulty, r.Status == Skipped:
		weight = 0
	case r.Speed != nil:
		r.Speed, r.Status, r.Cause = r.Speed.judged(share), Passed, ""
		if credit = r.Speed.credit(share); r.Speed.Required && credit == 0 {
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
	// Provisional counts the scores that noise may have decided.
	Provisional int
	// NeverStarted means that every test failed because the compiler could not start.
	NeverStarted bool
}

// Sum adds up results.
func Sum(results []Result) Total {
	var total Total
	var timed, measured, logs float64
	unstarted := 0
	for _, r := range results {
		total.Score, total.MaxScore = round(total.Score+r.Score), round(total.MaxScore+r.MaxScore)
		switch r.Status {
		case Passed:
			total.Passed++
		case Failed:
			if total.Failed++; r.NeverStarted {
				unstarted++
			}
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
			if r.Speed.Provisional {
				total.Provisional++
			}
		}
	}
	total.NeverStarted = unstarted > 0 && unstarted == total.Passed+total.Failed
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
	case r.NeverStarted:
		return "never started: " + r.Cause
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
