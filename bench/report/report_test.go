package report

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"image/color"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/uirjit/uirjit/bench"
)

const hostile = `<script>alert("a b/c,d")</script>`

func timedAt(variant bench.Variant, ns bench.Measure) bench.Result {
	return bench.Result{
		Program: hostile, Variant: variant, Verified: true, Median: ns, Low: ns * 0.99, High: ns * 1.01,
		Samples: 6, CallsPerSample: 7, Times: slices.Repeat([]float64{float64(ns)}, 6),
		Speedup: 1000 / ns, SpeedupLow: 980 / ns, SpeedupHigh: 1020 / ns,
		FLOPs: 100, BytesMoved: 400, GFLOPS: 100 / ns, GBPS: 400 / ns,
		ProgramSource: "# " + hostile, CSource: "if (a < b && c) /* </pre>" + hostile + " */",
	}
}

func sampleReport() *bench.Report {
	move := timedAt(bench.Auto, 50)
	move.Program, move.FLOPs, move.GFLOPS = "move", 0, 0
	return &bench.Report{
		Version: bench.ReportVersion, Threads: 2, Inputs: "signed",
		Machine:  bench.Machine{CPU: "A CPU", OS: "linux", Arch: "amd64", CC: "cc 1"},
		Roofline: &bench.Roofline{PeakGFLOPS: 100, MemoryGBPS: 20, CacheGBPS: 80},
		Results: []bench.Result{
			timedAt(bench.Baseline, 1000), timedAt(bench.Fused, 100),
			{Program: hostile, Variant: "wrong.c", Problem: hostile}, move,
		},
	}
}

func written(t *testing.T, format Format) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, sampleReport(), format); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestBenchstatReadsGoFormat(t *testing.T) {
	reader := benchfmt.NewReader(strings.NewReader(written(t, Go)), "out.txt")
	samples := make(map[string][]float64)
	for reader.Scan() {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("not a result: %v", reader.Result())
		}
		_, parts := result.Name.Parts()
		seconds, _ := result.Value("sec/op")
		if len(parts) != 3 || string(parts[2]) != "-2" || result.Iters != 7 || result.GetConfig("cpu") != "A CPU" {
			t.Fatalf("read back as %s, %d calls, %v", parts, result.Iters, result.Config)
		}
		samples[string(parts[1])] = append(samples[string(parts[1])], seconds)
	}
	fused := samples["/variant=fused"]
	if reader.Err() != nil || len(samples) != 3 || len(fused) != 6 || float32(fused[0]) != 100e-9 {
		t.Errorf("samples: %v, error %v", samples, reader.Err())
	}
}

