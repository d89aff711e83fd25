// Package place decides which loop each node runs in, and in what order. It does not enter the body of a call.
//
// Every node that it sees lies beneath a root with no open range, so each way down to a node passes through the end of
// every range that is open in it. That makes the loops a tree, and the open ranges of a node a chain in that tree.
//
// Where ends hold what they list, a node can also lie in a loop whose range is not open in it: because the loop's end
// lists it, or because one of its operands lies there. Such a node is said to be drawn in.
package place

import (
	"iter"
	"maps"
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
	drawn    map[int]*Loop      // by the ID of a node that is drawn in, before any load sinks
	stores   map[*ir.Node]*ir.Node
	owners   map[*ir.Node]*Loop // by alloc: the thread loop to which it is private, or nil
}

// New lays out what lies beneath the roots, and checks that an order exists for it.
func New(roots []*ir.Node, endsHold bool) (*Layout, *ir.Error) {
	l := &Layout{
		top:      new(Loop),
		loops:    map[*ir.Node]*Loop{},
		accesses: map[*ir.Node]*Loop{},
		drawn:    map[int]*Loop{},
		stores:   map[*ir.Node]*ir.Node{},
		owners:   map[*ir.Node]*Loop{},
	}
	nodes := ir.PostOrder(roots, nil)
	for _, n := range slices.Backward(nodes) {
		if n.Op != ir.End {
			continue
		}
		if err := l.addLoop(n, endsHold); err != nil {
			return nil, err
		}
	}
	for _, n := range nodes {
		if err := l.followOperands(n); err != nil {
			return nil, err
		}
		if n.Op == ir.Store {
			l.stores[n.Version()] = n
		}
		if n.Op == ir.Store || n.Op == ir.Load {
			l.accesses[n] = l.beforeSinking(n)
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

// Accesses yields each load and store with the loop that it runs in.
func (l *Layout) Accesses() iter.Seq2[*ir.Node, *Loop] { return maps.All(l.accesses) }

// addLoop is called for each end after all the ends that lie around it.
func (l *Layout) addLoop(end *ir.Node, holds bool) *ir.Error {
	last := len(end.Args) - 1
	r, parent := end.Args[last], l.beforeSinking(end)
	if parent.depth == ir.MaxLoopDepth {
		return ir.Errorf(r.Pos, "loops nest deeper than the limit of %d", ir.MaxLoopDepth)
	}
	if outer := parent.Thread(); outer != nil && r.Axis == ir.AxisThread {
		return ir.Errorf(r.Pos, "the thread loop %%%s lies inside the thread loop %%%s", r.Name, outer.Range.Name).
			WithHint("keep axis=thread on one of them")
	}
	l.loops[r] = &Loop{Range: r, End: end, Parent: parent, depth: parent.depth + 1}
	if !holds {
		return nil
	}
	for _, effect := range end.Args[:last] {
		if err := l.drawIn(effect, l.loops[r]); err != nil {
			return err
		}
	}
	return nil
}

// drawIn makes n lie inside a loop, as well as inside those that it lies in already.
func (l *Layout) drawIn(n *ir.Node, loop *Loop) *ir.Error {
	switch own := l.beforeSinking(n); common(own, loop) {
	case loop:
	case own:
		l.drawn[n.ID] = loop
	default:
		return ir.Errorf(n.Pos, "%%%s would run inside both the loop over %%%s and the loop over %%%s, and neither lies inside the other", n.Name, own.Range.Name, loop.Range.Name).
			WithHint("what an end lists runs inside its loop, and so does all that uses it")
	}
	return nil
}

// followOperands draws n into the loops that its operands were drawn into. An end stays where it is.
func (l *Layout) followOperands(n *ir.Node) *ir.Error {
	if n.Op == ir.End {
		return nil
	}
	for _, operand := range n.Operands() {
		loop := l.drawn[operand.ID]
		switch {
		case loop == nil:
		case n.Op == ir.Range && common(loop, l.loops[n].Parent) != loop:
			return ir.Errorf(n.Pos, "the bound of %%%s is computed inside the loop over %%%s, which is not around its own", n.Name, loop.Range.Name).
				WithHint("what an end lists runs inside its loop, and so does all that uses it")
		default:
			if err := l.drawIn(n, loop); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Layout) beforeSinking(n *ir.Node) *Loop {
	if loop := l.drawn[n.ID]; loop != nil {
		return loop
	}
	return l.deepest(n.Open)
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
	return l.beforeSinking(n)
}

// sinkLoads moves a load down to its users if a loop on the way overwrites what it reads: that is an accumulator.
func (l *Layout) sinkLoads(nodes []*ir.Node) {
	users := map[*ir.Node]*Loop{} // by load: the deepest loop that holds all its users
	for _, n := range nodes {
		for _, load := range n.Operands() {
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
