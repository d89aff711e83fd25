// Package plan decides which values of a listing live in temporaries.
//
// It walks from the stores back to the loads, and carries along each value's uses: which loop nest wants which
// element, and how often. At each value one function, decide, looks at those uses. A value that gets a temporary
// starts a nest of its own; any other passes its uses on to its operands, through its index transform.
package plan

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Plan is a way of choosing temporaries.
type Plan uint8

const (
	Auto Plan = iota
	Fused
	Materialized
)

// Reason says why a value is kept.
type Reason uint8

const (
	Inlined Reason = iota // it is not kept, but computed at each use
	Scalar
	Staged
	Overwritten
	RepeatedReduce
	NestedReduce
	Growth
	Deep
	WideStack
	Computed
	Cheaper
	Bulky
	Pinned
)

func (r Reason) String() string {
	return [...]string{
		Inlined:        "computed at each use",
		Scalar:         "a scalar, computed once",
		Staged:         "stage asks for it",
		Overwritten:    "its memory is overwritten before its last use",
		RepeatedReduce: "a reduce that would be folded more than once",
		NestedReduce:   "a reduce inside another fold is quicker in a loop of its own",
		Growth:         "fusing it would grow the code or the work exponentially",
		Deep:           "it ends a very long chain of fused ops",
		WideStack:      "choosing among its items at each use would cost more",
		Computed:       "every computed value is kept",
		Bulky:          "its nest would be too long to compile quickly",
		Cheaper:        "storing it costs less than recomputing it",
		Pinned:         "it was asked for",
	}[r]
}

// Choices is a listing, and the temporaries that a plan gives it.
type Choices struct {
	Listing *ir.Listing
	*Views
	// Kept lists the values that are computed once, where the listing has them.
	Kept map[*ir.Node]Reason
	// Options lists the values that could have gone the other way, in the listing's order. Only Auto has any.
	Options []Option

	users map[*ir.Node]int
}

// Piece is a value that fills part of a store or a temporary, from Offset on.
type Piece struct {
	Node   *ir.Node
	Offset int
	// Direct is set if nothing else needs the value, so that it is computed straight into its place.
	Direct bool
}

// Pieces takes apart what the store or kept value n writes: loops follow the shape beneath a reshape, and each item
// of a stack gets loops of its own.
func (p *Choices) Pieces(n *ir.Node) []Piece {
	var pieces []Piece
	var split func(Piece)
	split = func(piece Piece) {
		n := piece.Node
		reshapes := n.Op == ir.Reshape && len(n.Shape) > 0 && p.Kept[n] == Inlined
		if !reshapes && !(n.Op == ir.Stack && piece.Direct && !Constants(n)) {
			pieces = append(pieces, piece)
			return
		}
		for i, item := range n.Args {
			split(Piece{item, piece.Offset + i*item.Shape.Size(), piece.Direct && p.exclusive(item)})
		}
	}
	switch n.Op {
	case ir.Store:
		split(Piece{n.Args[1], 0, p.exclusive(n.Args[1])})
	case ir.Stage:
		split(Piece{n.Args[0], 0, p.exclusive(n.Args[0])})
	default:
		split(Piece{n, 0, true})
	}
	return pieces
}

func (p *Choices) exclusive(n *ir.Node) bool {
	return p.users[n] == 1 && len(n.Shape) > 0 && n.Op != ir.Stage && n.Op != ir.Load
}

// Constants reports whether the stack n is a table of literals.
func Constants(n *ir.Node) bool {
	return !slices.ContainsFunc(n.Args, func(item *ir.Node) bool { return item.Op != ir.Const })
}

// nest is the loops that compute one piece.
type nest struct {
	root  *ir.Node     // the store or kept value
	bulk  float64      // of the piece
	wrote *affine.Expr // for a store: the element written
}

// use is one place where a nest needs an element of a value.
type use struct {
	nest     *nest
	at       *Point
	count    float64 // evaluations in a whole run
	terms    float64 // in all the folds around it together
	depth    int     // ops between the nest and this use
	repeated bool    // one element may be asked for several times
	folded   bool    // inside a fold
	direct   bool
}

type planner struct {
	*Choices
	plan   Plan
	cache  Cache
	pins   Pins
	labels map[*ir.Node]string
	order  *timeline
	uses   map[*ir.Node][]use
	effort map[*ir.Node]effort
	bulk   map[*ir.Node]bulk // for tuned C only
	// reduced marks the values whose only purpose, through views, is to be one reduce's operand.
	reduced map[*ir.Node]bool
	// windows marks the stacks whose item a table of offsets can pick.
	windows map[*ir.Node]bool
}

