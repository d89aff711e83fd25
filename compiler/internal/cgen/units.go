package cgen

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/cgen/helpers"
)

// A weight is the bytes of a definition's C, with its inline helpers. GCC takes about 10 ms for a thousand, and 25 ms to
// start.
const (
	minSplitWeight = 5000  // under this, a second compiler saves less than linking costs
	maxUnitWeight  = 30000 // over this, an edit would rebuild too much
)

// unitLinkage lets the units of one object call each other's functions.
const unitLinkage = "#define UIR_LINKAGE __attribute__((visibility(\"hidden\")))\n"

// units divides the functions among translation units. The kernel is in the last. A large helper has a unit to itself,
// which is the same for every program.
func (f *file) units() []string {
	var units, used []string
	var functions []*definition
	for i, d := range f.definitions {
		if used = append(used, d.helpers...); d.prototype != "" || i == len(f.definitions)-1 {
			functions = append(functions, d)
		}
	}
	for _, code := range helpers.Apart(used) {
		units = append(units, unitLinkage+helpers.Prelude+code)
	}
	for _, part := range divide(functions, max(f.threads, 2)-len(units)) {
		units = append(units, unit(part))
	}
	return units
}

func (d *definition) weight() int {
	weight := len(d.text)
	for _, name := range d.helpers {
		weight += helpers.InlineBytes(name)
	}
	return weight
}

// divide halves a list of functions until there is work for that many compilers, and no part is too heavy. Of the places
// near the middle it takes the one with the least hash, so that an edit seldom moves a boundary.
func divide(functions []*definition, compilers int) [][]*definition {
	before := make([]int, len(functions)+1)
	for i, d := range functions {
		before[i+1] = before[i] + d.weight()
	}
	total := before[len(functions)]
	if len(functions) == 1 || total <= maxUnitWeight && (compilers < 2 || total < minSplitWeight) {
		return [][]*definition{functions}
	}
	imbalance := func(place int) int { return max(2*before[place]-total, total-2*before[place], total/10) }
	hash := func(place int) []byte {
		sum := sha256.Sum256([]byte(functions[place].name))
		return sum[:]
	}
	best := 1
	for place := 2; place < len(functions); place++ {
		if cmp.Or(cmp.Compare(imbalance(place), imbalance(best)), slices.Compare(hash(place), hash(best))) < 0 {
			best = place
		}
	}
	if total <= maxUnitWeight && min(before[best], total-before[best]) < minSplitWeight/2 {
		return [][]*definition{functions}
	}
	return append(divide(functions[:best], compilers/2), divide(functions[best:], compilers-compilers/2)...)
}

// unit prints functions, with all that they need.
func unit(functions []*definition) string {
	var used []string
	var code strings.Builder
	declared := map[*definition]bool{}
	for _, d := range functions {
		used, declared[d] = append(used, d.helpers...), true
		for _, other := range d.definitions {
			switch {
			case declared[other]:
			case other.prototype == "":
				code.WriteString(other.text)
			default:
				code.WriteString(other.prototype + ";\n")
			}
			declared[other] = true
		}
		code.WriteString(d.text)
	}
	return unitLinkage + helpers.Prelude + helpers.LinkUnit(used) + code.String()
}
