package compiler

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/interp"
)

// Mistake is a way in which compilers are known to depart from the language, and which the interpreter can copy. The
// zero Mistake is none. The numbers are not stable: get the values from [Mistakes].
type Mistake uint8

// Mistakes lists every Mistake, the likelier and more specific first. Some share a description: they are different
// ways to make one mistake, such as the two orders of operands in a max written with ?:.
func Mistakes() []Mistake {
	list := make([]Mistake, len(mistakes)-1)
	for i := range list {
		list[i] = Mistake(i + 1)
	}
	return list
}

// String describes the mistake in a phrase, such as "a fold from zero".
func (m Mistake) String() string {
	if int(m) >= len(mistakes) {
		return fmt.Sprintf("Mistake(%d)", uint8(m))
	}
	return mistakes[m].description
}

// Advice says what the language asks for instead.
func (m Mistake) Advice() string {
	if int(m) >= len(mistakes) {
		return ""
	}
	return mistakes[m].advice
}

type describedMistake struct {
	interp.Mistake
	description, advice string
}

var mistakes = listMistakes()

func listMistakes() []describedMistake {
	const inOrder = "a reduce folds left to right with one accumulator; vectorize across outputs instead"
	var list []describedMistake
	add := func(kind interp.MistakeKind, variants, lanes int, description, advice string) {
		for variant := range variants {
			list = append(list, describedMistake{interp.Mistake{Kind: kind, Variant: variant, Lanes: lanes}, description, advice})
		}
	}
	add(interp.None, 1, 0, "no mistake", "")
	add(interp.FoldFromZero, 2, 0, "a fold from zero", "a reduce starts from its first element")
	add(interp.MaxSignedZero, 2, 0, "a max that mishandles signed zero", "max(-0.0, 0.0) is +0.0 in both orders")
	add(interp.MaxSkipsNaN, 3, 0, "a max that skips NaN", "max is NaN if either operand is, and max(-0.0, 0.0) is +0.0")
	add(interp.Contract, 2, 0, "a contracted multiply-add", "round after the multiply and again after the add: no fmaf, and -ffp-contract=off")
	add(interp.FoldFromRight, 1, 0, "a fold from the right", inOrder)
	add(interp.FoldPairwise, 3, 0, "a pairwise fold", inOrder)
	for _, lanes := range []int{2, 4, 8, 16, 32} {
		add(interp.FoldInLanes, min(3, lanes-1), lanes, fmt.Sprintf("a fold in lanes (%d of them)", lanes), inOrder)
	}
	add(interp.ReshapeForPermute, 1, 0, "a reshape in place of a permute", "a permute changes which axis is which; a reshape keeps the order of the elements")
	add(interp.StageZeros, 1, 0, "a stage that zeroes its temporary", "a stage has the value of its operand")
	add(interp.StageElementZero, 1, 0, "a stage that reads the wrong element", "element i of a stage is element i of its operand")
	add(interp.ElementZero, 1, 0, "element 0 read for every index", "element i of an elementwise op comes from element i of each operand")
	add(interp.ExpandZeros, 1, 0, "an expand that gives zeros", "every element of an expand is a copy from its operand")
	for _, m := range list {
		if m.Kind == interp.FoldInLanes {
			for _, m.Tail = range []interp.Tail{interp.TailAcrossLanes, interp.TailInFirstLane} {
				list = append(list, m)
			}
		}
	}
	return list
}
