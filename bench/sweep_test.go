package bench

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

// pointsAt makes a point at 1k, 2k, 4k and so on for each ratio of the fused time to the materialized.
func pointsAt(samples int, ratios ...float64) []Point {
	points := make([]Point, len(ratios))
	for i, ratio := range ratios {
		points[i] = Point{Size: 1024 << i, Auto: Fused, Fused: around(Fused, 100*ratio, 0.01, samples), Materialized: around(Materialized, 100, 0.01, samples)}
		points[i].judge()
	}
	return points
}

func TestFlips(t *testing.T) {
	for name, test := range map[string]struct {
		points []Point
		want   []Flip
	}{
		"none":             {pointsAt(9, 0.5, 0.6, 0.9), nil},
		"halfway":          {pointsAt(9, 0.4, 0.5, 2), []Flip{{Fused, Materialized, 2048, 4096, 2896}}},
		"across ties":      {pointsAt(9, 2, 1.02, 1/1.02, 0.5), []Flip{{Materialized, Fused, 1024, 8192, 2896}}},
		"and back":         {pointsAt(9, 0.5, 2, 0.5), []Flip{{Fused, Materialized, 1024, 2048, 1448}, {Materialized, Fused, 2048, 4096, 2896}}},
		"a tie is no flip": {pointsAt(9, 0.5, 1.04, 0.5), nil},
		"too few samples":  {pointsAt(5, 0.1, 10), nil},
	} {
		if got := flipsOf(test.points); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAFlipIsNarrowedAtRoundSizes(t *testing.T) {
	for _, test := range []struct{ low, high, want int }{{1024, 2048, 1536}, {1024, 1536, 1280}, {1000, 5000, 2048}, {2, 4, 3}, {3, 4, 0}} {
		points := []Point{{Size: 1}, {Size: test.low}, {Size: test.high}, {Size: 1 << 20}}
		if got, ok := (Flip{Low: test.low, High: test.high}).next(points); got != test.want || ok != (got != 0) {
			t.Errorf("between %d and %d: got %d, want %d", test.low, test.high, got, test.want)
		}
	}
}

func TestAutoLosesOnlyByOverATenth(t *testing.T) {
	for i, p := range pointsAt(9, 0.5, 1.08, 1.2) {
		if p.AutoLoses != (i == 2) {
			t.Errorf("auto fuses at a ratio of %v, and loses: %t", p.Ratio, p.AutoLoses)
		}
	}
}

func TestAWinnerMustHoldWithAlignedLoops(t *testing.T) {
	for i, aligned := range pointsAt(9, 0.5, 1.01, 1.07, 1.5) {
		p := pointsAt(9, 1.7)[0]
		if p.confirm(aligned); (p.Winner == Materialized) != (i >= 2) || p.AutoLoses != (i == 3) || p.AlignedRatio != aligned.Ratio {
			t.Errorf("1.7, and then %v: the winner is %q, and auto loses: %t", aligned.Ratio, p.Winner, p.AutoLoses)
		}
	}
}

// Its size must be even.
var waves = Workload{"waves.uir", []byte(`# size: n=8 m=4
%xs = buffer {n} dtype=f32 slot=0
%ys = buffer {n*m} dtype=f32 slot=1
%x = load %xs
%twice = add %x %x
%wave = sin %twice
%rows = reshape %wave shape=[1 2 {n/2}]
%all = expand %rows shape=[{m} 2 {n/2}]
%y = reshape %all shape=[{n*m}]
%store = store %ys %y
%done = after %ys %store`)}

func TestSweepChangesOnlyOneChoice(t *testing.T) {
	report, err := Sweep(t.Context(), waves, SweepOptions{Points: []int{128, 7, 64}, Size: "n", Fixed: compiler.Sizes{"m": 3}, Values: []string{"wave"}, Samples: 2})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Values) != 1 || len(report.Values[0].Points) != 2 || len(report.Skipped) != 1 || report.Skipped[0].Size != 7 {
		t.Fatalf("got %+v", report)
	}
	for i, p := range report.Values[0].Points {
		n := 64 << i
		if p.Size != n || p.Elements != 3*n || p.BufferBytes != int64(16*n) || p.Auto != Materialized || p.MaterializedCost >= p.FusedCost {
			t.Errorf("at %d: %+v", n, p)
		}
		// Were %twice free, it might get the temporary that %wave lost.
		if !p.Fused.Verified || !p.Materialized.Verified || p.Fused.TempBytes != 0 || p.Materialized.TempBytes != int64(4*n) {
			t.Errorf("at %d: %+v", n, p)
		}
		if p.Ratio == 0 || p.RatioLow != 0 || p.Winner != "" {
			t.Errorf("two samples give %+v", p)
		}
	}
}

func TestUsualSizesPassThroughTheCaches(t *testing.T) {
	t.Setenv("UIRJIT_CPU_CACHES", "1024,4096,16384")
	s, err := newSweeper(waves, SweepOptions{Fixed: compiler.Sizes{"n": 16}})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := s.usualPoints(t.Context()); s.Size != "m" || !slices.Equal(got, []int{2, 4, 8, 16, 32, 64, 128, 256, 512}) {
		t.Errorf("%s takes %v, %v", s.Size, got, err)
	}
}

func TestACancelledSweepKeepsWhatWasFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := Sweep(ctx, waves, SweepOptions{Size: "n", Points: []int{64, 128}, Values: []string{"wave"}, Samples: 1, Progress: func(_ string, size int) {
		if size == 128 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || len(report.Values[0].Points) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestBadSweeps(t *testing.T) {
	for want, options := range map[string]SweepOptions{
		"no choice for %rows, only for %twice, %wave": {Values: []string{"rows"}},
		"there is no size q":                          {Size: "q", Points: []int{1}},
		"cannot also be fixed":                        {Size: "n", Fixed: compiler.Sizes{"n": 2}},
		"waves.uir:7:":                                {Size: "n", Points: []int{3, 5}},
	} {
		if _, err := Sweep(t.Context(), waves, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