func TestCSV(t *testing.T) {
	records, err := csv.NewReader(strings.NewReader(written(t, CSV))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range map[int][]string{
		0: {"program", "variant", "verified", "median_ns", "ci_low_ns", "ci_high_ns"},
		2: {hostile, "fused", "true", "100", "99", "101"},
		3: {hostile, "wrong.c", "false", "", "", ""},
	} {
		if !slices.Equal(records[i][:6], want) {
			t.Errorf("record %d starts %q, want %q", i, records[i][:6], want)
		}
	}
}

func TestJSONHasNullTimesForAWrongKernel(t *testing.T) {
	text := written(t, JSON)
	if strings.Count(text, `"median_ns": null`) != 1 {
		t.Errorf("want one null median in %s", text)
	}
	if back, err := bench.ReadReport(strings.NewReader(text)); err != nil || back.Results[1].Median != 100 || len(back.Unverified()) != 1 {
		t.Errorf("read back as %+v, %v", back, err)
	}
}

func TestVerdict(t *testing.T) {
	for want, medians := range map[string][]bench.Measure{ // of fused, materialized and auto
		"": {100},
		"materialized wins, 3.00x as fast as fused":                                 {300, 100},
		"fused and materialized tie":                                                {100, 101},
		"auto, fused and materialized tie":                                          {100, 101, 102},
		"auto and fused tie; fused is 2.00x as fast as materialized":                {100, 200, 101},
		"auto wins, 2.00x as fast as fused; fused and materialized tie":             {200, 201, 100},
		"auto wins, 2.00x as fast as fused; fused is 3.00x as fast as materialized": {200, 600, 100},
	} {
		results := []bench.Result{timedAt(bench.Baseline, 1)}
		for i, median := range medians {
			results = append(results, timedAt(bench.Variants()[i+1], median))
		}
		if got := verdict(results); got != want {
			t.Errorf("%v: got %q, want %q", medians, got, want)
		}
	}
}

func TestATieUnderNoiseSaysSo(t *testing.T) {
	results := []bench.Result{timedAt(bench.Fused, 100), timedAt(bench.Auto, 101)}
	results[1].Noisy = true
	if got := verdict(results); !strings.HasPrefix(got, "auto and fused tie (as far as noisy") {
		t.Errorf("got %q", got)
	}
}

func TestNoWinnerAndNoIntervalFromFewSamples(t *testing.T) {
	slow := timedAt("k.c", 2490)
	slow.FewSamples, slow.SpeedupLow, slow.SpeedupHigh = true, 0, 0
	for want, results := range map[string][]bench.Result{
		"no winner, since k.c has too few samples":                                         {timedAt(bench.Auto, 100), slow},
		"no winner, since k.c has too few samples; fused is 2.00x as fast as materialized": {timedAt(bench.Fused, 100), timedAt(bench.Materialized, 200), slow},
	} {
		if got := verdict(results); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	var page strings.Builder
	if err := WriteHTML(&page, &bench.Report{Results: []bench.Result{slow}}); err != nil {
		t.Fatal(err)
	}
	if text := page.String(); strings.Contains(text, `class="interval"`) || strings.Contains(text, "NaN") || !strings.Contains(text, ">~0.402x</text>") {
		t.Errorf("the page is\n%s", text)
	}
}

func TestIdenticalVariants(t *testing.T) {
	auto := timedAt(bench.Auto, 100)
	auto.IdenticalTo = bench.Fused
	results := []bench.Result{timedAt(bench.Fused, 100), timedAt(bench.Materialized, 300), auto}
	if got, want := verdict(results), "auto and fused win, 3.00x as fast as materialized"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := remarks(results); !slices.Equal(got, []string{"auto and fused are identical C, and were timed once"}) {
		t.Errorf("remarks: %q", got)
	}
	if got := overview(&bench.Report{Results: results})[1][1:]; !slices.Equal(got, []string{"100 ns", "300 ns", "100 ns", "fused, 3.00x"}) {
		t.Errorf("overview: %q", got)
	}
	results[1] = auto
	results[1].Variant = bench.Materialized
	if got := verdict(results) + pairCell(results); got != "identical" {
		t.Errorf("one C gives %q", got)
	}
}

func TestEachKernelHasItsOwnColour(t *testing.T) {
	r := sampleReport()
	for _, name := range strings.Fields("a b c d e f g h i j k l") {
		r.Results = append(r.Results, timedAt(bench.Variant(name), 1))
	}
	owners := map[color.RGBA]bench.Variant{}
	for variant, fill := range paletteOf(r) {
		if other, taken := owners[fill]; taken {
			t.Errorf("%s and %s are both %v", variant, other, fill)
		}
		owners[fill] = variant
	}
	if len(owners) != len(ourColors)+13 {
		t.Errorf("%d colours", len(owners))
	}
}

func TestUnits(t *testing.T) {
	got := []string{duration(0.5), duration(999.6), duration(9996), duration(5.25e9), duration(2000e9), size(1023), size(4 << 20), times(12345.6)}
	want := []string{"500 ps", "1.00 µs", "10.0 µs", "5.25 s", "2000 s", "1023 B", "4.00 MiB", "12346x"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWarnings(t *testing.T) {
	r := sampleReport()
	if got := Warnings(r); len(got) != 0 {
		t.Errorf("a clean run gets %q", got)
	}
	r.Results[0].FewSamples, r.Results[3].Noisy = true, true
	if got := Warnings(r); len(got) != 2 || !strings.Contains(got[0], "/baseline: a larger --budget") || !strings.Contains(got[1], "too noisy to tell small differences for move/auto") {
		t.Errorf("got %q", got)
	}
}

func TestPageIsSelfContainedAndEscaped(t *testing.T) {
	var text strings.Builder
	if err := WriteHTML(&text, sampleReport()); err != nil {
		t.Fatal(err)
	}
	page := text.String()
	if found := regexp.MustCompile(`<script|<link|<img|src=|url\(|href="[^#]|ZgotmplZ|NaN|Inf`).FindString(page); found != "" {
		t.Errorf("the page holds %s", found)
	}
	for want, count := range map[string]int{
		"<svg": 2, `class="bar"`: 3, `class="interval"`: 3, "a &lt; b &amp;&amp; c) /* &lt;/pre&gt;": 3, "unfused peak 100 GFLOP/s": 1, "FAILED": 2,
	} {
		if got := strings.Count(page, want); got != count {
			t.Errorf("%s appears %d times, want %d", want, got, count)
		}
	}
}

func TestChart(t *testing.T) {
	var svg strings.Builder
	if err := WriteChart(&svg, sampleReport()); err != nil {
		t.Fatal(err)
	}
	var chart struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &chart); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{hostile, "10.0x", "20.0x", "fused"} {
		if !slices.Contains(chart.Texts, want) {
			t.Errorf("no %q among %q", want, chart.Texts)
		}
	}
	if err := WriteChart(io.Discard, &bench.Report{}); !errors.Is(err, ErrNoSpeedups) {
		t.Errorf("an empty report gives %v", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorsAreReturned(t *testing.T) {
	for format := range writers {
		if err := Write(fullDisk{}, sampleReport(), format); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}
