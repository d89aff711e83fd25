// Package place decides which loop each node runs in, and in what order. It works on graphs whose calls are inlined.
//
// Every node that it sees lies beneath a root with no open range, so each way down to a node passes through the end of
// every range that is open in it. That makes the loops a tree, and the open ranges of a node a chain in that tree.
package place

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Loop is a hand-written loop, or the top level.
type Loop struct {
	Range, End *ir.Node // nil at the top level
	Parent     *Loop
	depth      int
}

// Thread returns the thread loop that l is or lies in, or nil.
func (l *Loop) Thread() *Loop {
	for ; l.Range != nil; l = l.Parent {
		if l.Range.Axis == ir.AxisThread {
			return l
		}
	}
	return nil
}

// ancestor returns the loop at the given depth on the way from the top level down to l.
func (l *Loop) ancestor(depth int) *Loop {
	for l.depth > depth {
		l = l.Parent
	}
	return l
}

// common returns the deepest loop that holds both a and b.
func common(a, b *Loop) *Loop {
	a, b = a.ancestor(b.depth), b.ancestor(a.depth)
	for a != b {
		a, b = a.Parent, b.Parent
	}
	return a
}

// Layout holds the place of every node of a program. Any part of the program is listed by the layout of the whole.
type Layout struct {
	top      *Loop
	loops    map[*ir.Node]*Loop // by range
	accesses map[*ir.Node]*Loop // by load or store
	stores   map[*ir.Node]*ir.Node
	owners   map[*ir.Node]*Loop // by alloc: the thread loop to which it is private, or nil
}

// New lays out what lies beneath the roots, and checks that an order exists for it.
func New(roots []*ir.Node) (*Layout, *ir.Error) {
	l := &Layout{
		top:      new(Loop),
		loops:    map[*ir.Node]*Loop{},
		accesses: map[*ir.Node]*Loop{},
		stores:   map[*ir.Node]*ir.Node{},
		owners:   map[*ir.Node]*Loop{},
	}
	nodes := ir.PostOrder(roots, nil)
	for _, n := range slices.Backward(nodes) {
		switch n.Op {
		case ir.End:
			if err := l.addLoop(n); err != nil {
				return nil, err
			}
		case ir.Store:
			l.stores[n.Version()] = n
			fallthrough
		case ir.Load:
			l.accesses[n] = l.deepest(n.Open)
		}
	}
	l.sinkLoads(nodes)
	l.findPrivateAllocs()
	_, err := l.order(roots, nodes)
	return l, err
}

// Access returns the loop that a load or store runs in, or nil if it lies beneath no root.
func (l *Layout) Access(n *ir.Node) *Loop { return l.accesses[n] }

// Private reports whether storage is an alloc that each iteration of a thread loop has to itself.
func (l *Layout) Private(storage *ir.Node) bool { return l.owners[storage] != nil }

func (l *Layout) addLoop(end *ir.Node) *ir.Error {
	r, parent := end.Args[len(end.Args)-1], l.deepest(end.Open)
	if parent.depth == ir.MaxLoopDepth {
		return ir.Errorf(r.Pos, "loops nest deeper than the limit of %d", ir.MaxLoopDepth)
	}
	if outer := parent.Thread(); outer != nil && r.Axis == ir.AxisThread {
		return ir.Errorf(r.Pos, "the thread loop %%%s lies inside the thread loop %%%s", r.Name, outer.Range.Name).
			WithHint("keep axis=thread on one of them")
	}
	l.loops[r] = &Loop{Range: r, End: end, Parent: parent, depth: parent.depth + 1}
	return nil
}

func (l *Layout) deepest(ranges []*ir.Node) *Loop {
	deepest := l.top
	for _, r := range ranges {
		if loop := l.loops[r]; loop.depth > deepest.depth {
			deepest = loop
		}
	}
	return deepest
}

// of returns the loop that a node runs in. An end stands for its whole loop, and so runs in the parent.
func (l *Layout) of(n *ir.Node) *Loop {
	if n.Op == ir.Load {
		return l.accesses[n]
	}
	return l.deepest(n.Open)
}

// sinkLoads moves a load down to its users if a loop on the way overwrites what it reads: that is an accumulator.
func (l *Layout) sinkLoads(nodes []*ir.Node) {
	users := map[*ir.Node]*Loop{} // by load: the deepest loop that holds all its users
	for _, n := range nodes {
		for _, load := range n.Args {
			if load.Op != ir.Load {
				continue
			}
			loop := l.of(n)
			if n.Op == ir.Range {
				loop = l.top // a bound is read before its loop starts
			}
			if others := users[load]; others != nil {
				loop = common(loop, others)
			}
			users[load] = loop
		}
	}
	for load, target := range users {
		own, store := l.accesses[load], l.stores[load.Version()]
		if store != nil && common(target, l.accesses[store]).depth > own.depth {
			l.accesses[load] = target
		}
	}
}

func (l *Layout) findPrivateAllocs() {
	for access, loop := range l.accesses {
		if access.Storage.Op != ir.Alloc {
			continue
		}
		thread := loop.Thread()
		if owner, seen := l.owners[access.Storage]; seen && owner != thread {
			thread = nil
		}
		l.owners[access.Storage] = thread
	}
}
