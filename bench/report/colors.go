package report

import (
	"image/color"
	"maps"
	"math"
	"slices"

	hues "gonum.org/v1/plot/palette"

	"github.com/uirjit/uirjit/bench"
)

// A palette gives each variant a colour of its own.
type palette map[bench.Variant]color.RGBA

// These are the Okabe-Ito colours, which colour-blind readers can tell apart.
var (
	ourColors = palette{
		bench.Baseline:     {0x99, 0x99, 0x99, 0xff},
		bench.Fused:        {0x56, 0xb4, 0xe9, 0xff},
		bench.Materialized: {0xe6, 0x9f, 0x00, 0xff},
		bench.Auto:         {0x00, 0x9e, 0x73, 0xff},
		bench.Interp:       {0xd5, 0x5e, 0x00, 0xff},
	}
	kernelColors = []color.RGBA{{0xcc, 0x79, 0xa7, 0xff}, {0x00, 0x72, 0xb2, 0xff}, {0xf0, 0xe4, 0x42, 0xff}}
)

func paletteOf(r *bench.Report) palette {
	colors := maps.Clone(ourColors)
	for _, result := range r.Results {
		if _, known := colors[result.Variant]; !known {
			colors[result.Variant] = kernelColor(len(colors) - len(ourColors))
		}
	}
	return colors
}

// kernelColor goes on, when the good colours run out, in steps of the golden angle, which never come back to a hue.
func kernelColor(i int) color.RGBA {
	if i < len(kernelColors) {
		return kernelColors[i]
	}
	hue := math.Mod(float64(i)*math.Phi, 1)
	return color.RGBAModel.Convert(hues.HSVA{H: hue, S: 0.8, V: 0.55, A: 1}).(color.RGBA)
}

type keyEntry struct {
	name  string
	color color.RGBA
}

// key names the colours of the results' variants.
func (p palette) key(results []bench.Result) []keyEntry {
	var key []keyEntry
	for _, r := range results {
		if entry := (keyEntry{string(r.Variant), p[r.Variant]}); !slices.Contains(key, entry) {
			key = append(key, entry)
		}
	}
	return key
}
