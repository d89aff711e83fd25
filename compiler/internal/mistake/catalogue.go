package mistake

import (
	"fmt"
	"slices"
)

// Known is a mistake with the words that a report has for it.
type Known struct {
	Mistake
	Description string // a phrase, such as "a fold from zero"
	Advice      string // what the language asks for instead
}

// Idiomatic reports whether the mistake is to write an op as one usually would in C.
func (k Mistake) Idiomatic() bool {
	return slices.Contains([]Kind{Libm, Divide, DivideByCount, SumFromBias, TruncatedDiv, TruncatedMod, FlooredDiv, FlooredMod}, k.Kind)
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
	add(FoldFromZero, 4, 0, "a fold from zero", "a reduce starts from its first element")
	list[len(list)-2].Description += " in the sums"
	list[len(list)-1].Description += " in the maxima"
	add(MaxFromFinite, len(finiteStarts), 0, "a max that starts from a finite number", "start from the first element, or from -INFINITY")
	for _, function := range libmFunctions {
		advice := "the language's " + function.name + " is a fixed sequence of f32 steps, whose last bits differ from libm's. " +
			"`uirjit render` prints it as C, and docs/language.md spells it out under Math"
		for variant := range 2 {
			list = append(list, Known{Mistake{Kind: Libm, Variant: variant, Function: function.name}, fmt.Sprintf("libm's %sf or %[1]s", function.name), advice})
		}
	}
	add(Divide, 1, 0, "a / b in place of a * (1 / b)", "fdiv, like any mul by a recip, rounds twice: write a * (1.0f / b)")
	add(DivideByCount, 1, 0, "a division by n in place of a mul by 1/n", "multiply by the literal that the program gives")
	add(SumFromBias, 1, 0, "a sum that starts from the bias", "finish the reduce, from its first element, and only then add to it")
	add(TruncatedDiv, 2, 0, "C's / in place of div", "in the second edition div rounds down, so -7 by 2 is -4; by 0 it gives -1, and INT_MIN by -1 wraps")
	add(TruncatedMod, 2, 0, "C's % in place of mod", "in the second edition mod has the sign of the divisor, so -7 by 2 is 1; by 0 it gives the dividend")
	add(UnmaskedShl, 2, 0, "C's << in place of shl", "in the second edition shl takes the low five bits of any count: write (int32_t)((uint32_t)a << (b & 31))")
	add(UnsaturatedCast, 2, 0, "C's cast in place of cast", "in the second edition a cast to i32 gives 0 for NaN, and the nearest i32 for a float out of range")
	add(FlooredDiv, 1, 0, "a div that rounds down", "in the first edition div rounds toward zero, as C's / does and >> does not")
	add(FlooredMod, 1, 0, "a mod that rounds down", "in the first edition mod has the sign of the dividend, as C's % does and & does not")
	add(MaxSignedZero, 2, 0, "a max that mishandles signed zero", "max(-0.0, 0.0) is +0.0 in both orders")
	add(MaxSkipsNaN, 3, 0, "a max that skips NaN", "max is NaN if either operand is")
	add(Contract, 2, 0, "a contracted multiply-add", "round after the multiply and again after the add: no fmaf, and -ffp-contract=off")
	add(FoldFromRight, 1, 0, "a fold from the right", inOrder)
	add(FoldPairwise, 3, 0, "a pairwise fold", inOrder)
	for _, lanes := range []int{2, 4, 8, 16, 32} {
		add(FoldInLanes, min(3, lanes-1), lanes, fmt.Sprintf("a fold in lanes (%d of them)", lanes), inOrder)
	}
	add(ReshapeForPermute, 1, 0, "a reshape in place of a permute", "a permute changes which axis is which; a reshape keeps the order of the elements")
	add(InversePermute, 3, 0, "an inverse permutation", "axis k of a permute is axis order[k] of its operand, so the operand's index has i[k] at position order[k]")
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
