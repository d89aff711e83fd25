package inputs

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/uirjit/uirjit/compiler"
)

// A sum shows a fault in any of its terms, but a max shows only its winner. So a program with a long max gets sets that
// move the winner about: to each end, and if the maxima are few, through every lane of the widest unrolled vector loop,
// and to the seams between loops.
func forMaxima(program *compiler.Program, read []compiler.Buffer) []inputRecipe {
	const shortFold, peakElements = 8, 16 << 20
	terms, results := program.LongestMax()
	elements := countElements(read)
	if terms < shortFold || elements == 0 {
		return nil
	}
	like := func(name string) inputRecipe {
		return inputRecipe{name: name, float: signedFloats, integer: signedInts, control: safeControl}
	}
	rising, falling := like("rising"), like("falling")
	rising.arrange, falling.arrange = ramp(func(i, _ int) int { return i }), ramp(func(i, n int) int { return n - 1 - i })
	recipes := append(opposites(read, "far below zero", farFromZero(-1)), rising, falling)
	for _, end := range []struct {
		name string
		at   func(n int) int
	}{{"first", func(int) int { return 0 }}, {"last", func(n int) int { return n - 1 }}} {
		notNumber, zero := like("a NaN "+end.name), like("negative zeros but for the "+end.name)
		notNumber.lone, notNumber.loneAt = notNumbers, end.at
		zero.float, zero.lone, zero.loneAt = oneOf(negativeZero), []float32{0}, end.at
		recipes = append(recipes, notNumber, zero)
	}
	if results >= lanes {
		return recipes
	}
	affordable := min(terms, peakElements/elements)
	for lane := range min(lanes, affordable) {
		peak := like(fmt.Sprintf("a peak in lane %d", lane))
		peak.arrange = func(data compiler.Data, random *rand.Rand) {
			anywhere := func() int { return lane + lanes*random.IntN(max(1, data.Len()/lanes)) }
			setExtremes(data, anywhere(), anywhere())
		}
		recipes = append(recipes, peak)
	}
	for seam := 0; elements > lanes && seam < min(len(seams(elements)), affordable); seam++ {
		peak := like(fmt.Sprintf("a peak at seam %d", seam))
		peak.arrange = func(data compiler.Data, _ *rand.Rand) {
			places := seams(data.Len())
			setExtremes(data, places[seam^1], places[seam])
		}
		recipes = append(recipes, peak)
	}
	return recipes
}

// lanes is the step of the widest unrolled vector loop.
const lanes = 64

// seams lists, in pairs, where one loop over n elements may hand over to the next: at the start and the end of a
// block of any power of two, after the first vectors, and before the last ones.
func seams(n int) []int {
	block := 1 << (bits.Len(uint(n)) - 1)
	if block == n {
		block /= 2
	}
	places := []int{block, block - 1}
	for width := 1; width <= lanes; width *= 2 {
		places = append(places, width, n-1-width)
	}
	return places
}

// setExtremes gives a buffer a peak, and a trough for a max of negated values. The places wrap around.
func setExtremes(data compiler.Data, trough, peak int) {
	n := data.Len()
	set(data, (trough%n+n)%n, -4, -2000)
	set(data, (peak%n+n)%n, 4, 2000)
}

// ramp spreads a buffer from -0.5 to 1 by the rank of each element, so that the last rank has the largest magnitude too.
func ramp(rank func(i, n int) int) func(compiler.Data, *rand.Rand) {
	return func(data compiler.Data, _ *rand.Rand) {
		for i, n := 0, data.Len(); i < n; i++ {
			height := rank(i, n) - n/3
			set(data, i, float32(1.5*float64(height)/float64(n)), int32(height))
		}
	}
}

func set(data compiler.Data, at int, float float32, integer int32) {
	switch data.DType {
	case compiler.F32:
		data.F32()[at] = float
	case compiler.I32:
		data.I32()[at] = integer
	}
}
