//go:build linux || darwin

package native

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

var allInputs = flag.Bool("all-inputs", false, "try the math ops on all 2^32 inputs, which takes many minutes")

var vectorWidths = []int{16, 32, 64}

func sameBits(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || a != a && b != b
}

// sampledInput takes the ends of each of the 512 signs and exponents, and mantissas spread between them.
func sampledInput(i int) uint32 {
	mantissa := uint32(i) * 2654435761 >> 9
	if near := uint32(i >> 9); near < 16 {
		mantissa = (near - 8) & (1<<23 - 1)
	}
	return uint32(i)<<23 | mantissa
}

func TestVectorMathHasTheInterpretersBits(t *testing.T) {
	const chunk = 1 << 17
	for _, op := range []string{"exp2", "log2", "sqrt", "sin"} {
		t.Run(op, func(t *testing.T) {
			program := parse(t, fmt.Sprintf(`
				%%xs = buffer %[1]d dtype=f32 slot=0
				%%ys = buffer %[1]d dtype=f32 slot=1
				%%x = load %%xs
				%%y = %[2]s %%x
				%%store = store %%ys %%y
				%%done = after %%ys %%store`, chunk, op))
			kernels := map[string]*Kernel{}
			for _, width := range vectorWidths {
				kernels[fmt.Sprint(width, "-byte vectors")] = compile(t, program, Options{Threads: 1, VectorBytes: width})
			}
			if !*allInputs {
				kernels["plain C"] = compile(t, program, Options{Plain: true})
				must(t, compareMath(t, program, newBuffers(t, program), kernels, sampledInput))
				return
			}
			// Each subtest has the inputs with one top byte, so that -run can take the proof in parts.
			for top := range 256 {
				t.Run(fmt.Sprintf("%02x", top), func(t *testing.T) {
					t.Parallel()
					buffers := newBuffers(t, program)
					for first := top << 24; first < (top+1)<<24; first += chunk {
						must(t, compareMath(t, program, buffers, kernels, func(i int) uint32 { return uint32(first + i) }))
					}
				})
			}
		})
	}
}

func compareMath(t *testing.T, program *compiler.Program, buffers *Buffers, kernels map[string]*Kernel, input func(int) uint32) error {
	data := buffers.Data()
	x, y := data[0].F32(), data[1].F32()
	for i := range x {
		x[i] = math.Float32frombits(input(i))
	}
	if err := program.Interpret(t.Context(), data, compiler.InterpretOptions{}); err != nil {
		return err
	}
	want := append([]float32(nil), y...)
	for name, kernel := range kernels {
		clear(y)
		if err := kernel.Run(buffers); err != nil {
			return err
		}
		for i := range y {
			if !sameBits(y[i], want[i]) {
				return fmt.Errorf("%s: %v (%#08x) gives %v, want %v", name, x[i], input(i), y[i], want[i])
			}
		}
	}
	return nil
}
