package report

import (
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The charts use gonum's canvas and not its package plot, which would bring PDF and raster writers into every build.

// Lengths are in points.
const (
	figureWidth = 660
	margin      = 10
	keyHeight   = 24
	lineHeight  = 15
	tickLength  = 6
	swatch      = 10
)

var (
	ink      = color.RGBA{0x22, 0x22, 0x22, 0xff}
	inkLine  = draw.LineStyle{Color: ink, Width: 0.7}
	gridLine = draw.LineStyle{Color: color.RGBA{0xe2, 0xe2, 0xe2, 0xff}, Width: 0.5}
)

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
type logAxis struct {
	low, high float64
	binary    bool // its ticks are powers of two, spelled as sizes are
}

func (a logAxis) fraction(value float64) float64 {
	return math.Log(value/a.low) / math.Log(a.high/a.low)
}

// eachTick labels the powers of ten, and on a short axis their multiples by 2 and 5, or all their multiples.
func (a logAxis) eachTick(tick func(value float64, label string)) {
	if a.binary {
		for value := 1; float64(value) <= a.high; value *= 2 {
			if float64(value) >= a.low {
				tick(float64(value), count(value))
			}
		}
		return
	}
	for exponent := int(math.Floor(math.Log10(a.low))); math.Pow10(exponent) <= a.high; exponent++ {
		for digit := 1.0; digit < 10; digit++ {
			value, label := digit*math.Pow10(exponent), ""
			if digit == 1 || a.high/a.low < 5 || a.high/a.low < 100 && (digit == 2 || digit == 5) {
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
func newFigure(height, left vg.Length, across logAxis, key []keyEntry, captions ...string) figure {
	below := margin + tickLength + vg.Length(1+len(captions))*lineHeight
	places, above := layOutKey(key, figureWidth-2*margin-left), vg.Length(margin+keyHeight)
	if len(places) > 0 {
		above -= places[len(places)-1].Y
	}
	svg := vgsvg.New(figureWidth, height+below+above)
	whole := draw.New(svg)
	whole.SetColor(color.White) // or a dark page would show through
	whole.Fill(whole.Rectangle.Path())
	f := figure{draw.Crop(whole, margin+left, -margin, below, -above), svg, across}
	for i, entry := range key {
		at := places[i].Add(vg.Point{X: f.Min.X, Y: whole.Max.Y - margin - swatch/2})
		f.fillBar(entry.color, at.X, at.X+swatch, at.Y, swatch)
		f.FillText(textStyle(10, text.XLeft, text.YCenter), at.Add(vg.Point{X: swatch + 4}), entry.name)
	}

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

// layOutKey places the entries in rows of the given width. The first row is at 0, and the others are below it.
func layOutKey(key []keyEntry, width vg.Length) []vg.Point {
	places, at := make([]vg.Point, len(key)), vg.Point{}
	for i, entry := range key {
		length := swatch + 4 + textStyle(10, 0, 0).Width(entry.name)
		if at.X > 0 && at.X+length > width {
			at = vg.Point{Y: at.Y - lineHeight}
		}
		places[i] = at
		at.X += length + 16
	}
	return places
}

// drawUpAxis draws a log axis on the left, and its title.
func (f figure) drawUpAxis(up logAxis, title string) {
	f.StrokeLine2(inkLine, f.Min.X, f.Min.Y, f.Min.X, f.Max.Y)
	up.eachTick(func(value float64, name string) {
		y, length := f.Y(up.fraction(value)), vg.Length(tickLength/2)
		if name != "" {
			length = tickLength
			f.StrokeLine2(gridLine, f.Min.X, y, f.Max.X, y)
			f.FillText(textStyle(10, text.XRight, text.YCenter), vg.Point{X: f.Min.X - tickLength - 2, Y: y}, name)
		}
		f.StrokeLine2(inkLine, f.Min.X, y, f.Min.X-length, y)
	})
	style := textStyle(10, text.XCenter, text.YTop)
	style.Rotation = math.Pi / 2
	f.FillText(style, vg.Point{X: margin / 2, Y: f.Center().Y}, title)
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
