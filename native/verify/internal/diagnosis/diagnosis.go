// Package diagnosis explains a kernel's wrong numbers from what it gave on several input sets: by a known mistake
// that gives the very same bits, or by an answer that was copied instead of computed. It runs no kernel.
package diagnosis

import (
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

// CompareWithDeclared looks at a kernel that is right on the declared data and wrong on random inputs: does it copy
// the declared answer, and is it wrong on all of them?
func CompareWithDeclared(outcomes []Outcome) (copies, failsAll bool) {
	declared := slices.IndexFunc(outcomes, func(t Outcome) bool { return t.Declared && !t.Wrong })
	random := slices.DeleteFunc(slices.Clone(outcomes), func(t Outcome) bool {
		return !strings.HasPrefix(t.Name, "random") && !t.Replayed
	})
	if declared < 0 || !slices.ContainsFunc(random, func(t Outcome) bool { return t.Wrong }) {
		return false, false
	}
	copies = true
	for slot, answer := range outcomes[declared].Want {
		copies = copies && WrongOnlyBy(outcomes, slot, func(Outcome) compiler.Data { return answer })
	}
	return copies, !slices.ContainsFunc(random, func(t Outcome) bool { return !t.Wrong })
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
