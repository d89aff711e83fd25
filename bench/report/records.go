package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/uirjit/uirjit/bench"
)

func writeCSV(w io.Writer, r *bench.Report) error {
	records := [][]string{{
		"program", "variant", "verified", "median_ns", "ci_low_ns", "ci_high_ns", "samples", "few_samples", "noisy",
		"speedup", "speedup_low", "speedup_high", "gflop_per_s", "gb_per_s", "temp_bytes", "compile_ns", "identical_to",
	}}
	for _, r := range r.Results {
		records = append(records, []string{
			asText(r.Program), asText(string(r.Variant)), fmt.Sprint(r.Verified), field(r.Median), field(r.Low), field(r.High),
			fmt.Sprint(r.Samples), fmt.Sprint(r.FewSamples), fmt.Sprint(r.Noisy),
			field(r.Speedup), field(r.SpeedupLow), field(r.SpeedupHigh), field(r.GFLOPS), field(r.GBPS), fmt.Sprint(r.TempBytes), field(r.Compile),
			asText(string(r.IdenticalTo)),
		})
	}
	return csv.NewWriter(w).WriteAll(records)
}

// asText keeps a spreadsheet from taking a name for a formula.
func asText(name string) string {
	if strings.IndexAny(name, "=+-@\t\r") == 0 {
		return "'" + name
	}
	return name
}

func field(x bench.Measure) string {
	if x == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(x), 'f', -1, 32)
}

// writeGo names a benchmark Kernel/program=P/variant=V-THREADS, so that
// `benchstat -col /variant` sets the variants side by side.
func writeGo(w io.Writer, r *bench.Report) error {
	var config []benchfmt.Config
	for _, pair := range [][2]string{
		{"goos", r.Machine.OS}, {"goarch", r.Machine.Arch}, {"cpu", r.Machine.CPU}, {"cc", r.Machine.CC}, {"inputs", r.Inputs},
	} {
		config = append(config, benchfmt.Config{Key: pair[0], Value: []byte(pair[1]), File: true})
	}
	writer := benchfmt.NewWriter(w)
	for _, result := range r.Results {
		name := fmt.Sprintf("Kernel/program=%s/variant=%s-%d", namePart(result.Program), namePart(string(result.Variant)), r.Threads)
		samples := result.Times
		if len(samples) == 0 && result.Verified {
			samples = []float64{float64(result.Median)} // a report read from JSON has no more
		}
		for _, ns := range samples {
			line := benchfmt.Result{Config: config, Name: benchfmt.Name(name), Iters: max(result.CallsPerSample, 1),
				Values: []benchfmt.Value{{Value: ns, Unit: "ns/op"}}}
			if err := writer.Write(&line); err != nil {
				return err
			}
		}
	}
	return nil
}

// namePart replaces what would end a benchmark's name, or a part of it.
func namePart(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "/", " ")), "_")
}
