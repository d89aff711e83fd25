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

// Both lengths leave the last tile partly empty at each width. Only the longer sum has the shortcut.
const shortSum, longSum = 1024 + 7*64 + 5, 8192 + 7*64 + 5

// relayedSum is long enough for four threads to take turns.
const relayedSum = 50_003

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

func hardStart(r *rand.Rand) float32 {
	return hardTotal(r, []int{127, r.IntN(255), r.IntN(12), 254 - r.IntN(4)}[r.IntN(4)])
}

func fill(x []float32, value float64) {
	x[0] = float32(value)
	for n := 1; n < len(x); n *= 2 {
		copy(x[n:], x[:n])
	}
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

	fill(x, math.Copysign(0, -1))
	put(hardStart(r))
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

// oneSidedSum aims at the shortcut: a few terms in one tile, nearly all of the total's sign, among zeros of that sign.
func oneSidedSum(r *rand.Rand, x []float32) {
	start := hardStart(r)
	sign, tile := math.Copysign(1, float64(start)), x[1024:][:256]
	fill(x, math.Copysign(0, sign))
	x[0] = start
	if r.IntN(32) == 0 {
		x[0] = float32(math.Inf(int(sign)))
	}
	reach := 1 << []int{4, 12, 26}[r.IntN(3)]
	for range 1 + r.IntN(6) {
		term := math.Ldexp(sign*float64(r.IntN(reach))/4, max(exponentField(start), 1)-150)
		tile[r.IntN(len(tile))] = float32([]float64{term, -term, math.Copysign(math.NaN(), sign)}[r.IntN(6)/5+r.IntN(32)/31])
	}
}

// spoiledSum aims at the shortcut in a relay. A pair that cancels moves the true total, perhaps to another binade, but not its estimate.
func spoiledSum(r *rand.Rand, x []float32) {
	oneSidedSum(r, x)
	places := 2 << r.IntN(23)
	if r.IntN(2) == 0 {
		// The start and the next tile's terms together come close to the top of the binade.
		x[0] = math.Float32frombits(math.Float32bits(x[0]) | (1<<23 - 1) - r.Uint32N(uint32(places)))
		fill(x[1024:], math.Copysign(0, float64(x[0])))
		x[1100] = float32(math.Copysign(math.Ldexp(float64(r.IntN(places)), exponentField(x[0])-150), float64(x[0])))
	}
	x[64] = x[0] * float32(places) * r.Float32()
	x[65] = -x[64]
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
func firstWrongSum(t *testing.T, program *compiler.Program, kernel *Kernel, trials int, terms func(*rand.Rand, []float32)) error {
	r, buffers := rand.New(rand.NewPCG(1, 2)), newBuffers(t, program)
	x, y := buffers.Data()[0].F32(), buffers.Data()[1].F32()
	for trial := range trials {
		terms(r, x)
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
	for _, width := range vectorWidths {
		for _, terms := range []int{shortSum, longSum, 150_001} {
			t.Run(fmt.Sprint(width, " bytes, ", terms, " terms"), func(t *testing.T) {
				t.Parallel()
				program, trials := sumProgram(t, terms), *sumTrials*shortSum/terms
				kernel := compile(t, program, Options{VectorBytes: width})
				must(t, firstWrongSum(t, program, kernel, trials, hardSum))
				must(t, firstWrongSum(t, program, kernel, trials, oneSidedSum))
				must(t, firstWrongSum(t, program, kernel, trials/20, randomSum))
			})
		}
	}
}

// With more threads than CPUs, some lose theirs in the middle of a block, and others must take it over.
func TestThreadsShareOneSum(t *testing.T) {
	program := sumProgram(t, relayedSum)
	for i, threads := range []int{2, 3, 5} {
		options := Options{Threads: threads, VectorBytes: vectorWidths[i%len(vectorWidths)]}
		target, err := options.Target()
		must(t, err)
		if code, err := program.RenderTuned(compiler.Auto, target); err != nil || !strings.Contains(code.Source, "uir_relay_sum") {
			t.Fatalf("%d threads take no relay: %v", threads, err)
		}
		kernel, trials := compile(t, program, options), *sumTrials*shortSum/relayedSum
		for _, terms := range []func(*rand.Rand, []float32){hardSum, spoiledSum} {
			must(t, firstWrongSum(t, program, kernel, trials, terms))
		}
		must(t, firstWrongSum(t, program, kernel, trials/20, randomSum))
	}
}

// A thread that claims the first block and then stops for good must not hold up the other.
func TestARelayTakesOverAnAbandonedBlock(t *testing.T) {
	program := sumProgram(t, relayedSum)
	stalled := mutated(t, program, 16, mutant{old: "#define uir_claim(relay) ", new: `static int claims;
#define uir_claim(relay) (++claims % 7 == 1 ? uir_claim_one(relay) : 0, uir_claim_one(relay))
#define uir_claim_one(relay) `})
	must(t, firstWrongSum(t, program, stalled, 20, randomSum))
}

// mutant is a change to the C of a sum.
type mutant struct{ name, old, new string }

// Each mutant drops or loosens one condition of the argument. If one went unnoticed, the sums would not be hard enough.
func TestHardSumsCatchEveryMutant(t *testing.T) {
	catchMutants(t, shortSum, hardSum, []mutant{
		{"the bracket may part", "differ |=", "(void)differ,"},
		{"the starts may differ in binade", "differ = (", "differ = {0}, unused = ("},
		{"a total may climb any distance", "together & within", "together"},
		{"a total may climb three binades", "climb - 3 * BINADE", "climb - 4 * BINADE"},
		{"any start may climb two binades", "off & folds->coarse[j]", "0"},
		{"the reach goes beyond the bracket", "MARGIN - 4", "MARGIN * 2"},
		{"the end may be subnormal", " & -(end & EXPONENT)", ""},
		{"the end may overflow", "normal & finite", "normal"},
	})
	catchMutants(t, longSum, oneSidedSum, []mutant{
		{"a term may oppose the total", "opposed | -left", "-left"},
		{"a term may tie", "-left | tied", "-left"},
		{"the result may leave the binade", " || (sum ^ start) >> 23", ""},
	})
	catchMutants(t, relayedSum, spoiledSum, []mutant{
		{"the estimate may be in another binade", "total.bits ^ tile->before.bits", "0"},
		{"the true total may leave its binade", "end ^ total.bits", "0"},
	})
}

func catchMutants(t *testing.T, length int, terms func(*rand.Rand, []float32), mutants []mutant) {
	program := sumProgram(t, length)
	for _, width := range vectorWidths {
		for _, m := range mutants {
			t.Run(fmt.Sprint(width, " bytes, ", m.name), func(t *testing.T) {
				t.Parallel()
				wrong := firstWrongSum(t, program, mutated(t, program, width, m), *sumTrials, terms)
				if t.Log(wrong); wrong == nil {
					t.Error("no sum was wrong")
				}
			})
		}
	}
}

// mutated builds the changed C of a sum. Its two threads run one after the other.
func mutated(t *testing.T, program *compiler.Program, width int, m mutant) *Kernel {
	const asKernel = `#define kernel tuned_kernel
%s
#undef kernel
static void in_turn(int32_t threads, int32_t tasks, uir_task body, void *ctx) { while (tasks--) body(tasks, 0, ctx); }
void kernel(float *x, float *y) { uir_entry((void *[]){x, y}, 0, in_turn); }`
	target, err := Options{Threads: 2, VectorBytes: width}.Target()
	must(t, err)
	code, err := program.RenderTuned(compiler.Auto, target)
	must(t, err)
	if n := strings.Count(code.Source, m.old); n != 1 {
		t.Fatalf("the C has %q %d times", m.old, n)
	}
	return compileC(t, program, fmt.Sprintf(asKernel, strings.Replace(code.Source, m.old, m.new, 1)), toolchain.TunedFlags(width)...)
}
