package profile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// Report is a kernel's profile. Times are of one call on one thread, and shares are fractions of the kernel's.
type Report struct {
	File                 string  `json:"file"`
	Flags                string  `json:"flags"`
	Nanoseconds          float64 `json:"ns"`
	BaselineNanoseconds  float64 `json:"baseline_ns"`
	ReachableNanoseconds float64 `json:"reachable_ns"`     // uirjit's fastest C at the grading flags
	Target               float64 `json:"target,omitempty"` // the speed-up over the baseline that the test asks for

	Samples         int      `json:"samples"`
	Loops           []Loop   `json:"loops"` // those that ran, in the order of the source
	OutsideLoops    float64  `json:"share_outside_loops"`
	Reads           []Reads  `json:"reads"`
	ReadsArePartial bool     `json:"reads_are_partial,omitempty"`
	Changes         []Change `json:"changes"` // the likeliest to pay first
	Notes           []string `json:"notes,omitempty"`
}

// Loop is one loop of the source.
type Loop struct {
	Line       int     `json:"line"`
	LastLine   int     `json:"last_line"`
	Depth      int     `json:"depth"`
	Source     string  `json:"source"`
	Share      float64 `json:"share"` // without the loops inside it
	Iterations int64   `json:"iterations"`
	Vectorized bool    `json:"vectorized"`
	Remark     string  `json:"remark,omitempty"` // how, or why not
}

// Reads says how often the elements of one input are read in a call.
type Reads struct {
	Slot   int64   `json:"slot"`
	Name   string  `json:"name"`
	Mean   float64 `json:"mean"`
	Least  int64   `json:"least"`
	Most   int64   `json:"most"`
	Needed float64 `json:"needed"` // the lowest mean of any plan's plain C
}

// Change is a suggestion for one loop.
type Change struct {
	Kind  string  `json:"kind"` // recomputed, strided, serial, costly, reread, scalar or spilled
	Line  int     `json:"line"`
	Share float64 `json:"share"`
	Text  string  `json:"text"`
}

var trailingBlanks = regexp.MustCompile(`(?m) +$`)

func (r *Report) String() string {
	var tables, text strings.Builder
	w := tabwriter.NewWriter(&tables, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s is verified. Built with %s, on one thread:\n\n", r.File, r.Flags)
	r.writeLoops(w)
	r.writeReads(w)
	r.writeSpeeds(w)
	w.Flush()
	text.WriteString(trailingBlanks.ReplaceAllString(tables.String(), ""))
	for _, note := range r.Notes {
		fmt.Fprintln(&text, "note:", note)
	}
	switch {
	case len(r.Changes) > 0:
		text.WriteString("\nMost likely to pay:")
	case r.Nanoseconds <= nearEnough*r.ReachableNanoseconds:
		text.WriteString("\nIt is about as fast as uirjit's own C at these flags, or faster, so no change is likely to pay much.")
	case r.Target > 0 && r.BaselineNanoseconds >= r.Target*r.Nanoseconds:
		text.WriteString("\nIt meets the test's target, and nothing that was measured points to one change.")
	default:
		text.WriteString("\nNothing that was measured points to one change. `uirjit explain` shows how uirjit schedules this program.")
	}
	for i, change := range r.Changes {
		fmt.Fprintf(&text, "\n%d. %s:%d, %s of the time: %s", i+1, r.File, change.Line, percent(change.Share), change.Text)
	}
	return text.String()
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func number(x float64) string { return humanize.FtoaWithDigits(math.Round(100*x)/100, 2) }

func times(count float64) string {
	text := number(count)
	return cmp.Or(map[string]string{"1": "once", "2": "twice"}[text], text+" times")
}

func (r *Report) writeLoops(w io.Writer) {
	const manyLoops, negligible = 24, 0.01
	fmt.Fprintln(w, "time\tlines\titerations\tloop\tvectorized")
	hidden, hiddenShare := 0, 0.0
	for i, l := range r.Loops {
		whole := l.Share
		for j := i + 1; j < len(r.Loops) && r.Loops[j].Depth > l.Depth; j++ {
			whole += r.Loops[j].Share
		}
		if len(r.Loops) > manyLoops && whole < negligible {
			hidden, hiddenShare = hidden+1, hiddenShare+l.Share
			continue
		}
		lines, verdict := fmt.Sprint(l.Line), l.Remark
		if l.LastLine > l.Line {
			lines += fmt.Sprint("-", l.LastLine)
		}
		if l.Vectorized {
			verdict = strings.TrimSuffix("yes, "+l.Remark, ", ")
		} else if l.Remark != "" {
			verdict = "no: " + l.Remark
		}
		fmt.Fprintf(w, "%4s\t%s\t%10d\t%s%s\t%s\n", percent(l.Share), lines, l.Iterations, strings.Repeat("  ", l.Depth), l.Source, verdict)
	}
	if hidden > 0 {
		fmt.Fprintf(w, "%4s\t\t\t%d more loops\t\n", percent(hiddenShare), hidden)
	}
	fmt.Fprintf(w, "%4s\t\t\toutside any loop\t\n\n", percent(r.OutsideLoops))
}

func (r *Report) writeReads(w io.Writer) {
	if len(r.Reads) == 0 {
		return
	}
	fmt.Fprintln(w, "reads of each element\tthis kernel\tfewest of uirjit's plans")
	for _, reads := range r.Reads {
		count := number(reads.Mean)
		if r.ReadsArePartial {
			count += " or more"
		} else if reads.Least != reads.Most {
			count += fmt.Sprintf(" (%d to %d)", reads.Least, reads.Most)
		}
		fmt.Fprintf(w, "%%%s\t%s\t%s\n", reads.Name, count, number(reads.Needed))
	}
	fmt.Fprintln(w)
}

func (r *Report) writeSpeeds(w io.Writer) {
	row := func(name string, nanoseconds float64, remark string) {
		value, prefix := humanize.ComputeSI(nanoseconds / 1e9)
		fmt.Fprintf(w, "%s\t%.3g %ss\t%.2fx%s\n", name, value, prefix, r.BaselineNanoseconds/nanoseconds, remark)
	}
	fmt.Fprintln(w, "speed\ta call\tover the baseline")
	row("the baseline", r.BaselineNanoseconds, "")
	row(r.File, r.Nanoseconds, "")
	row("reachable", r.ReachableNanoseconds, ", by uirjit's own C at the grading flags")
	if r.Target > 0 {
		row("the test's target", r.BaselineNanoseconds/r.Target, "")
	}
}
