package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/compiler"
)

// ReportVersion is the version of the JSON form of a [Report]. Fields are added
// without changing it, and every release reads all earlier versions.
const ReportVersion = 1

// A Report is the outcome of a run. Its JSON form is what `uirjit bench --format json` prints.
type Report struct {
	Version         int       `json:"version"`
	Machine         Machine   `json:"machine"`
	Date            time.Time `json:"date,omitzero"`
	BaselineVersion int       `json:"baseline_version"`
	Threads         int       `json:"threads"`
	VectorBytes     int       `json:"vector_bytes"`
	Seed            uint64    `json:"seed"`
	Inputs          string    `json:"inputs"`
	// Confined says that every variant was timed in a confined worker, as other people's C must be.
	// A system that cannot confine it, such as macOS, says so in a note.
	Confined bool      `json:"confined"`
	Plain    bool      `json:"plain,omitempty"` // the plans were portable C at the baseline's flags, and not tuned
	Roofline *Roofline `json:"roofline,omitempty"`
	Results  []Result  `json:"results"` // the variants of one program are adjacent
}

// A Result is one variant of one program. Unless it is verified, it has no times or rates.
type Result struct {
	Program  string  `json:"program"`
	Variant  Variant `json:"variant"`
	Verified bool    `json:"verified"`
	Problem  string  `json:"problem,omitempty"` // why it is not verified
	Note     string  `json:"note,omitempty"`    // anything unusual about how it was checked or timed
	// IdenticalTo names an earlier variant with the same C and flags. They were timed once, and share their samples.
	IdenticalTo Variant `json:"identical_to,omitempty"`

	// The median time of a call, and its 95% interval.
	Median Measure `json:"median_ns"`
	Low    Measure `json:"ci_low_ns"`
	High   Measure `json:"ci_high_ns"`

	Samples        int  `json:"samples"`
	CallsPerSample int  `json:"calls_per_sample"`
	FewSamples     bool `json:"few_samples"` // too few for a 95% interval: Low and High are their range
	Noisy          bool `json:"noisy"`       // the samples disagree too much to show small differences

	// The baseline's median over this one, and its 95% interval, unless either has too few samples.
	Speedup     Measure `json:"speedup"`
	SpeedupLow  Measure `json:"speedup_low"`
	SpeedupHigh Measure `json:"speedup_high"`

	FLOPs      int64   `json:"flops"`
	BytesMoved int64   `json:"bytes_moved"`
	GFLOPS     Measure `json:"gflop_per_s"`
	GBPS       Measure `json:"gb_per_s"`
	TempBytes  int64   `json:"temp_bytes"` // 0 for the interpreter and other people's C, where it is not known
	Compile    Measure `json:"compile_ns"`

	// Run fills these too, but the JSON form leaves them out.
	Times         []float64 `json:"-"` // each sample's nanoseconds a call
	ProgramSource string    `json:"-"`
	CSource       string    `json:"-"`
}

// A Measure is a positive quantity, or zero for none. None is null in JSON, so
// that no script takes a wrong kernel for an infinitely fast one.
type Measure float64

// MarshalJSON implements [json.Marshaler].
func (m Measure) MarshalJSON() ([]byte, error) {
	if m == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(float64(m))
}

// ReadReport reads the JSON form of a Report, from this release or an earlier one.
func ReadReport(r io.Reader) (*Report, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var report Report
	if text, err = compiler.DecodeText(text); err == nil {
		err = json.Unmarshal(text, &report)
	}
	if err != nil {
		return nil, fmt.Errorf("not the output of bench --format json: %w", err)
	}
	if report.Version > ReportVersion {
		return nil, fmt.Errorf("format version %d is from a later uirjit; this one reads up to version %d", report.Version, ReportVersion)
	}
	if report.Version < 1 || report.Results == nil {
		return nil, errors.New(`not the output of bench --format json: "version" or "results" is missing`)
	}
	for _, result := range report.Results {
		if result.Verified && (result.Low <= 0 || result.Median < result.Low || result.High < result.Median) {
			return nil, fmt.Errorf("%s, %s: the times must satisfy 0 < ci_low_ns <= median_ns <= ci_high_ns", result.Program, result.Variant)
		}
	}
	return &report, nil
}

// Programs groups the results by program, in their order.
func (r *Report) Programs() [][]Result {
	var groups [][]Result
	for i, result := range r.Results {
		if i == 0 || result.Program != r.Results[i-1].Program {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], result)
	}
	return groups
}

// Unverified returns the results that were not shown to be right.
func (r *Report) Unverified() []Result {
	var results []Result
	for _, result := range r.Results {
		if !result.Verified {
			results = append(results, result)
		}
	}
	return results
}

// A result is noisy when its median is less certain than noisySpread, or its
// middle half is wider than noisyScatter: many samples pin the median down even
// while other work is slowing most of them.
const (
	noisySpread  = 0.05
	noisyScatter = 0.25
)

// setTimes fills in everything that follows from the samples.
func (r *Result) setTimes(times []float64, callsPerSample int) {
	median := stats.Median(times)
	r.Times, r.Samples, r.CallsPerSample = times, len(times), callsPerSample
	r.Median, r.Low, r.High = Measure(median.Value), Measure(median.Low), Measure(median.High)
	r.FewSamples = len(times) < stats.MinSamples
	r.Noisy = !r.FewSamples && (median.Spread() > noisySpread || stats.Scatter(times) > noisyScatter)
	r.GFLOPS, r.GBPS = Measure(r.FLOPs)/r.Median, Measure(r.BytesMoved)/r.Median
}

// Identical reports whether two results of one program are of the same C.
func (r Result) Identical(other Result) bool {
	return cmp.Or(r.IdenticalTo, r.Variant) == cmp.Or(other.IdenticalTo, other.Variant)
}

func (r Result) time() stats.Estimate {
	return stats.Estimate{Value: float64(r.Median), Low: float64(r.Low), High: float64(r.High), Samples: r.Samples}
}

// setSpeedups compares one program's results with its baseline, if that was timed.
func setSpeedups(results []Result) {
	baseline, ok := timed(results, Baseline)
	if !ok {
		return
	}
	for i := range results {
		r := &results[i]
		switch {
		case r.Identical(baseline):
			r.Speedup, r.SpeedupLow, r.SpeedupHigh = 1, 1, 1
		case r.Verified && (r.FewSamples || baseline.FewSamples):
			r.Speedup = baseline.Median / r.Median
		case r.Verified:
			ratio := stats.Ratio(baseline.time(), r.time())
			r.Speedup, r.SpeedupLow, r.SpeedupHigh = Measure(ratio.Value), Measure(ratio.Low), Measure(ratio.High)
		}
	}
}

func timed(results []Result, variant Variant) (Result, bool) {
	for _, result := range results {
		if result.Variant == variant && result.Verified {
			return result, true
		}
	}
	return Result{}, false
}
