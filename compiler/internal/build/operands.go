package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// errorf places an error at the op.
func (s *statement) errorf(format string, args ...any) *ir.Error {
	return ir.Errorf(s.Pos, format, args...)
}

// operandError places an error at operand i, which is the subject of its sentence.
func (s *statement) operandError(i int, format string, args ...any) *ir.Error {
	return ir.Errorf(s.Operands[i].Pos, "%s %s", s.spelling(i), fmt.Sprintf(format, args...))
}

// fieldError places an error at a field.
func (s *statement) fieldError(field edition.Field, format string, args ...any) *ir.Error {
	return ir.Errorf(s.At[field], format, args...)
}

func (s *statement) spelling(i int) string { return s.Operands[i].Text }

// withShape spells an op that gives operand i a shape, for a hint.
func (s *statement) withShape(op ir.Op, i int, shape ir.Shape) string {
	return s.edition.Spell(s.edition.Word(op), []string{s.spelling(i)}, edition.Fields{edition.Shape: shape.String()})
}

// operand returns operand i, whose op must be of the kind that wanted describes.
func (s *statement) operand(i int, accepts func(ir.Op) bool, wanted string) *ir.Node {
	n := s.Operands[i].Node
	if accepts(n.Op) {
		return n
	}
	err := s.operandError(i, "is %s, but %s needs %s here", describe(n), s.Word, wanted)
	if n.Op.IsMemory() && accepts(ir.Load) {
		err.WithHint("read it first: load %s", s.spelling(i))
	}
	ir.Refuse(err)
	return nil
}

func describe(n *ir.Node) string {
	switch n.Op {
	case ir.View:
		return "a view of memory"
	case ir.Buffer, ir.Alloc, ir.After:
		return "memory"
	case ir.Store, ir.End:
		return "an effect"
	case ir.Assert:
		return "an assert"
	case ir.Range:
		return "a range"
	case ir.Empty:
		return "an empty list"
	}
	return "a value"
}

// value returns operand i, which must have one of the dtypes, if any are given.
func (s *statement) value(i int, dtypes ...ir.DType) *ir.Node {
	n := s.operand(i, ir.Op.IsValue, "a value")
	if len(dtypes) == 0 || slices.Contains(dtypes, n.DType) {
		return n
	}
	names := make([]string, len(dtypes))
	for k, dtype := range dtypes {
		names[k] = dtype.String()
	}
	err := s.operandError(i, "is %v, but %s needs %s here", n.DType, s.Word, strings.Join(names, " or "))
	if (s.Is(ir.Div) || s.Is(ir.FloorDiv)) && n.DType == ir.F32 {
		ir.Refuse(err.WithHint("fdiv divides floats"))
	}
	ir.Refuse(err.WithHint("%s", s.conversion(i, n, dtypes[0])))
	return nil
}

// conversion says how to give operand i another dtype.
func (s *statement) conversion(i int, n *ir.Node, dtype ir.DType) string {
	if s.Operands[i].InPlace && n.DType == ir.I32 && dtype == ir.F32 {
		return fmt.Sprintf("%s is an i32 literal; write %[1]s.0 for an f32", s.spelling(i))
	}
	return fmt.Sprintf("there is no implicit conversion: use cast %s dtype=%v", s.spelling(i), dtype)
}

// closed returns operand i as value does, and refuses one with an open range.
func (s *statement) closed(i int, dtypes ...ir.DType) *ir.Node {
	n := s.value(i, dtypes...)
	if len(n.Open) > 0 {
		shrink := "shrink"
		if s.edition.ClosedShrink {
			shrink = "shrink of memory"
		}
		ir.Refuse(s.operandError(i, "depends on the open range %%%s, which this %s may not", n.Open[0].Name, s.Word).
			WithHint("inside a loop use scalar ops, loads, stores, stack, index and %s", shrink))
	}
	return n
}

// narrow refuses an operand with a shape, in an edition that has few of those.
func (s *statement) narrow() {
	for i, operand := range s.Operands {
		if s.edition.IntegerScalars && len(operand.Node.Shape) > 0 {
			ir.Refuse(s.operandError(i, "is %s, but in the %s %s takes only scalars", operand.Node.Type(), s.edition.Name, s.Word))
		}
	}
}

// scalar returns operand i, an offset or a bound.
func (s *statement) scalar(i int) *ir.Node {
	n := s.value(i, ir.I32)
	if len(n.Shape) > 0 {
		ir.Refuse(s.operandError(i, "is %s, but %s needs an i32 scalar here", n.Type(), s.Word))
	}
	return n
}

// sameDType refuses operands i and j, which are a and b, unless they have one dtype.
func (s *statement) sameDType(i int, a *ir.Node, j int, b *ir.Node) {
	if a.DType == b.DType {
		return
	}
	if a.Op == ir.Const && a.DType != ir.F32 && (b.Op != ir.Const || b.DType == ir.F32) {
		i, a, j, b = j, b, i, a // blame the literal
	}
	ir.Refuse(s.operandError(j, "is %v, but %s is %v", b.DType, s.spelling(i), a.DType).WithHint("%s", s.conversion(j, b, a.DType)))
}

// sameShape refuses operands i and j, which are a and b, unless they have one shape.
func (s *statement) sameShape(i int, a *ir.Node, j int, b *ir.Node) {
	if slices.Equal(a.Shape, b.Shape) {
		return
	}
	if a.Op.IsValue() && (a.Shape.Size() < b.Shape.Size() || len(a.Shape) == 0) {
		i, a, j, b = j, b, i, a // blame the smaller
	}
	err := s.operandError(j, "has shape %v, but %s has shape %v", b.Shape, s.spelling(i), a.Shape)
	switch {
	case s.edition.IntegerScalars:
	case len(a.Shape) > 0 && expandable(b.Shape, a.Shape):
		err.WithHint("there is no implicit broadcast: use %s", s.withShape(ir.Expand, j, a.Shape))
	case a.Shape.Size() == b.Shape.Size():
		err.WithHint("use %s", s.withShape(ir.Reshape, j, a.Shape))
	case a.Shape.Size()%b.Shape.Size() == 0:
		err.WithHint("there is no implicit broadcast: reshape %s to have size-1 axes, then expand them", s.spelling(j))
	}
	ir.Refuse(err)
}

// alike returns the operands from the first on, which must have one type.
func (s *statement) alike(first int, dtypes ...ir.DType) []*ir.Node {
	args := make([]*ir.Node, len(s.Operands)-first)
	for k := range args {
		args[k] = s.value(first+k, dtypes...)
		s.sameDType(first, args[0], first+k, args[k])
		s.sameShape(first, args[0], first+k, args[k])
	}
	return args
}