// New plans a listing, for tuned C or for plain.
func New(listing *ir.Listing, plan Plan, cache Cache, tuned bool, pins Pins) *Choices {
	p := &planner{
		Choices: &Choices{Listing: listing, Views: newViews(), Kept: map[*ir.Node]Reason{}, users: map[*ir.Node]int{}},
		plan:    plan,
		cache:   cache,
		pins:    pins,
		uses:    map[*ir.Node][]use{},
		effort:  map[*ir.Node]effort{},
		bulk:    map[*ir.Node]bulk{},
		reduced: map[*ir.Node]bool{},
		windows: map[*ir.Node]bool{},
	}
	p.Space.Tuned = tuned
	p.order = newTimeline(listing.Root, p.Views)
	if plan == Auto {
		p.labels = labels(p.order.nodes)
	}
	for _, n := range p.order.nodes {
		for _, arg := range n.Args {
			p.users[arg]++
			if !p.order.sameBlock(arg, n) {
				p.users[arg]++ // an inner loop uses it many times
			}
		}
	}
	for _, n := range p.order.nodes {
		if n.Op == ir.Stack {
			p.windows[n] = shrinks(n) || plan == Auto && p.shiftedViews(n)
		}
		if p.effort[n] = p.estimate(n); tuned {
			p.bulk[n] = p.bulkOf(n)
		}
	}
	for _, n := range slices.Backward(p.order.nodes) {
		p.visit(n)
	}
	slices.Reverse(p.Options)
	return p.Choices
}

func (p *planner) visit(n *ir.Node) {
	uses := distinct(p.uses[n])
	delete(p.uses, n)
	if n.Op == ir.Reduce || n.Op.Moves() && p.reduced[n] {
		p.reduced[n.Args[0]] = p.users[n.Args[0]] == 1
	}
	if n.Op == ir.Store {
		p.startNests(n)
	} else if reason := p.decide(n, uses); reason != Inlined {
		p.Kept[n] = reason
		p.startNests(n)
	} else {
		for _, u := range uses {
			p.passOn(n, u)
		}
	}
}

// distinct merges the uses that one evaluation serves.
func distinct(uses []use) []use {
	if len(uses) < 2 {
		return uses
	}
	type site struct {
		nest *nest
		at   *Point
	}
	seen := map[site]int{}
	var merged []use
	for _, u := range uses {
		if i, ok := seen[site{u.nest, u.at}]; ok {
			merged[i].count = max(merged[i].count, u.count)
			merged[i].terms = max(merged[i].terms, u.terms)
			merged[i].depth = max(merged[i].depth, u.depth)
			merged[i].repeated = merged[i].repeated || u.repeated
		} else {
			seen[site{u.nest, u.at}] = len(merged)
			merged = append(merged, u)
		}
	}
	return merged
}

func (p *planner) startNests(root *ir.Node) {
	for _, piece := range p.Pieces(root) {
		n := piece.Node
		at, _ := p.Sweep("i", n.Shape)
		u := use{nest: &nest{root: root, bulk: p.bulk[n].total()}, at: at, count: float64(n.Shape.Size()) * p.order.runs(root), terms: 1, direct: piece.Direct}
		if root.Op == ir.Store {
			u.nest.wrote = p.Start(root.Args[0]).Add(p.Space.Flatten(at.Axes, n.Shape)).Plus(piece.Offset)
		}
		if n == root {
			p.passOn(n, u)
		} else {
			p.want(n, u)
		}
	}
}

func (p *planner) want(n *ir.Node, u use) {
	if n.Op != ir.Const && n.Op != ir.Range {
		p.uses[n] = append(p.uses[n], u)
	}
}

// passOn hands a use of n to the operands that it needs.
func (p *planner) passOn(n *ir.Node, u use) {
	u.direct = false
	u.depth++
	operands := n.Args
	switch {
	case n.Op == ir.Load, p.Arithmetic(n):
		return
	case n.Op == ir.Reduce:
		u.at, _ = p.Terms(n, u.at)
		terms := float64(n.Args[0].Shape[:n.Pop].Size())
		u.count, u.terms, u.folded = u.count*terms, u.terms*terms, true
	case n.Op == ir.Stack:
		first, last := Items(n, u.at)
		operands = n.Args[first : last+1]
		u.at = p.Source(n, u.at)
		u.repeated = u.repeated || first < last
	case n.Op.Moves():
		operands = n.Args[:1]
		u.at = p.Source(n, u.at)
		u.repeated = u.repeated || n.Shape.Size() > n.Args[0].Shape.Size()
	}
	for _, operand := range operands {
		p.want(operand, u)
	}
}
