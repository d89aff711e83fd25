package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/bench"
)

// WriteSweep writes a sweep as a [Table], as [JSON] or as [CSV].
func WriteSweep(w io.Writer, r *bench.SweepReport, format Format) error {
	switch format {
	case Table:
		return writeSweepTable(w, r)
	case JSON:
		return writeJSON(w, r)
	case CSV:
		return writeSweepCSV(w, r)
	}
	return fmt.Errorf("a sweep has no format %q: use table, json or csv", format)
}

func writeSweepTable(w io.Writer, r *bench.SweepReport) error {
	table := grid{endsInWords: true}
	table.add(r.Machine.String())
	table.add(r.Conditions())
	table.add(sweepSubject(r))
	var findings []string
	for _, value := range r.Values {
		table.add()
		table.add(fmt.Sprintf("%%%s, line %d", value.Value, value.Line))
		table.lines = append(table.lines, pointRows(r, value)...)
		findings = append(findings, fmt.Sprintf("%%%s: %s", value.Value, strings.Join(findingsOf(r, value), "; ")))
	}
	table.add()
	for _, line := range slices.Concat(sweepRemarks(r), findings) {
		table.add(line)
	}
	return table.write(w)
}

func sweepSubject(r *bench.SweepReport) string {
	subject := r.Program
	if len(r.Fixed) > 0 {
		subject += " at " + r.Fixed.String()
	}
	return subject + ": times of the whole program, with the other values as auto has them"
}

const unconfirmed = "unconfirmed"

// pointRows returns headings, and a row for each size.
func pointRows(r *bench.SweepReport, value bench.SweptValue) [][]string {
	rows := [][]string{{r.Size, "buffers", "fused", "materialized", "fused/materialized", "95% interval", "winner", "auto chose"}}
	for _, p := range value.Points {
		interval, winner, auto := number(p.RatioLow)+" to "+number(p.RatioHigh), string(p.Winner), string(p.Auto)
		switch {
		case p.Ratio == 0:
			interval, winner = absent, absent
		case p.Fused.Identical(p.Materialized):
			interval, winner = absent, "identical"
		case p.RatioLow == 0:
			interval, winner = "few samples", absent
		case p.Winner == "" && p.AlignedRatio != 0:
			winner = unconfirmed
		case p.Winner == "" && (p.Fused.Noisy || p.Materialized.Noisy):
			winner = "tie, noisy"
		case p.Winner == "":
			winner = "tie"
		case p.AutoLoses:
			auto += ", the loser"
		}
		rows = append(rows, []string{count(p.Size), size(p.BufferBytes), timeCell(p.Fused), timeCell(p.Materialized), number(p.Ratio), interval, winner, auto})
	}
	for i := range rows {
		if r.Size == "" {
			rows[i] = rows[i][1:]
		}
	}
	return rows
}

// findingsOf says which way wins where, where that flips, and where the auto plan is wrong.
func findingsOf(r *bench.SweepReport, value bench.SweptValue) []string {
	var findings []string
	ways := []bench.Variant{bench.Fused, bench.Materialized}
	if len(value.Flips) > 0 {
		ways = []bench.Variant{value.Flips[0].From, value.Flips[0].To}
	}
	for _, way := range ways {
		if where, most := spans(r, value.Points, func(p bench.Point) bool { return p.Winner == way }); most > 0 {
			findings = append(findings, fmt.Sprintf("%s wins%s, by %s", way, where, factor(r, most)))
		}
	}
	switch {
	case len(findings) > 0:
	case !slices.ContainsFunc(value.Points, func(p bench.Point) bool { return p.RatioLow != 0 }):
		return []string{"no size has enough samples of both ways to compare them"}
	case !slices.ContainsFunc(value.Points, func(p bench.Point) bool { return !p.Fused.Identical(p.Materialized) }):
		return []string{"both ways give identical C"}
	default:
		findings = append(findings, "neither way wins")
	}
	for _, flip := range value.Flips {
		findings = append(findings, fmt.Sprintf("it flips to %s near %s=%s (between %s and %s)", flip.To, r.Size, roughCount(flip.Size), count(flip.Low), count(flip.High)))
	}
	if len(value.Flips) == 0 && len(value.Points) > 1 {
		findings = append(findings, "no flip was found")
	}
	if where, most := spans(r, value.Points, func(p bench.Point) bool { return p.AutoLoses }); most > 0 {
		findings = append(findings, fmt.Sprintf("auto loses%s, by %s", where, factor(r, most)))
	}
	return findings
}

func factor(r *bench.SweepReport, most bench.Measure) string {
	if r.Size == "" {
		return times(most)
	}
	return "up to " + times(most)
}

// spans names the runs of sizes that are picked, as in " at n=1k..8k, 1m", and returns the largest margin among them.
func spans(r *bench.SweepReport, points []bench.Point, pick func(bench.Point) bool) (where string, most bench.Measure) {
	var runs []string
	for i, p := range points {
		if !pick(p) {
			continue
		}
		most = max(most, p.Ratio, 1/p.Ratio)
		if i == 0 || !pick(points[i-1]) {
			runs = append(runs, count(p.Size))
		} else if i == len(points)-1 || !pick(points[i+1]) {
			runs[len(runs)-1] += ".." + count(p.Size)
		}
	}
	if r.Size == "" {
		return "", most
	}
	return fmt.Sprintf(" at %s=%s", r.Size, strings.Join(runs, ",")), most
}

func sweepRemarks(r *bench.SweepReport) []string {
	var notes []string
	for _, skipped := range r.Skipped {
		var where string
		if r.Size != "" {
			where = fmt.Sprintf(" at %s=%s", r.Size, count(skipped.Size))
		}
		notes = append(notes, "skipped"+where+": "+skipped.Reason)
	}
	var results []bench.Result
	var lucky bool
	for _, value := range r.Values {
		for _, p := range value.Points {
			results, lucky = append(results, p.Fused), lucky || p.Winner == "" && p.AlignedRatio != 0
		}
	}
	if lucky {
		notes = append(notes, unconfirmed+" means that the lead did not hold with the loops aligned, so it comes from where the code lies, or from noise")
	}
	return append(slices.Compact(notes), notesOf(results)...)
}

func writeSweepCSV(w io.Writer, r *bench.SweepReport) error {
	records := [][]string{{
		"value", "size", "elements", "buffer_bytes", "verified", "fused_ns", "materialized_ns", "samples", "ratio", "ratio_low", "ratio_high",
		"winner", "identical", "auto", "auto_loses", "fused_cost", "materialized_cost", "flip_size", "flip_size_low",
	}}
	for _, value := range r.Values {
		for _, p := range value.Points {
			flip := []string{"", ""}
			if i := slices.IndexFunc(value.Flips, func(f bench.Flip) bool { return f.High == p.Size }); i >= 0 {
				flip = []string{strconv.Itoa(value.Flips[i].Size), strconv.Itoa(value.Flips[i].Low)}
			}
			records = append(records, append([]string{
				value.Value, fmt.Sprint(p.Size), fmt.Sprint(p.Elements), fmt.Sprint(p.BufferBytes), fmt.Sprint(p.Ratio != 0),
				field(p.Fused.Median), field(p.Materialized.Median), fmt.Sprint(min(p.Fused.Samples, p.Materialized.Samples)),
				field(p.Ratio), field(p.RatioLow), field(p.RatioHigh), string(p.Winner), fmt.Sprint(p.Fused.Identical(p.Materialized)),
				string(p.Auto), fmt.Sprint(p.AutoLoses), field(p.FusedCost), field(p.MaterializedCost),
			}, flip...))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
