package check

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

func (s *statement) stack() *ir.Node {
	items := s.alike(0)
	withinLimits(s.Op.Pos, slices.Concat(ir.Shape{len(items)}, items[0].Shape))
	return s.graph.Op(ir.Stack, items...)
}

// withOffsets returns x, which is the first operand, and the i32 scalars that follow it.
func (s *statement) withOffsets(x *ir.Node) []*ir.Node {
	args := []*ir.Node{x}
	for i := 1; i < len(s.Operands); i++ {
		args = append(args, s.scalar(i))
	}
	return args
}

func (s *statement) index() *ir.Node {
	x := s.value(0)
	if indices := len(s.Operands) - 1; indices > len(x.Shape) {
		refuse(s.operandError(0, "has rank %d, too low for %d indices", len(x.Shape), indices))
	}
	return s.graph.Op(ir.Index, s.withOffsets(x)...)
}

func (s *statement) reshape() *ir.Node {
	x, shape := s.closed(0), s.shape()
	if shape.Size() != x.Shape.Size() {
		refuse(s.attributeError("shape", "shape %v has %d elements, but %s has %d (shape %v)",
			shape, shape.Size(), s.spelling(0), x.Shape.Size(), x.Shape))
	}
	return s.graph.Shaped(ir.Reshape, shape, x)
}

func (s *statement) permute() *ir.Node {
	x, order := s.closed(0), s.list("order", count)
	valid := len(order) == len(x.Shape)
	for axis := range x.Shape {
		valid = valid && slices.Contains(order, axis)
	}
	if !valid {
		refuse(s.attributeError("order", "order= must name each of the %d axes of %s once, counting from 0", len(x.Shape), s.spelling(0)))
	}
	return s.graph.Permute(x, order)
}

func expandable(from, to ir.Shape) bool {
	return len(from) == 0 || slices.EqualFunc(from, to, func(a, b int) bool { return a == b || a == 1 })
}

func (s *statement) expand() *ir.Node {
	x, shape := s.closed(0), s.shape()
	if len(shape) == 0 {
		refuse(s.attributeError("shape", "expand cannot give a scalar"))
	}
	if !expandable(x.Shape, shape) {
		refuse(s.attributeError("shape", "shape %v cannot expand to %v", x.Shape, shape).
			WithHint("expand keeps the rank and grows only size-1 axes; reshape first to add them"))
	}
	return s.graph.Shaped(ir.Expand, shape, x)
}

func (s *statement) pad() *ir.Node {
	x, pads := s.closed(0), s.list("pads", count)
	if len(pads) != 2*len(x.Shape) {
		refuse(s.attributeError("pads", "pads= needs %d numbers, two for each axis of %s, not %d", 2*len(x.Shape), s.spelling(0), len(pads)))
	}
	withinLimits(s.Op.Pos, x.Shape.Padded(pads))
	return s.graph.Pad(x, pads)
}

func (s *statement) shrink() *ir.Node {
	x := s.operand(0, func(op ir.Op) bool { return op.IsValue() || op.IsMemory() }, "a value or memory")
	args, shape := s.withOffsets(x), s.shape()
	if x.Op.IsMemory() {
		if len(args) != 2 || len(shape) > 1 {
			refuse(s.errorf("a view of memory takes one offset, and shape=[k] or shape=[]").WithHint("load the view, then reshape the value"))
		}
		s.proveWindow(1, args[1], shape.Size(), x.Shape.Size())
		return s.graph.Shaped(ir.View, shape, args...)
	}
	if rank := len(x.Shape); len(args)-1 != rank || len(shape) != rank {
		refuse(s.errorf("%s has rank %d, so shrink needs as many offsets and sizes, not %d and %d", s.spelling(0), rank, len(args)-1, len(shape)))
	}
	for axis, extent := range x.Shape {
		s.proveWindow(axis+1, args[axis+1], shape[axis], extent)
	}
	return s.graph.Shaped(ir.Shrink, shape, args...)
}

// proveWindow refuses operand i, an offset, unless its interval keeps a window inside the extent.
func (s *statement) proveWindow(i int, offset *ir.Node, window, extent int) {
	allowed := ir.Interval{Lo: 0, Hi: int64(extent - window)}
	if offset.Range.Within(allowed) {
		return
	}
	if window > extent {
		refuse(s.attributeError("shape", "a window of %d elements does not fit in %d", window, extent))
	}
	err := s.operandError(i, "is not provably in bounds for a window of %d in %d elements", window, extent).
		WithHint("its interval is %v, and must lie within %v", offset.Range, allowed)
	if offset.Range == ir.Full {
		err.WithHint("%s; bound it with max %s 0, then mod by %d", err.Hint, s.spelling(i), allowed.Hi+1)
	}
	refuse(err)
}

func (s *statement) reduce() *ir.Node {
	x := s.closed(0, ir.F32, ir.I32)
	fold := [...]ir.Op{ir.Add, ir.Mul, ir.Max}[s.choice("op", "add", "mul", "max")]
	if len(x.Shape) == 0 {
		refuse(s.operandError(0, "is a scalar, so it has no axis to reduce"))
	}
	pop := 1
	if s.given("pop") {
		if pop = count(s.word("pop")); pop < 1 || pop > len(x.Shape) {
			refuse(s.attributeError("pop", "pop= is from 1 to %d, the rank of %s", len(x.Shape), s.spelling(0)))
		}
	}
	return s.graph.Reduce(x, fold, pop)
}

func (s *statement) stage() *ir.Node { return s.graph.Op(ir.Stage, s.closed(0)) }
