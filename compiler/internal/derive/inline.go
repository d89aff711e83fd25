package derive

import "github.com/uirjit/uirjit/compiler/internal/ir"

// Inliner replaces calls by their bodies. It expands each distinct call once.
type Inliner struct {
	graph   *ir.Graph
	inlined map[*ir.Node]*ir.Node   // nodes outside any body, and calls whose arguments hold no call
	bodies  map[*ir.Node][]*ir.Node // the nodes of a body that a call must rebuild, in post-order

	outermost    *ir.Node // the call whose expansion is under way, until it has had a forecast
	nextForecast int      // the size of the graph at which to look ahead

	// Arguments gathers the arguments of each call expanded, for a caller that evaluates even the unused ones.
	Arguments []*ir.Node
}

// firstForecast is how many nodes calls may add before it pays to learn where they will end.
const firstForecast = 1 << 16

// NewInliner returns an Inliner that adds its nodes to g.
func NewInliner(g *ir.Graph) *Inliner {
	return &Inliner{graph: g, inlined: map[*ir.Node]*ir.Node{}, bodies: map[*ir.Node][]*ir.Node{},
		nextForecast: len(g.Nodes()) + firstForecast}
}

// Inline returns root with no call beneath it.
func (in *Inliner) Inline(root *ir.Node) (*ir.Node, *ir.Error) {
	pending := func(n *ir.Node) bool { return n.Has(ir.HasCall) && in.inlined[n] == nil }
	if !pending(root) {
		return in.Of(root), nil
	}
	for _, n := range ir.PostOrder([]*ir.Node{root}, pending) {
		result, err := in.rebuild(n, in.inlined, n.Pos, 0)
		if err != nil {
			return nil, err
		}
		in.inlined[n] = result
	}
	return in.Of(root), nil
}

// Of returns what became of a node that lies beneath an earlier root.
func (in *Inliner) Of(n *ir.Node) *ir.Node {
	if result := in.inlined[n]; result != nil {
		return result
	}
	return n
}

// rebuild gives n the operands that replace its own, and expands it if it is a call. Site is the outermost call.
func (in *Inliner) rebuild(n *ir.Node, replaced map[*ir.Node]*ir.Node, site ir.Pos, depth int) (*ir.Node, *ir.Error) {
	args := make([]*ir.Node, len(n.Args))
	for i, arg := range n.Args {
		if args[i] = replaced[arg]; args[i] == nil || n.Op == ir.Call && i == 0 {
			args[i] = arg
		}
	}
	in.graph.Spend(len(args) / 4)
	n = in.graph.Rebuild(n, args)
	if err := in.graph.CheckExpansion(site); err != nil || n.Op != ir.Call {
		return n, err
	}
	if in.inlined[n] == nil {
		result, err := in.expand(n, site, depth+1)
		if err != nil {
			return nil, err
		}
		in.inlined[n] = result
	}
	return in.inlined[n], nil
}

func (in *Inliner) expand(call *ir.Node, site ir.Pos, depth int) (*ir.Node, *ir.Error) {
	if err := checkDepth(depth, site); err != nil {
		return nil, err
	}
	if size := len(in.graph.Nodes()); depth == 1 {
		in.outermost = call
	} else if in.outermost != nil && size >= in.nextForecast {
		if err := in.checkForecast(in.outermost, site); err != nil {
			return nil, err
		}
		in.outermost, in.nextForecast = nil, 2*size
	}
	body, arguments := call.Args[0], call.Operands()
	in.Arguments = append(in.Arguments, arguments...)
	if !body.Has(ir.HasParam | ir.HasCall) {
		return body, nil
	}
	bound := map[*ir.Node]*ir.Node{}
	for _, n := range in.nodesOf(body) {
		if n.Op == ir.Param {
			bound[n] = arguments[n.Slot]
			continue
		}
		result, err := in.rebuild(n, bound, site, depth)
		if err != nil {
			return nil, err
		}
		bound[n] = result
	}
	return bound[body], nil
}

func (in *Inliner) nodesOf(body *ir.Node) []*ir.Node {
	if in.bodies[body] == nil {
		in.bodies[body] = ir.PostOrder([]*ir.Node{body}, func(n *ir.Node) bool { return n.Has(ir.HasParam | ir.HasCall) })
	}
	return in.bodies[body]
}

func checkDepth(depth int, site ir.Pos) *ir.Error {
	if depth > ir.MaxCallDepth {
		return ir.Errorf(site, "calls nest deeper than the limit of %d", ir.MaxCallDepth)
	}
	return nil
}
