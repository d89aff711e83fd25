package report

import (
	"errors"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/uirjit/uirjit/bench"
)

const chartWidth = 660 // points

var (
	ink      = color.RGBA{0x22, 0x22, 0x22, 0xff}
	gridGrey = color.RGBA{0xe2, 0xe2, 0xe2, 0xff}
)

// colorOf picks from the Okabe-Ito palette, which colour-blind readers can tell apart.
func colorOf(variant bench.Variant) color.RGBA {
	switch variant {
	case bench.Baseline:
		return color.RGBA{0x99, 0x99, 0x99, 0xff}
	case bench.Fused:
		return color.RGBA{0x56, 0xb4, 0xe9, 0xff}
	case bench.Materialized:
		return color.RGBA{0xe6, 0x9f, 0x00, 0xff}
	case bench.Auto:
		return color.RGBA{0x00, 0x9e, 0x73, 0xff}
	case bench.Interp:
		return color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	}
	return color.RGBA{0xcc, 0x79, 0xa7, 0xff}
}

func textStyle(points vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: points},
		Handler: plot.DefaultTextHandler,
	}
}

func newPlot() *plot.Plot {
	p := plot.New()
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font, style.Color = textStyle(10).Font, ink
	}
	p.X.Label.Padding, p.Y.Label.Padding = 6, 6
	p.X.Padding, p.Y.Padding = 0, 0
	return p
}

// logAxis spans low to high with a labelled tick at each power of ten.
func logAxis(axis *plot.Axis, label string, low, high float64) {
	var ticks plot.ConstantTicks
	for exponent := int(math.Floor(math.Log10(low))); math.Pow10(exponent) <= high; exponent++ {
		for digit := 1.0; digit < 10; digit++ {
			tick := plot.Tick{Value: digit * math.Pow10(exponent)}
			if digit == 1 || high/low < 100 && (digit == 2 || digit == 5) {
				tick.Label = strconv.FormatFloat(tick.Value, 'f', max(-exponent, 0), 64)
			}
			if low <= tick.Value && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	axis.Label.Text, axis.Scale, axis.Tick.Marker, axis.Min, axis.Max = label, plot.LogScale{}, ticks, low, high
}

func newGrid() *plotter.Grid {
	lines := plotter.NewGrid()
	lines.Vertical.Color, lines.Horizontal.Color = gridGrey, gridGrey
	return lines
}

// variantsOf lists the results' variants in their order of appearance.
func variantsOf(results []bench.Result) []bench.Variant {
	var variants []bench.Variant
	for _, r := range results {
		if !slices.Contains(variants, r.Variant) {
			variants = append(variants, r.Variant)
		}
	}
	return variants
}

// writePlot draws p under a row that names the variants' colours.
func writePlot(w io.Writer, p *plot.Plot, height vg.Length, variants []bench.Variant) error {
	const margin, keyHeight, swatch = 10, 24, 10
	svg := vgsvg.New(chartWidth, height)
	canvas := draw.New(svg)
	canvas.SetColor(color.White) // or a dark page would show through
	canvas.Fill(canvas.Rectangle.Path())
	body := draw.Crop(canvas, margin, -margin, margin, -margin-keyHeight)
	p.Draw(body)
	style := textStyle(10)
	style.YAlign = text.YCenter
	at := vg.Point{X: p.DataCanvas(body).Min.X, Y: height - margin - swatch/2}
	for _, variant := range variants {
		fillBox(canvas, colorOf(variant), at.X, at.X+swatch, at.Y, swatch)
		canvas.FillText(style, at.Add(vg.Point{X: swatch + 4}), string(variant))
		at.X += swatch + 20 + style.Width(string(variant))
	}
	_, err := svg.WriteTo(w)
	return err
}

func fillBox(c draw.Canvas, fill color.Color, left, right, middle, height vg.Length) {
	c.SetColor(fill)
	c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: middle - height/2}, Max: vg.Point{X: right, Y: middle + height/2}}.Path())
}

// ErrNoSpeedups is the error of [WriteChart] for a report with nothing to chart.
var ErrNoSpeedups = errors.New("a chart of speed-ups needs times for the baseline and one more variant")

// WriteChart draws each variant's speed-up over the baseline, with its interval, as SVG.
func WriteChart(w io.Writer, r *bench.Report) error {
	var chart speedupBars
	for _, results := range r.Programs() {
		results = slices.DeleteFunc(results, func(r bench.Result) bool { return r.Speedup == 0 || r.Variant == bench.Baseline })
		if len(results) > 0 {
			chart = append(chart, results)
		}
	}
	if len(chart) == 0 {
		return ErrNoSpeedups
	}
	var names plot.ConstantTicks
	for i, results := range chart {
		names = append(names, plot.Tick{Value: -float64(i), Label: results[0].Program})
	}
	all := slices.Concat(chart...)
	low, high := 1.0, 2.0
	for _, result := range all {
		low, high = min(low, float64(result.SpeedupLow)), max(high, float64(result.SpeedupHigh))
	}
	p, lines := newPlot(), newGrid()
	lines.Horizontal.Color = nil
	p.Add(lines, chart)
	room := math.Pow(high/low, 0.09) // for the figure beside the longest bar
	logAxis(&p.X, "times as fast as the baseline (log scale), with 95% intervals\n"+r.Machine.String(), low/math.Pow(room, 0.3), high*room)
	p.Y.Min, p.Y.Max = 0.5-float64(len(chart)), 0.5
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width = names, 0, 0
	variants := variantsOf(all)
	return writePlot(w, p, 95+vg.Length(len(chart)*(len(variants)+1))*barHeight, variants)
}

const barHeight = 8 // points

// speedupBars plots a group of bars for each program. They start at 1, which
// plotter.BarChart cannot do, and a log scale has no 0.
type speedupBars [][]bench.Result

func (groups speedupBars) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	line := draw.LineStyle{Color: ink, Width: 0.7}
	label := textStyle(barHeight - 0.5)
	label.YAlign = text.YCenter
	for i, results := range groups {
		middle := y(-float64(i)) + vg.Length(len(results)-1)*barHeight/2
		for _, r := range results {
			low, high := x(float64(r.SpeedupLow)), x(float64(r.SpeedupHigh))
			fillBox(c, colorOf(r.Variant), x(1), x(float64(r.Speedup)), middle, barHeight-1)
			c.StrokeLine2(line, low, middle, high, middle)
			c.FillText(label, vg.Point{X: max(high, x(1)) + 3, Y: middle}, times(r.Speedup))
			middle -= barHeight
		}
	}
	c.StrokeLine2(line, x(1), c.Min.Y, x(1), c.Max.Y)
}
