package interp

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// LoopSteps counts the steps that the loops of a listing would take, without running them. No bound has an open
// range, so it is enough to run the items of the top level that the bounds depend on. That run takes the options, and
// stores into copies of their buffers. If it runs out of steps, each bound counts as the least that it can be.
func LoopSteps(ctx context.Context, listing *ir.Listing, options Options) (int64, error) {
	var bounds []*ir.Node
	for item := range listing.Root.All() {
		if item.Loop != nil {
			bounds = append(bounds, item.Loop.Range.Args[0])
		}
	}
	if len(bounds) == 0 {
		return 0, nil
	}
	all := &ir.Node{Op: ir.Stack, Args: bounds, DType: ir.I32, Shape: ir.Shape{len(bounds)}}
	root := &ir.Block{Items: append(itemsNeededBy(all, listing.Root), ir.Item{Node: all})}
	prelude := &ir.Listing{Root: root}
	_, written := prelude.Accesses()
	options.Buffers = maps.Clone(options.Buffers)
	for n, contents := range options.Buffers {
		if written[n] {
			words := make([]uint32, (len(contents)+3)/4) // a []byte need not be aligned
			options.Buffers[n] = append(elements[byte](words)[:0], contents...)
		}
	}
	counts, err := Evaluate(ctx, prelude, all, options)
	if errors.Is(err, ErrStepBudget) {
		for _, bound := range bounds {
			counts = append(counts, uint32(max(bound.Interval.Lo, 1)))
		}
	} else if err != nil {
		return 0, err
	}
	// This meets the loops in the order that their bounds were listed in.
	var stepsOf func(loop *ir.Block) float64
	stepsOf = func(loop *ir.Block) float64 {
		iterations, steps := max(0, int32(counts[0])), float64(iterationSteps(loop))
		counts = counts[1:]
		for _, item := range loop.Items {
			switch n := item.Node; {
			case n == nil:
				steps += stepsOf(item.Loop)
			case n.Op == ir.Store && len(n.Args[1].Shape) > 0:
				steps += 4*shapedSteps + float64(n.Args[1].Shape.Size()) // it sets up a scan
			case len(n.Shape) > 0:
				steps += shapedSteps
			}
		}
		return min(float64(iterations)*steps, math.MaxInt64/2)
	}
	total := 0.0
	for _, item := range listing.Root.Items {
		if item.Loop != nil {
			total += stepsOf(item.Loop)
		}
	}
	return int64(min(total, math.MaxInt64/2)), nil
}

// shapedSteps is roughly how many scalar statements take as long as making one strided view.
const shapedSteps = 100

// itemsNeededBy returns the items of the top level that the value of n depends on, directly or through memory.
func itemsNeededBy(n *ir.Node, root *ir.Block) []ir.Item {
	needed := map[*ir.Node]bool{}
	var need func(n *ir.Node)
	need = func(n *ir.Node) {
		if n.Op == ir.Load {
			needed[n.Storage] = true
		}
		for _, arg := range n.Args {
			if arg.Op == ir.View {
				need(arg)
			} else if arg.Op.IsValue() {
				needed[arg] = true
			}
		}
	}
	need(n)
	var items []ir.Item
	for _, item := range slices.Backward(root.Items) {
		var nodes []*ir.Node
		for inner := range (&ir.Block{Items: []ir.Item{item}}).All() {
			if inner.Loop != nil {
				inner.Node = inner.Loop.Range
			}
			nodes = append(nodes, inner.Node)
		}
		if slices.ContainsFunc(nodes, func(n *ir.Node) bool { return needed[n] || n.Op == ir.Store && needed[n.Storage] }) {
			items = append(items, item)
			for _, n := range nodes {
				need(n)
			}
		}
	}
	slices.Reverse(items)
	return items
}
