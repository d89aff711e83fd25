package bench

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
	"github.com/uirjit/uirjit/compiler"
)

// SweepVersion is the version of the JSON form of a [SweepReport].
const SweepVersion = 1

// A SweepReport is the outcome of a [Sweep]. Its JSON form is what `uirjit sweep --format json` prints.
type SweepReport struct {
	Version     int            `json:"version"`
	Machine     Machine        `json:"machine"`
	Date        time.Time      `json:"date,omitzero"`
	Program     string         `json:"program"`
	Size        string         `json:"size"` // the name of the one that varies; empty if none does
	Fixed       compiler.Sizes `json:"fixed,omitempty"`
	Tuned       bool           `json:"tuned"`
	Threads     int            `json:"threads"`
	VectorBytes int            `json:"vector_bytes"`
	Seed        uint64         `json:"seed"`
	Inputs      string         `json:"inputs"`
	CacheBytes  []int          `json:"cache_bytes"` // L1, L2 and L3
	Values      []SweptValue   `json:"values"`
	Skipped     []SkippedSize  `json:"skipped,omitempty"`
}

// Conditions says in one line how the times were taken.
func (r *SweepReport) Conditions() string {
	return (&Report{Plain: !r.Tuned, Threads: r.Threads, VectorBytes: r.VectorBytes, Inputs: r.Inputs, Seed: r.Seed}).Conditions()
}

func (r *SweepReport) values() []*SweptValue {
	values := make([]*SweptValue, len(r.Values))
	for i := range values {
		values[i] = &r.Values[i]
	}
	return values
}

// A SkippedSize is one at which the program is invalid, or a way of computing it is past a limit.
type SkippedSize struct {
	Size   int    `json:"size"`
	Reason string `json:"reason"`
}

// A SweptValue is one value at all the sizes at which there is a choice for it.
type SweptValue struct {
	Value  string  `json:"value"`
	Line   int     `json:"line"`
	Points []Point `json:"points"` // by size
	Flips  []Flip  `json:"flips"`
}

func (v *SweptValue) add(p Point) {
	v.Points = append(v.Points, p)
	slices.SortFunc(v.Points, func(a, b Point) int { return cmp.Compare(a.Size, b.Size) })
}

// A Point is the whole program at one size, with one value fused and with it materialized.
type Point struct {
	Size        int   `json:"size"`
	Elements    int   `json:"elements"`     // of the largest buffer
	BufferBytes int64 `json:"buffer_bytes"` // of them all

	Fused        Result `json:"fused"`
	Materialized Result `json:"materialized"`
	// The fused time over the materialized, and its 95% interval, unless there are too few samples.
	Ratio     Measure `json:"ratio"`
	RatioLow  Measure `json:"ratio_low"`
	RatioHigh Measure `json:"ratio_high"`
	// Winner is empty unless the other way is over 5% slower, with 95% confidence.
	Winner Variant `json:"winner"`
	// AlignedRatio is Ratio for plain C with its loops aligned, which is timed only to confirm a winner.
	AlignedRatio Measure `json:"aligned_ratio"`

	Auto      Variant `json:"auto"`       // the way that the auto plan takes
	AutoLoses bool    `json:"auto_loses"` // by over 10%
	// The planner's estimates, as in [compiler.Choice].
	FusedCost        Measure `json:"fused_cost"`
	MaterializedCost Measure `json:"materialized_cost"`
}

const (
	// sweepMargin is wider than tieMargin, since one false winner among many sizes would make two false flips.
	sweepMargin = 0.05
	autoMargin  = 0.10
)

func newPoint(at stop, choice compiler.Choice, fused, materialized Result) Point {
	p := Point{
		Size: at.size, BufferBytes: bufferBytes(at.program), Fused: fused, Materialized: materialized,
		Auto: Fused, FusedCost: Measure(choice.FusedCost), MaterializedCost: Measure(choice.MaterializedCost),
	}
	for _, buffer := range at.program.Buffers() {
		p.Elements = max(p.Elements, buffer.Len)
	}
	if choice.Materialized {
		p.Auto = Materialized
	}
	if fused.Verified && materialized.Verified {
		p.judge()
	}
	return p
}

