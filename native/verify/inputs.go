package verify

import (
	"iter"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// InputSet is the contents of all of a program's buffers before a call, in slot order.
type InputSet struct {
	Name string
	Data []compiler.Data
}

// Clone returns a copy of the data, for a run to change.
func (s InputSet) Clone() []compiler.Data { return inputs.Set(s).Clone() }

func exportSet(set inputs.Set, err error) (InputSet, error) { return InputSet(set), err }

// Distribution is what random inputs are drawn from.
type Distribution uint8

// The distributions. An i32 is drawn from a thousand times the range of an f32.
const (
	Signed   = Distribution(inputs.Signed)   // uniform in [-1, 1)
	Positive = Distribution(inputs.Positive) // uniform in [0, 1)
)

func (d Distribution) String() string { return inputs.Distribution(d).String() }

// ParseDistribution is the inverse of [Distribution.String].
func ParseDistribution(name string) (Distribution, error) {
	distribution, err := inputs.ParseDistribution(name)
	return Distribution(distribution), err
}

// DeclaredInputs returns the program's declared data, with zeros where it declares none.
func DeclaredInputs(program *compiler.Program) (InputSet, error) {
	return exportSet(inputs.Declared(program))
}

// RandomInputs replaces every buffer that the program reads with random values. A buffer that steers the program (see
// [compiler.Buffer].Control) draws from the range of its declared values, or small ones if it has none.
func RandomInputs(program *compiler.Program, distribution Distribution, seed uint64) (InputSet, error) {
	return exportSet(inputs.Random(program, inputs.Distribution(distribution), seed))
}

// FilledInputs is like [RandomInputs], but keeps the data that the program declares.
func FilledInputs(program *compiler.Program, distribution Distribution, seed uint64) (InputSet, error) {
	return exportSet(inputs.Filled(program, inputs.Distribution(distribution), seed))
}

// InputSets yields the declared data, then random sets, then sets of edge values, each made when it is asked for. The
// same seed gives the same sets, and their names are distinct. A program that reads no buffer has only the first.
func InputSets(program *compiler.Program, seed uint64) iter.Seq2[InputSet, error] {
	return func(yield func(InputSet, error) bool) {
		for set, err := range inputs.Suite(program).Sets(program, seed) {
			if !yield(InputSet(set), err) {
				return
			}
		}
	}
}
