package report

import (
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/uirjit/uirjit/bench"
)

//go:embed *.html
var pageFiles embed.FS

func writePage(w io.Writer, name string, content any) error {
	return template.Must(template.ParseFS(pageFiles, name, "head.html")).Execute(w, content)
}

type page struct {
	*bench.Report
	Warnings                 []string
	SpeedupChart, RoofsChart template.HTML
	Headings                 []string
	Overview                 [][]string
	Sections                 []section
}

type section struct {
	Name, Source, Verdict string
	Remarks               []string
	Bars                  []bar
}

// A bar is a result with its lengths, in percent of the longest for its program.
type bar struct {
	bench.Result
	Row                                  row
	Color                                string
	Length, IntervalFrom, IntervalLength float64
}

// WriteHTML writes one page that needs no other file and no network: speed-ups,
// the roofline if the report has one, and each program with its times and its C.
func WriteHTML(w io.Writer, r *bench.Report) error {
	content := page{Report: r, Warnings: Warnings(r), Headings: headings.Cells()}
	if len(r.Programs()) > 1 {
		content.Overview = overview(r)
	}
	var err error
	if content.SpeedupChart, err = inline(WriteChart, r); err != nil && !errors.Is(err, ErrNoSpeedups) {
		return err
	}
	if r.Roofline != nil {
		if content.RoofsChart, err = inline(writeRoofline, r); err != nil {
			return err
		}
	}
	for _, results := range r.Programs() {
		content.Sections = append(content.Sections, newSection(results, paletteOf(r)))
	}
	return writePage(w, "page.html", content)
}

// inline drops a chart's XML prologue. The SVG writer has escaped its text.
func inline[Data any](chart func(io.Writer, Data) error, data Data) (template.HTML, error) {
	var svg strings.Builder
	if err := chart(&svg, data); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil
}

// newSection draws speed, not time: beside a baseline that is a thousand times
// slower, the times of all the plans would be the same sliver.
func newSection(results []bench.Result, colors palette) section {
	s := section{Name: results[0].Program, Source: results[0].ProgramSource, Verdict: verdict(results), Remarks: remarks(results)}
	var topSpeed float64
	for _, r := range results {
		if r.Verified {
			topSpeed = max(topSpeed, 1/float64(r.Low))
		}
	}
	length := func(ns bench.Measure) float64 { return 100 / float64(ns) / topSpeed }
	for _, r := range results {
		fill := colors[r.Variant]
		b := bar{Result: r, Row: newRow(r), Color: fmt.Sprintf("#%02x%02x%02x", fill.R, fill.G, fill.B)}
		if r.Verified {
			b.Length, b.IntervalFrom, b.IntervalLength = length(r.Median), length(r.High), length(r.Low)-length(r.High)
		}
		s.Bars = append(s.Bars, b)
	}
	return s
}
