package inputs

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/uirjit/uirjit/compiler"
)

const (
	signBit      = 1 << 31
	infinityBits = 0x7f800000
	mantissaBits = 23
	exponentBias = 127
)

var (
	negativeZero = math.Float32frombits(signBit)
	infinity     = math.Float32frombits(infinityBits)
	// The second has its sign set and a payload, which trips code that orders floats by their bits.
	notNumbers = []float32{math.Float32frombits(0x7fc00000), math.Float32frombits(0xffc00001)}
)

// withExponents draws floats of either sign and any mantissa whose biased exponent is in [low, high].
func withExponents(low, high int32) func(*rand.Rand) float32 {
	exponent := between(low, high)
	return func(random *rand.Rand) float32 {
		return math.Float32frombits(random.Uint32()&^infinityBits | uint32(exponent(random))<<mantissaBits)
	}
}

// farFromZero draws large values of one sign, whose squares still have finite sums, and whose differences suit exp.
func farFromZero(sign float32) func(*rand.Rand) float32 { return uniform(sign*1e4-4, sign*1e4+4) }

// everyWidth draws integers of either sign, with each number of significant bits equally often.
func everyWidth(random *rand.Rand) int32 { return int32(random.Uint32()) >> random.IntN(32) }

func eitherSign(magnitudes ...float32) func(*rand.Rand) float32 {
	var values []float32
	for _, magnitude := range magnitudes {
		values = append(values, magnitude, -magnitude)
	}
	return oneOf(values...)
}

var (
	signedFloats = uniform(-1, 1)
	signedInts   = between(-1000, 999)
	// Small enough that no sum or product of them overflows, which would hide the rest behind an infinity.
	tameEdges    = eitherSign(0, math.SmallestNonzeroFloat32, 0x1p-126-0x1p-149, 0x1p-126, 0x1p-24, 0.5, 1-0x1p-24, 1, 1+0x1p-23, math.Sqrt2, 2)
	hugeEdges    = eitherSign(126, 128, 150, 1<<23-0.5, 1<<23, 1<<24, 1<<31-128, 1<<31, 1e30, math.MaxFloat32)
	integerEdges = oneOf[int32](math.MinInt32, math.MinInt32+1, -1<<24-1, -2, -1, 0, 1, 2, 31, 32, 1<<24+1, math.MaxInt32)

	// 1 is a valid bound, divisor and shift, and nearly always a valid index.
	safeControl = controlRecipe{low: 1, high: 1}

	signedInputs   = inputRecipe{name: "random signed", priority: 8, float: signedFloats, integer: signedInts, control: controlRecipe{low: 1, high: 3}}
	positiveInputs = inputRecipe{name: "random positive", float: uniform(0, 1), integer: between(0, 999), control: signedInputs.control}
)

// AllEdges names the set that has every kind of edge value at once.
const AllEdges = "all edges"

// inputRecipes lists the sets after the declared one. One NaN can hide a whole matmul, so most hold none.
var inputRecipes = []inputRecipe{
	signedInputs,
	positiveInputs,
	{name: "wide range", priority: 4, float: withExponents(exponentBias-20, exponentBias+20), integer: between(math.MinInt32, math.MaxInt32), control: safeControl},
	{name: "ties", float: eitherSign(0, 0.5, 1, 1.5, 2, 2.5, 3), integer: between(-3, 3), control: safeControl},
	{name: "all negative", priority: 1, float: uniform(-2, -0x1p-10), integer: between(-1000, -1), boolean: oneOf(true), control: safeControl},
	{name: "far below zero", priority: 2, float: farFromZero(-1), integer: between(math.MinInt32, -1<<30), control: safeControl, once: true},
	{name: "far above zero", float: farFromZero(1), integer: between(1<<30, math.MaxInt32), control: safeControl, once: true},
	{name: "finite edges", subnormal: true, float: mixOf(tameEdges, tameEdges, signedFloats), integer: integerEdges, control: safeControl},
	{name: "huge values", priority: 1, float: mixOf(hugeEdges, signedFloats), integer: mixOf(integerEdges, signedInts), control: safeControl},
	{name: "subnormals", subnormal: true, float: withExponents(0, 1), integer: signedInts, control: safeControl, needs: isFloatBuffer},
	{name: "zeros", float: oneOf[float32](0), integer: oneOf[int32](0), boolean: oneOf(false), control: safeControl, once: true},
	{name: "negative zeros", priority: 5, float: oneOf(negativeZero), integer: oneOf[int32](math.MinInt32), control: safeControl, once: true},
	{name: "mixed zeros", priority: 3, float: eitherSign(0), integer: between(-1, 0), control: safeControl},
	{name: "one NaN", priority: 6, float: signedFloats, integer: signedInts, control: safeControl, lone: notNumbers, needs: isFloatBuffer},
	{name: "one infinity", float: signedFloats, integer: signedInts, control: safeControl, lone: []float32{infinity, -infinity}, needs: isFloatBuffer},
	{name: AllEdges, subnormal: true, float: mixOf(tameEdges, hugeEdges, eitherSign(0, infinity), oneOf(notNumbers...)), integer: integerEdges, control: safeControl, needs: isFloatBuffer},
	{name: "the range of exp2", subnormal: true, float: uniform(-160, 160), integer: between(-40, 40), control: safeControl, needs: isFloatBuffer, once: true},
	{name: "every exponent", subnormal: true, float: withExponents(1, 2*exponentBias), integer: everyWidth, control: safeControl, once: true},
	{name: "minus infinities", float: oneOf(-infinity), integer: signedInts, control: safeControl, once: true, needs: isFloatBuffer},
	{name: "infinities", float: oneOf(infinity), integer: oneOf[int32](math.MaxInt32), control: safeControl, once: true},
	{name: "controls 0 to 1", float: signedFloats, integer: signedInts, control: controlRecipe{low: 0, high: 1, always: true}, needs: isControlBuffer},
	{name: "controls -1 to 8", float: signedFloats, integer: signedInts, control: controlRecipe{low: -1, high: 8, always: true}, needs: isControlBuffer},
}

// opposites gives each of the first few f32 buffers a set in which it alone has the other sign, so that every product
// of two buffers is negative.
func opposites(read []compiler.Buffer, name string, negative func(*rand.Rand) float32) []inputRecipe {
	const most = 4
	var recipes []inputRecipe
	for _, buffer := range read {
		if isFloatBuffer(buffer) && len(recipes) < most {
			recipes = append(recipes, inputRecipe{
				name:  fmt.Sprintf("%s but for slot %d", name, buffer.Slot),
				float: negative, integer: positiveInputs.integer, control: safeControl, oddOneOut: &buffer,
			})
		}
	}
	if len(recipes) == 1 { // it would be a set that there is already
		return nil
	}
	return recipes
}

// oppositeZeros make every term of a dot product -0.0, which is all that tells a fold from zero from a right one.
func oppositeZeros(read []compiler.Buffer) []inputRecipe {
	recipes := opposites(read, "negative zeros", oneOf(negativeZero))
	if len(recipes) > 0 {
		recipes[0].priority = 7
	}
	return recipes
}
