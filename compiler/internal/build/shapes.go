package build

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// shape returns the statement's shape.
func (s *statement) shape() ir.Shape {
	withinLimits(s.At[edition.Shape], s.Numbers)
	return s.Numbers
}

// withinLimits refuses a shape that is too large, before anything multiplies its sizes.
func withinLimits(pos ir.Pos, shape ir.Shape) {
	if len(shape) > ir.MaxRank {
		ir.Refuse(ir.Errorf(pos, "rank %d is past the limit of %d axes", len(shape), ir.MaxRank))
	}
	room := ir.MaxElements
	for _, extent := range shape {
		if room /= extent; room == 0 {
			ir.Refuse(ir.Errorf(pos, "shape %v is past the limit of %d elements in a value", shape, ir.MaxElements))
		}
	}
}

func (s *statement) stack() *ir.Node {
	if len(s.Operands) == 0 {
		return s.graph.Op(ir.Empty)
	}
	items := s.alike(0)
	s.narrow()
	withinLimits(s.Pos, slices.Concat(ir.Shape{len(items)}, items[0].Shape))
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
		ir.Refuse(s.operandError(0, "has rank %d, too low for %d indices", len(x.Shape), indices))
	}
	args := s.withOffsets(x)
	for axis, index := range args[1:] {
		if s.edition.StaticIndex {
			s.prove(axis+1, index, x.Shape[axis]-1, "is not provably in range for an axis of %d", x.Shape[axis])
		}
	}
	return s.graph.Op(ir.Index, args...)
}

func (s *statement) reshape() *ir.Node {
	x, shape := s.closed(0), s.shape()
	if shape.Size() != x.Shape.Size() {
		ir.Refuse(s.fieldError(edition.Shape, "shape %v has %d elements, but %s has %d (shape %v)",
			shape, shape.Size(), s.spelling(0), x.Shape.Size(), x.Shape))
	}
	return s.graph.Shaped(ir.Reshape, shape, x)
}

func (s *statement) permute() *ir.Node {
	x, order := s.closed(0), s.Numbers
	valid := len(order) == len(x.Shape)
	for axis := range x.Shape {
		valid = valid && slices.Contains(order, axis)
	}
	if !valid {
		ir.Refuse(s.fieldError(edition.Order, "%s must name each of the %d axes of %s once, counting from 0", s.Describe(edition.Order), len(x.Shape), s.spelling(0)))
	}
	return s.graph.Permute(x, order)
}

func expandable(from, to ir.Shape) bool {
	return len(from) == 0 || slices.EqualFunc(from, to, func(a, b int) bool { return a == b || a == 1 })
}

func (s *statement) expand() *ir.Node {
	x, shape := s.closed(0), s.shape()
	if len(shape) == 0 {
		ir.Refuse(s.fieldError(edition.Shape, "expand cannot give a scalar"))
	}
	if !expandable(x.Shape, shape) {
		ir.Refuse(s.fieldError(edition.Shape, "shape %v cannot expand to %v", x.Shape, shape).
			WithHint("expand keeps the rank and grows only size-1 axes; reshape first to add them"))
	}
	return s.graph.Shaped(ir.Expand, shape, x)
}

func (s *statement) pad() *ir.Node {
	x, pads := s.closed(0), s.Numbers
	if len(pads) != 2*len(x.Shape) {
		ir.Refuse(s.fieldError(edition.Pads, "pad needs %d numbers, two for each axis of %s, not %d", 2*len(x.Shape), s.spelling(0), len(pads)))
	}
	withinLimits(s.Pos, x.Shape.Padded(pads))
	return s.graph.Pad(x, pads)
}

func (s *statement) shrink() *ir.Node {
	x := s.operand(0, func(op ir.Op) bool { return op.IsValue() || op.IsMemory() }, "a value or memory")
	args, shape := s.withOffsets(x), s.shape()
	if x.Op.IsMemory() {
		if len(args) != 2 || len(shape) > 1 {
			ir.Refuse(s.errorf("a view of memory takes one offset, and the shape [k] or []").WithHint("load the view, then reshape the value"))
		}
		s.proveWindow(1, args[1], shape.Size(), x.Shape.Size())
		return s.graph.Shaped(ir.View, shape, args...)
	}
	if rank := len(x.Shape); len(args)-1 != rank || len(shape) != rank {
		ir.Refuse(s.errorf("%s has rank %d, so shrink needs as many offsets and sizes, not %d and %d", s.spelling(0), rank, len(args)-1, len(shape)))
	}
	for axis, extent := range x.Shape {
		s.proveWindow(axis+1, args[axis+1], shape[axis], extent)
	}
	if s.edition.ClosedShrink && len(shape) > 0 {
		for i := range args {
			s.closed(i)
		}
	}
	return s.graph.Shaped(ir.Shrink, shape, args...)
}

// proveWindow refuses operand i, an offset, unless its interval keeps a window inside the extent.
func (s *statement) proveWindow(i int, offset *ir.Node, window, extent int) {
	if window > extent {
		ir.Refuse(s.fieldError(edition.Shape, "a window of %d elements does not fit in %d", window, extent))
	}
	s.prove(i, offset, extent-window, "is not provably in bounds for a window of %d in %d elements", window, extent)
}

// prove refuses operand i, an offset, unless its interval is within 0 to most.
func (s *statement) prove(i int, offset *ir.Node, most int, format string, args ...any) {
	allowed := ir.Interval{Lo: 0, Hi: int64(most)}
	if offset.Interval.Within(allowed) {
		return
	}
	err := s.operandError(i, format, args...).WithHint("its interval is %v, and must lie within %v", offset.Interval, allowed)
	switch {
	case offset.Interval != ir.Full:
	case s.edition.Word(ir.FloorMod) != "":
		err.WithHint("%s; bound it with mod %s %d", err.Hint, s.spelling(i), most+1)
	default:
		err.WithHint("%s; bound it with max %s 0, then mod by %d", err.Hint, s.spelling(i), most+1)
	}
	ir.Refuse(err)
}

func (s *statement) reduce() *ir.Node {
	x := s.closed(0, s.Takes...)
	if len(x.Shape) == 0 {
		ir.Refuse(s.operandError(0, "is a scalar, so it has no axis to reduce"))
	}
	pop := 1
	if s.Given(edition.Pop) {
		if pop = s.Pop; pop < 1 || pop > len(x.Shape) {
			ir.Refuse(s.fieldError(edition.Pop, "pop= is from 1 to %d, the rank of %s", len(x.Shape), s.spelling(0)))
		}
	}
	return s.graph.Reduce(x, s.Fold, pop)
}

func (s *statement) stage() *ir.Node { return s.graph.Op(ir.Stage, s.closed(0)) }
