package share

import (
	"encoding/binary"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// maxSunk bounds the scalar definitions that move into one group.
const maxSunk = 16

// group is statements that stay together, and become one call.
type group struct {
	kind groupKind
	body []loops.Stmt
}

type groupKind uint8

const (
	scalarGroup groupKind = iota // straight-line code
	loopGroup
	declaration // it stays with the caller, who owns the array
)

func hasLoops(s loops.Stmt) bool {
	_, loop := s.(loops.For)
	return loop || len(slices.Concat(loops.Counters(s)...)) > 0
}

// groupsOf cuts a block into groups, in an order in which they may run.
func (s *sharer) groupsOf(body []loops.Stmt) []*group {
	var groups []*group
	for _, g := range sinkDefinitions(s.fusedGroups(body)) {
		if n := len(groups); n > 0 && g.kind == scalarGroup && groups[n-1].kind == scalarGroup {
			groups[n-1].body = append(groups[n-1].body, g.body...)
		} else {
			groups = append(groups, g)
		}
	}
	return groups
}

// fusedGroups makes a group of each statement, or of nests that will be fused. What stands between those runs first.
func (s *sharer) fusedGroups(body []loops.Stmt) []*group {
	var groups []*group
	fused := s.fusedIn(body)
	for total := len(body); len(body) > 0; {
		g, next := &group{body: []loops.Stmt{body[0]}}, 1
		if _, declares := body[0].(loops.Declare); declares {
			g.kind = declaration
		} else if hasLoops(body[0]) {
			g.kind = loopGroup
			var passed []loops.Stmt
			for _, place := range fused(total - len(body)) {
				passed, g.body, next = append(passed, body[next:place]...), append(g.body, body[place]), place+1
			}
			groups = append(groups, s.fusedGroups(passed)...)
		}
		groups, body = append(groups, g), body[next:]
	}
	return groups
}

// fusedIn returns the function that asks the tuner what the statement at a place will be fused with. The search is slow,
// so in a long block it is done once for each way that the statements ahead can look. An answer says only which
// statements may pass which, and that follows from their arrays.
func (s *sharer) fusedIn(body []loops.Stmt) func(place int) []int {
	reach := s.tuner.Reach()
	search := func(place int) []int { return s.tuner.Fused(s.Builder, s.uses, body[place:]) }
	if len(body) <= 2*reach {
		return search
	}
	kinds, arrays := make([]int, len(body)), make([][]*loops.Array, len(body))
	keys, answers := loops.Numbering[string]{}, map[string][]int{}
	for i := range body {
		kinds[i], arrays[i] = keys.Of(s.shapes.of(body[i:i+1], s.uses).key), loops.Arrays(body[i])
	}
	return func(place int) []int {
		var ahead []byte
		numbers := loops.Numbering[*loops.Array]{}
		for i := place; i < min(place+reach, len(body)); i++ {
			ahead = binary.AppendUvarint(ahead, uint64(kinds[i]))
			for _, a := range arrays[i] {
				ahead = binary.AppendUvarint(binary.AppendUvarint(ahead, uint64(numbers.Of(a))), uint64(s.uses[a]))
			}
			ahead = append(ahead, 0)
		}
		places, known := answers[string(ahead)]
		if !known {
			places = search(place)
			answers[string(ahead)] = places
		}
		return places
	}
}

// sinkDefinitions moves each scalar definition that only one loop needs down into that loop's group, unless something
// between them writes what it reads. The index of a gathered row then costs no call of its own.
func sinkDefinitions(groups []*group) []*group {
	const several = -1
	user := map[scalar]int{}            // the place of the group that needs it
	nextWrite := map[*loops.Array]int{} // the place of the nearest later group that writes it
	sunk := make([]int, len(groups))
	for place, g := range slices.Backward(groups) {
		home, body := place, g.body
		if defined, ok := definedBy(body[0]); ok && g.kind == scalarGroup {
			to := user[defined]
			overwritten := func(a *loops.Array) bool { return nextWrite[a] != 0 && nextWrite[a] < to }
			if to > place && groups[to].kind == loopGroup && sunk[to] < maxSunk && !slices.ContainsFunc(loops.Arrays(body[0]), overwritten) {
				groups[to].body, groups[place], home = slices.Concat(body, groups[to].body), nil, to
				sunk[to]++
			}
		}
		for _, needed := range freeScalars(body) {
			if other, used := user[needed]; used && other != home {
				user[needed] = several
			} else {
				user[needed] = home
			}
		}
		loops.EachStmt(body, func(s loops.Stmt) {
			for _, store := range loops.Stores(s) {
				nextWrite[store.Array] = place
			}
		})
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return g == nil })
}
