// Package inputs makes the input sets that kernels are checked and timed on.
package inputs

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

// Set is the contents of all of a program's buffers before a call, in slot order.
type Set struct {
	Name string
	Data []compiler.Data
}

// Clone returns a copy of the data, for a run to change.
func (s Set) Clone() []compiler.Data {
	clone := make([]compiler.Data, len(s.Data))
	for i, data := range s.Data {
		clone[i] = data.Clone()
	}
	return clone
}

// Copy fills buffers with the contents of a set.
func Copy(to []compiler.Data, from Set) {
	for i := range to {
		copy(to[i].Bytes, from.Data[i].Bytes)
	}
}

// Distribution is what random inputs are drawn from.
type Distribution uint8

// The distributions.
const (
	Signed   Distribution = iota // uniform in [-1, 1)
	Positive                     // uniform in [0, 1)
)

func (d Distribution) String() string {
	if d == Positive {
		return "positive"
	}
	return "signed"
}

// ParseDistribution is the inverse of [Distribution.String].
func ParseDistribution(name string) (Distribution, error) {
	for _, distribution := range []Distribution{Signed, Positive} {
		if name == distribution.String() {
			return distribution, nil
		}
	}
	return 0, fmt.Errorf("unknown kind of inputs %q: want signed or positive", name)
}

func (d Distribution) recipe() inputRecipe {
	if d == Positive {
		return positiveInputs
	}
	return signedInputs
}

// Declared returns the program's declared data, with zeros where it declares none.
func Declared(program *compiler.Program) (Set, error) {
	data, err := program.Initial()
	return Set{"declared", data}, err
}

// Random replaces every buffer that the program reads with random values.
func Random(program *compiler.Program, distribution Distribution, seed uint64) (Set, error) {
	return distribution.recipe().generate(program, seed, 0)
}

// Filled is like [Random], but keeps the data that the program declares.
func Filled(program *compiler.Program, distribution Distribution, seed uint64) (Set, error) {
	recipe := distribution.recipe()
	recipe.keepDeclared = true
	return recipe.generate(program, seed, 0)
}

// inputRecipe says how one kind of input set draws the elements of each kind of buffer.
type inputRecipe struct {
	name      string
	float     func(*rand.Rand) float32
	integer   func(*rand.Rand) int32
	boolean   func(*rand.Rand) bool // nil for a fair coin
	control   controlRecipe
	lone      []float32                       // if any: exactly one f32 element of the whole set becomes one of these
	loneAt    func(n int) int                 // which of a buffer's n elements that is; nil for any
	arrange   func(compiler.Data, *rand.Rand) // if set, changes each buffer of numbers once it is drawn
	oddOneOut *compiler.Buffer                // if not nil: this f32 buffer has its signs turned

	needs        func(compiler.Buffer) bool // if set: pointless unless the program reads such a buffer
	once         bool                       // a further round would add little
	keepDeclared bool

	priority  int  // where only a few sets can be run, the highest go first
	subnormal bool // it holds many subnormals
}

func isFloatBuffer(b compiler.Buffer) bool   { return b.DType == compiler.F32 }
func isControlBuffer(b compiler.Buffer) bool { return b.Control }

func (r inputRecipe) suits(read []compiler.Buffer, round int) bool {
	return (round == 0 || !r.once) && (r.needs == nil || slices.ContainsFunc(read, r.needs))
}

func (r inputRecipe) generate(program *compiler.Program, seed uint64, round int) (Set, error) {
	set, err := Declared(program)
	if err != nil {
		return Set{}, err
	}
	set.Name = draw{r, round}.name()
	stream := fnv.New64a()
	stream.Write([]byte(set.Name))
	random := rand.New(rand.NewPCG(seed, stream.Sum64()))

	var floats [][]float32
	for i, buffer := range program.Buffers() {
		if !buffer.Read || r.keepDeclared && buffer.Declared {
			continue
		}
		switch data := set.Data[i]; {
		case r.oddOneOut != nil && buffer.Slot == r.oddOneOut.Slot:
			drawEach(data.F32(), random, func(random *rand.Rand) float32 { return -r.float(random) })
		case buffer.DType == compiler.F32:
			drawEach(data.F32(), random, r.float)
			floats = append(floats, data.F32())
		case buffer.Control:
			drawEach(data.I32(), random, r.control.drawFor(buffer, data.I32()))
		case buffer.DType == compiler.I32:
			drawEach(data.I32(), random, r.integer)
		case r.boolean != nil:
			drawEach(data.Bools(), random, r.boolean)
		default:
			drawEach(data.Bools(), random, oneOf(false, true))
		}
		if r.arrange != nil && !buffer.Control {
			r.arrange(set.Data[i], random)
		}
	}
	if len(r.lone) > 0 && len(floats) > 0 {
		elements := floats[round%len(floats)]
		place := r.loneAt
		if place == nil {
			place = random.IntN
		}
		elements[place(len(elements))] = oneOf(r.lone...)(random)
	}
	return set, nil
}

func drawEach[T any](elements []T, random *rand.Rand, next func(*rand.Rand) T) {
	for i := range elements {
		elements[i] = next(random)
	}
}

// controlRecipe draws a buffer that reaches a loop bound, an index, a divisor or a shift. Arbitrary values there would
// nearly always be a runtime error, and the set would be skipped.
type controlRecipe struct {
	low, high int32 // the small values, for a buffer that declares none
	always    bool  // use them for a buffer that declares some, too
}

func (c controlRecipe) drawFor(buffer compiler.Buffer, declared []int32) func(*rand.Rand) int32 {
	if c.always || !buffer.Declared {
		return between(c.low, c.high)
	}
	low, high := slices.Min(declared), slices.Max(declared)
	inRange, hasZero := between(low, high), slices.Contains(declared, 0)
	return func(random *rand.Rand) int32 {
		if value := inRange(random); value != 0 || hasZero {
			return value
		}
		return high // these may be divisors
	}
}

func between(low, high int32) func(*rand.Rand) int32 {
	return func(random *rand.Rand) int32 { return int32(int64(low) + random.Int64N(int64(high)-int64(low)+1)) }
}

func oneOf[T any](values ...T) func(*rand.Rand) T {
	return func(random *rand.Rand) T { return values[random.IntN(len(values))] }
}

// mixOf draws from one of its parts, chosen anew each time.
func mixOf[T any](parts ...func(*rand.Rand) T) func(*rand.Rand) T {
	choose := oneOf(parts...)
	return func(random *rand.Rand) T { return choose(random)(random) }
}

// uniform rounds a double, so that even a small value has a full mantissa, and a sum in another order shows.
func uniform(low, high float32) func(*rand.Rand) float32 {
	last, width := math.Nextafter32(high, low), float64(high-low)
	return func(random *rand.Rand) float32 {
		// The conversion of the product keeps it from fusing with the add on some CPUs only.
		return min(float32(float64(low)+float64(width*random.Float64())), last)
	}
}
