package affine

import (
	"cmp"
	"slices"
)

// VarSet is an immutable set of variables, ordered by ID.
type VarSet []*Var

func byID(a, b *Var) int { return cmp.Compare(a.ID, b.ID) }

// Has reports whether v is in the set.
func (s VarSet) Has(v *Var) bool {
	_, found := slices.BinarySearchFunc(s, v, byID)
	return found
}

// HasAny reports whether any of vars is in the set.
func (s VarSet) HasAny(vars ...*Var) bool { return slices.ContainsFunc(vars, s.Has) }

// Union returns the variables of both sets.
func (s VarSet) Union(other VarSet) VarSet {
	if len(other) > len(s) {
		s, other = other, s
	}
	if !slices.ContainsFunc(other, func(v *Var) bool { return !s.Has(v) }) {
		return s
	}
	all := slices.Concat(s, other)
	slices.SortFunc(all, byID)
	return slices.Compact(all)
}

// Without returns the set less vars.
func (s VarSet) Without(vars ...*Var) VarSet {
	return slices.DeleteFunc(slices.Clone(s), func(v *Var) bool { return slices.Contains(vars, v) })
}

// Volume is the number of points that the counters span together.
func Volume(counters []*Var) int {
	volume := 1
	for _, v := range counters {
		volume *= v.Extent()
	}
	return volume
}
