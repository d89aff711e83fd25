// Package diagnosis explains a kernel's wrong numbers from what it gave on several input sets: by a known mistake
// that gives the very same bits, or by an answer that was copied instead of computed. It runs no kernel.
package diagnosis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/oracle"
)

// Outcome is what a kernel gave on one case.
type Outcome struct {
	*oracle.Case
	Got   []compiler.Data
	Wrong bool
}

// isOrdinary reports whether the inputs are plain random values, which show a fault wherever it is.
func (t Outcome) isOrdinary() bool { return strings.HasPrefix(t.Name, "random") || t.Replayed }

// isPositive reports whether the inputs are random and positive. Their sums do not cancel, which would magnify rounding.
func (t Outcome) isPositive() bool { return strings.HasPrefix(t.Name, "random positive") }

// UsesDeclared returns a hint if the kernel's wrong results are those for the declared data, in place of all that it
// was given or of one buffer. Zeros prove nothing, since a forgotten term or tail gives them too. Unless mayInterpret,
// it looks only for the first.
func UsesDeclared(ctx context.Context, program *compiler.Program, outcomes []Outcome, mayInterpret bool) string {
	const rule = "a kernel must compute its outputs from the buffers that it is given, "
	at := slices.IndexFunc(outcomes, func(t Outcome) bool { return t.Declared && !t.Wrong })
	wrong := slices.DeleteFunc(slices.Clone(outcomes), func(t Outcome) bool { return !t.Wrong || !t.isOrdinary() })
	if at < 0 || len(wrong) == 0 {
		return ""
	}
	declared, buffers := outcomes[at], program.Buffers()
	var withData []int
	answerIsZeros := true
	for i, buffer := range buffers {
		if buffer.Read && buffer.Declared && !isZeros(declared.Data[i]) {
			withData = append(withData, i)
		}
		answerIsZeros = answerIsZeros && (!buffer.Written || isZeros(declared.Want[i]))
	}
	if len(withData) == 0 || answerIsZeros {
		return ""
	}
	// An element that the program does not store into keeps what it held.
	gives := func(t Outcome, answer []compiler.Data) bool {
		for i, buffer := range buffers {
			for j := 0; buffer.Written && j < buffer.Len; j++ {
				got := compare.ValueAt(t.Got[i], j)
				if !compare.Same(got, compare.ValueAt(answer[i], j)) && (got != compare.ValueAt(t.Data[i], j) || got != compare.ValueAt(t.Want[i], j)) {
					return false
				}
			}
		}
		return true
	}
	if !slices.ContainsFunc(wrong, func(t Outcome) bool { return !gives(t, declared.Want) }) {
		return rule + "not from a precomputed answer or the data= values"
	}
	const mostBuffers = 8
	choices := slices.Collect(slices.Chunk(withData[:min(len(withData), mostBuffers)], 1))
	for _, ignored := range append(choices, withData) {
		if mayInterpret && !slices.ContainsFunc(wrong, func(t Outcome) bool {
			data := t.Clone()
			for _, i := range ignored {
				data[i] = declared.Data[i].Clone()
			}
			return program.Interpret(ctx, data, compiler.InterpretOptions{}) != nil || !gives(t, data)
		}) {
			buffer := buffers[ignored[0]]
			return fmt.Sprintf("whatever slot %d (%%%s) holds, it gives the result for its data= values: %sand may assume nothing of them", buffer.Slot, buffer.Name, rule)
		}
	}
	return ""
}

func isZeros(data compiler.Data) bool {
	return !slices.ContainsFunc(data.Bytes, func(b byte) bool { return b != 0 })
}

// Symptom says what all the wrong elements have in common, for when no known mistake explains them, or is "".
func Symptom(outcomes []Outcome, slot int) string {
	signsOfZero, lostNaNs, lastBits := true, true, true
	var only compare.Value
	isOnly, count := true, 0
	for _, t := range outcomes {
		for i := 0; t.Wrong && i < t.Got[slot].Len() && (signsOfZero || lostNaNs || lastBits || isOnly); i++ {
			m := compare.Mismatch{Got: compare.ValueAt(t.Got[slot], i), Want: compare.ValueAt(t.Want[slot], i)}
			if compare.Same(m.Got, m.Want) {
				continue
			}
			isOnly, only, count = isOnly && (count == 0 || m.Got == only), m.Got, count+1
			distance, comparable := m.ULPs()
			signsOfZero = signsOfZero && comparable && distance == 0
			lostNaNs = lostNaNs && compare.IsNaN(m.Want)
			if t.isPositive() {
				lastBits = lastBits && comparable && distance <= compare.RoundingULPs
			}
		}
	}
	switch {
	case count == 0:
	case signsOfZero:
		return "each wrong element is a zero of the other sign: max(-0.0, 0.0) is +0.0 in both orders, and so is -0.0 + 0.0"
	case lostNaNs:
		return "each wrong element should be NaN, which no op drops but where, cmplt and cast"
	case isOnly && count > 1 && only.DType != compiler.Bool:
		return fmt.Sprintf("each wrong element is %s, whatever the inputs: look for a loop that stops short, or a value that is never replaced", only.Literal())
	case lastBits && slices.ContainsFunc(outcomes, func(t Outcome) bool { return t.Wrong && t.isPositive() }):
		return "on positive inputs only the last bits differ: look for another order of operations, or a double, such as a literal without its f"
	}
	return ""
}

// WrongOnlyBy reports whether, in one buffer of every outcome, each wrong element is that of source.
func WrongOnlyBy(outcomes []Outcome, slot int, source func(Outcome) compiler.Data) bool {
	for _, t := range outcomes {
		for i, from := 0, source(t); i < from.Len(); i++ {
			if got := compare.ValueAt(t.Got[slot], i); !compare.Same(got, compare.ValueAt(t.Want[slot], i)) && !compare.Same(got, compare.ValueAt(from, i)) {
				return false
			}
		}
	}
	return true
}
