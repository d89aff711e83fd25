package mistake

import "fmt"

// Known is a mistake with the words that a report has for it.
type Known struct {
	Mistake
	Description string // a phrase, such as "a fold from zero"
	Advice      string // what the language asks for instead
}

// Catalogue lists no mistake at all, and then every known one, the likelier and more specific first.
var Catalogue = listMistakes()

func listMistakes() []Known {
	const inOrder = "a reduce folds left to right with one accumulator; vectorize across outputs instead"
	var list []Known
	add := func(kind Kind, variants, lanes int, description, advice string) {
		for variant := range variants {
			list = append(list, Known{Mistake{Kind: kind, Variant: variant, Lanes: lanes}, description, advice})
		}
	}
	add(None, 1, 0, "no mistake", "")
	add(FoldFromZero, 2, 0, "a fold from zero", "a reduce starts from its first element")
	add(MaxSignedZero, 2, 0, "a max that mishandles signed zero", "max(-0.0, 0.0) is +0.0 in both orders")
	add(MaxSkipsNaN, 3, 0, "a max that skips NaN", "max is NaN if either operand is, and max(-0.0, 0.0) is +0.0")
	add(Contract, 2, 0, "a contracted multiply-add", "round after the multiply and again after the add: no fmaf, and -ffp-contract=off")
	add(FoldFromRight, 1, 0, "a fold from the right", inOrder)
	add(FoldPairwise, 3, 0, "a pairwise fold", inOrder)
	for _, lanes := range []int{2, 4, 8, 16, 32} {
		add(FoldInLanes, min(3, lanes-1), lanes, fmt.Sprintf("a fold in lanes (%d of them)", lanes), inOrder)
	}
	add(ReshapeForPermute, 1, 0, "a reshape in place of a permute", "a permute changes which axis is which; a reshape keeps the order of the elements")
	add(StageZeros, 1, 0, "a stage that zeroes its temporary", "a stage has the value of its operand")
	add(StageElementZero, 1, 0, "a stage that reads the wrong element", "element i of a stage is element i of its operand")
	add(ElementZero, 1, 0, "element 0 read for every index", "element i of an elementwise op comes from element i of each operand")
	add(ExpandZeros, 1, 0, "an expand that gives zeros", "every element of an expand is a copy from its operand")
	for _, m := range list {
		if m.Kind == FoldInLanes {
			for _, m.Tail = range []Tail{TailAcrossLanes, TailInFirstLane} {
				list = append(list, m)
			}
		}
	}
	return list
}
