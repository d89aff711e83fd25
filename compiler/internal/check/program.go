package check

import (
	"slices"
	"sync"

	"github.com/uirjit/uirjit/compiler/internal/derive"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/place"
)

// OutName is the statement that the course's simplify command is about.
const OutName = "out"

// Program is a valid program. It is safe for concurrent use.
type Program struct {
	Edition  *edition.Edition
	Buffers  []*ir.Node // in slot order
	Contents map[*ir.Node]Contents

	names   map[string]definition
	written []*ir.Node      // the nodes of the graph before any call was inlined
	lazy    *derive.Inliner // has inlined every statement that has memory beneath it and no open range
	layout  *place.Layout

	growing sync.Mutex // guards graph, which grows when the other statements are inlined
	graph   *ir.Graph
}

type definition struct {
	node *ir.Node
	line int32
}

// Written lists the nodes of the program as written, dead ones included, with sugar and gradients expanded.
func (p *Program) Written() []*ir.Node { return p.written }

// Named returns the node of a statement, or nil.
func (p *Program) Named(name string) *ir.Node { return p.names[name].node }

// Layout says where each load and store runs.
func (p *Program) Layout() *place.Layout { return p.layout }

// Outputs lists all that the last version of each buffer needs.
func (p *Program) Outputs() *ir.Listing {
	next := map[*ir.Node]*ir.Node{}
	for _, n := range p.written {
		if n.Op == ir.After && len(n.Open) == 0 {
			next[n.Args[0]] = n // among several, the last wins
		}
	}
	var roots []*ir.Node
	for _, version := range p.Buffers {
		for next[version] != nil {
			version = next[version]
		}
		roots = append(roots, p.lazy.Of(version))
	}
	return p.Listing(roots)
}

// Asserts groups the asserts, in file order, into the roots of runs that each start on fresh memory. Asserts with no
// store beneath them cannot disturb each other, so neighbours of that kind share a run, and with it their values.
func (p *Program) Asserts() ([][]*ir.Node, *ir.Error) {
	p.growing.Lock()
	defer p.growing.Unlock()
	eager := derive.NewInliner(p.graph)
	var runs [][]*ir.Node
	shareable := false
	for _, assert := range p.written {
		if assert.Op != ir.Assert {
			continue
		}
		roots := []*ir.Node{p.lazy.Of(assert)}
		if !assert.Has(ir.HasMemory) {
			var err *ir.Error
			if roots, err = withArguments(eager, assert); err != nil {
				return nil, err
			}
		}
		// Inlining may have merged this assert with a later one, and a failure must name the statement that it reached.
		last := len(roots) - 1
		named := *roots[last]
		named.Name, named.Pos = assert.Name, assert.Pos
		roots[last] = &named

		if pure := !assert.Has(ir.HasStore); pure && shareable {
			runs[len(runs)-1] = append(runs[len(runs)-1], roots...)
		} else {
			runs, shareable = append(runs, roots), pure
		}
	}
	return runs, nil
}

// Inline returns the roots that evaluate n, which has no memory beneath it. The last is n with its calls inlined.
func (p *Program) Inline(n *ir.Node) ([]*ir.Node, *ir.Error) {
	p.growing.Lock()
	defer p.growing.Unlock()
	return withArguments(derive.NewInliner(p.graph), n)
}

// AllInlined lists what the program computes, with its calls inlined. The body of a call is listed as each call binds
// it, and by itself only if it is %out.
func (p *Program) AllInlined() ([]*ir.Node, *ir.Error) {
	p.growing.Lock()
	defer p.growing.Unlock()
	used := map[*ir.Node]bool{}
	for _, n := range p.written {
		for _, arg := range n.Args {
			used[arg] = arg != p.Named(OutName)
		}
	}
	inliner := derive.NewInliner(p.graph)
	var roots []*ir.Node
	for _, n := range p.written {
		if used[n] {
			continue
		}
		inlined, err := inliner.Inline(n)
		if err != nil {
			return nil, err
		}
		roots = append(roots, inlined)
	}
	return ir.PostOrder(append(roots, inliner.Arguments...), nil), nil
}

// withArguments inlines n and puts the arguments of its calls before it, since even unused ones are evaluated.
func withArguments(inliner *derive.Inliner, n *ir.Node) ([]*ir.Node, *ir.Error) {
	inliner.Arguments = nil
	inlined, err := inliner.Inline(n)
	return append(slices.Clip(inliner.Arguments), inlined), err
}

// Listing puts roots that came from Asserts or Inline in running order.
func (p *Program) Listing(roots []*ir.Node) *ir.Listing {
	return p.layout.Listing(p.Buffers, roots)
}
