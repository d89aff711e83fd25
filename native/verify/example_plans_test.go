//go:build linux || darwin

package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Load a program, compile it, fill its input, run it, and compare the result with the interpreter's.
func Example() {
	ctx := context.Background()
	program := must(compiler.Load(ctx, "../../docs/examples/normalize.uir"))
	kernel := must(native.Compile(ctx, program, native.Options{}))
	defer kernel.Close()
	buffers := must(native.NewBuffers(program))
	defer buffers.Close()

	copy(must(buffers.F32(0)), []float32{1, 1, 2, 4})
	want := verify.InputSet{Data: buffers.Data()}.Clone()
	check(kernel.Run(buffers))
	check(program.Interpret(ctx, want, compiler.InterpretOptions{}))

	fmt.Println(must(buffers.F32(1)), verify.Compare(program, buffers.Data(), want))
	// Output: [0.125 0.125 0.25 0.5] <nil>
}

func ExamplePlans() {
	ctx := context.Background()
	program := must(compiler.Load(ctx, "../../docs/examples/normalize.uir"))
	report := must(verify.Plans(ctx, program, verify.Options{Seed: 1}))
	fmt.Println(report.Verified(), len(report.Variants), "kernels")
	// Output: true 6 kernels
}
