package cscan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/cscan"
)

func ExampleCheck() {
	// This source has no directive, so it is its own preprocessed text.
	source := []byte(`
static float sum(float *x, int n) { return n ? sum(x, n - 1) + x[n] : x[0]; }
void kernel(float *x) { x[0] = sum(x, 7); }
`)
	kernel := cscan.Kernel{Name: "sum.c", Source: source, Preprocessed: source}
	rules := cscan.Rules{Buffers: []compiler.Buffer{{DType: compiler.F32, Len: 8}}}
	report, err := cscan.Check(context.Background(), kernel, rules)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Violations)
	// Output: [sum.c:2: recursion is not allowed: sum -> sum]
}
