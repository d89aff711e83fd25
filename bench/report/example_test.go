package report_test

import (
	"log"
	"os"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/report"
)

func ExampleWrite() {
	// A report comes from bench.Run or bench.ReadReport.
	results := &bench.Report{
		Machine: bench.Machine{CPU: "Some CPU", Cores: 2, OS: "linux", Arch: "amd64"},
		Threads: 2, VectorBytes: 32, Seed: 1, Inputs: "signed",
		Results: []bench.Result{
			{Program: "chain", Variant: bench.Fused, Verified: true, Median: 800e3, Low: 792e3, High: 816e3, Samples: 100, Compile: 61e6},
			{Program: "chain", Variant: bench.Materialized, Verified: true, Median: 2e6, Low: 1.99e6, High: 2.02e6, Samples: 100, TempBytes: 16 << 20},
			{Program: "chain", Variant: bench.Auto, Problem: "slot 2 index 0 differs"},
		},
	}
	if err := report.Write(os.Stdout, results, report.Table); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Some CPU, 2 cores, linux/amd64
	// 2 threads, 32-byte vectors, signed inputs, seed 1, timed in-process
	//
	// program  variant       check        time  95% interval  speed-up  GFLOP/s  GB/s  temp bytes  compile  samples
	// chain    fused         verified   800 µs   -1.0% +2.0%         -        -     -         0 B  61.0 ms      100
	// chain    materialized  verified  2.00 ms   -0.5% +1.0%         -        -     -    16.0 MiB        -      100
	// chain    auto          FAILED          -             -         -        -     -           -        -        -
	//   fused wins, 2.50x as fast as materialized
}
