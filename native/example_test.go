//go:build linux || darwin

package native_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

const normalize = `
%xs = buffer 4 dtype=f32 slot=0 data=[1.0 1.0 1.0 1.0]
%ys = buffer 4 dtype=f32 slot=1
%x = load %xs
%total = reduce %x op=add
%totals = expand %total shape=[4]
%y = fdiv %x %totals
%store = store %ys %y
%done = after %ys %store`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Compile x / sum(x), fill its input, and run it.
func Example() {
	ctx := context.Background()
	program, err := compiler.Parse(ctx, "normalize.uir", []byte(normalize))
	check(err)
	kernel, err := native.Compile(ctx, program, native.Options{})
	check(err)
	defer kernel.Close()
	buffers, err := native.NewBuffers(program)
	check(err)
	defer buffers.Close()

	x, err := buffers.F32(0)
	check(err)
	copy(x, []float32{1, 1, 2, 4})
	check(kernel.Run(buffers))
	y, err := buffers.F32(1)
	check(err)
	fmt.Println(y)
	// Output: [0.125 0.125 0.25 0.5]
}

func ExampleCompileC() {
	ctx := context.Background()
	program, err := compiler.Parse(ctx, "normalize.uir", []byte(normalize))
	check(err)
	kernel, err := native.CompileC(ctx, program, `
		void kernel(float *x, float *y) {
			float scale = 1 / (x[0] + x[1] + x[2] + x[3]);
			for (int i = 0; i < 4; i++) y[i] = x[i] * scale;
		}`)
	check(err)
	defer kernel.Close()
	buffers, err := native.NewBuffers(program)
	check(err)
	defer buffers.Close()

	check(kernel.Run(buffers))
	fmt.Println(buffers.Data()[1].F32())
	// Output: [0.25 0.25 0.25 0.25]
}
