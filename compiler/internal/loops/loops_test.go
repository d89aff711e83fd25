package loops

import (
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

func floats(name string) *Array { return &Array{Name: name, DType: ir.F32, Len: 64, Home: Caller} }

func TestEqualExpressionsAreOneNode(t *testing.T) {
	b, xs := NewBuilder(affine.NewSpace()), floats("xs")
	i := b.Space.Counter("i", 8)
	square := func(index *affine.Expr) *Expr { return b.Combine(ir.Mul, b.Load(xs, index), b.Load(xs, index)) }
	if square(i.Expr().Times(2)) != square(i.Expr().Add(i.Expr())) {
		t.Error("xs[2*i] and xs[i + i] give two nodes")
	}
	if square(i.Expr()) == square(i.Expr().Plus(1)) {
		t.Error("xs[i] and xs[i + 1] give one node")
	}
	if got := len(Nodes(square(i.Expr()))); got != 2 {
		t.Errorf("a square has %d nodes, want 2", got)
	}
}

func TestBuilderFoldsWhatIndexesDecide(t *testing.T) {
	b, xs := NewBuilder(affine.NewSpace()), floats("xs")
	i := b.Space.Counter("i", 8).Expr()
	x, zero := b.Load(xs, i), b.Const(ir.F32, 0)
	for name, c := range map[string]struct{ got, want *Expr }{
		"never negative":     {b.Where(b.Negative(i), zero, x), x},
		"always negative":    {b.Where(b.Negative(i.Plus(-8)), zero, x), zero},
		"a fold of one term": {b.Fold(ir.Add, []*affine.Var{b.Space.Counter("k", 1)}, b.Identity(ir.Add, ir.F32), x), x},
	} {
		if c.got != c.want {
			t.Errorf("%s: got a node of kind %d", name, c.got.Kind)
		}
	}
	if b.Where(b.Negative(i.Plus(-7)), zero, x).Kind != Apply {
		t.Error("a condition that holds for all but the last i was folded")
	}
	if b.Combine(ir.Add, zero, x) == x {
		t.Error("+0.0 was taken for an identity, which changes -0.0")
	}
}

func TestUnrolledCopiesShareAFoldsCounterAndItsInvariantOperand(t *testing.T) {
	b, matrix, vector := NewBuilder(affine.NewSpace()), floats("matrix"), floats("vector")
	i, k := b.Space.Counter("i", 3), b.Space.Counter("k", 8)
	term := b.Combine(ir.Mul, b.Load(matrix, i.Expr().Times(8).Add(k.Expr())), b.Load(vector, k.Expr()))
	sum := b.Fold(ir.Add, []*affine.Var{k}, b.Identity(ir.Add, ir.F32), term)
	if !slices.Equal(sum.Vars, affine.VarSet{i}) {
		t.Errorf("the sum depends on %v, want i alone", sum.Vars)
	}
	nest := b.Unroll(NewNest([]*affine.Var{i}, floats("ys"), i.Expr(), sum), i)
	if len(nest.Vars) != 0 || len(nest.Stores) != 3 || len(Find(Load, Values(nest)...)) != 4 {
		t.Fatalf("want three stores and four loads, got\n%v", &Program{Body: []Stmt{nest}})
	}
	for row, store := range nest.Stores {
		if store.Index != b.Space.Const(row) || !slices.Equal(store.Value.Over, []*affine.Var{k}) {
			t.Errorf("row %d is stored at %v, and folds over %v", row, store.Index, store.Value.Over)
		}
	}
}

func TestFreeInLeavesOutWhatAStatementDefines(t *testing.T) {
	b, xs, scratch := NewBuilder(affine.NewSpace()), floats("xs"), &Array{Name: "scratch", DType: ir.F32, Len: 8}
	outer, inner := b.Space.Counter("outer", 8), b.Space.Counter("inner", 8)
	total, own := &Local{Name: "total", DType: ir.F32}, &Local{Name: "own", DType: ir.F32}
	free := FreeIn(b.Loop(inner,
		Declare{Array: scratch},
		Let{own, b.Load(xs, outer.Expr().Add(inner.Expr()))},
		Store{Array: scratch, Index: inner.Expr(), Value: b.Read(own)},
		Assign{total, b.Combine(ir.Add, b.Read(total), b.Read(own))}))
	if !slices.Equal(free.Arrays, []*Array{xs}) || !slices.Equal(free.Atoms, []*affine.Atom{outer}) ||
		!slices.Equal(free.Locals, []*Local{total}) || !slices.Equal(free.Assigned, []*Local{total}) {
		t.Errorf("got %+v, want xs, outer and total", free)
	}
}

func TestWalksReachEveryKindOfBlock(t *testing.T) {
	b := NewBuilder(affine.NewSpace())
	fence := []Stmt{Fence{}}
	p := &Program{Body: []Stmt{
		b.Loop(b.Space.Counter("i", 2), Routine{Body: []Stmt{Scope{fence}}}),
		Scope{fence},
	}}
	p.Body = MapStmts(p.Body, func(s Stmt) []Stmt {
		if _, ok := s.(Fence); ok {
			return []Stmt{s, s}
		}
		return []Stmt{s}
	})
	visited := 0
	EachStmt(p.Body, func(Stmt) { visited++ })
	if visited != 8 || strings.Count(p.String(), "fence") != 4 {
		t.Errorf("visited %d statements of\n%v", visited, p)
	}
}
