// Package written is a program's graph as its text has it: before sugar and gradients are expanded, with lists as
// operands, and with no types. The course's test rules and budgets go by this graph, and the budgets bind even a program
// that is invalid.
package written

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Graph holds each distinct node once.
type Graph struct {
	edition    *edition.Edition
	nodes      []*node // operands before their users
	table      map[string]*node
	names      map[string]*node
	statements []statement
}

type node struct {
	id   int
	form edition.Form
	args []*node
}

type statement struct {
	name  syntax.Token
	node  *node
	hasOp bool
}

// Read returns the graph of decoded text, or false if the text has a parse error: a fault in its tokens, its grammar,
// a literal, an op's word, an attribute's key or a name. Package check says which.
func Read(e *edition.Edition, text string) (*Graph, bool) {
	g := &Graph{edition: e, table: map[string]*node{}, names: map[string]*node{}}
	for st, err := range syntax.Statements(e, text) {
		if err != nil || g.names[st.Name.Text] != nil {
			return nil, false
		}
		n := g.statement(st)
		if n == nil {
			return nil, false
		}
		g.names[st.Name.Text] = n
		g.statements = append(g.statements, statement{st.Name, n, st.Op.Text != ""})
	}
	return g, true
}

func (g *Graph) statement(st *syntax.Statement) *node {
	if st.Op.Text == "" {
		return g.atom(st.Operands[0])
	}
	form, known := g.edition.Forms[st.Op.Text]
	if !known {
		return nil
	}
	var fields edition.Fields
	for _, attribute := range st.Attributes {
		field, known := form.Key(attribute.Key.Text)
		if !known || fields[field] != "" {
			return nil
		}
		if fields[field] = attribute.Value.Text; field == edition.Slot || field == edition.Pop {
			fields[field] = "0" + strings.TrimLeft(fields[field], "0")
		}
	}
	if fields[edition.Pop] == "01" { // the default
		fields[edition.Pop] = ""
	}
	key := st.Op.Text + strings.Join(fields[:], " ")
	if form.Is(ir.Buffer) || form.Is(ir.Alloc) || form.Is(ir.Range) {
		key += st.Name.Text // each is a node of its own
	}
	return g.make(key, form, st.Operands)
}

func (g *Graph) atom(atom syntax.Atom) *node {
	switch {
	case atom.IsList:
		return g.statement(&syntax.Statement{Op: syntax.Token{Text: g.edition.Word(ir.Stack)}, Operands: atom.Items})
	case atom.IsReference():
		return g.names[atom.Text[1:]]
	}
	dtype, bits, err := atom.Literal(g.edition)
	if err != nil {
		return nil
	}
	return g.make(fmt.Sprint(dtype, bits), edition.Form{Op: ir.Const}, nil)
}

func (g *Graph) make(key string, form edition.Form, operands []syntax.Atom) *node {
	args, whole := make([]*node, len(operands)), []byte(key)
	for i, operand := range operands {
		if args[i] = g.atom(operand); args[i] == nil {
			return nil
		}
		whole = fmt.Appendf(whole, " %%%d", args[i].id)
	}
	if g.table[string(whole)] == nil {
		n := &node{len(g.nodes), form, args}
		g.nodes, g.table[string(whole)] = append(g.nodes, n), n
	}
	return g.table[string(whole)]
}

// beneath marks root and each node that it reaches, by ID. It enters the body of a call only if asked to.
func (g *Graph) beneath(root *node, bodies bool) []bool {
	reached := make([]bool, root.id+1, len(g.nodes))
	reached[root.id] = true
	for _, n := range slices.Backward(g.nodes[:root.id+1]) {
		for i, arg := range n.args {
			reached[arg.id] = reached[arg.id] || reached[n.id] && (bodies || i > 0 || !n.form.Is(ir.Call))
		}
	}
	return reached[:len(g.nodes)]
}

// Assert returns the name of the one assert of an outcome test, or else the test rule that the program breaks. The
// program must be valid.
func (g *Graph) Assert() (string, *ir.Error) {
	const rule = "a test has one assert, which is its last statement and needs all the others"
	asserts := slices.DeleteFunc(slices.Clone(g.statements), func(s statement) bool { return !s.hasOp || !s.node.form.Is(ir.Assert) })
	switch last := g.statements[len(g.statements)-1]; {
	case len(asserts) == 0:
		return "", ir.Errorf(last.name.Pos, "the test ends with no assert").WithHint(rule)
	case len(asserts) > 1:
		return "", ir.Errorf(asserts[1].name.Pos, "the test already has an assert, on line %d", asserts[0].name.Pos.Line).WithHint(rule)
	case last.node != asserts[0].node:
		return "", ir.Errorf(last.name.Pos, "the test goes on after its assert, on line %d", asserts[0].name.Pos.Line).WithHint(rule)
	}
	reached := g.beneath(asserts[0].node, true)
	for _, s := range slices.Backward(g.statements) {
		if !reached[s.node.id] {
			return "", ir.Errorf(s.name.Pos, "%%%s is not beneath the test's assert", syntax.Abridge(s.name.Text)).WithHint(rule)
		}
	}
	return asserts[0].name.Text, nil
}
