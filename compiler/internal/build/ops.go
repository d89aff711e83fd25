package build

import (
	"cmp"
	"math"

	"github.com/uirjit/uirjit/compiler/internal/derive"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

var (
	unarySugar = map[edition.Sugar]func(g *ir.Graph, x *ir.Node) *ir.Node{
		edition.Neg: derive.Neg, edition.Relu: derive.Relu, edition.Exp: derive.Exp, edition.Log: derive.Log,
	}
	binarySugar = map[edition.Sugar]func(g *ir.Graph, a, b *ir.Node) *ir.Node{
		edition.Sub: derive.Sub, edition.FDiv: derive.FDiv, edition.CmpEq: derive.CmpEq,
	}
)

func (s *statement) sugar() *ir.Node {
	switch s.Sugar {
	case edition.Matmul:
		return s.matmul()
	case edition.Gradient:
		return s.gradient()
	case edition.Floor:
		return derive.Floor(s.graph, s.elementwise(0)[0], s.edition.CastToInteger)
	}
	args := s.elementwise(0)
	if len(args) == 1 {
		return unarySugar[s.Sugar](s.graph, args[0])
	}
	return binarySugar[s.Sugar](s.graph, args[0], args[1])
}

// elementwise returns the operands from the first on, as alike does. Only scalars may depend on an open range.
func (s *statement) elementwise(first int) []*ir.Node {
	args := s.alike(first, s.Takes...)
	if len(args[0].Shape) > 0 {
		for i := range s.Operands {
			s.closed(i)
		}
	}
	return args
}

func (s *statement) constant() *ir.Node {
	if !s.Operands[0].InPlace {
		ir.Refuse(s.operandError(0, "is a name, but const takes a literal"))
	}
	from, bits := s.Operands[0].Node.DType, s.Operands[0].Node.Bits
	to := cmp.Or(s.DType, from)
	switch {
	case from == to:
	case from == ir.F32:
		ir.Refuse(s.operandError(0, "is a float literal, which cannot become %v", to).WithHint("use cast %s dtype=%v", s.spelling(0), to))
	case to == ir.F32:
		bits = math.Float32bits(float32(int32(bits)))
	case to == ir.Bool:
		bits = min(bits, 1)
	}
	return s.graph.Const(to, bits)
}

func (s *statement) where() *ir.Node {
	condition, sides := s.value(0, ir.Bool), s.elementwise(1)
	s.sameShape(1, sides[0], 0, condition)
	return s.graph.Op(ir.Where, condition, sides[0], sides[1])
}

func (s *statement) cast() *ir.Node {
	x, op := s.elementwise(0)[0], ir.Cast
	if x.DType == ir.F32 && s.DType == ir.I32 {
		op = s.edition.CastToInteger
	}
	return s.graph.Convert(op, x, s.DType)
}

func (s *statement) bitcast() *ir.Node {
	x := s.elementwise(0)[0]
	if s.DType == ir.Bool {
		ir.Refuse(s.fieldError(edition.DType, "dtype= is one of i32, f32, not bool"))
	}
	return s.graph.Convert(ir.Bitcast, x, s.DType)
}

func (s *statement) assert() *ir.Node {
	want := s.alike(0)[1]
	s.narrow()
	if s.edition.LiteralAssert && !want.IsLiteral() {
		ir.Refuse(s.operandError(1, "is computed, but an assert compares with a literal, or a stack of literals").
			WithHint("put the expected value second, as in assert %%x [1 2]"))
	}
	return s.graph.Op(ir.Assert, s.closed(0), s.closed(1))
}

func (s *statement) matmul() *ir.Node {
	a, b := s.closed(0, s.Takes...), s.closed(1, s.Takes...)
	s.sameDType(0, a, 1, b)
	if len(a.Shape) != 2 || len(b.Shape) != 2 || a.Shape[1] != b.Shape[0] {
		ir.Refuse(s.errorf("matmul needs shapes [M K] and [K N], not %v and %v", a.Shape, b.Shape))
	}
	withinLimits(s.Pos, ir.Shape{a.Shape[1], a.Shape[0], b.Shape[1]})
	return derive.Matmul(s.graph, a, b)
}

func (s *statement) gradient() *ir.Node {
	y, x := s.closed(0, s.Takes...), s.closed(1, s.Takes...)
	if len(y.Shape) > 0 {
		ir.Refuse(s.operandError(0, "has shape %v, but a gradient is taken of a scalar", y.Shape).
			WithHint("sum it first: reduce %s op=add pop=%d", s.spelling(0), len(y.Shape)))
	}
	if x.Op == ir.Const {
		ir.Refuse(s.operandError(1, "is a literal, and all equal literals are one node").
			WithHint("take the gradient by a loaded or computed value"))
	}
	n, err := derive.Gradient(s.graph, y, x, s.Pos)
	ir.Refuse(err)
	return n
}
