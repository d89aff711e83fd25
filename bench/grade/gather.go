package grade

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// Standings are the totals of a class.
type Standings struct {
	Rows      []Standing // best first: by score, and then by speed-up
	Baselines []string   // what speed was measured against; more than one also gives a warning
	Warnings  []string   // whatever makes the rows incomplete or not comparable
}

// A Standing is one submission's total. Its name is as on disk, and may hold any character.
type Standing struct {
	Submission string
	Total
}

// Gather reads the records in the output folder out, wherever they were made, and writes grades.csv there.
func Gather(out string) (*Standings, error) {
	folders, err := os.ReadDir(out)
	if err != nil {
		return nil, err
	}
	g := gathering{suites: groups{}, cpus: groups{}, compilers: groups{}, threads: groups{}, baselines: groups{},
		cpuCounts: groups{}, skipped: map[string]bool{}}
	for _, folder := range folders {
		dir := filepath.Join(out, folder.Name())
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			continue
		}
		switch r, err := readRecord(dir); {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, errDamaged):
			g.warn("%s is left out until it is graded again: %v", folder.Name(), err)
		case err != nil:
			return nil, err
		case !r.Complete:
			g.warn("%s is left out: its grading was interrupted, and resumes when it is named again", folder.Name())
		default:
			g.add(folder.Name(), r)
		}
	}
	if len(g.Rows) == 0 {
		return nil, fmt.Errorf("%s holds no complete %s to gather: name the submissions to grade", out, recordFile)
	}
	g.compare()
	if skipped := slices.Sorted(maps.Keys(g.skipped)); len(skipped) > 0 {
		g.warn("tests of weeks that uirjit does not support are skipped, and count for nobody: %s", strings.Join(skipped, ", "))
	}
	var grades bytes.Buffer
	if err := g.writeCSV(&grades, out); err != nil {
		return nil, err
	}
	if err := writeAtomically(filepath.Join(out, gradesFile), grades.Bytes()); err != nil {
		return nil, err
	}
	slices.SortStableFunc(g.Rows, func(a, b Standing) int { return rank(a.Total, b.Total) })
	return &g.Standings, nil
}

func rank(a, b Total) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.SpeedUp, a.SpeedUp))
}

// A gathering keeps only totals, so that a large class needs little memory.
type gathering struct {
	Standings
	columns                                     map[string]int // each test's place among the CSV's test columns
	suites, cpus, compilers, threads, baselines groups
	cpuCounts                                   groups          // for the speed tests that have a thread loop
	skipped                                     map[string]bool // by test
}

// groups gives, for each value that some condition of grading had, the submissions graded under it.
type groups map[string][]string

func (g groups) add(value, submission string) {
	if names := g[value]; len(names) == 0 || names[len(names)-1] != submission {
		g[value] = append(names, submission)
	}
}

func (g *gathering) warn(format string, args ...any) {
	if warning := text.Line(fmt.Sprintf(format, args...)); !slices.Contains(g.Warnings, warning) {
		g.Warnings = append(g.Warnings, warning)
	}
}

func (g *gathering) add(name string, r *record) {
	if g.columns == nil {
		g.columns = map[string]int{}
	}
	g.Rows = append(g.Rows, Standing{name, Sum(r.results())})
	g.suites.add(fmt.Sprintf("%.12s", r.Suite.SHA256), name)
	for _, e := range r.Tests {
		if _, known := g.columns[e.Test]; !known {
			g.columns[e.Test] = len(g.columns)
		}
		if e.Status == Faulty {
			g.warn("%s counts for nobody: %s", e.Test, e.Cause)
		}
		if e.Status == Skipped {
			g.skipped[e.Test] = true
			continue
		}
		if e.Speed != nil && e.Speed.CPUs > 0 {
			g.cpuCounts.add(strconv.Itoa(e.Speed.CPUs), name)
			if e.Speed.tooFewCPUs() {
				g.warn("%s was timed on fewer than %d CPUs, too few to tell whether its thread loops run in parallel", e.Test, enoughCPUs)
			}
		}
		under := r.Runs[e.Run]
		g.cpus.add(under.Machine.CPU, name)
		g.compilers.add(under.Machine.CC, name)
		g.threads.add(strconv.Itoa(under.Threads), name)
		if e.Timed {
			g.baselines.add(under.Baseline.String(), name)
		}
		if e.Note != "" {
			g.warn("%s: %s", e.Test, e.Note)
		}
		if !under.Confined {
			g.warn("some submissions ran without full confinement (--trust)")
		}
	}
}

