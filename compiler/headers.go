package compiler

import (
	"time"

	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Outcome is how the course's command for checking a test ends.
type Outcome string

// The outcomes of the first edition, as an expect header spells them.
const (
	Pass       Outcome = "pass"
	AssertFail Outcome = "assert_fail"
	Invalid    Outcome = "invalid"
)

// The outcomes of the second edition, as its command prints them.
const (
	Match      Outcome = "MATCH"
	Mismatch   Outcome = "MISMATCH"
	Rejected   Outcome = "REJECTED"
	OverBudget Outcome = "OVERBUDGET"
)

// Headers is what the comment lines of a test file in the course's format ask for.
type Headers struct {
	Expect Outcome // "# expect: pass"; empty if there is none

	CUDA bool // "# cuda", which asks for a GPU kernel of weeks 8 to 10

	Simplify bool // "# simplify: max_ops=N"
	MaxOps   int

	Render   bool          // "# render", a render check or a speed header
	Checks   []RenderCheck // judged instead of the bits of the outputs
	Speed    float64       // "# speed: X", the least speed-up over the baseline; 0 if there is none
	MaxBytes int           // "# max_bytes: B", the most C; 20,000 by default
	Time     time.Duration // "# time: T", for each of compiler, C compiler and kernel; 10 seconds by default
}

// RenderCheck is "# render check: slot S >= V": element 0 of the buffer in a slot must reach a value.
type RenderCheck struct {
	Slot    int64
	AtLeast float64
}

// ReadHeaders reads the headers of a test file of the first edition. [ParseOptions.ReadHeaders] reads either edition.
func ReadHeaders(text []byte) (Headers, error) { return ParseOptions{FirstEdition}.ReadHeaders(text) }

// ReadHeaders reads the headers of a test file, which need not be a valid program. The error names the line of a
// malformed header. Of a repeated header the first counts, except that all render checks do.
func (o ParseOptions) ReadHeaders(text []byte) (Headers, error) {
	text = filledIfValid(text)
	rules, _, err := o.rulesFor(text)
	if err != nil {
		return Headers{}, err
	}
	decoded, err := syntax.Decode(rules, text)
	if err != nil {
		return Headers{}, err
	}
	return scanHeaders(string(decoded))
}
