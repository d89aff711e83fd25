package looppass

import (
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/invariant"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

func newProgram() *loops.Program { return &loops.Program{Builder: loops.NewBuilder(affine.NewSpace())} }

func array(name string, home loops.Home) *loops.Array {
	return &loops.Array{Name: name, DType: ir.F32, Len: 1024, Home: home}
}

func wantOutline(t *testing.T, p *loops.Program, want string) {
	t.Helper()
	var outline []string
	for line := range strings.Lines(p.String()) {
		text := strings.TrimLeft(line, " ")
		word, _, _ := strings.Cut(strings.Fields(text)[0], "[")
		outline = append(outline, strings.Repeat(">", (len(line)-len(text))/2)+word)
	}
	if got := strings.Join(outline, " "); got != want {
		t.Errorf("got %q, want %q, of\n%v", got, want, p)
	}
}

func TestLinearizeHoistsInvariantsAndFusesFolds(t *testing.T) {
	p, xs := newProgram(), array("xs", loops.Caller)
	i, k := p.Space.Counter("i", 8), p.Space.Counter("k", 8)
	term := p.Combine(ir.Mul, p.Load(xs, i.Expr().Add(k.Expr())), p.Load(xs, p.Space.Const(0)))
	fold := func(op ir.Op) *loops.Expr { return p.Fold(op, []*affine.Var{k}, p.Identity(op, ir.F32), term) }
	p.Body = []loops.Stmt{loops.NewNest([]*affine.Var{i}, array("ys", loops.Caller), i.Expr(), p.Combine(ir.Mul, fold(ir.Add), fold(ir.Max)))}
	Linearize(p)
	wantOutline(t, p, "let for >let >let >for >>let >>.2 >>.3 >ys")
}

func TestAllocateSharesTheArenaByLifetimeAndByThread(t *testing.T) {
	p, zero := newProgram(), affine.NewSpace().Const(0)
	copyOf := func(to, from *loops.Array) loops.Stmt {
		return loops.Store{Array: to, Index: zero, Value: p.Load(from, zero)}
	}
	buffer := array("buffer", loops.Caller)
	a, b, c, own := array("a", loops.Unallocated), array("b", loops.Unallocated), array("c", loops.Unallocated), array("own", loops.Unallocated)
	parallel := p.Loop(p.Space.Counter("task", 2), copyOf(own, c), copyOf(buffer, own))
	parallel.Mode = loops.Parallel
	p.Body = []loops.Stmt{copyOf(a, buffer), copyOf(b, a), copyOf(c, b), parallel}
	Allocate(p, true, 1)
	if b.Offset < a.Offset+a.Bytes() || c.Offset != a.Offset || c.Home != loops.Shared || own.Home != loops.Private {
		t.Errorf("got %+v, %+v, %+v and %+v", a, b, c, own)
	}
	wantOutline(t, p, "temporary a temporary b temporary c parallel >temporary >own >buffer")
}

func TestLatePassesLeaveNothingForThePrinterToDecide(t *testing.T) {
	p, ys := newProgram(), array("ys", loops.Caller)
	task, u := p.Space.Counter("task", 4), p.Space.Counter("u", 2)
	unrolled := p.Loop(u, loops.Store{Array: ys, Index: task.Expr().Times(2).Add(u.Expr()), Value: p.Const(ir.F32, 0), Stream: true})
	unrolled.Mode = loops.Unrolled
	parallel := p.Loop(task, unrolled)
	parallel.Mode = loops.Parallel
	p.Body = []loops.Stmt{parallel}
	for _, step := range []struct {
		pass    func(*loops.Program)
		ensures invariant.Rule
	}{{InsertFences, invariant.Fenced}, {ConvertClosures, invariant.Closed}, {ExpandUnrolled, invariant.Expanded}} {
		if step.ensures(p) == nil {
			t.Errorf("a postcondition holds before its pass, in\n%v", p)
		}
		if step.pass(p); step.ensures(p) != nil {
			t.Errorf("%v, in\n%v", step.ensures(p), p)
		}
	}
	wantOutline(t, p, "fence parallel >scope >>let >>ys >scope >>let >>ys >fence fence")
	if !strings.Contains(p.String(), "capturing (ys)") {
		t.Errorf("want ys alone to be captured, in\n%v", p)
	}
}

func TestOnlyStoresThatOverlapInPartSlide(t *testing.T) {
	for _, c := range []struct {
		outer, inner int // strides; the inner loop has 4 iterations
		slides       bool
	}{{1, 1, true}, {3, 1, true}, {-2, 1, true}, {2, 2, true}, {4, 1, false}, {0, 1, false}, {1, 0, false}, {1, 64, false}} {
		p := newProgram()
		i, j := p.Space.Counter("i", 8), p.Space.Counter("j", 4)
		index := i.Expr().Times(c.outer).Add(j.Expr().Times(c.inner)).Plus(16)
		p.Body = p.Loops([]*affine.Var{i, j}, loops.Store{Array: array("ys", loops.Caller), Index: index, Value: p.Const(ir.F32, 0)})
		if MarkSlidingStores(p); p.SlidingStores != c.slides {
			t.Errorf("ys[%v]: got %t", index, p.SlidingStores)
		}
	}
}
