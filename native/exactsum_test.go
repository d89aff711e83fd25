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
)

var sumTrials = flag.Int("sums", 20000, "how many hard blocks to sum at each vector width")

// The sum's first block is always folded one by one, and its second always tried at once.
const sumTerms, sumBlock = 8192 + 5, 256

// hardTotal is near an end of its binade more often than not, and any size from subnormal to the largest.
func hardTotal(r *rand.Rand) float32 {
	exponent := []uint32{127, 127, r.Uint32N(255), r.Uint32N(30), 254 - r.Uint32N(4)}[r.IntN(5)]
	distance := r.Uint32N(1 << r.UintN(24))
	mantissa := []uint32{distance, 1<<23 - 1 - distance}[r.IntN(2)]
	return math.Float32frombits(r.Uint32N(2)<<31 | exponent<<23 | mantissa)
}

// hardBlock fills terms with multiples of eighths of the total's last place, so that ties and near ties are common.
func hardBlock(r *rand.Rand, total float32, terms []float32) {
	size := math.Abs(float64(total))
	place := float64(math.Nextafter32(float32(size), 0)) - size
	reach, signs, ties := 1<<r.UintN(28), r.IntN(3), r.IntN(3) == 0
	clear(terms)
	for range 1 + r.IntN(1<<r.UintN(9)) {
		eighths := r.IntN(reach)
		if !ties {
			eighths |= 1
		}
		term := float32(float64(eighths) / 8 * place * []float64{1, -1, float64(1 - 2*r.IntN(2))}[signs])
		if r.IntN(8) == 0 {
			term = math.Nextafter32(term, float32(r.NormFloat64())*math.MaxFloat32/8)
		}
		terms[r.IntN(len(terms))] = term
		if r.IntN(8) == 0 {
			terms[r.IntN(len(terms))] = -term
		}
	}
	if r.IntN(16) == 0 {
		special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.MaxFloat32, 1e-45, -float64(total)}
		terms[r.IntN(len(terms))] = float32(special[r.IntN(len(special))])
	}
}

func TestLongSumsKeepTheirOrder(t *testing.T) {
	program := parse(t, fmt.Sprintf(`
		%%xs = buffer %d dtype=f32 slot=0
		%%ys = buffer 1 dtype=f32 slot=1
		%%x = load %%xs
		%%sum = reduce %%x op=add
		%%y = reshape %%sum shape=[1]
		%%store = store %%ys %%y
		%%done = after %%ys %%store`, sumTerms))
	explained, err := program.Explain(HostTarget(1), compiler.Auto)
	must(t, err)
	if want := fmt.Sprintf("exactsum a1 by %d ", sumBlock); !strings.Contains(explained, want) {
		t.Fatalf("the sum does not take %s:\n%s", want, explained)
	}
	for _, width := range vectorWidths {
		kernel, buffers := compile(t, program, Options{VectorBytes: width}), newBuffers(t, program)
		x, y := buffers.Data()[0].F32(), buffers.Data()[1].F32()
		check := func(what string) {
			t.Helper()
			want := x[0]
			for _, term := range x[1:] {
				want += term
			}
			must(t, kernel.Run(buffers))
			if !sameBits(y[0], want) {
				t.Fatalf("%d-byte vectors, %s: got %x, want %x; from %x, by %x", width, what, y[0], want, x[0], x[sumBlock:2*sumBlock])
			}
		}
		x[0], x[sumBlock] = 1+0x1p-23, -1.375*0x1p-23
		check("landing on the lower power")
		x[0], x[sumBlock], x[sumBlock+1] = 1.25, 0x1p-1+0x1p-24, -0x1p-1
		check("a term too large to round by adding")

		r := rand.New(rand.NewPCG(1, uint64(width)))
		for trial := range *sumTrials {
			x[0] = hardTotal(r)
			hardBlock(r, x[0], x[sumBlock:2*sumBlock])
			check(fmt.Sprint("hard block ", trial))
		}
		for trial := range *sumTrials / 100 {
			scale, bias := math.Ldexp(1, r.IntN(260)-140), []float64{0, 0.1, 1, -1}[trial%4]
			for i := range x {
				x[i] = float32((2*r.Float64() - 1 + bias) * scale)
			}
			check(fmt.Sprint("random terms ", trial))
		}
	}
}
