package grade

import (
	"cmp"
	"fmt"
	"regexp"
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

// A Standing is one submission's total, after any adjustment. Its names are as on disk, and may hold any character.
type Standing struct {
	Submission string // empty for a student of the roster who sent nothing
	Total
	Student string // as the roster has it
	Remark  string // such as "never started" or "provisional"; usually empty
}

func rank(a, b Total) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.SpeedUp, a.SpeedUp))
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func speedUpText(ratio float64) string {
	if ratio == 0 {
		return "-"
	} else if ratio < 0.1 {
		return fmt.Sprintf("%.2gx", ratio)
	}
	return fmt.Sprintf("%.2fx", ratio)
}

var trailingSpace = regexp.MustCompile(` +\n`)

// Leaderboard is the rows as a table for a terminal. Equal totals share a rank.
func (s *Standings) Leaderboard() string {
	var board strings.Builder
	table := tabwriter.NewWriter(&board, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "rank\tsubmission\tscore\tpassed\tspeed-up\t")
	place := 0
	for i, row := range s.Rows {
		if i == 0 || rank(s.Rows[i-1].Total, row.Total) != 0 {
			place = i + 1
		}
		fmt.Fprintf(table, "%d\t%s\t%.2f / %s\t%d / %d\t%s\t%s\n", place, text.Line(cmp.Or(row.Submission, row.Student)),
			row.Score, decimal(row.MaxScore), row.Passed, row.Passed+row.Failed, speedUpText(row.SpeedUp), row.Remark)
	}
	table.Flush()
	for _, baseline := range s.Baselines {
		fmt.Fprintf(&board, "baseline: %s\n", baseline)
	}
	return trailingSpace.ReplaceAllString(board.String(), "\n")
}
