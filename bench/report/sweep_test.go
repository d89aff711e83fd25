package report

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/bench"
)

func sampleSweep() *bench.SweepReport {
	value := bench.SweptValue{Value: "d", Line: 3, Flips: []bench.Flip{{From: bench.Materialized, To: bench.Fused, Low: 2 << 10, High: 8 << 10, Size: 4137}}}
	for i, winner := range []bench.Variant{bench.Materialized, bench.Materialized, "", bench.Fused} {
		ratio := []bench.Measure{2, 1.5, 1, 0.8}[i]
		value.Points = append(value.Points, bench.Point{
			Size: 1024 << i, Elements: 1024 << i, BufferBytes: 8192 << i, Fused: timedAt(bench.Fused, 1000*ratio), Materialized: timedAt(bench.Materialized, 1000),
			Ratio: ratio, RatioLow: ratio * 0.99, RatioHigh: ratio * 1.01, Winner: winner, Auto: bench.Materialized, AutoLoses: winner == bench.Fused,
		})
	}
	value.Points = append(value.Points, bench.Point{Size: 1 << 20, Fused: bench.Result{Variant: bench.Fused}, Materialized: timedAt(bench.Materialized, 1)})
	return &bench.SweepReport{
		Program: hostile, Size: "n", CacheBytes: []int{32 << 10, 1 << 20, 32 << 20}, Values: []bench.SweptValue{value}, Skipped: []bench.SkippedSize{{Size: 3, Reason: hostile}},
	}
}

func TestSweepInWords(t *testing.T) {
	var table, records strings.Builder
	if err := WriteSweep(&table, sampleSweep(), Table); err != nil {
		t.Fatal(err)
	}
	const want = "%d: materialized wins at n=1k..2k, by up to 2.00x; fused wins at n=8k, by up to 1.25x; " +
		"it flips to fused near n=4100 (between 2k and 8k); auto loses at n=8k, by up to 1.25x\n"
	if text := table.String(); !strings.HasSuffix(text, want) || !strings.Contains(text, "FAILED") || !strings.Contains(text, "skipped at n=3") {
		t.Errorf("got\n%s", text)
	}
	if err := WriteSweep(&records, sampleSweep(), CSV); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(records.String())).ReadAll()
	if want := strings.Split("d,8192,8192,65536,true,800,1000,6,0.8,0.792,0.808,fused,false,materialized,true,,,4137,2048", ","); err != nil || !slices.Equal(rows[4], want) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestSweepPage(t *testing.T) {
	var text strings.Builder
	if err := WriteSweepHTML(&text, sampleSweep()); err != nil {
		t.Fatal(err)
	}
	page := text.String()
	if found := regexp.MustCompile(`<script|<link|src=|ZgotmplZ|NaN|Inf|>L2`).FindString(page); found != "" {
		t.Errorf("the page holds %s", found)
	}
	for _, want := range []string{">L1, 32.0 KiB<", ">flip<", ">4k<", "materialized, the loser"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestCounts(t *testing.T) {
	got := []string{count(0), count(1000), count(1536), count(3 << 20), roughCount(3), roughCount(2896), roughCount(370_000), roughCount(5_900_000)}
	if want := []string{"0", "1000", "1536", "3m", "3", "2900", "360k", "5800k"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
