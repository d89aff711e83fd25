package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/internal/stats"
)

// A row is a result in words, as the table and the page both show it.
type row struct {
	Variant, Check, Time, Interval, Speedup, GFLOPS, GBPS, Temp, Compile, Samples string
}

var headings = row{"variant", "check", "time", "95% interval", "speed-up", "GFLOP/s", "GB/s", "temp bytes", "compile", "samples"}

func (r row) Cells() []string {
	return []string{r.Variant, r.Check, r.Time, r.Interval, r.Speedup, r.GFLOPS, r.GBPS, r.Temp, r.Compile, r.Samples}
}

func newRow(r bench.Result) row {
	if !r.Verified {
		return row{string(r.Variant), "FAILED", absent, absent, absent, absent, absent, absent, absent, absent}
	}
	shown := row{
		Variant:  string(r.Variant),
		Check:    "verified",
		Time:     duration(r.Median),
		Interval: fmt.Sprintf("-%s +%s", percent(float64(1-r.Low/r.Median)), percent(float64(r.High/r.Median-1))),
		Speedup:  speedup(r),
		GFLOPS:   number(r.GFLOPS),
		GBPS:     number(r.GBPS),
		Temp:     absent,
		Compile:  duration(r.Compile),
		Samples:  fmt.Sprint(r.Samples),
	}
	if r.Variant != bench.Interp && slices.Contains(bench.Variants(), r.Variant) {
		shown.Temp = size(r.TempBytes)
	}
	if r.FewSamples {
		shown.Interval = "few samples"
	}
	if r.Noisy {
		shown.Samples = "noisy, " + shown.Samples
	}
	if r.IdenticalTo != "" {
		shown.Samples = "as " + string(r.IdenticalTo)
	}
	return shown
}

// speedup is marked as rough if it has no interval.
func speedup(r bench.Result) string {
	if r.Speedup != 0 && r.SpeedupLow == 0 {
		return "~" + times(r.Speedup)
	}
	return times(r.Speedup)
}

// remarks says which of a program's results are identical, and gives each distinct note on them once.
func remarks(results []bench.Result) []string {
	var notes []string
	for _, r := range results {
		if twins := twinsOf(r, results); len(twins) > 1 && r.IdenticalTo == "" {
			notes = append(notes, listOf(twins)+" are identical C, and were timed once")
		}
	}
	return append(notes, notesOf(results)...)
}

func notesOf(results []bench.Result) (notes []string) {
	for _, r := range results {
		if r.Note != "" && !slices.Contains(notes, r.Note) {
			notes = append(notes, r.Note)
		}
	}
	return notes
}

// Warnings says which results should be read with care, and what to do about it.
func Warnings(r *bench.Report) []string {
	var warnings []string
	if names := named(r, func(r bench.Result) bool { return r.FewSamples }); names != "" {
		warnings = append(warnings, fmt.Sprintf(
			"fewer than %d samples, so no 95%% interval, for %s: a larger --budget gives slow variants more", stats.MinSamples, names))
	}
	if names := named(r, func(r bench.Result) bool { return r.Noisy }); names != "" {
		warnings = append(warnings, "the machine was too noisy to tell small differences for "+names+": stop other work, or use fewer --threads")
	}
	return warnings
}

// named lists the first few of the results picked.
func named(r *bench.Report, pick func(bench.Result) bool) string {
	const most = 4
	var names []string
	for _, result := range r.Results {
		if pick(result) && result.IdenticalTo == "" {
			names = append(names, result.Program+"/"+string(result.Variant))
		}
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
