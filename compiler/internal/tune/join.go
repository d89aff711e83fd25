package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// maxJoinedWeight bounds the code of a joined nest, whose values all wait in registers for its stores.
const maxJoinedWeight = 4 * tileWeight

// longestJoin returns the places of the nests that are worth joining with the first of some statements, or nil.
func (p *proposal) longestJoin(statements []loops.Stmt) (places []int) {
	j := p.site.Joint()
	for i, s := range statements {
		related := i == 0 || slices.ContainsFunc(loops.Find(loops.Load, loops.Values(s)...), func(load *loops.Expr) bool {
			return j.Touched[load.Array] > 0 && len(load.Vars) > 0
		})
		if related {
			if nest, err := j.With(s); err == nil && p.worthJoining(nest) {
				j.Add(s, nest)
				places = append(places, i)
				continue
			}
		}
		if i == 0 || !j.Passes(s) {
			break
		}
	}
	if len(places) < 2 {
		return nil
	}
	return places
}

// worthJoining reports whether a joined nest is a plain sweep over long rows, which suits each of its stores as well as
// any schedule of its own would.
func (p *proposal) worthJoining(nest loops.Nest) bool {
	lane, value := last(nest.Vars), schedule.ValueOf(nest)
	arrays := loops.StoredArrays(nest)
	for _, e := range loops.Nodes(value) {
		// Nests of one loop that each read a column can share the transposes of neighbouring ones.
		if e.Index != nil && accessOf(e.Index, lane) > adjacent && (len(nest.Vars) > 1 || strideAlong(e.Index, lane) == 0) {
			return false
		}
		if e.Array != nil && !slices.Contains(arrays, e.Array) {
			arrays = append(arrays, e.Array)
		}
	}
	apart := func(store loops.Store) bool { return store.Array.Pinned || !schedule.UnitAlong(store.Index, lane) }
	return lane.Extent() >= 2*p.Lanes && !slices.ContainsFunc(nest.Stores, apart) &&
		len(arrays) <= p.MaxStreams/2 && schedule.Weight(value) <= maxJoinedWeight
}
