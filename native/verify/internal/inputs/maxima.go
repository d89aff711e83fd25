package inputs

import (
	"fmt"
	"math/rand/v2"

	"github.com/uirjit/uirjit/compiler"
)

// A sum shows a fault in any of its terms, but a max shows only its winner. So a program with a long max gets sets that
// move the winner about: to each end, and if the maxima are few, through every lane of the widest unrolled vector loop.
func forMaxima(program *compiler.Program, read []compiler.Buffer) []inputRecipe {
	const shortFold, lanes, peakElements = 8, 64, 16 << 20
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
	for lane := 0; results < lanes && lane < min(terms, lanes, peakElements/elements); lane++ {
		peak := like(fmt.Sprintf("a peak in lane %d", lane))
		peak.arrange = func(data compiler.Data, random *rand.Rand) {
			// The trough is for a max of negated values.
			for _, height := range []int32{-2000, 2000} {
				at := (lane + lanes*random.IntN(max(1, data.Len()/lanes))) % data.Len()
				set(data, at, float32(height)/500, height)
			}
		}
		recipes = append(recipes, peak)
	}
	return recipes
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
