package report

import (
	"errors"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/uirjit/uirjit/bench"
)

// ErrNoSpeedups is the error of [WriteChart] for a report with nothing to chart.
var ErrNoSpeedups = errors.New("a chart of speed-ups needs times for the baseline and one more variant")

const barHeight = 9 // points

// WriteChart draws each variant's speed-up over the baseline, with its interval, as SVG.
func WriteChart(w io.Writer, r *bench.Report) error {
	var groups [][]bench.Result
	for _, results := range r.Programs() {
		results = slices.DeleteFunc(results, func(r bench.Result) bool { return r.Speedup == 0 || r.Variant == bench.Baseline })
		if len(results) > 0 {
			groups = append(groups, results)
		}
	}
	if len(groups) == 0 {
		return ErrNoSpeedups
	}
	all, name := slices.Concat(groups...), textStyle(10, text.XRight, text.YCenter)
	low, high, nameWidth := 1.0, 2.0, vg.Length(0)
	for _, result := range all {
		low, high = min(low, float64(result.SpeedupLow)), max(high, float64(result.SpeedupHigh))
		nameWidth = min(max(nameWidth, name.Width(result.Program)), figureWidth/2)
	}
	room := math.Pow(high/low, 0.09) // for the figure beside the longest bar
	f := newFigure(vg.Length(len(all)+len(groups))*barHeight, nameWidth+4, logAxis{low / math.Pow(room, 0.3), high * room}, all,
		"times as fast as the baseline (log scale), with 95% intervals", r.Machine.String())
	top := f.Max.Y - barHeight/2.0
	for _, results := range groups {
		f.FillText(name, vg.Point{X: f.Min.X - 4, Y: top - vg.Length(len(results))*barHeight/2}, results[0].Program)
		for _, result := range results {
			f.drawSpeedup(result, top-barHeight/2.0)
			top -= barHeight
		}
		top -= barHeight
	}
	f.StrokeLine2(inkLine, f.x(1), f.Min.Y, f.x(1), f.Max.Y)
	return f.write(w)
}

// drawSpeedup starts its bar at 1, since a log scale has no 0.
func (f figure) drawSpeedup(r bench.Result, middle vg.Length) {
	low, high := f.x(float64(r.SpeedupLow)), f.x(float64(r.SpeedupHigh))
	f.fillBar(colorOf(r.Variant), f.x(1), f.x(float64(r.Speedup)), middle, barHeight-1)
	f.StrokeLine2(inkLine, low, middle, high, middle)
	f.FillText(textStyle(barHeight-1, text.XLeft, text.YCenter), vg.Point{X: max(high, f.x(1)) + 3, Y: middle}, times(r.Speedup))
}