func (g *gathering) compare() {
	for _, condition := range []struct {
		what string
		groups
	}{{"suites", g.suites}, {"CPUs", g.cpus}, {"C compilers", g.compilers}, {"thread counts", g.threads}, {"baselines", g.baselines},
		{"numbers of CPUs", g.cpuCounts}} {
		var values []string
		for _, value := range slices.Sorted(maps.Keys(condition.groups)) {
			names := condition.groups[value]
			values = append(values, value+" for "+names[0])
			if len(names) > 1 {
				values[len(values)-1] += fmt.Sprintf(" and %d more", len(names)-1)
			}
		}
		if len(values) > 1 {
			g.warn("the records' %s differ, so their grades may not be comparable: %s", condition.what, strings.Join(values, "; "))
		}
	}
	for _, baseline := range slices.Sorted(maps.Keys(g.baselines)) {
		g.Baselines = append(g.Baselines, text.Line(baseline))
	}
}

// writeCSV reads each record a second time, now that the columns are known.
func (g *gathering) writeCSV(w io.Writer, out string) error {
	table := csv.NewWriter(w)
	header := []string{"submission", "score", "max_score", "passed", "failed", "undecided", "speedup"}
	totals := len(header)
	header = append(header, make([]string, len(g.columns))...)
	for test, column := range g.columns {
		header[totals+column] = text.Cell("test:" + test)
	}
	if err := table.Write(header); err != nil {
		return err
	}
	for _, row := range g.Rows {
		r, err := readRecord(filepath.Join(out, row.Submission))
		if err != nil {
			return err
		}
		cells := make([]string, len(header))
		copy(cells, []string{text.Cell(row.Submission), decimal(row.Score), decimal(row.MaxScore),
			strconv.Itoa(row.Passed), strconv.Itoa(row.Failed), strconv.Itoa(row.Undecided)})
		if row.SpeedUp > 0 {
			cells[totals-1] = decimal(round(row.SpeedUp))
		}
		for _, e := range r.Tests {
			if column, known := g.columns[e.Test]; known && e.Status == Skipped {
				cells[totals+column] = string(Skipped)
			} else if known {
				cells[totals+column] = decimal(e.Score)
			}
		}
		if err := table.Write(cells); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Leaderboard is the rows as a table for a terminal. Equal totals share a rank.
func (s *Standings) Leaderboard() string {
	var board strings.Builder
	table := tabwriter.NewWriter(&board, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "rank\tsubmission\tscore\tpassed\tspeed-up")
	place := 0
	for i, row := range s.Rows {
		if i == 0 || rank(s.Rows[i-1].Total, row.Total) != 0 {
			place = i + 1
		}
		speed := "-"
		if row.SpeedUp > 0 {
			speed = fmt.Sprintf("%.2fx", row.SpeedUp)
		}
		if row.Undecided > 0 {
			speed += fmt.Sprintf(" (%d undecided, counted as reached)", row.Undecided)
		}
		fmt.Fprintf(table, "%d\t%s\t%.2f / %s\t%d / %d\t%s\n", place, text.Line(row.Submission),
			row.Score, decimal(row.MaxScore), row.Passed, row.Passed+row.Failed, speed)
	}
	table.Flush()
	for _, baseline := range s.Baselines {
		fmt.Fprintf(&board, "baseline: %s\n", baseline)
	}
	return board.String()
}
