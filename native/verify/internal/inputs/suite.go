package inputs

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

// Selection lists the sets that follow the declared data, none of which is made until it is asked for.
type Selection []draw

// draw is one use of a recipe.
type draw struct {
	inputRecipe
	round int
}

func (d draw) name() string {
	if d.round > 0 {
		return fmt.Sprintf("%s #%d", d.inputRecipe.name, d.round+1)
	}
	return d.inputRecipe.name
}

// cost is the time of a run, in runs on ordinary values. Most CPUs handle a subnormal in microcode, which slows the
// interpreter several times and a vectorized kernel up to forty times.
func (d draw) cost() int64 {
	if d.subnormal {
		return 8
	}
	return 1
}

// Suite selects every set that suits the program: random ones, then ones of edge values.
func Suite(program *compiler.Program) Selection {
	var suite Selection
	read := slices.DeleteFunc(program.Buffers(), func(b compiler.Buffer) bool { return !b.Read })
	for round := range roundsFor(read) {
		for _, recipe := range inputRecipes {
			if recipe.suits(read, round) {
				suite = append(suite, draw{recipe, round})
			}
		}
	}
	for _, recipe := range append(oppositeZeros(read), forMaxima(program, read)...) {
		suite = append(suite, draw{recipe, 0})
	}
	return suite
}

// roundsFor gives a program with few input elements more sets, since one set pairs up so few of the edge values.
func roundsFor(read []compiler.Buffer) int {
	const wantedElements, maxRounds = 512, 12
	elements := countElements(read)
	if elements == 0 {
		return 0
	}
	return min((wantedElements+elements-1)/elements, maxRounds)
}

func countElements(buffers []compiler.Buffer) (elements int) {
	for _, buffer := range buffers {
		elements += buffer.Len
	}
	return elements
}

// Within keeps the sets that find the most faults, as far as a budget of ordinary runs allows, and names the others.
func (s Selection) Within(runs int64) (kept Selection, leftOut []string) {
	chosen := map[string]bool{}
	for _, d := range slices.SortedStableFunc(slices.Values(s), func(a, b draw) int {
		return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.cost(), b.cost()), cmp.Compare(b.priority, a.priority))
	}) {
		if d.cost() <= runs {
			chosen[d.name()], runs = true, runs-d.cost()
		}
	}
	for _, d := range s {
		if chosen[d.name()] {
			kept = append(kept, d)
		} else {
			leftOut = append(leftOut, d.name())
		}
	}
	return kept, leftOut
}

// Sets yields the declared data and then the selection. The same seed gives the same sets.
func (s Selection) Sets(program *compiler.Program, seed uint64) iter.Seq2[Set, error] {
	return func(yield func(Set, error) bool) {
		if !yield(Declared(program)) {
			return
		}
		for _, d := range s {
			if !yield(d.generate(program, seed, d.round)) {
				return
			}
		}
	}
}
