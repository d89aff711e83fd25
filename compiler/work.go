package compiler

import (
	"math"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/workcount"
)

// Work returns what [Code].FLOPs and [Code].BytesMoved would be under any plan, and renders nothing.
func (p *Program) Work() (flops, bytesMoved int64, err error) {
	listing, err := p.lowered()
	if err != nil {
		return 0, 0, err
	}
	flops, bytesMoved = leastWork(listing)
	return flops, bytesMoved, nil
}

// leastWork counts the arithmetic of a listing with nothing recomputed, and the buffer bytes that it must move.
// A loop whose count is only known at run time counts once.
func leastWork(listing *ir.Listing) (flops, bytes int64) {
	var arithmetic float64
	read, written := map[*ir.Node]float64{}, map[*ir.Node]float64{}
	var count func(block *ir.Block, runs float64)
	count = func(block *ir.Block, runs float64) {
		for _, item := range block.Items {
			switch n := item.Node; {
			case n == nil:
				count(item.Loop, runs*float64(max(item.Loop.Range.Args[0].Interval.Lo, 1)))
			case n.Op == ir.Load:
				read[n.Storage] += runs * float64(n.Shape.Size())
			case n.Op == ir.Store:
				written[n.Storage] += runs * float64(n.Args[1].Shape.Size())
			case n.Op == ir.Reduce:
				arithmetic += runs * float64(n.Args[0].Shape.Size())
			case n.Op.Record().FLOP && (n.DType == ir.F32 || len(n.Shape) > 0) && !uniform(n):
				arithmetic += runs * float64(n.Shape.Size())
			}
		}
	}
	count(listing.Root, 1)
	for _, buffer := range listing.Buffers {
		size := float64(buffer.Shape.Size())
		bytes += int64(min(read[buffer], size)+min(written[buffer], size)) * int64(buffer.DType.Size())
	}
	return int64(min(arithmetic, math.MaxInt64/2)), bytes
}

// uniform reports whether all operands of n are expanded scalars, so that one operation gives all its elements.
func uniform(n *ir.Node) bool {
	for _, arg := range n.Args {
		if arg.Op != ir.Expand || len(arg.Args[0].Shape) > 0 {
			return false
		}
	}
	return true
}

// Reads returns, for each buffer in slot order, how often the plan's plain C reads an element, on average.
func (p *Program) Reads(plan Plan) ([]float64, error) {
	plain, err := p.newLowering(plan, nil)
	if err != nil {
		return nil, err
	}
	plain.run(func(pass string) bool { return pass != "outline" })
	counts := workcount.Of(plain.loops)
	var reads []float64
	for _, buffer := range plain.loops.Buffers {
		reads = append(reads, counts.Reads[buffer].Total/float64(buffer.Len))
	}
	return reads, nil
}
