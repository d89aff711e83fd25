package compiler

import (
	"cmp"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Layout returns the shape in which the program thinks of a buffer, and the name of the value that has that shape: the
// last that it stores there, before that is flattened, or else the first that it makes of a load. Failing those, the
// nested loops that walk the buffer give the shape. A buffer that is simply flat has its own name and length.
func (p *Program) Layout(slot int64) (name string, shape []int) {
	at := slices.IndexFunc(p.checked.Buffers, func(n *ir.Node) bool { return n.Slot == slot })
	if at < 0 {
		return "", nil
	}
	buffer := p.checked.Buffers[at]
	var stored, loaded *ir.Node
	var walked ir.Shape
	isWhole := func(access *ir.Node) bool {
		return access.Storage == buffer && access.Args[0].Shape.Size() == buffer.Shape.Size()
	}
	for item := range p.outputs().Root.All() {
		switch n := item.Node; {
		case n == nil:
		case n.Op == ir.Store && isWhole(n):
			stored = unflattened(n.Args[1])
		case n.Op == ir.Reshape && n.Args[0].Op == ir.Load && isWhole(n.Args[0]) && isMatrix(n.Shape):
			loaded = cmp.Or(loaded, n)
		case (n.Op == ir.Store || n.Op == ir.Load && walked == nil) && n.Storage == buffer:
			walked = walkedShape(n.Args[0])
		}
	}
	if value := cmp.Or(stored, loaded); value != nil {
		return value.Name, slices.Clone(value.Shape)
	} else if walked != nil {
		return buffer.Name, walked
	}
	return buffer.Name, slices.Clone(buffer.Shape)
}

// isMatrix reports whether at least two axes are longer than 1.
func isMatrix(shape ir.Shape) bool { return len(shape) > 1 && slices.Max(shape) < shape.Size() }

// unflattened finds the value with several axes that a flat one is made of, element by element, or is nil.
func unflattened(flat *ir.Node) *ir.Node {
	var found *ir.Node
	ir.PostOrder([]*ir.Node{flat}, func(n *ir.Node) bool {
		if found == nil && isMatrix(n.Shape) {
			found = n
		}
		return found == nil && (n.Op == ir.Reshape || n.Op == ir.Stage || n.Op.Elementwise())
	})
	return found
}

// walkedShape returns the extents of the loops whose counters step a view through all of a buffer, as in i*8 + j, or nil.
func walkedShape(view *ir.Node) ir.Shape {
	if view.Op != ir.View || view.Args[0].Op == ir.View {
		return nil
	}
	extents := map[int]int{} // by stride
	if size := view.Shape.Size(); size > 1 {
		extents[1] = size
	}
	visits := 0 // a graph that shares its terms could take for ever
	var collect func(offset *ir.Node, stride int)
	collect = func(offset *ir.Node, stride int) {
		const mostVisits = 100
		visits++
		switch args := offset.Args; {
		case len(offset.Open) == 0 || visits > mostVisits:
		case offset.Op == ir.Range && args[0].Op == ir.Const:
			extents[stride] = max(extents[stride], args[0].Int())
		case offset.Op == ir.Add:
			collect(args[0], stride)
			collect(args[1], stride)
		case offset.Op == ir.Mul && args[1].Op == ir.Const:
			collect(args[0], stride*args[1].Int())
		case offset.Op == ir.Mul && args[0].Op == ir.Const:
			collect(args[1], stride*args[0].Int())
		}
	}
	collect(view.Args[1], 1)
	var shape ir.Shape
	for extents[shape.Size()] > 1 {
		shape = slices.Insert(shape, 0, extents[shape.Size()])
	}
	if !isMatrix(shape) || shape.Size() != view.Storage.Shape.Size() {
		return nil
	}
	return shape
}

// LongestMax describes the max that folds the most terms into each of its results, or returns zeros. It is a reduce, or
// a max in a hand-written loop of a value that the loop stores again, for which the terms are the loop's iterations.
func (p *Program) LongestMax() (terms, results int) {
	for item := range p.outputs().Root.All() {
		length, count := 0, 0
		switch n := item.Node; {
		case n == nil:
		case n.Op == ir.Reduce && n.Fold == ir.Max:
			length, count = n.Args[0].Shape[:n.Pop].Size(), n.Shape.Size()
		case n.Op == ir.Store && n.Args[1].Op == ir.Max:
			length, count = 1, n.Args[1].Shape.Size()
			for _, counter := range n.Open {
				if extent := max(1, counter.Args[0].Int()); n.Args[0].DependsOn(counter) {
					count = min(count*extent, math.MaxInt32)
				} else {
					length = min(length*extent, math.MaxInt32)
				}
			}
		}
		if length > terms {
			terms, results = length, count
		}
	}
	return terms, results
}
