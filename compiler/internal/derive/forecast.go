package derive

import "github.com/uirjit/uirjit/compiler/internal/ir"

// A forecast expands a call on hashes in place of nodes, which takes a tenth of the memory. Equal nodes have equal
// hashes, so it never counts more than the Inliner would make, and refuses only what that would refuse in the end.
type forecast struct {
	inliner *Inliner
	site    ir.Pos
	results map[uint64]uint64 // for each node: what it expands to if it is a call, and else itself
	steps   int
}

// checkForecast returns an error if expanding the call is sure to pass a limit.
func (in *Inliner) checkForecast(call *ir.Node, site ir.Pos) *ir.Error {
	f := forecast{inliner: in, site: site, results: map[uint64]uint64{}}
	var arguments []uint64
	for _, argument := range call.Operands() {
		arguments = append(arguments, argument.Hash)
	}
	_, err := f.expand(call.Args[0], arguments, 1)
	return err
}

func (f *forecast) expand(body *ir.Node, arguments []uint64, depth int) (uint64, *ir.Error) {
	if err := checkDepth(depth, f.site); err != nil || !body.Has(ir.HasParam|ir.HasCall) {
		return body.Hash, err
	}
	graph, bound := f.inliner.graph, map[*ir.Node]uint64{}
	for _, n := range f.inliner.nodesOf(body) {
		if n.Op == ir.Param {
			bound[n] = arguments[n.Slot]
			continue
		}
		args := make([]uint64, len(n.Args))
		for i, arg := range n.Args {
			var replaced bool
			if args[i], replaced = bound[arg]; !replaced || n.Op == ir.Call && i == 0 {
				args[i] = arg.Hash
			}
		}
		f.steps += 1 + len(args)/4
		err := graph.CheckGrowth(len(f.results), f.steps, f.site)
		hash := graph.HashWith(n, args)
		result, known := f.results[hash]
		if !known && err == nil {
			if result = hash; n.Op == ir.Call {
				result, err = f.expand(n.Args[0], args[1:], depth+1)
			}
			f.results[hash] = result
		}
		if err != nil {
			return 0, err
		}
		bound[n] = result
	}
	return bound[body], nil
}
