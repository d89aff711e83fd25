package report

import (
	"fmt"
	"html/template"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/uirjit/uirjit/bench"
)

type sweepPage struct {
	*bench.SweepReport
	Subject  string
	Remarks  []string
	Sections []sweepSection
}

type sweepSection struct {
	bench.SweptValue
	Findings string
	Chart    template.HTML
	Rows     [][]string
}

// WriteSweepHTML writes one page that needs no other file and no network: for each value, a chart of the time for an
// element against the size, and the table.
func WriteSweepHTML(w io.Writer, r *bench.SweepReport) error {
	content := sweepPage{SweepReport: r, Subject: sweepSubject(r), Remarks: sweepRemarks(r)}
	for _, value := range r.Values {
		section := sweepSection{SweptValue: value, Findings: strings.Join(findingsOf(r, value), "; "), Rows: pointRows(r, value)}
		value.Points = slices.DeleteFunc(slices.Clone(value.Points), func(p bench.Point) bool { return p.Ratio == 0 || p.Size == 0 })
		if len(value.Points) > 1 {
			var err error
			if section.Chart, err = inline(writeSweepChart, sweepChart{SweptValue: value, report: r}); err != nil {
				return err
			}
		}
		content.Sections = append(content.Sections, section)
	}
	return writePage(w, "sweep.html", content)
}

type sweepChart struct {
	bench.SweptValue
	figure
	report *bench.SweepReport
	up     logAxis
}

func waysOf(p bench.Point) []bench.Result { return []bench.Result{p.Fused, p.Materialized} }

func writeSweepChart(w io.Writer, c sweepChart) error {
	low, high := math.Inf(1), 0.0
	for _, p := range c.Points {
		for _, way := range waysOf(p) {
			low, high = min(low, float64(way.Low)/float64(p.Elements)), max(high, float64(way.High)/float64(p.Elements))
		}
	}
	room := max(1.15, math.Sqrt(3*low/high)) // an axis that spans a factor of 3 has a label
	c.up = logAxis{low: low / room, high: high * room}
	first, last := c.Points[0], c.Points[len(c.Points)-1]
	across := logAxis{low: float64(first.Size) / 1.2, high: float64(last.Size) * 1.2, binary: true}
	c.figure = newFigure(230, 46, across, ourColors.key(waysOf(first)), c.report.Size+" (log scale)")
	c.drawFlips()
	c.drawUpAxis(c.up, "ns for each element (log scale)")
	c.drawCaches()
	c.drawTimes()
	return c.write(w)
}

func (c sweepChart) at(p bench.Point, ns bench.Measure) vg.Point {
	return vg.Point{X: c.x(float64(p.Size)), Y: c.Y(c.up.fraction(float64(ns) / float64(p.Elements)))}
}

func (c sweepChart) drawFlips() {
	for _, flip := range c.Flips {
		c.fillBar(color.NRGBA{0xcc, 0x79, 0xa7, 0x30}, c.x(float64(max(flip.Low, 1))), c.x(float64(flip.High)), c.Center().Y, c.Size().Y)
		c.FillText(textStyle(9, text.XCenter, text.YBottom), vg.Point{X: c.x(float64(flip.Size)), Y: c.Min.Y + 2}, "flip")
	}
}

// drawCaches marks the sizes at which the buffers alone fill each cache.
func (c sweepChart) drawCaches() {
	for level, bytes := range c.report.CacheBytes {
		above := slices.IndexFunc(c.Points, func(p bench.Point) bool { return p.BufferBytes > int64(bytes) })
		if above < 1 {
			continue
		}
		a, b := c.Points[above-1], c.Points[above]
		part := logAxis{low: float64(a.BufferBytes), high: float64(b.BufferBytes)}.fraction(float64(bytes))
		x := c.x(float64(a.Size) * math.Pow(float64(b.Size)/float64(a.Size), part))
		c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.6, Dashes: []vg.Length{4, 3}}, x, c.Min.Y, x, c.Max.Y)
		c.FillText(textStyle(9, text.XRight, text.YTop), vg.Point{X: x - 3, Y: c.Max.Y}, fmt.Sprintf("L%d, %s", level+1, size(int64(bytes))))
	}
}

func (c sweepChart) drawTimes() {
	for i, p := range c.Points {
		for w, way := range waysOf(p) {
			line, here := draw.LineStyle{Color: ourColors[way.Variant], Width: 1.5}, c.at(p, way.Median)
			if i > 0 {
				before := c.Points[i-1]
				c.StrokeLines(line, []vg.Point{c.at(before, waysOf(before)[w].Median), here})
			}
			if !way.FewSamples {
				c.StrokeLines(line, []vg.Point{c.at(p, way.Low), c.at(p, way.High)})
			}
			c.DrawGlyph(draw.GlyphStyle{Color: line.Color, Radius: 2.5, Shape: draw.CircleGlyph{}}, here)
			if way.Variant == p.Auto {
				c.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: 5, Shape: draw.RingGlyph{}}, here)
			}
		}
	}
}
