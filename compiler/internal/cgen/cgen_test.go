package cgen

import (
	"math"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

func TestLiteralsKeepTheirTypeAndBits(t *testing.T) {
	for _, c := range []struct {
		dtype ir.DType
		bits  uint32
		want  string
	}{
		{ir.Bool, 1, "true"}, {ir.I32, math.MaxUint32, "-1"}, {ir.I32, 1 << 31, "INT32_MIN"},
		{ir.F32, 1 << 31, "-0.0f"}, {ir.F32, 1, "1e-45f"}, {ir.F32, 0x3dcccccd, "0.1f"}, {ir.F32, 0xff800000, "-INFINITY"}, {ir.F32, ir.NaN, "NAN"},
	} {
		if got := literal(c.dtype, c.bits); got != c.want {
			t.Errorf("%v %#x: got %s, want %s", c.dtype, c.bits, got, c.want)
		}
	}
}

func TestOperandsGetParenthesesOnlyAroundOperators(t *testing.T) {
	for text, want := range map[string]string{"a[i + 1]": "a[i + 1]", "f(a, b)": "f(a, b)", "a + b": "(a + b)", "(a) * (b)": "((a) * (b))"} {
		if got := operand(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// kernel returns a program with one buffer of i32.
func kernel(name string) (*loops.Program, *loops.Array) {
	buffers := []*loops.Array{{Name: name, DType: ir.I32, Len: 64, Home: loops.Caller}}
	return &loops.Program{Builder: loops.NewBuilder(affine.NewSpace()), Buffers: buffers, Captures: &loops.Captures{Arrays: buffers}}, buffers[0]
}

func wantInOrder(t *testing.T, code string, parts ...string) {
	t.Helper()
	rest := code
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q, or too early, in\n%s", part, code)
		}
	}
}

// The baseline's C depends on this order.
func TestHelpersComeInTheOrderOfTheirFirstUse(t *testing.T) {
	p, xs := kernel("int")
	i := p.Space.Counter("i", 64)
	x := p.Load(xs, i.Expr())
	p.Body = []loops.Stmt{p.Loop(i, loops.Store{Array: xs, Index: i.Expr(), Value: p.Combine(ir.Max, p.Combine(ir.Mul, x, x), p.Combine(ir.Add, x, x))})}
	code := Plain(p)
	wantInOrder(t, code, "#include <stdint.h>", "int32_t uir_max_i32(", "int32_t uir_wrapping_mul(", "int32_t uir_wrapping_add(",
		"void kernel(int32_t *restrict int_1)", "for (long i_2 = 0; i_2 < 64; i_2++)")
	if strings.Count(code, "#") != 1 || strings.Count(code, "static") != 3 {
		t.Errorf("want one header and three helpers, in\n%s", code)
	}
}

func TestAParallelLoopIsAFunctionOfItsCaptures(t *testing.T) {
	p, xs := kernel("xs")
	task := p.Space.Counter("task", 4)
	loop := p.Loop(task, loops.Store{Array: xs, Index: task.Expr(), Value: p.Const(ir.I32, 7)})
	loop.Mode, loop.Captures = loops.Parallel, p.Captures
	p.Body = []loops.Stmt{loop}
	wantInOrder(t, Plain(p), "void uir_parallel_for(", "struct uir_loop0_args { int32_t *restrict xs_1; };", "xs_1[task_2] = 7;",
		"uir_parallel_for(4, uir_loop0, &(struct uir_loop0_args){xs_1});")
	tuned, _ := Tuned(p, 3)
	wantInOrder(t, tuned, "no-predictive-commoning", "host.pool(3, 4, uir_loop0, &(struct uir_loop0_args){xs_1, host});", "int32_t uir_entry(")
}

func TestEqualRoutinesShareOneFunction(t *testing.T) {
	p, xs := kernel("xs")
	routine := loops.Routine{Body: []loops.Stmt{loops.Store{Array: xs, Index: p.Space.Const(0), Value: p.Const(ir.I32, 7)}}, Captures: p.Captures}
	p.Body = []loops.Stmt{routine, routine}
	if code := Plain(p); strings.Count(code, "static void") != 1 || strings.Count(code, "uir_step0(xs_1);") != 2 {
		t.Errorf("want one function and two calls, in\n%s", code)
	}
}

func TestAnUndefinedCounterLeavesNoValidC(t *testing.T) {
	p, xs := kernel("xs")
	p.Body = []loops.Stmt{loops.Store{Array: xs, Index: p.Space.Counter("i", 4).Expr().Plus(1), Value: p.Const(ir.I32, 7)}}
	wantInOrder(t, Plain(p), "xs_1[uir_undefined + 1]")
}
