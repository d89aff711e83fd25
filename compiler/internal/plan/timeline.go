package plan

import (
	"sort"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// assumedTrips stands in for the count of a loop whose bound is only known at run time.
const assumedTrips = 1024

// timeline numbers the nodes of a listing in the order of its text.
type timeline struct {
	nodes  []*ir.Node
	turns  map[*ir.Node]turn
	stores map[*ir.Node][]*ir.Node // by storage, in order
}

type turn struct {
	time  int
	block *span
}

type span struct {
	parent *span
	end    int     // the time of its last node
	runs   float64 // in a whole run
}

func newTimeline(root *ir.Block, views *Views) *timeline {
	t := &timeline{turns: map[*ir.Node]turn{}, stores: map[*ir.Node][]*ir.Node{}}
	t.add(root, &span{runs: 1}, views)
	return t
}

func (t *timeline) add(block *ir.Block, within *span, views *Views) {
	for _, item := range block.Items {
		if loop := item.Loop; loop != nil {
			views.Offset(loop.Range)
			bound := views.Offset(loop.Range.Args[0])
			trips := max(bound.Hi, 1)
			if !bound.IsConst() {
				trips = min(trips, assumedTrips)
			}
			t.add(loop, &span{parent: within, runs: within.runs * float64(trips)}, views)
			continue
		}
		n := item.Node
		views.declare(n)
		t.turns[n] = turn{len(t.nodes), within}
		t.nodes = append(t.nodes, n)
		if n.Op == ir.Store {
			t.stores[n.Storage] = append(t.stores[n.Storage], n)
		}
	}
	within.end = len(t.nodes) - 1
}

func (t *timeline) runs(n *ir.Node) float64 { return t.turns[n].block.runs }

func (t *timeline) sameBlock(a, b *ir.Node) bool { return t.turns[a].block == t.turns[b].block }

// storesBetween lists the stores to a load's storage that may run after it and no later than user. If user is in an
// inner loop, all of that loop may.
func (t *timeline) storesBetween(load, user *ir.Node) []*ir.Node {
	from, until := t.turns[load], t.turns[user].time
	for block := t.turns[user].block; block != from.block; block = block.parent {
		until = block.end
	}
	stores := t.stores[load.Storage]
	after := func(time int) int {
		return sort.Search(len(stores), func(i int) bool { return t.turns[stores[i]].time > time })
	}
	return stores[after(from.time):after(until)]
}