func (p *Point) judge() {
	ratio := stats.Ratio(p.Fused.time(), p.Materialized.time())
	if len(p.Fused.Times) == len(p.Materialized.Times) { // they then had a turn each in every round
		ratio = stats.PairedRatio(p.Fused.Times, p.Materialized.Times)
	}
	p.Ratio = Measure(ratio.Value)
	if ratio.Samples >= stats.MinSamples || p.Fused.Identical(p.Materialized) {
		p.RatioLow, p.RatioHigh = Measure(ratio.Low), Measure(ratio.High)
	}
	for _, way := range []Variant{Fused, Materialized} {
		if _, least := p.leadOf(way); least > 1+sweepMargin {
			p.Winner = way
		}
	}
	lead, _ := p.leadOf(p.Winner)
	p.AutoLoses = p.Winner != "" && p.Winner != p.Auto && lead > 1+autoMargin
}

// leadOf returns how many times as fast one way is as the other, and the lower bound of that. With no interval both are 0.
func (p *Point) leadOf(way Variant) (lead, least Measure) {
	switch {
	case p.RatioLow == 0:
		return 0, 0
	case way == Fused:
		return 1 / p.Ratio, 1 / p.RatioHigh
	}
	return p.Ratio, p.RatioLow
}

// confirm keeps the winner only if the same C with aligned loops has it too.
func (p *Point) confirm(aligned Point) {
	lead, least := aligned.leadOf(p.Winner)
	if p.AlignedRatio = aligned.Ratio; lead <= 1+sweepMargin || least <= 1 {
		p.Winner = ""
	}
	p.AutoLoses = p.AutoLoses && p.Winner != "" && lead > 1+autoMargin
}

func bufferBytes(program *compiler.Program) (bytes int64) {
	for _, buffer := range program.Buffers() {
		bytes += int64(buffer.Len) * int64(buffer.DType.Size())
	}
	return bytes
}

// A Flip is a change of winner as the size grows.
type Flip struct {
	From Variant `json:"from"`
	To   Variant `json:"to"`
	// From last wins at the size Low, and To first wins at High. The ratio of the times passes 1 near Size.
	Low  int `json:"size_low"`
	High int `json:"size_high"`
	Size int `json:"size"`
}

// flipsOf passes over ties, which only widen a flip's interval.
func flipsOf(points []Point) []Flip {
	flips, last := []Flip{}, -1
	for i, p := range points {
		if p.Winner == "" {
			continue
		}
		if last >= 0 && points[last].Winner != p.Winner {
			flips = append(flips, Flip{points[last].Winner, p.Winner, points[last].Size, p.Size, crossing(points[last : i+1])})
		}
		last = i
	}
	return flips
}

// crossing interpolates, on log scales, the size at which the ratio passes 1. Among ties it may do so several times,
// and then the middle one counts.
func crossing(points []Point) int {
	points = slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.Ratio == 0 })
	var sizes []float64
	for i, b := range points[1:] {
		a := points[i]
		if from, to := math.Log(float64(a.Ratio)), math.Log(float64(b.Ratio)); (from < 0) != (to < 0) {
			low := float64(max(a.Size, 1))
			sizes = append(sizes, low*math.Pow(float64(b.Size)/low, from/(from-to)))
		}
	}
	return int(math.Round(sizes[len(sizes)/2]))
}

// next returns a size in the middle of the widest gap of the flip's interval. It is a multiple of a large power of two,
// since a size that suits no vector would change the code as well as the data.
func (f Flip) next(points []Point) (size int, ok bool) {
	widest := 1.0
	for i, b := range points[1:] {
		a := points[i]
		step := 1 << max(0, bits.Len(uint(b.Size-a.Size))-2)
		middle := (a.Size + b.Size) / 2 / step * step
		if width := float64(b.Size) / float64(a.Size); a.Size >= f.Low && b.Size <= f.High && middle > a.Size && width > widest {
			size, widest, ok = middle, width, true
		}
	}
	return size, ok
}
