package compiler

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/mistake"
)

// Mistake is a way in which compilers are known to depart from the language, and which the interpreter can copy. The
// zero Mistake is none. The numbers are not stable: get the values from [Mistakes].
type Mistake uint8

// Mistakes lists every Mistake, the likelier and more specific first. Some share a description: they are different
// ways to make one mistake, such as the two orders of operands in a max written with ?:.
func Mistakes() []Mistake {
	list := make([]Mistake, len(mistake.Catalogue)-1)
	for i := range list {
		list[i] = Mistake(i + 1)
	}
	return list
}

// Mistakes lists those of [Mistakes] that concern an op of the program. No other can change its outputs.
func (p *Program) Mistakes() []Mistake {
	return slices.DeleteFunc(Mistakes(), func(m Mistake) bool { return !mistake.Catalogue[m].Affects(p.outputs()) })
}

// String describes the mistake in a phrase, such as "a fold from zero".
func (m Mistake) String() string {
	if int(m) >= len(mistake.Catalogue) {
		return fmt.Sprintf("Mistake(%d)", uint8(m))
	}
	return mistake.Catalogue[m].Description
}

// Advice says what the language asks for instead.
func (m Mistake) Advice() string {
	if int(m) >= len(mistake.Catalogue) {
		return ""
	}
	return mistake.Catalogue[m].Advice
}

// Idiomatic reports whether the mistake is to write an op as one usually would in C, such as with libm or with /. A
// kernel often makes several of those at once.
func (m Mistake) Idiomatic() bool {
	return int(m) < len(mistake.Catalogue) && mistake.Catalogue[m].Idiomatic()
}
