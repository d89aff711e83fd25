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
		Speedup:  times(r.Speedup),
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
	return shown
}

// verdict says which of a program's plans won, and how fusing compares with
// materializing. It is empty when fewer than two were timed.
func verdict(results []bench.Result) string {
	winners, rest := bench.Winners(results)
	if len(winners)+len(rest) < 2 {
		return ""
	}
	text := contest(winners, rest)
	pair := slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool {
		return r.Variant != bench.Fused && r.Variant != bench.Materialized
	})
	pairWinners, pairRest := bench.Winners(pair)
	switch {
	case len(pairWinners)+len(pairRest) < 2 || len(winners)+len(rest) == 2:
	case len(pairRest) == 1:
		text += fmt.Sprintf("; %s is %s", pairWinners[0].Variant, lead(pairWinners[0], pairRest[0]))
	case !slices.ContainsFunc(winners, func(r bench.Result) bool { return r.Variant == pairWinners[1].Variant }):
		text += "; " + contest(pairWinners, nil)
	}
	return text
}

func contest(winners, rest []bench.Result) string {
	if len(winners) == 1 {
		return fmt.Sprintf("%s wins, %s", winners[0].Variant, lead(winners[0], rest[0]))
	}
	names := make([]string, len(winners))
	for i, winner := range winners {
		names[i] = string(winner.Variant)
	}
	slices.Sort(names)
	last := len(names) - 1
	text := strings.Join(names[:last], ", ") + " and " + names[last] + " tie"
	if slices.ContainsFunc(winners, func(r bench.Result) bool { return r.Noisy || r.FewSamples }) {
		text += " (as far as noisy or few samples can tell)"
	}
	return text
}

func lead(winner, loser bench.Result) string {
	return fmt.Sprintf("%s as fast as %s", times(loser.Median/winner.Median), loser.Variant)
}

// remarks gives each distinct note on a program's results once.
func remarks(results []bench.Result) []string {
	var notes []string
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
		if pick(result) {
			names = append(names, result.Program+"/"+string(result.Variant))
		}
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
