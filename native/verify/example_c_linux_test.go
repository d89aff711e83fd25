package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

const sumProgram = `
%x_buf = buffer 8 dtype=f32 slot=0
%x = load %x_buf
%total = reduce %x op=add
%out = buffer 1 dtype=f32 slot=1
%out_at = shrink %out 0 shape=[]
%put = store %out_at %total
%done = after %out %put
`

// A compiler written in Go can check its output like this inside go test.
func ExampleC() {
	ctx := context.Background()
	program, err := compiler.Parse(ctx, "sum.uir", []byte(sumProgram))
	if err != nil {
		log.Fatal(err)
	}
	report, err := verify.C(ctx, program, []byte(`
		void kernel(float *x, float *out) {
			float total = 0.0f;
			for (int i = 0; i < 8; i++) total += x[i];
			*out = total;
		}`), verify.COptions{Name: "sum.c"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Findings[0].Error())
	// Output:
	// sum.c: wrong result: slot 1 (%out) index 0: got 0.0 (0x00000000), want -0.0 (0x80000000), 0 ulp apart; 1 of 1 elements differ
	//   inputs: negative zeros
	//   hint: the cause is a fold from zero, which gives these very bits: a reduce starts from its first element
}

func ExampleTimer() {
	ctx := context.Background()
	program, err := compiler.Parse(ctx, "sum.uir", []byte(sumProgram))
	if err != nil {
		log.Fatal(err)
	}
	// The Kernel of a report from verify.C is timed in the same way.
	baseline, err := verify.BuildPlan(ctx, program, native.Options{Plan: compiler.Fused, Plain: true})
	if err != nil {
		log.Fatal(err)
	}
	sample, err := verify.NewTimer(program, verify.TimerOptions{Seed: 42}).Sample(ctx, baseline)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("measured:", sample.Nanoseconds > 0)
	// Output: measured: true
}
