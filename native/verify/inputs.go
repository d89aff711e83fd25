package verify

import (
	"iter"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// InputSet is the contents of all of a program's buffers before a call: a Name, and Data in slot order. Its Clone
// method returns a copy of the data, for a run to change.
type InputSet = inputs.Set

// Distribution is what random inputs are drawn from. Its String method gives its name.
type Distribution = inputs.Distribution

// The distributions. An i32 is drawn from a thousand times the range of an f32.
const (
	Signed   = inputs.Signed   // uniform in [-1, 1)
	Positive = inputs.Positive // uniform in [0, 1)
)

// ParseDistribution returns the distribution that has a name.
func ParseDistribution(name string) (Distribution, error) { return inputs.ParseDistribution(name) }

// DeclaredInputs returns the program's declared data, with zeros where it declares none.
func DeclaredInputs(program *compiler.Program) (InputSet, error) { return inputs.Declared(program) }

// RandomInputs replaces every buffer that the program reads with random values. A buffer that steers the program (see
// [compiler.Buffer].Control) draws from the range of its declared values, or small ones if it has none.
func RandomInputs(program *compiler.Program, distribution Distribution, seed uint64) (InputSet, error) {
	return inputs.Random(program, distribution, seed)
}

// FilledInputs is like [RandomInputs], but keeps the data that the program declares.
func FilledInputs(program *compiler.Program, distribution Distribution, seed uint64) (InputSet, error) {
	return inputs.Filled(program, distribution, seed)
}

// InputSets yields the declared data, then random sets, then sets of edge values, each made when it is asked for. The
// same seed gives the same sets, and their names are distinct. A program that reads no buffer has only the first.
func InputSets(program *compiler.Program, seed uint64) iter.Seq2[InputSet, error] {
	return inputs.Suite(program).Sets(program, seed)
}
