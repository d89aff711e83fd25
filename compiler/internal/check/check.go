// Package check turns statements into a valid graph, or says why they are not one. It judges the graph as written,
// dead statements included. It reads each statement by its edition's form and hands it to package build, and then
// checks the rules that span the program.
package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/build"
	"github.com/uirjit/uirjit/compiler/internal/derive"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// maxErrors is how many faulty statements are reported before the rest of the file is left unread.
const maxErrors = 10

// Errors is what makes a program invalid, in file order.
type Errors []*ir.Error

func (e Errors) Error() string { return e[0].Error() }

type checker struct {
	*Program
	failed map[string]bool // names whose statements were refused; using one is no further error

	builder    *build.Builder
	statements []*ir.Node // the node of each statement
}

// Check reads decoded text. Its error is an Errors, or the context's.
func Check(ctx context.Context, e *edition.Edition, text string) (*Program, error) {
	graph := ir.NewGraph(e.Intervals)
	c := &checker{
		Program: &Program{
			Edition:  e,
			Contents: map[*ir.Node]Contents{},
			graph:    graph,
			names:    map[string]definition{},
			lazy:     derive.NewInliner(graph),
		},
		failed:  map[string]bool{},
		builder: build.New(e, graph),
	}
	if err := c.read(ctx, text); err != nil {
		return nil, err
	}
	slices.SortFunc(c.Buffers, func(a, b *ir.Node) int { return cmp.Compare(a.Slot, b.Slot) })
	c.written = graph.Nodes()
	for _, rule := range []func() *ir.Error{c.checkParamTypes, c.checkStoresSequenced, c.checkLoopsClosed, c.layOut} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := rule(); err != nil {
			return nil, Errors{err}
		}
	}
	return c.Program, nil
}

func (c *checker) read(ctx context.Context, text string) error {
	var errs Errors
	count := 0
	for st, err := range syntax.Statements(c.Edition, text) {
		if count++; count > ir.MaxStatements {
			return append(errs, ir.Errorf(st.Name.Pos, "the program is past the limit of %d statements", ir.MaxStatements))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err == nil {
			err = c.define(st)
		}
		if err == nil {
			continue
		}
		c.failed[st.Name.Text] = true
		if err != errFollowOn {
			errs = append(errs, err)
		}
		if len(errs) == maxErrors || c.graph.CheckExpansion(st.Op.Pos) != nil {
			break
		}
	}
	if len(errs) > 0 {
		return errs
	}
	return nil
}

// errFollowOn refuses a statement that uses a refused one.
var errFollowOn = new(ir.Error)

// define adds a statement to the graph.
func (c *checker) define(st *syntax.Statement) (err *ir.Error) {
	defer ir.Catch(&err)
	name := st.Name.Text
	if first, defined := c.names[name]; defined {
		return ir.Errorf(st.Name.Pos, "%%%s is already defined on line %d", syntax.Abridge(name), first.line).
			WithHint("a name is defined once; give this value a new one")
	}
	c.graph.Allow(ir.NodesPerStatement)
	c.graph.At(name, st.Op.Pos)
	n := c.node(st)
	if len(n.Open) > ir.MaxLoopDepth {
		return ir.Errorf(st.Op.Pos, "the ranges open here are past the limit of %d", ir.MaxLoopDepth)
	}
	if err := c.graph.CheckExpansion(st.Op.Pos); err != nil {
		return err
	}
	c.names[name] = definition{n, st.Name.Pos.Line}
	c.statements = append(c.statements, n)
	return nil
}
