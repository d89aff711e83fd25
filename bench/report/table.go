package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uirjit/uirjit/bench"
)

// A grid is aligned columns with free lines between its rows, which
// text/tabwriter would take for the end of every column.
type grid struct {
	leftAligned int  // columns; the rest are aligned right
	endsInWords bool // the last column is aligned left too
	lines       [][]string
}

// add appends a row, or a free line if it has one cell.
func (g *grid) add(cells ...string) {
	g.lines = append(g.lines, cells)
}

func (g *grid) write(w io.Writer) error {
	widths := make(map[int]int)
	for _, cells := range g.lines {
		for i, cell := range cells {
			if len(cells) > 1 {
				widths[i] = max(widths[i], utf8.RuneCountInString(cell))
			}
		}
	}
	var text strings.Builder
	for _, cells := range g.lines {
		var line string
		for i, cell := range cells {
			if i < g.leftAligned || g.endsInWords && i == len(cells)-1 {
				line += fmt.Sprintf("%-*s  ", widths[i], cell)
			} else {
				line += fmt.Sprintf("%*s  ", widths[i], cell)
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func writeTable(w io.Writer, r *bench.Report) error {
	table := grid{leftAligned: 3}
	table.add(r.Machine.String())
	table.add(r.Conditions())
	table.add()
	table.add(append([]string{"program"}, headings.Cells()...)...)
	for _, results := range r.Programs() {
		for _, result := range results {
			table.add(append([]string{result.Program}, newRow(result).Cells()...)...)
		}
		for _, remark := range remarks(results) {
			table.add("  note: " + remark)
		}
		if text := verdict(results); text != "" {
			table.add("  " + text)
		}
		if len(results) > 1 {
			table.add()
		}
	}
	return table.write(w)
}

// WriteOverview writes one row for each program: the time of each variant, and how fusing compares with materializing.
func WriteOverview(w io.Writer, r *bench.Report) error {
	table := grid{leftAligned: 1, lines: overview(r)}
	if table.endsInWords = slices.Contains(table.lines[0], pairHeading); table.endsInWords && !r.Plain {
		const caution = "The plans are tuned C, which can hide the cost of a temporary. --plain compares them as plain C."
		table.lines = slices.Insert(table.lines, 0, []string{caution}, nil)
	}
	return table.write(w)
}

// WriteComparison writes a table of how each result changed since an earlier run.
func WriteComparison(w io.Writer, c bench.Comparison) error {
	table := grid{leftAligned: 3}
	table.add("program", "variant", "outcome", "old", "new", "change", "95% interval")
	for _, change := range c.Changes {
		delta, interval := absent, absent
		if change.Outcome != bench.Unmatched {
			delta = signedPercent(change.Ratio - 1)
			interval = signedPercent(change.RatioLow-1) + " to " + signedPercent(change.RatioHigh-1)
		}
		if change.Old.FewSamples || change.New.FewSamples {
			interval = "few samples"
		}
		table.add(change.New.Program, string(change.New.Variant), string(change.Outcome),
			duration(change.Old.Median), duration(change.New.Median), delta, interval)
	}
	table.add()
	table.add(fmt.Sprintf("%d slower, %d faster, %d unchanged, %d unclear (too noisy, or too few samples), %d unmatched",
		c.Count(bench.Slower), c.Count(bench.Faster), c.Count(bench.Unchanged), c.Count(bench.Unclear), c.Count(bench.Unmatched)))
	for _, difference := range c.Differences {
		table.add("the runs differ in " + difference)
	}
	return table.write(w)
}

// WriteWorkloads lists workloads by name, each with what it computes.
func WriteWorkloads(w io.Writer, workloads []bench.Workload) error {
	table := grid{leftAligned: 2}
	for _, workload := range workloads {
		table.add(workload.Name(), workload.Description())
	}
	return table.write(w)
}
