package ir

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// Graph makes nodes and shares equal ones. It trusts its caller to pass operands of the right types. A Graph is not
// safe for concurrent use, but the nodes that it has returned never change.
type Graph struct {
	nodes []*Node
	table map[uint64]*Node // by Hash

	key      []byte // scratch space
	operands []uint64

	intervals IntervalRule

	name string // of the statement that new nodes are credited to
	pos  Pos

	allowance, steps int
}

// NewGraph returns an empty graph whose nodes get their intervals by a rule.
func NewGraph(intervals IntervalRule) *Graph {
	return &Graph{table: map[uint64]*Node{}, intervals: intervals, allowance: BaseNodes}
}

// Nodes lists every node by ID.
func (g *Graph) Nodes() []*Node { return g.nodes }

// At credits the nodes made from now on to a statement.
func (g *Graph) At(name string, pos Pos) { g.name, g.pos = name, pos }

// Allow raises the expansion limit, for nodes that the program's text accounts for.
func (g *Graph) Allow(nodes int) { g.allowance += nodes }

// Spend counts work that makes no node against the expansion limit.
func (g *Graph) Spend(steps int) { g.steps += steps }

// CheckExpansion returns an error at pos once the graph has outgrown the expansion limit.
func (g *Graph) CheckExpansion(pos Pos) *Error { return g.CheckGrowth(len(g.nodes), g.steps, pos) }

// CheckGrowth is CheckExpansion for the graph as it would be with that many nodes, after that many steps.
func (g *Graph) CheckGrowth(nodes, steps int, pos Pos) *Error {
	if nodes <= g.allowance && steps <= g.allowance*StepsPerNode {
		return nil
	}
	return Errorf(pos, "calls and gradients expand past the expansion limit, %d nodes for a program of this size", g.allowance)
}

// Make returns the node with this op, operands, type and attributes. Each buffer, alloc and range is a new node.
func (g *Graph) Make(n Node) *Node {
	g.steps++
	if n.Op == Buffer || n.Op == Alloc || n.Op == Range {
		return g.addUnshared(n)
	}
	g.operands = g.operands[:0]
	for _, arg := range n.Args {
		g.operands = append(g.operands, arg.Hash)
	}
	for n.Hash = g.HashWith(&n, g.operands); g.table[n.Hash] != nil; n.Hash++ {
		if known := g.table[n.Hash]; known.equals(&n) {
			return known
		}
	}
	node := g.add(n)
	g.table[n.Hash] = node
	return node
}

var hashSeed = maphash.MakeSeed()

// HashWith hashes a node as it would be with operands that have these hashes.
func (g *Graph) HashWith(n *Node, operands []uint64) uint64 {
	key := append(g.key[:0], byte(n.Op), byte(n.DType), byte(n.Fold), byte(n.Pop), byte(len(n.Shape)), byte(len(n.Ints)))
	key = binary.AppendUvarint(key, uint64(n.Bits)|uint64(n.Slot))
	for _, numbers := range [][]int{n.Shape, n.Ints} {
		for _, number := range numbers {
			key = binary.AppendUvarint(key, uint64(number))
		}
	}
	for _, operand := range operands {
		key = binary.LittleEndian.AppendUint64(key, operand)
	}
	g.key = key
	return maphash.Bytes(hashSeed, key)
}

func (n *Node) equals(m *Node) bool {
	return n.Op == m.Op && n.SameType(m) && n.Fold == m.Fold && n.Pop == m.Pop && n.Bits == m.Bits && n.Slot == m.Slot &&
		slices.Equal(n.Ints, m.Ints) && slices.Equal(n.Args, m.Args)
}

func (g *Graph) addUnshared(n Node) *Node {
	n.Hash = uint64(len(g.nodes))
	return g.add(n)
}

// Rebuild returns old, which may come from another graph, with other operands of the same types.
func (g *Graph) Rebuild(old *Node, args []*Node) *Node {
	g.At(old.Name, old.Pos)
	n := *old
	n.Args = args
	return g.Make(n)
}

// Pin is Rebuild for a load or store that has its place in a listing: the result is equal to no other node, and keeps
// the given open ranges whatever its operands are.
func (g *Graph) Pin(old *Node, args, open []*Node) *Node {
	g.At(old.Name, old.Pos)
	n := *old
	n.Args = args
	node := g.addUnshared(n)
	node.Open = open
	return node
}

var contentsOf = map[Op]Contents{Param: HasParam, Call: HasCall, Buffer: HasMemory, Alloc: HasMemory, Store: HasStore}

// add numbers a node and works out all that follows from its op and operands.
func (g *Graph) add(template Node) *Node {
	n := &template
	n.ID, n.Name, n.Pos = len(g.nodes), g.name, g.pos
	n.Open, n.Contents = nil, contentsOf[n.Op]
	for _, operand := range n.Operands() {
		n.Open = union(n.Open, operand.Open)
		n.Contents |= operand.Contents
	}
	switch n.Op {
	case Buffer, Alloc:
		n.Storage = n
	case View, After, Load, Store:
		n.Storage = n.Args[0].Storage
	case Range:
		n.Open = []*Node{n}
	case End:
		closed := n.Args[len(n.Args)-1]
		n.Open = slices.DeleteFunc(slices.Clone(n.Open), func(r *Node) bool { return r == closed })
	case Stack:
		n.Items = hullOf(n.Args)
	}
	if n.Interval = Full; n.Op.IsValue() && n.DType != F32 {
		n.Interval = g.intervals(n).fitted(n.DType)
	}
	g.nodes = append(g.nodes, n)
	return n
}

// union merges two sets that are sorted by ID, and shares one of them where it can.
func union(a, b []*Node) []*Node {
	if len(a) < len(b) {
		a, b = b, a
	}
	for _, n := range b {
		if i, found := slices.BinarySearchFunc(a, n, ByID); !found {
			a = slices.Insert(slices.Clip(a), i, n)
		}
	}
	return a
}

// ByID orders nodes so that operands come before their users.
func ByID(a, b *Node) int { return a.ID - b.ID }

// PostOrder lists the roots and all beneath them, each node once and after its operands, which it takes left to right.
// It enters no call's body, and leaves out a node that enter refuses along with what only that node reaches. A nil
// enter refuses none.
func PostOrder(roots []*Node, enter func(*Node) bool) []*Node {
	type frame struct {
		node *Node
		rest []*Node
	}
	var order []*Node
	seen := map[*Node]bool{}
	stack := []frame{{rest: roots}}
	for {
		top := &stack[len(stack)-1]
		switch {
		case len(top.rest) > 0:
			next := top.rest[0]
			top.rest = top.rest[1:]
			if !seen[next] && (enter == nil || enter(next)) {
				seen[next] = true
				stack = append(stack, frame{next, next.Operands()})
			}
		case top.node == nil:
			return order
		default:
			order = append(order, top.node)
			stack = stack[:len(stack)-1]
		}
	}
}
