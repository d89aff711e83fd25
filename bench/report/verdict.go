package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench"
)

// verdict says which of a program's plans won, and how fusing compares with materializing. It is empty when fewer than
// two different kernels were timed.
func verdict(results []bench.Result) string {
	winners, rest := bench.Winners(results)
	all := slices.Concat(winners, rest)
	if len(all) == 0 || len(twinsOf(all[0], all)) == len(all) {
		return ""
	}
	text := contest(winners, rest)
	pairWinners, pairRest := pairOf(results)
	switch {
	case len(pairWinners)+len(pairRest) < 2 || len(all) == 2:
	case len(pairRest) == 1:
		if pair := lead(pairWinners[0], pairRest[0]); !strings.HasSuffix(text, pair) {
			text += fmt.Sprintf("; %s is %s", pairWinners[0].Variant, pair)
		}
	case pairWinners[0].Identical(pairWinners[1]), len(withFewSamples(pairWinners)) > 0:
	case !slices.ContainsFunc(winners, pairWinners[1].Identical):
		text += "; " + contest(pairWinners, nil)
	}
	return text
}

// pairOf is [bench.Winners] for the fused and materialized plans alone.
func pairOf(results []bench.Result) (winners, rest []bench.Result) {
	return bench.Winners(slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool {
		return r.Variant != bench.Fused && r.Variant != bench.Materialized
	}))
}

func contest(winners, rest []bench.Result) string {
	if few := withFewSamples(winners); len(few) > 0 {
		return fmt.Sprintf("no winner, since %s too few samples", subject(few, "has", "have"))
	}
	if len(twinsOf(winners[0], winners)) == len(winners) {
		return subject(winners, "wins", "win") + ", " + lead(winners[0], rest[0])
	}
	text := listOf(winners) + " tie"
	if slices.ContainsFunc(winners, func(r bench.Result) bool { return r.Noisy }) {
		text += " (as far as noisy samples can tell)"
	}
	return text
}

func lead(winner, loser bench.Result) string {
	return fmt.Sprintf("%s as fast as %s", times(loser.Median/winner.Median), loser.Variant)
}

func withFewSamples(results []bench.Result) []bench.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r bench.Result) bool { return !r.FewSamples })
}

// twinsOf returns the results that have the same C as r, which is among them.
func twinsOf(r bench.Result, results []bench.Result) []bench.Result {
	return slices.DeleteFunc(slices.Clone(results), func(other bench.Result) bool { return !r.Identical(other) })
}

// listOf gives "a, b and c".
func listOf(results []bench.Result) string {
	names := make([]string, len(results))
	for i, r := range results {
		names[i] = string(r.Variant)
	}
	slices.Sort(names)
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func subject(results []bench.Result, singular, plural string) string {
	if len(results) == 1 {
		return listOf(results) + " " + singular
	}
	return listOf(results) + " " + plural
}

const pairHeading = "faster of fused and materialized"

// overview returns headings, and a row for each program.
func overview(r *bench.Report) [][]string {
	var variants []string
	for _, entry := range paletteOf(r).key(r.Results) {
		variants = append(variants, entry.name)
	}
	rows := [][]string{slices.Concat([]string{"program"}, variants, []string{pairHeading})}
	for _, results := range r.Programs() {
		cells := slices.Repeat([]string{absent}, len(variants))
		for _, result := range results {
			cells[slices.Index(variants, string(result.Variant))] = timeCell(result)
		}
		rows = append(rows, slices.Concat([]string{results[0].Program}, cells, []string{pairCell(results)}))
	}
	if !slices.Contains(variants, string(bench.Fused)) || !slices.Contains(variants, string(bench.Materialized)) {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	return rows
}

func timeCell(r bench.Result) string {
	if !r.Verified {
		return "FAILED"
	}
	return duration(r.Median)
}

// pairCell says in a word or two how fusing compares with materializing.
func pairCell(results []bench.Result) string {
	winners, rest := pairOf(results)
	switch {
	case len(winners)+len(rest) < 2:
		return absent
	case len(rest) == 1:
		return fmt.Sprintf("%s, %s", winners[0].Variant, times(rest[0].Median/winners[0].Median))
	case winners[0].Identical(winners[1]):
		return "identical"
	case len(withFewSamples(winners)) > 0:
		return "too few samples"
	case winners[0].Noisy || winners[1].Noisy:
		return "too noisy to tell"
	}
	return "tie"
}
