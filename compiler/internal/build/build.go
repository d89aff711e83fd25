// Package build is the typed builder beneath the parsers. It takes a statement whose spelling has been read, checks it
// by the rules of an edition, and makes its node.
package build

import (
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Operand is a node, and how and where a statement names it.
type Operand struct {
	Node    *ir.Node
	Text    string
	Pos     ir.Pos
	InPlace bool // a literal, and not a name for one
}

// Statement is a statement that fits its form.
type Statement struct {
	edition.Form
	Word     string // for the op
	Pos      ir.Pos
	Operands []Operand

	// At has the place of each field that is given.
	At      [edition.FieldCount]ir.Pos
	Size    int
	Slot    int64
	DType   ir.DType
	Numbers []int // a shape, an order or pads
	Limits  []Operand
	Fold    ir.Op
	Pop     int
	Axis    ir.Axis
}

// Given reports whether the statement has a field.
func (s *Statement) Given(field edition.Field) bool { return s.At[field] != ir.Pos{} }

// Builder adds statements to a graph.
type Builder struct {
	Stores map[*ir.Node]*ir.Node // by the version stored into
	Ends   map[*ir.Node]*ir.Node // by range

	edition    *edition.Edition
	graph      *ir.Graph
	slots      map[int64]*ir.Node
	landings   map[*ir.Node]landings // by end
	outputs    map[*ir.Node]*ir.Node // the after with no open range, by the version that it is built on
	bodyParams map[*ir.Node][]*ir.Node
}

// New returns a builder for a graph that has the edition's intervals.
func New(e *edition.Edition, graph *ir.Graph) *Builder {
	return &Builder{
		Stores: map[*ir.Node]*ir.Node{}, Ends: map[*ir.Node]*ir.Node{},
		edition: e, graph: graph, slots: map[int64]*ir.Node{},
		landings: map[*ir.Node]landings{}, outputs: map[*ir.Node]*ir.Node{}, bodyParams: map[*ir.Node][]*ir.Node{},
	}
}

// statement is one call of Add. A method that finds a fault does not return.
type statement struct {
	*Statement
	*Builder
}

// rules has the ops that take more checking than their records ask for.
var rules = map[ir.Op]func(*statement) *ir.Node{
	ir.Const:   (*statement).constant,
	ir.Where:   (*statement).where,
	ir.Cast:    (*statement).cast,
	ir.Bitcast: (*statement).bitcast,
	ir.Assert:  (*statement).assert,

	ir.Stack:   (*statement).stack,
	ir.Index:   (*statement).index,
	ir.Reshape: (*statement).reshape,
	ir.Permute: (*statement).permute,
	ir.Expand:  (*statement).expand,
	ir.Pad:     (*statement).pad,
	ir.Shrink:  (*statement).shrink,
	ir.Reduce:  (*statement).reduce,
	ir.Stage:   (*statement).stage,

	ir.Param: (*statement).param,
	ir.Call:  (*statement).call,

	ir.Buffer: (*statement).buffer,
	ir.Alloc:  (*statement).alloc,
	ir.Load:   (*statement).load,
	ir.Store:  (*statement).store,
	ir.After:  (*statement).after,
	ir.Range:  (*statement).loopRange,
	ir.End:    (*statement).end,
}

// Add returns the node of a statement, or says why it has none.
func (b *Builder) Add(st *Statement) (n *ir.Node, err *ir.Error) {
	defer ir.Catch(&err)
	s := &statement{st, b}
	switch rule := rules[st.Op]; {
	case st.Sugar != 0:
		return s.sugar(), nil
	case rule != nil:
		return rule(s), nil
	}
	return b.graph.Op(st.Op, s.elementwise(0)...), nil
}
