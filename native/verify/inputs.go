package verify

import (
	"fmt"
	"hash/fnv"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

// InputSet is the contents of all of a program's buffers before a call, in slot order.
type InputSet struct {
	Name string
	Data []compiler.Data
}

// Clone returns a copy of the data, for a run to change.
func (s InputSet) Clone() []compiler.Data {
	clone := make([]compiler.Data, len(s.Data))
	for i, data := range s.Data {
		clone[i] = data.Clone()
	}
	return clone
}

// Distribution is what random inputs are drawn from.
type Distribution uint8

// The distributions. An i32 is drawn from a thousand times the range of an f32.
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

// DeclaredInputs returns the program's declared data, with zeros where it declares none.
func DeclaredInputs(program *compiler.Program) (InputSet, error) {
	data, err := program.Initial()
	return InputSet{"declared", data}, err
}

// RandomInputs replaces every buffer that the program reads with random values. A buffer that steers the program (see
// [compiler.Buffer].Control) draws from the range of its declared values, or small ones if it has none.
func RandomInputs(program *compiler.Program, distribution Distribution, seed uint64) (InputSet, error) {
	return distribution.recipe().generate(program, seed, 0)
}

// FilledInputs is like [RandomInputs], but keeps the data that the program declares.
func FilledInputs(program *compiler.Program, distribution Distribution, seed uint64) (InputSet, error) {
	recipe := distribution.recipe()
	recipe.keepDeclared = true
	return recipe.generate(program, seed, 0)
}

// InputSets yields the declared data, then random sets, then sets of edge values, each made when it is asked for. The
// same seed gives the same sets, and their names are distinct. A program that reads no buffer has only the first.
func InputSets(program *compiler.Program, seed uint64) iter.Seq2[InputSet, error] {
	return func(yield func(InputSet, error) bool) {
		if !yield(DeclaredInputs(program)) {
			return
		}
		read := slices.DeleteFunc(slices.Clone(program.Buffers()), func(b compiler.Buffer) bool { return !b.Read })
		for round := range roundsFor(read) {
			for _, recipe := range inputRecipes {
				if recipe.suits(read, round) && !yield(recipe.generate(program, seed, round)) {
					return
				}
			}
		}
		for _, recipe := range oppositeZeros(read) {
			if !yield(recipe.generate(program, seed, 0)) {
				return
			}
		}
	}
}

// roundsFor gives a program with few input elements more sets, since one set pairs up so few of the edge values.
func roundsFor(read []compiler.Buffer) int {
	const wantedElements, maxRounds = 512, 12
	elements := 0
	for _, buffer := range read {
		elements += buffer.Len
	}
	if elements == 0 {
		return 0
	}
	return min((wantedElements+elements-1)/elements, maxRounds)
}

// inputRecipe says how one kind of input set draws the elements of each kind of buffer.
type inputRecipe struct {
	name      string
	float     func(*rand.Rand) float32
	integer   func(*rand.Rand) int32
	boolean   func(*rand.Rand) bool // nil for a fair coin
	control   controlRecipe
	lone      []float32        // if any: exactly one f32 element of the whole set becomes one of these
	oddOneOut *compiler.Buffer // if not nil: this f32 buffer holds +0.0 instead

	needs        func(compiler.Buffer) bool // if set: pointless unless the program reads such a buffer
	constant     bool                       // the same in every round
	keepDeclared bool
}

func isFloatBuffer(b compiler.Buffer) bool   { return b.DType == compiler.F32 }
func isControlBuffer(b compiler.Buffer) bool { return b.Control }

func (r inputRecipe) suits(read []compiler.Buffer, round int) bool {
	return (round == 0 || !r.constant) && (r.needs == nil || slices.ContainsFunc(read, r.needs))
}

func (r inputRecipe) generate(program *compiler.Program, seed uint64, round int) (InputSet, error) {
	set, err := DeclaredInputs(program)
	if err != nil {
		return InputSet{}, err
	}
	set.Name = r.name
	if round > 0 {
		set.Name = fmt.Sprintf("%s #%d", r.name, round+1)
	}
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
			clear(data.Bytes)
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
	}
	if len(r.lone) > 0 && len(floats) > 0 {
		elements := floats[round%len(floats)]
		elements[random.IntN(len(elements))] = oneOf(r.lone...)(random)
	}
	return set, nil
}

func drawEach[T any](elements []T, random *rand.Rand, draw func(*rand.Rand) T) {
	for i := range elements {
		elements[i] = draw(random)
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
