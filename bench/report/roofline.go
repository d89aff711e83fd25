package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/uirjit/uirjit/bench"
)

// moveIntensity places a kernel that does no arithmetic: copying an f32 counts
// as one operation on 8 bytes, which keeps its true distance from the sloping roofs.
const moveIntensity = 1.0 / 8

// A dot is a kernel on the roofline.
type dot struct {
	bench.Result
	intensity, rate float64 // FLOPs a byte, and GFLOP/s
}

type roofline struct {
	bench.Roofline
	figure
	up       logAxis
	colors   palette
	programs [][]dot
}

// writeRoofline draws every timed kernel under the machine's roofs, as SVG.
func writeRoofline(w io.Writer, r *bench.Report) error {
	chart := roofline{Roofline: *r.Roofline, colors: paletteOf(r)}
	left, right := moveIntensity, 4*chart.PeakGFLOPS/chart.MemoryGBPS
	bottom, top := left*chart.MemoryGBPS, chart.PeakGFLOPS
	var plotted []bench.Result
	for _, results := range r.Programs() {
		var dots []dot
		for _, result := range results {
			if result.GBPS == 0 {
				continue
			}
			intensity := cmp.Or(float64(result.FLOPs)/float64(result.BytesMoved), moveIntensity)
			d := dot{result, intensity, intensity * float64(result.GBPS)}
			left, right, bottom, top = min(left, d.intensity), max(right, d.intensity), min(bottom, d.rate), max(top, d.rate)
			dots, plotted = append(dots, d), append(plotted, result)
		}
		if len(dots) > 0 {
			chart.programs = append(chart.programs, dots)
		}
	}
	chart.figure = newFigure(440, 46, logAxis{low: left / 3, high: right * 3}, chart.colors.key(plotted), "FLOPs for each byte of the buffers read or written")
	chart.up = logAxis{low: bottom / 1.5, high: top * 2}
	chart.drawUpAxis(chart.up, "GFLOP/s")
	chart.drawRoofs()
	chart.drawDots()
	return chart.write(w)
}

func (r roofline) at(intensity, rate float64) vg.Point {
	return vg.Point{X: r.x(intensity), Y: r.Y(r.up.fraction(rate))}
}

func (r roofline) drawRoofs() {
	end := r.at(r.across.high, r.PeakGFLOPS)
	slope := func(line draw.LineStyle, name string, bandwidth float64) {
		from, ridge := r.at(r.across.low, r.across.low*bandwidth), r.at(r.PeakGFLOPS/bandwidth, r.PeakGFLOPS)
		r.StrokeLines(line, r.ClipLinesXY([]vg.Point{from, ridge, end})...)
		style := textStyle(9, text.XRight, text.YBottom)
		style.Rotation = math.Atan2(float64(ridge.Y-from.Y), float64(ridge.X-from.X))
		// Far enough down the slope to pass under the flat roof.
		r.FillText(style, ridge.Add(from.Sub(ridge).Scale(0.12)).Add(vg.Point{Y: 3}), fmt.Sprintf("%s %s GB/s", name, number(bench.Measure(bandwidth))))
	}
	slope(draw.LineStyle{Color: ink, Width: 1.2}, "memory", r.MemoryGBPS)
	slope(draw.LineStyle{Color: ink, Width: 0.8, Dashes: []vg.Length{4, 3}}, "cache", r.CacheGBPS)
	r.FillText(textStyle(9, text.XRight, text.YBottom), end.Add(vg.Point{Y: 3}), "unfused peak "+number(bench.Measure(r.PeakGFLOPS))+" GFLOP/s")
}

func (r roofline) drawDots() {
	c, at := r.Canvas, r.at
	var taken []vg.Rectangle
	for _, dots := range r.programs {
		best := fastest(dots)
		for _, d := range dots {
			c.StrokeLines(draw.LineStyle{Color: ourColors[bench.Baseline], Width: 0.3}, []vg.Point{at(d.intensity, d.rate), at(best.intensity, best.rate)})
		}
	}
	for _, d := range slices.Concat(r.programs...) {
		glyph := draw.GlyphStyle{Color: r.colors[d.Variant], Radius: 3, Shape: draw.CircleGlyph{}}
		if d.FLOPs == 0 {
			glyph.Shape = draw.BoxGlyph{}
		}
		centre, corner := at(d.intensity, d.rate), vg.Point{X: 3, Y: 3}
		c.DrawGlyph(glyph, centre)
		taken = append(taken, vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)})
	}
	for _, dots := range r.programs {
		best := fastest(dots)
		taken = append(taken, placeLabel(c, best.Program, at(best.intensity, best.rate), taken))
	}
}

func fastest(dots []dot) dot {
	return slices.MinFunc(dots, func(a, b dot) int { return cmp.Compare(a.Median, b.Median) })
}

// placeLabel writes a name in the nearest free place around its point, with a
// line to it, and returns the place.
func placeLabel(c draw.Canvas, name string, point vg.Point, taken []vg.Rectangle) vg.Rectangle {
	style := textStyle(8, text.XLeft, text.YCenter)
	half := vg.Point{X: style.Width(name) / 2, Y: 4.5}
	place := func(distance, angle float64) (anchor vg.Point, box vg.Rectangle) {
		anchor = point.Add(vg.Point{X: vg.Length(distance * math.Cos(angle)), Y: vg.Length(distance * math.Sin(angle))})
		centre := anchor.Add(vg.Point{X: vg.Length(math.Copysign(float64(half.X), math.Cos(angle)))})
		return anchor, vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
	}
	free := func(box vg.Rectangle) bool {
		return c.Contains(box.Min) && c.Contains(box.Max) && !slices.ContainsFunc(taken, func(other vg.Rectangle) bool {
			return box.Min.X < other.Max.X && other.Min.X < box.Max.X && box.Min.Y < other.Max.Y && other.Min.Y < box.Max.Y
		})
	}
	anchor, box := place(6, 0)
	for try := 1; try < 144 && !free(box); try++ {
		anchor, box = place(float64(6+try/12*7), float64(try)*math.Pi/6)
	}
	c.StrokeLines(draw.LineStyle{Color: ink, Width: 0.4}, []vg.Point{point, anchor})
	c.FillText(style, vg.Point{X: box.Min.X, Y: anchor.Y}, name)
	return box
}
