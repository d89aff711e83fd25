package schedule

import (
	"reflect"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// These tests say what is legal. That all which is legal keeps the bits is tested in package compiler, on random
// programs and beside the interpreter.

// writer builds nests over rows of 20 elements, of which there are 10.
type writer struct {
	*loops.Builder
	i, j, k *affine.Var
	offset  int // of each access
}

func newWriter() *writer {
	space := affine.NewSpace()
	return &writer{Builder: loops.NewBuilder(space), i: space.Counter("i", 10), j: space.Counter("j", 20), k: space.Counter("k", 18)}
}

func array(name string, dtype ir.DType) *loops.Array {
	return &loops.Array{Name: name, DType: dtype, Len: 1000}
}

func (w *writer) index(row, column *affine.Var) *affine.Expr {
	return row.Expr().Times(20).Add(column.Expr()).Plus(w.offset)
}

// store returns the nest whose axes a1 and a2 count the rows and the columns of out.
func (w *writer) store(out *loops.Array, value *loops.Expr) loops.Nest {
	return loops.NewNest([]*affine.Var{w.i, w.j}, out, w.index(w.i, w.j), value)
}

func (w *writer) copy(out, from *loops.Array) loops.Nest {
	return w.store(out, w.Load(from, w.index(w.i, w.j)))
}

// product folds over a3. Its values v2 and v3 are the operands that lack the columns and the rows.
func (w *writer) product(op ir.Op, dtype ir.DType) loops.Nest {
	term := w.Combine(ir.Mul, w.Load(array("a", dtype), w.index(w.i, w.k)), w.Load(array("b", dtype), w.index(w.k, w.j)))
	return w.store(array("c", dtype), w.Fold(op, []*affine.Var{w.k}, w.Identity(op, dtype), term))
}

var programs = map[string]func(w *writer) []loops.Stmt{
	"copy": func(w *writer) []loops.Stmt { return []loops.Stmt{w.copy(array("y", ir.F32), array("x", ir.F32))} },
	"update": func(w *writer) []loops.Stmt {
		x := array("x", ir.F32)
		return []loops.Stmt{w.copy(x, x)}
	},
	"transpose": func(w *writer) []loops.Stmt {
		return []loops.Stmt{w.store(array("y", ir.F32), w.Load(array("x", ir.F32), w.index(w.j, w.i)))}
	},
	"f32 sum": func(w *writer) []loops.Stmt { return []loops.Stmt{w.product(ir.Add, ir.F32)} },
	"f32 max": func(w *writer) []loops.Stmt { return []loops.Stmt{w.product(ir.Max, ir.F32)} },
	"i32 sum": func(w *writer) []loops.Stmt { return []loops.Stmt{w.product(ir.Add, ir.I32)} },
	"two-axis sum": func(w *writer) []loops.Stmt {
		sum := w.Fold(ir.Add, []*affine.Var{w.i, w.j}, w.Identity(ir.Add, ir.F32), w.Load(array("x", ir.F32), w.index(w.j, w.i)))
		return []loops.Stmt{loops.NewNest(nil, array("y", ir.F32), w.Space.Const(0), sum)}
	},
	// Statement 1 reads the first one's result by rows, 2 reads it by columns, and 3 overwrites its input.
	"chain": func(w *writer) []loops.Stmt {
		x, t := array("x", ir.F32), array("t", ir.F32)
		return []loops.Stmt{
			w.copy(t, x), w.copy(array("y", ir.F32), t),
			w.store(array("z", ir.F32), w.Load(t, w.index(w.j, w.i))), w.copy(x, array("u", ir.F32)),
		}
	},
	"pair": func(w *writer) []loops.Stmt {
		t, y := array("t", ir.F32), array("y", ir.F32)
		y.Home = loops.Caller
		return []loops.Stmt{w.copy(t, array("x", ir.F32)), w.copy(y, t)}
	},
	"overwrite": func(w *writer) []loops.Stmt {
		x := array("x", ir.F32)
		return []loops.Stmt{w.copy(array("t", ir.F32), x), w.copy(x, array("u", ir.F32))}
	},
	"overwrite a transpose": func(w *writer) []loops.Stmt {
		x := array("x", ir.F32)
		return []loops.Stmt{w.store(array("t", ir.F32), w.Load(x, w.index(w.j, w.i))), w.copy(x, array("u", ir.F32))}
	},
	// Statement 1 writes the last columns, beside those of the first, and 2 writes some of each again.
	"pieces": func(w *writer) []loops.Stmt {
		x, y := array("x", ir.F32), array("y", ir.F32)
		columns := func(from, n int) loops.Stmt {
			j := w.Space.Counter("j", n)
			return loops.NewNest([]*affine.Var{w.i, j}, y, w.index(w.i, j).Plus(from), w.Load(x, w.index(w.i, j)))
		}
		return []loops.Stmt{columns(0, 17), columns(17, 3), columns(16, 2)}
	},
	"shifting loop": func(w *writer) []loops.Stmt {
		x := array("x", ir.F32)
		return []loops.Stmt{w.Loop(w.j, loops.NewNest(nil, x, w.j.Expr().Plus(1), w.Load(x, w.j.Expr())))}
	},
	"loop that looks back by 4": func(w *writer) []loops.Stmt {
		x := array("x", ir.F32)
		return []loops.Stmt{w.Loop(w.j, loops.NewNest(nil, x, w.j.Expr().Plus(4), w.Load(x, w.j.Expr())))}
	},
	"thread loop": func(w *writer) []loops.Stmt {
		loop := w.Loop(w.j, loops.NewNest(nil, array("y", ir.F32), w.j.Expr(), w.Load(array("x", ir.F32), w.j.Expr())))
		loop.Mode = loops.Parallel
		return []loops.Stmt{loop}
	},
}

// scheduled gives the first sites of a program one schedule each, and returns the outermost sites.
func scheduled(t *testing.T, w *writer, body []loops.Stmt, pass Pass, texts ...string) []*Site {
	t.Helper()
	propose := func(*Site) Schedule {
		if len(texts) == 0 {
			return nil
		}
		steps, err := Parse(texts[0])
		if err != nil {
			t.Fatal(err)
		}
		texts = texts[1:]
		return steps
	}
	sites, err := Scheduler{Pass: pass, Lanes: 8, Propose: propose}.Run(&loops.Program{Builder: w.Builder, Body: body})
	if err != nil {
		t.Fatal(err)
	}
	return sites
}

func TestLegality(t *testing.T) {
	// The loops of a copy merge into one of 200, so its rows take a split.
	const rows = "split a1 by 20 into a2 exact; "
	for _, c := range []struct{ program, steps, refusal string }{
		{"copy", "split a1 by 8 into a2 exact; vectorize a2; stream; parallelize a1 by 3", ""},
		{"copy", "split a1 by 7 into a2 exact", "does not divide"},
		{"copy", "split a1 by 7 into a2 overlap", ""},
		{"update", "split a1 by 7 into a2 overlap", "computed twice"},
		{"update", "split a1 by 8 into a2 overlap", ""},
		{"update", "split a1 by 7 into a2 peel", ""},
		{"copy", "split a1 by 0 into a2 peel", "between 1 and"},
		{"copy", "split a1 by 8 into a1 exact", "not a new axis"},
		{"copy", "split a5 by 8 into a2 exact", "no axis a5"},
		{"copy", "cut a1 at 9 9", "must ascend"},
		{"copy", "cut a1 at 200", "inside the extent"},

		{"f32 sum", "split a3 by 4 into a4 overlap", "some terms twice"},
		{"i32 sum", "split a3 by 4 into a4 overlap", "some terms twice"},
		{"f32 max", "split a3 by 4 into a4 overlap; vectorize a4", ""},
		{"i32 sum", "split a3 by 4 into a4 peel; vectorize a4", ""},
		{"f32 sum", "split a3 by 4 into a4 peel; unroll a4", ""},
		{"f32 sum", "split a3 by 4 into a4 peel; vectorize a4", "in order"},
		{"f32 sum", "split a3 by 6 into a4 exact; splitfold a3", "in order"},
		{"f32 sum", "split a3 by 6 into a4 exact; unroll a3", "only the last loop"},
		{"two-axis sum", "split a2 by 3 into a3 peel", "in order"},
		{"two-axis sum", "cut a2 at 3", "in order"},
		{"two-axis sum", "cut a1 at 3; unroll a2 by 3", ""},
		{"two-axis sum", "reorder a2 a1", "in order"},
		{"two-axis sum", "spill a2", "only the first loop"},
		{"two-axis sum", "exactsum a2 by 16 lanes 8", ""},
		{"two-axis sum", "exactsum a1 by 3 lanes 4 ahead", ""},
		{"two-axis sum", "exactsum a2 by 800 lanes 8", "a block must"},
		{"two-axis sum", "exactsum a2 by 16 lanes 8 relay 2", ""},
		{"two-axis sum", "exactsum a2 by 16 lanes 8 relay 5", "from 2 to 4 threads"},
		{"f32 max", "exactsum a3 by 8 lanes 4", "f32 sum"},
		{"f32 sum", "reorder a3 a2", "only spill"},
		{"f32 sum", "spill a3 every 5 into a4 inside a1; stage v3 inside a3 layout a4 a2", ""},
		{"f32 sum", "spill a3 inside a1; split a2 by 8 into a4 overlap", "computed twice"},
		{"f32 sum", "spill a3; parallelize a1", "do not share"},

		{"f32 sum", "stage v3 layout a2 a3 pitch 32", ""},
		{"f32 sum", "stage v3 layout a2 a3 pitch 17", "the pitch must"},
		{"f32 sum", "stage v3 layout a3", "the layout lacks"},
		{"f32 sum", "stage v2 inside a1 layout a3", ""},
		{"f32 sum", "stage v2 inside a1 layout a3; reorder a2 a1", "fixed its loop"},
		{"f32 sum", "stage v2 ahead layout a1 a3", "block of fused rows"},
		{"f32 sum", "stage v99 layout", "no value v99"},
		{"transpose", "stage output inside a1 layout a2; stream", ""},
		{"transpose", "stage output layout a2 a1; stream", "shorter than a cache line"},

		{"copy", "split a1 by 5 into a2 exact; vectorize a2", "no vector has 5 lanes"},
		{"transpose", "split a2 by 16 into a3 overlap; vectorize a3", "no vector has 16 lanes"},
		{"transpose", "split a1 by 4 into a3 overlap; split a2 by 4 into a4 exact; vectorize a3; vectorize a4", "vectors already"},
		{"transpose", "split a2 by 8 into a3 overlap; vectorize a3; stream", "aligned"},
		{"transpose", "unroll a2; reschedule; stream", "aligned"},
		{"transpose", "merge a1 a2; split a1 by 8 into a3 exact; unroll a1; vectorize a3; stream", ""},
		{"transpose", "merge a2 a1", "directly inside each other"},
		{"f32 sum", "merge a2 a3", "output loops"},
		{"transpose", "parallelize a2", "outermost"},
		{"transpose", "parallelize a1; unroll a2", "must come before"},

		{"chain", rows + "fuse a1 with 1; split a1 by 4 into a3 overlap; reschedule; prefetch; parallelize a1 by 1", ""},
		{"chain", rows + "fuse a1 with 1 2", "statement 2: it needs another row"},
		{"chain", rows + "fuse a1 with 3", "statement 1 cannot move"},
		{"chain", rows + "fuse a1 with 4", "later statements"},
		{"chain", rows + "fuse a1 with 1; shrink 0", "only the fused nests use"},
		{"pair", rows + "fuse a1 with 1; shrink 0 pitch 32", ""},
		{"pair", rows + "fuse a1 with 1; shrink 1", "only the fused nests use"},
		{"pair", rows + "fuse a1 with 1; reorder a2 a1", "their own schedules"},
		{"overwrite", rows + "fuse a1 with 1", "overwrites"},
		{"update", rows + "fuse a1 with", "overwrites"},
		{"copy", "prefetch", ""},
		{"copy", "cut a1 at 1; prefetch", "in one piece"},

		{"chain", "join with 1", ""},
		{"overwrite", "join with 1", ""},
		{"chain", "join with 1 2", "statement 2: it needs another element"},
		{"chain", "join with 3", "statement 1 cannot move"},
		{"chain", "join with 1; reschedule", "the only step"},
		{"overwrite a transpose", "join with 1", "what other points use"},
		{"f32 sum", "join with", "at least one"},

		{"chain", "strips of 40 into a2 with 1 2; prefetch; parallelize a2 by 1", ""},
		{"chain", "strips of 5 planes 10 into a2 with 1", ""},
		{"chain", "strips of 5 planes 10 into a2 with 1 2", "statement 2: it must read an earlier nest's result at even steps, within one plane"},
		{"chain", "strips of 5 planes 7 into a2 with 1", "no multiple of the planes"},
		{"chain", "strips of 200 into a2 with 1", "from 2 to"},
		{"chain", "strips of 40 into a2 with 1; unroll a2", "their own schedules"},
		{"chain", rows + "strips of 40 into a3 with 1", "the first step"},
		{"overwrite", "strips of 40 into a2 with 1", "overwrites"},
		{"update", "strips of 40 into a2 with", "not read them"},
		{"pieces", "strips of 40 into a3 with 1", ""},
		{"pieces", "strips of 40 into a3 with 1 2", "statement 2: it overwrites"},

		{"thread loop", "split a1 by 8 into a2 peel; vectorize a2; parallelize a1 by 1", ""},
		{"thread loop", "split a1 by 8 into a2 overlap; vectorize a2", "peels"},
		{"shifting loop", "split a1 by 8 into a2 peel; vectorize a2", "no other iteration touches"},
		{"loop that looks back by 4", "split a1 by 4 into a2 peel; vectorize a2", ""},
		{"loop that looks back by 4", "split a1 by 8 into a2 peel; vectorize a2", "no other iteration touches"},
		{"shifting loop", "carry a1", ""},
		{"thread loop", "carry a1", "has just written"},
		{"update", "carry a1", "only a written loop"},
		{"shifting loop", "parallelize a1", "independent"},
	} {
		w := newWriter()
		site := scheduled(t, w, programs[c.program](w), Tuning, c.steps)[0]
		if refused := site.Refused != nil; refused != (c.refusal != "") || refused && !strings.Contains(site.Refused.Error(), c.refusal) {
			t.Errorf("%s, %s: got %v, want %q", c.program, c.steps, site.Refused, c.refusal)
		} else if refused == (len(site.Steps) > 0) {
			t.Errorf("%s, %s: it took %q", c.program, c.steps, site.Steps)
		}
	}
}

func TestParallelLoopsDoNotNest(t *testing.T) {
	w := newWriter()
	outer := scheduled(t, w, programs["transpose"](w), Tuning, "reschedule inside a1; parallelize a1", "parallelize a1")[0]
	if outer.Refused != nil || len(outer.Children) != 1 || outer.Children[0].Refused == nil {
		t.Errorf("want the inner one refused, and only that: %+v", outer)
	}
}

func TestPlainCTakesNoVectors(t *testing.T) {
	w := newWriter()
	if site := scheduled(t, w, programs["transpose"](w), Reordering, "split a2 by 4 into a3 exact; vectorize a3")[0]; site.Refused == nil {
		t.Error("it took them")
	}
}

func TestKeysFollowTheStructure(t *testing.T) {
	keyOf := func(program string, change func(*writer)) Key {
		w := newWriter()
		change(w)
		return scheduled(t, w, programs[program](w), Tuning)[0].Key()
	}
	owners := map[Key]string{}
	for _, program := range []string{"copy", "update", "transpose", "f32 sum", "f32 max", "i32 sum", "two-axis sum", "shifting loop", "thread loop"} {
		key := keyOf(program, func(*writer) {})
		if other, taken := owners[key]; taken {
			t.Errorf("%s has the key of %s", program, other)
		}
		owners[key] = program
		if keyOf(program, func(w *writer) { w.offset = 7 }) != key {
			t.Errorf("%s has another key at another offset", program)
		}
		if keyOf(program, func(w *writer) { w.j = w.Space.Counter("j", 19) }) == key {
			t.Errorf("%s has the same key at another extent", program)
		}
	}
}

func TestTextParsesBack(t *testing.T) {
	want := Schedule{
		Split{1, 8, 4, Overlap}, Cut{2, []int{1, 9}}, Reorder{[]Axis{2, 1}}, Unroll{3, 4}, Vectorize{4},
		Stage{Value: 3, Inside: 1, Layout: []Axis{3, 4}, Pitch: 32}, Stage{Value: Output, Ahead: true}, Spill{3, 8, 5, 1},
		SplitFold{3, 9}, ExactSum{3, 256, 8, true, 2}, Fuse{1, []int{1, 3}}, Shrink{1, 48}, Join{[]int{2}},
		Strips{64, 3, 6, []int{1, 2}}, Reschedule{1}, Stream{}, Interleave{},
		Prefetch{}, Parallelize{[]Axis{1, 2}, 4},
	}
	const text = "split a1 by 8 into a4 overlap; cut a2 at 1 9; reorder a2 a1; unroll a3 by 4; vectorize a4; " +
		"stage v3 inside a1 layout a3 a4 pitch 32; stage output ahead layout; spill a3 every 8 into a5 inside a1; " +
		"splitfold a3 into v9; exactsum a3 by 256 lanes 8 ahead relay 2; fuse a1 with 1 3; shrink 1 pitch 48; join with 2; " +
		"strips of 64 planes 3 into a6 with 1 2; reschedule inside a1; " +
		"stream; interleave; prefetch; parallelize a1 a2 by 4"
	if want.String() != text {
		t.Errorf("it prints as %s", want)
	}
	if got, err := Parse(strings.ReplaceAll(text, ";", "\n ")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("it parses as %v, %v", got, err)
	}
}

func TestParseNamesTheStepAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"stream; tile a1":       `step 2, "tile a1": no step is called "tile"`,
		"split a1 by 8 into a2": `step 1, "split a1 by 8 into a2": want a tail strategy`,
		"split 1 by 8":          `want an axis such as a1, not "1"`,
		"unroll a1 by many":     `want a number, not "many"`,
		"cut a1 3":              `want "at", not "3"`,
		"vectorize a1 a2":       `want the end of the step, not "a2"`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
