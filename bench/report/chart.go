package report

import (
	"cmp"
	"errors"
	"image/color"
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
		low, high = min(low, float64(cmp.Or(result.SpeedupLow, result.Speedup))), max(high, float64(max(result.SpeedupHigh, result.Speedup)))
		nameWidth = min(max(nameWidth, name.Width(result.Program)), figureWidth/2)
	}
	colors := paletteOf(r)
	room := math.Pow(high/low, 0.09) // for the figure beside the longest bar
	f := newFigure(vg.Length(len(all)+len(groups))*barHeight, nameWidth+4, logAxis{low: low / math.Pow(room, 0.3), high: high * room}, colors.key(all),
		"times as fast as the baseline (log scale), with 95% intervals; ~ has too few samples for one", r.Machine.String())
	top := f.Max.Y - barHeight/2.0
	for _, results := range groups {
		f.FillText(name, vg.Point{X: f.Min.X - 4, Y: top - vg.Length(len(results))*barHeight/2}, results[0].Program)
		for _, result := range results {
			f.drawSpeedup(result, colors[result.Variant], top-barHeight/2.0)
			top -= barHeight
		}
		top -= barHeight
	}
	f.StrokeLine2(inkLine, f.x(1), f.Min.Y, f.x(1), f.Max.Y)
	return f.write(w)
}

// drawSpeedup starts its bar at 1, since a log scale has no 0.
func (f figure) drawSpeedup(r bench.Result, fill color.Color, middle vg.Length) {
	end := f.x(float64(r.Speedup))
	f.fillBar(fill, f.x(1), end, middle, barHeight-1)
	if r.SpeedupLow != 0 && !r.FewSamples {
		end = f.x(float64(r.SpeedupHigh))
		f.StrokeLine2(inkLine, f.x(float64(r.SpeedupLow)), middle, end, middle)
	}
	f.FillText(textStyle(barHeight-1, text.XLeft, text.YCenter), vg.Point{X: max(end, f.x(1)) + 3, Y: middle}, speedup(r))
}
