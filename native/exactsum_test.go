//go:build linux || darwin

package native

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

var sumTrials = flag.Int("sums", 30000, "how many hard sums to take at each vector width")

// sumTerms leaves the last tile partly empty at each width.
const sumTerms = 1024 + 7*64 + 5

func sumProgram(t *testing.T, terms int) *compiler.Program {
	return parse(t, fmt.Sprintf(`
		%%xs = buffer %d dtype=f32 slot=0
		%%ys = buffer 1 dtype=f32 slot=1
		%%x = load %%xs
		%%sum = reduce %%x op=add
		%%y = reshape %%sum shape=[1]
		%%store = store %%ys %%y
		%%done = after %%ys %%store`, terms))
}

// hardTotal has that exponent field, or the nearest there is. It is as often near an end of its binade as not.
func hardTotal(r *rand.Rand, exponent int) float32 {
	distance := r.Uint32N(1 << []uint{4, 10, 23, 23}[r.IntN(4)])
	mantissa := []uint32{distance, 1<<23 - 1 - distance}[r.IntN(2)]
	return math.Float32frombits(r.Uint32N(2)<<31 | uint32(min(max(exponent, 0), 254))<<23 | mantissa)
}

func exponentField(x float32) int { return int(math.Float32bits(x) >> 23 & 0xff) }

// hardTerm returns a term that is aimed at a running total.
func hardTerm(r *rand.Rand, total float32) float32 {
	exponent := exponentField(total)
	switch r.IntN(8) {
	case 0, 1: // a tie, or nearly one
		tie := float32(math.Ldexp(float64(r.IntN(65)-32)/4, max(exponent, 1)-150))
		return math.Nextafter32(tie, tie*float32(r.IntN(3)))
	case 2, 3, 4: // to a binade nearby, of either sign
		return hardTotal(r, exponent+r.IntN(5)-1) - total
	case 5, 6: // a long way down
		return hardTotal(r, exponent-r.IntN(26)) - total
	}
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.MaxFloat32, 1e-45, 0, -float64(total), float64(total)}
	return float32(special[r.IntN(len(special))])
}

// hardSum fills x with zeros, but for a few chunks of aimed terms. They are few because a later term can hide an error.
func hardSum(r *rand.Rand, x []float32) {
	const chunk = 64
	var total float32
	at := r.IntN(len(x))
	put := func(term float32) {
		if at < len(x) {
			x[at], total = term, total+term
		}
		at += 1 + r.IntN(8)
	}
	nextChunk := func() { at += chunk - at%chunk + r.IntN(2)*r.IntN(chunk/2) }

	for i := range x {
		x[i] = float32(math.Copysign(0, -1))
	}
	put(hardTotal(r, []int{127, r.IntN(255), r.IntN(12), 254 - r.IntN(4)}[r.IntN(4)]))
	for range 1 + r.IntN(2) {
		// These spoil the guess: a large pair that cancels in it, or two terms that round only in the true total.
		nextChunk()
		pair := [][2]float64{{1, -1}, {0x1p-23, 0x1p-23}}[r.IntN(2)]
		size := math.Ldexp(r.NormFloat64(), exponentField(total)-127+r.IntN(13))
		put(float32(size * pair[0]))
		put(float32(size * pair[1]))
		nextChunk()
		for range 1 + r.IntN(3) {
			put(hardTerm(r, total))
		}
	}
}

// randomSum fills x with terms of any one scale: of mixed signs or of one, or such that most guesses fail.
func randomSum(r *rand.Rand, x []float32) {
	scale, bias, cancels := math.Ldexp(1, r.IntN(260)-140), []float64{0, 0.1, 1, -1}[r.IntN(4)], r.IntN(len(x))*r.IntN(2)
	for i := range x {
		if x[i] = float32((2*r.Float64() - 1 + bias) * scale); i < cancels && i%32 == 1 {
			x[i-1], x[i] = x[i]*0x1p20, x[i]*-0x1p20
		}
	}
}

// firstWrongSum compares a kernel with a plain loop on that many inputs.
func firstWrongSum(t *testing.T, program *compiler.Program, kernel *Kernel, trials int, fill func(*rand.Rand, []float32)) error {
	r, buffers := rand.New(rand.NewPCG(1, 2)), newBuffers(t, program)
	x, y := buffers.Data()[0].F32(), buffers.Data()[1].F32()
	for trial := range trials {
		fill(r, x)
		want := x[0]
		for _, term := range x[1:] {
			want += term
		}
		if must(t, kernel.Run(buffers)); !sameBits(y[0], want) {
			return fmt.Errorf("sum %d is %x, want %x", trial, y[0], want)
		}
	}
	return nil
}

func TestLongSumsKeepTheirOrder(t *testing.T) {
	short, long := sumProgram(t, sumTerms), sumProgram(t, 150_001)
	for _, width := range vectorWidths {
		t.Run(fmt.Sprint(width, " bytes"), func(t *testing.T) {
			t.Parallel()
			kernel := compile(t, short, Options{VectorBytes: width})
			must(t, firstWrongSum(t, short, kernel, *sumTrials, hardSum))
			must(t, firstWrongSum(t, short, kernel, *sumTrials/100, randomSum))
			must(t, firstWrongSum(t, long, compile(t, long, Options{VectorBytes: width}), *sumTrials/1000, randomSum))
		})
	}
}

// Each mutant drops or loosens one condition of the argument. If one went unnoticed, the sums would not be hard enough.
func TestHardSumsCatchEveryMutant(t *testing.T) {
	mutants := []struct{ name, old, new string }{
		{"the bracket may part", "differ |=", "(void)differ,"},
		{"the starts may differ in binade", "differ = (", "differ = {0}, unused = ("},
		{"a total may climb any distance", "together & within", "together"},
		{"a total may climb two binades", "power + 2 * BINADE", "power + 3 * BINADE"},
		{"the reach goes beyond the bracket", "MARGIN - 4", "MARGIN * 2"},
		{"the end may be subnormal", " & -(end & EXPONENT)", ""},
		{"the start may be near overflow", "normal & finite", "normal"},
	}
	const asKernel = "#define kernel tuned_kernel\n%s\n#undef kernel\nvoid kernel(float *x, float *y) { uir_entry((void *[]){x, y}, 0, 0); }"
	program := sumProgram(t, sumTerms)
	for _, width := range vectorWidths {
		target, err := Options{Threads: 1, VectorBytes: width}.Target()
		must(t, err)
		code, err := program.RenderTuned(compiler.Auto, target)
		must(t, err)
		for _, mutant := range mutants {
			t.Run(fmt.Sprint(width, " bytes, ", mutant.name), func(t *testing.T) {
				t.Parallel()
				if n := strings.Count(code.Source, mutant.old); n != 1 {
					t.Fatalf("the C has %q %d times", mutant.old, n)
				}
				source := fmt.Sprintf(asKernel, strings.Replace(code.Source, mutant.old, mutant.new, 1))
				wrong := firstWrongSum(t, program, compileC(t, program, source, toolchain.TunedFlags(width)...), *sumTrials, hardSum)
				if t.Log(wrong); wrong == nil {
					t.Error("no sum was wrong")
				}
			})
		}
	}
}
