package bench_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench"
)

func ExampleRun() {
	workloads := slices.DeleteFunc(bench.Workloads(), func(w bench.Workload) bool { return w.Name() != "normalize_4096" })
	report, err := bench.Run(context.Background(), workloads, bench.Options{
		Variants: []bench.Variant{bench.Fused, bench.Materialized},
		Samples:  10,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Results {
		fmt.Println(result.Program, result.Variant, "verified:", result.Verified, "timed:", result.Median > 0)
	}
	// Output:
	// normalize_4096 fused verified: true timed: true
	// normalize_4096 materialized verified: true timed: true
}

func ExampleCompare() {
	read := func(times string) *bench.Report {
		report, err := bench.ReadReport(strings.NewReader(
			`{"version": 1, "results": [{"program": "dot", "variant": "auto", "verified": true, ` + times + `}]}`))
		if err != nil {
			log.Fatal(err)
		}
		return report
	}
	before := read(`"median_ns": 1000, "ci_low_ns": 990, "ci_high_ns": 1010`)
	now := read(`"median_ns": 1250, "ci_low_ns": 1240, "ci_high_ns": 1270`)
	for _, change := range bench.Compare(before, now, 0.05).Changes {
		fmt.Printf("%s is %s: %.2f times the time\n", change.New.Program, change.Outcome, change.Ratio)
	}
	// Output: dot is slower: 1.25 times the time
}
