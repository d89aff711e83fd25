package report

import (
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/uirjit/uirjit/bench"
)

// The charts use gonum's canvas and not its package plot, which would bring PDF and raster writers into every build.

// Lengths are in points.
const (
	figureWidth = 660
	margin      = 10
	keyHeight   = 24
	lineHeight  = 15
	tickLength  = 6
)

var (
	ink      = color.RGBA{0x22, 0x22, 0x22, 0xff}
	inkLine  = draw.LineStyle{Color: ink, Width: 0.7}
	gridLine = draw.LineStyle{Color: color.RGBA{0xe2, 0xe2, 0xe2, 0xff}, Width: 0.5}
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

var fonts = font.NewCache(liberation.Collection())

// Text is laid out for Liberation Sans. A reader who lacks it gets a font of the same widths, or one scaled to them.
const fontRule = `<style>svg text { font-family: "Liberation Sans", Arial, Helvetica, sans-serif !important; font-size-adjust: ch-width 0.556 }</style>`

func textStyle(points vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: ink, XAlign: x, YAlign: y,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: points},
		Handler: text.Plain{Fonts: fonts},
	}
}

// A logAxis spans low to high.
type logAxis struct{ low, high float64 }

func (a logAxis) fraction(value float64) float64 {
	return math.Log(value/a.low) / math.Log(a.high/a.low)
}

// eachTick labels the powers of ten, and on a short axis their multiples by 2 and 5.
func (a logAxis) eachTick(tick func(value float64, label string)) {
	for exponent := int(math.Floor(math.Log10(a.low))); math.Pow10(exponent) <= a.high; exponent++ {
		for digit := 1.0; digit < 10; digit++ {
			value, label := digit*math.Pow10(exponent), ""
			if digit == 1 || a.high/a.low < 100 && (digit == 2 || digit == 5) {
				label = strconv.FormatFloat(value, 'f', max(-exponent, 0), 64)
			}
			if a.low <= value && value <= a.high {
				tick(value, label)
			}
		}
	}
}

// A figure is a chart with a key above it and a log axis below. Its Canvas is the area of the data.
type figure struct {
	draw.Canvas
	svg    *vgsvg.Canvas
	across logAxis
}

// newFigure leaves room of the given width on the left, for the other axis. The captions go under the axis.
func newFigure(height, left vg.Length, across logAxis, results []bench.Result, captions ...string) figure {
	below := margin + tickLength + vg.Length(1+len(captions))*lineHeight
	svg := vgsvg.New(figureWidth, height+below+keyHeight+margin)
	whole := draw.New(svg)
	whole.SetColor(color.White) // or a dark page would show through
	whole.Fill(whole.Rectangle.Path())
	f := figure{draw.Crop(whole, margin+left, -margin, below, -margin-keyHeight), svg, across}
	f.drawKey(results)

	label := textStyle(10, text.XCenter, text.YTop)
	f.StrokeLine2(inkLine, f.Min.X, f.Min.Y, f.Max.X, f.Min.Y)
	across.eachTick(func(value float64, name string) {
		x, length := f.x(value), vg.Length(tickLength/2)
		if name != "" {
			length = tickLength
			f.StrokeLine2(gridLine, x, f.Min.Y, x, f.Max.Y)
			f.FillText(label, vg.Point{X: x, Y: f.Min.Y - tickLength}, name)
		}
		f.StrokeLine2(inkLine, x, f.Min.Y, x, f.Min.Y-length)
	})
	for i, caption := range captions {
		label.Font.Size = min(10, 10*(figureWidth-2*margin)/textStyle(10, 0, 0).Width(caption))
		centre := min(f.Center().X, f.Max.X-label.Width(caption)/2)
		f.FillText(label, vg.Point{X: centre, Y: f.Min.Y - tickLength - vg.Length(i+1)*lineHeight}, caption)
	}
	return f
}

func (f figure) x(value float64) vg.Length { return f.X(f.across.fraction(value)) }

// drawKey names the colours of the results' variants.
func (f figure) drawKey(results []bench.Result) {
	const swatch = 10
	style := textStyle(10, text.XLeft, text.YCenter)
	at := vg.Point{X: f.Min.X, Y: f.Max.Y + keyHeight - swatch/2}
	var named []bench.Variant
	for _, r := range results {
		if !slices.Contains(named, r.Variant) {
			named = append(named, r.Variant)
			f.fillBar(colorOf(r.Variant), at.X, at.X+swatch, at.Y, swatch)
			f.FillText(style, at.Add(vg.Point{X: swatch + 4}), string(r.Variant))
			at.X += swatch + 20 + style.Width(string(r.Variant))
		}
	}
}

func (f figure) fillBar(fill color.Color, left, right, middle, height vg.Length) {
	f.SetColor(fill)
	f.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: middle - height/2}, Max: vg.Point{X: right, Y: middle + height/2}}.Path())
}

func (f figure) write(w io.Writer) error {
	var svg strings.Builder
	if _, err := f.svg.WriteTo(&svg); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.Replace(svg.String(), "</svg>", fontRule+"\n</svg>", 1))
	return err
}
