package check

import (
	"math"

	"github.com/uirjit/uirjit/compiler/internal/derive"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// form is how an op is written, and the function that checks its types and makes its node.
type form struct {
	operands int
	variadic bool // more operands may follow
	keys     []string
	build    func(*statement) *ir.Node
}

func fixed(operands int, build func(*statement) *ir.Node, keys ...string) form {
	return form{operands, false, keys, build}
}

func atLeast(operands int, build func(*statement) *ir.Node, keys ...string) form {
	return form{operands, true, keys, build}
}

var forms = map[string]form{
	"const":   fixed(1, (*statement).constant, "dtype"),
	"add":     core(ir.Add, 2, ir.F32, ir.I32),
	"mul":     core(ir.Mul, 2, ir.F32, ir.I32),
	"max":     core(ir.Max, 2, ir.F32, ir.I32),
	"cmplt":   core(ir.CmpLT, 2, ir.F32, ir.I32),
	"xor":     core(ir.Xor, 2, ir.I32, ir.Bool),
	"shl":     core(ir.Shl, 2, ir.I32),
	"div":     core(ir.Div, 2, ir.I32),
	"mod":     core(ir.Mod, 2, ir.I32),
	"recip":   core(ir.Recip, 1, ir.F32),
	"exp2":    core(ir.Exp2, 1, ir.F32),
	"log2":    core(ir.Log2, 1, ir.F32),
	"sqrt":    core(ir.Sqrt, 1, ir.F32),
	"sin":     core(ir.Sin, 1, ir.F32),
	"detach":  core(ir.Detach, 1),
	"where":   fixed(3, (*statement).where),
	"cast":    fixed(1, (*statement).cast, "dtype"),
	"bitcast": fixed(1, (*statement).bitcast, "dtype"),
	"assert":  fixed(2, (*statement).assert),

	"neg":      unarySugar(derive.Neg, ir.F32, ir.I32),
	"relu":     unarySugar(derive.Relu, ir.F32, ir.I32),
	"exp":      unarySugar(derive.Exp, ir.F32),
	"log":      unarySugar(derive.Log, ir.F32),
	"floor":    unarySugar(derive.Floor, ir.F32),
	"sub":      binarySugar(derive.Sub, ir.F32, ir.I32),
	"fdiv":     binarySugar(derive.FDiv, ir.F32),
	"cmpeq":    binarySugar(derive.CmpEq, ir.I32, ir.Bool),
	"matmul":   fixed(2, (*statement).matmul),
	"gradient": fixed(2, (*statement).gradient),

	"stack":   atLeast(1, (*statement).stack),
	"index":   atLeast(2, (*statement).index),
	"reshape": fixed(1, (*statement).reshape, "shape"),
	"permute": fixed(1, (*statement).permute, "order"),
	"expand":  fixed(1, (*statement).expand, "shape"),
	"pad":     fixed(1, (*statement).pad, "pads"),
	"shrink":  atLeast(1, (*statement).shrink, "shape"),
	"reduce":  fixed(1, (*statement).reduce, "op", "pop"),
	"stage":   fixed(1, (*statement).stage),

	"param": fixed(1, (*statement).param, "dtype", "shape"),
	"call":  atLeast(1, (*statement).call),

	"buffer": fixed(1, (*statement).buffer, "dtype", "slot", "data", "url", "sha256"),
	"alloc":  fixed(1, (*statement).alloc, "dtype"),
	"load":   fixed(1, (*statement).load),
	"store":  fixed(2, (*statement).store),
	"after":  fixed(2, (*statement).after),
	"range":  fixed(1, (*statement).loopRange, "axis"),
	"end":    atLeast(2, (*statement).end),
}

func core(op ir.Op, operands int, dtypes ...ir.DType) form {
	return fixed(operands, func(s *statement) *ir.Node { return s.graph.Op(op, s.elementwise(0, dtypes...)...) })
}

func unarySugar(expand func(*ir.Graph, *ir.Node) *ir.Node, dtypes ...ir.DType) form {
	return fixed(1, func(s *statement) *ir.Node { return expand(s.graph, s.elementwise(0, dtypes...)[0]) })
}

func binarySugar(expand func(g *ir.Graph, a, b *ir.Node) *ir.Node, dtypes ...ir.DType) form {
	return fixed(2, func(s *statement) *ir.Node {
		args := s.elementwise(0, dtypes...)
		return expand(s.graph, args[0], args[1])
	})
}

// elementwise returns the operands from the first on, as alike does. Only scalars may depend on an open range.
func (s *statement) elementwise(first int, dtypes ...ir.DType) []*ir.Node {
	args := s.alike(first, dtypes...)
	if len(args[0].Shape) > 0 {
		for i := range s.Operands {
			s.closed(i)
		}
	}
	return args
}

func (s *statement) constant() *ir.Node {
	if s.Operands[0].IsReference() {
		refuse(s.operandError(0, "is a name, but const takes a literal"))
	}
	from, bits, err := s.Operands[0].Literal()
	refuse(err)
	to := from
	if s.given("dtype") {
		to = s.dtype()
	}
	switch {
	case from == to:
	case from == ir.F32:
		refuse(s.operandError(0, "is a float literal, which cannot become %v", to).WithHint("use cast %s dtype=%v", s.spelling(0), to))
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

func (s *statement) cast() *ir.Node { return s.graph.Convert(ir.Cast, s.elementwise(0)[0], s.dtype()) }

func (s *statement) bitcast() *ir.Node {
	x := s.elementwise(0, ir.I32, ir.F32)[0]
	s.choice("dtype", "i32", "f32")
	return s.graph.Convert(ir.Bitcast, x, s.dtype())
}

func (s *statement) assert() *ir.Node {
	s.alike(0)
	return s.graph.Op(ir.Assert, s.closed(0), s.closed(1))
}

func (s *statement) matmul() *ir.Node {
	a, b := s.closed(0, ir.F32, ir.I32), s.closed(1, ir.F32, ir.I32)
	s.sameDType(0, a, 1, b)
	if len(a.Shape) != 2 || len(b.Shape) != 2 || a.Shape[1] != b.Shape[0] {
		refuse(s.errorf("matmul needs shapes [M K] and [K N], not %v and %v", a.Shape, b.Shape))
	}
	withinLimits(s.Op.Pos, ir.Shape{a.Shape[1], a.Shape[0], b.Shape[1]})
	return derive.Matmul(s.graph, a, b)
}

func (s *statement) gradient() *ir.Node {
	y, x := s.closed(0, ir.F32), s.closed(1, ir.F32)
	if len(y.Shape) > 0 {
		refuse(s.operandError(0, "has shape %v, but a gradient is taken of a scalar", y.Shape).
			WithHint("sum it first: reduce %s op=add pop=%d", s.spelling(0), len(y.Shape)))
	}
	if x.Op == ir.Const {
		refuse(s.operandError(1, "is a literal, and all equal literals are one node").
			WithHint("take the gradient by a loaded or computed value"))
	}
	n, err := derive.Gradient(s.graph, y, x, s.Op.Pos)
	refuse(err)
	return n
}
