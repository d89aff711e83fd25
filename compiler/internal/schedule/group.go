package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// group is what Fuse, Join and Strips know of the statements that they bring together.
type group struct {
	Touched map[*loops.Array]int // how often the statements use each array

	written map[*loops.Array]bool
	run     *run
}

func newGroup(r *run) group {
	return group{Touched: map[*loops.Array]int{}, written: map[*loops.Array]bool{}, run: r}
}

func (g *group) note(s loops.Stmt) {
	g.written[loops.Stores(s)[0].Array] = true
	for _, a := range loops.Arrays(s) {
		g.Touched[a]++
	}
}

// Passes reports whether a statement that follows the group's may run before them instead.
func (g *group) Passes(s loops.Stmt) bool {
	return len(loops.Blocks(s)) == 0 &&
		!slices.ContainsFunc(loops.Arrays(s), func(a *loops.Array) bool { return g.written[a] }) &&
		!slices.ContainsFunc(loops.Stores(s), func(store loops.Store) bool { return g.Touched[store.Array] > 0 })
}

// Owns reports whether an array is a temporary that nothing but the group needs.
func (g *group) Owns(a *loops.Array) bool {
	return g.written[a] && a.Home == loops.Unallocated && !a.Pinned && g.run.usesOf(a) <= g.Touched[a]
}

// gather calls take for the statements at some places, which start at 0. It returns the statements between them, which
// must run first.
func (g *group) gather(statements []loops.Stmt, places []int, take func(loops.Stmt) error) (passed []loops.Stmt, err error) {
	if !ascending(append(slices.Clip(places), len(statements))) {
		return nil, errors.New("the places must ascend, and be those of later statements of the same block")
	}
	for i, s := range statements[:last(places)+1] {
		if slices.Contains(places, i) {
			if err := take(s); err != nil {
				return nil, fmt.Errorf("statement %d: %w", i, err)
			}
		} else if passed = append(passed, s); !g.Passes(s) {
			return nil, fmt.Errorf("statement %d cannot move before the loop", i)
		}
	}
	return passed, nil
}

// Places returns those of the later statements that a schedule takes in, where 1 is the next.
func (schedule Schedule) Places() []int {
	if join, found := Find[Join](schedule); found {
		return join.With
	}
	if strips, found := Find[Strips](schedule); found {
		return strips.With
	}
	fuse, _ := Find[Fuse](schedule)
	return fuse.With
}
