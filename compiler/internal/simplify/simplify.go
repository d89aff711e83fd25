// Package simplify rewrites a listing without changing a bit of what it computes on any input on which it has no
// runtime error.
//
// It copies the listing into a new graph, item by item, and applies the table of rules to each value as it is copied.
// Loads, stores and loops keep their places. So does every value, because a rewrite that would change the ranges open
// in a node is refused; as is one that would widen its interval, on which a proof of bounds may rest.
package simplify

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

type simplifier struct {
	graph  *ir.Graph
	rules  []rule
	copies map[*ir.Node]*ir.Node
	listed map[*ir.Node]bool
	top    *ir.Block
	// drawnInto has the range of the loop around each old node that is drawn in.
	drawnInto map[*ir.Node]*ir.Node
	// keepsBoolCasts leaves a constant's cast from bool to f32 to the C compiler, as the frozen baseline does.
	keepsBoolCasts bool
}

// Listing returns the simplified listing and the graph that holds its nodes. Versions have done their work, so an
// after is replaced by its storage.
func Listing(listing *ir.Listing, intervals ir.IntervalRule) (*ir.Listing, *ir.Graph) {
	s := newSimplifier(rules, intervals)
	s.keepsBoolCasts = true
	return s.listing(listing), s.graph
}

// Value returns the simplified form of a value that has no call or memory beneath it.
func Value(n *ir.Node, intervals ir.IntervalRule) *ir.Node {
	return newSimplifier(rules, intervals).value(n)
}

func newSimplifier(rules []rule, intervals ir.IntervalRule) *simplifier {
	return &simplifier{
		graph: ir.NewGraph(intervals), rules: rules, top: new(ir.Block),
		copies: map[*ir.Node]*ir.Node{}, listed: map[*ir.Node]bool{}, drawnInto: map[*ir.Node]*ir.Node{},
	}
}

func (s *simplifier) value(root *ir.Node) *ir.Node {
	for _, n := range ir.PostOrder([]*ir.Node{root}, nil) {
		s.copy(n)
	}
	return s.copies[root]
}

func (s *simplifier) listing(old *ir.Listing) *ir.Listing {
	result := &ir.Listing{Buffers: s.copyAll(old.Buffers), Root: s.block(s.top, old.Root)}
	prune(result.Root, map[*ir.Node]bool{})
	return result
}

func (s *simplifier) copyAll(nodes []*ir.Node) []*ir.Node {
	copies := make([]*ir.Node, len(nodes))
	for i, n := range nodes {
		copies[i] = s.copy(n)
	}
	return copies
}

// copy returns the new form of a node whose listed operands are copied already.
func (s *simplifier) copy(old *ir.Node) *ir.Node {
	if old.Op == ir.After {
		old = old.Storage
	}
	if n := s.copies[old]; n != nil {
		return n
	}
	if old.Op == ir.View && old.Args[0].Op == ir.View && s.copies[old.Args[0]] == nil {
		// Outermost first, so that a long chain of views does not recurse.
		uncopied := func(n *ir.Node) bool { return n.Op == ir.View && s.copies[n] == nil }
		s.copyAll(ir.PostOrder(old.Args[:1], uncopied))
	}
	var n *ir.Node
	if args := s.copyAll(old.Args); old.Op == ir.Load || old.Op == ir.Store {
		open := s.copyAll(old.Open)
		if r := s.drawnInto[old]; r != nil {
			open = append(open, r) // so that no rewrite takes one of its users for a value from outside the loop
		}
		slices.SortFunc(open, ir.ByID)
		n = s.graph.Pin(old, args, slices.Compact(open))
	} else {
		n = s.rewrite(s.graph.Rebuild(old, args))
	}
	s.copies[old] = n
	return n
}

// rewrite applies rules to n, whose operands are simplified, until none applies.
func (s *simplifier) rewrite(n *ir.Node) *ir.Node {
	if s.keepsBoolCasts && n.Op == ir.Cast && n.DType == ir.F32 && n.Args[0].DType == ir.Bool {
		return n
	}
	for _, r := range s.rules {
		if !r.matches(n.Op) {
			continue
		}
		if result := r.rewrite(s.graph, n); result != nil && result != n && slices.Equal(result.Open, n.Open) && result.Interval.Within(n.Interval) {
			return s.rewrite(result)
		}
	}
	return n
}

// block fills b with the copy of old, and returns it.
func (s *simplifier) block(b, old *ir.Block) *ir.Block {
	if old.Range != nil {
		b.Range = s.copy(old.Range)
	}
	b.Allocs = s.copyAll(old.Allocs)
	for _, item := range old.Items {
		if item.Loop != nil {
			inner := s.block(new(ir.Block), item.Loop)
			b.Items = append(b.Items, ir.Item{Loop: inner})
			continue
		}
		if item.DrawnIn {
			s.drawnInto[item.Node] = b.Range
		}
		s.list(b, s.copy(item.Node))
	}
	return b
}

// list adds n to the block unless it has its place already, after any operands that a rule made for it.
func (s *simplifier) list(b *ir.Block, n *ir.Node) {
	if !n.Op.Listed() || s.listed[n] {
		return
	}
	s.listed[n] = true
	for _, operand := range n.Args {
		s.list(b, operand)
	}
	if len(n.Open) == 0 && n.Op != ir.Load {
		b = s.top // a constant that a rule made inside a loop may get users outside it
	}
	b.Items = append(b.Items, ir.Item{Node: n})
}

// prune drops the values that the rewrites left with no user. A stage stays, since the program asked for its temporary.
func prune(b *ir.Block, used map[*ir.Node]bool) {
	var kept []ir.Item
	for _, item := range slices.Backward(b.Items) {
		switch n := item.Node; {
		case n == nil:
			prune(item.Loop, used)
			used[item.Loop.Range.Args[0]] = true
		case used[n] || n.Op == ir.Store || n.Op == ir.Stage:
			for _, operand := range n.Args {
				for ; operand.Op == ir.View; operand = operand.Args[0] {
					used[operand.Args[1]] = true
				}
				used[operand] = true
			}
		default:
			continue
		}
		kept = append(kept, item)
	}
	slices.Reverse(kept)
	b.Items = kept
}
