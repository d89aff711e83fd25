package invariant

import (
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

func TestEachRuleTellsRightFromWrong(t *testing.T) {
	type block = []loops.Stmt
	b := loops.NewBuilder(affine.NewSpace())
	buffer := &loops.Array{Name: "buffer", DType: ir.F32, Len: 8, Home: loops.Caller}
	temporary := &loops.Array{Name: "temporary", DType: ir.F32, Len: 8, Home: loops.Stack}
	i, first, zero := b.Space.Counter("i", 8), b.Space.Const(0), b.Const(ir.F32, 0)
	local := &loops.Local{Name: "local", DType: ir.F32, Lanes: 1}
	store := func(a *loops.Array, index *affine.Expr, value *loops.Expr) loops.Stmt {
		return loops.Store{Array: a, Index: index, Value: value}
	}
	var (
		bind, prefetch = loops.Bind{Atom: i, Index: first}, loops.Prefetch{Span: loops.Span{Array: buffer, Index: i.Expr(), Len: 1}}
		third          = i.Expr().Div(3)
		let, assign    = loops.Let{Local: local, Value: zero}, loops.Assign{Local: local, Value: zero}
		read           = store(buffer, first, b.Read(local))
		declare, fill  = loops.Declare{Array: temporary}, store(temporary, first, zero)
		drain          = store(buffer, first, b.Load(temporary, first))
		sum            = b.Fold(ir.Add, []*affine.Var{i}, zero, b.Load(buffer, i.Expr()))
		inScope        = func(s ...loops.Stmt) loops.Stmt { return loops.Scope{Body: s} }
	)
	for name, c := range map[string]struct {
		rule         Rule
		right, wrong block
	}{
		"past the end":                   {InBounds, block{store(buffer, i.Expr(), zero)}, block{store(buffer, i.Expr().Plus(1), zero)}},
		"before the start":               {InBounds, block{drain}, block{store(buffer, first, b.Load(buffer, i.Expr().Plus(-1)))}},
		"a prefetch above its counter":   {VariablesDefined, block{bind, prefetch}, block{prefetch, bind}},
		"a counter after its loop":       {VariablesDefined, block{b.Loop(i, prefetch)}, block{b.Loop(i), prefetch}},
		"a counter outside its fold":     {VariablesDefined, block{store(buffer, first, sum)}, block{store(buffer, i.Expr(), sum)}},
		"a quotient never computed":      {AtomsDefined, block{bind, loops.Bind{Atom: third.Terms[0].Atom}, store(buffer, third, zero)}, block{bind, store(buffer, third, zero)}},
		"a local after its block":        {LocalsDefined, block{let, inScope(read)}, block{inScope(let), read}},
		"a local assigned too early":     {LocalsDefined, block{let, assign}, block{assign, let}},
		"a temporary read too early":     {WrittenBeforeRead, block{fill, drain}, block{declare, drain, fill}},
		"a temporary after its block":    {ArraysDeclared, block{declare, inScope(fill)}, block{inScope(declare), fill}},
		"an assignment to a capture":     {NoAssignmentEscapes, block{loops.Routine{Body: block{let, assign}}}, block{let, loops.Routine{Body: block{assign}}}},
		"a fold that was not linearized": {Linear, block{fill}, block{store(buffer, first, sum)}},
	} {
		if err := c.rule(&loops.Program{Body: c.right}); err != nil {
			t.Errorf("%s: the right program gives %v", name, err)
		}
		if c.rule(&loops.Program{Body: c.wrong}) == nil {
			t.Errorf("%s: the wrong program passes", name)
		}
	}
}
