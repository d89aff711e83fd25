package tune

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	// sumBlock is how many terms of a long sum are tried at once.
	sumBlock = 256
	// minLongSum leaves shorter sums alone: their totals keep crossing powers of two, and the code costs compile time.
	minLongSum = 32 * sumBlock
	// maxBackOff is the most blocks that are folded one by one, after failures in a row, before the next try.
	maxBackOff = 63
	// maxSumLanes keeps the tries off 64-byte vectors, which lower some CPUs' clocks and so slow the serial blocks too.
	maxSumLanes = 8
)

func longSum(fold *loops.Expr) bool {
	return fold.Op == ir.Add && fold.DType == ir.F32 && len(fold.Terms()) == 1 &&
		last(fold.Over).Extent() >= sumBlock && affine.Volume(fold.Over) >= minLongSum
}

// sumInBlocks computes a long f32 sum for each point of a nest, and then the rest of the point.
func (t *Tuner) sumInBlocks(nest loops.Nest, fold *loops.Expr, in setting) []loops.Stmt {
	total := &loops.Local{Name: foldName(nest, fold), DType: ir.F32, Lanes: 1}
	rest := t.Replacing(fold, t.Read(total)).Nest(loops.Nest{Stores: nest.Stores})
	body := append(t.blockSum(fold, total), t.nest(rest, in.serial())...)
	return t.spread(nest.Vars, t.cycles(nest, Schedule{}), in, func(vars []*affine.Var) []loops.Stmt { return t.Loops(vars, body...) })
}

// blockSum tries each block of terms at once, and folds it one by one if that cannot be proved exact. After each
// failure in a row it waits twice as long before it tries again.
func (t *Tuner) blockSum(fold *loops.Expr, total *loops.Local) []loops.Stmt {
	k, term := last(fold.Over), fold.Terms()[0]
	// Squares have one sign, so few of their blocks are serial.
	if square := term.Kind == loops.Apply && term.Op == ir.Mul && term.Args[0] == term.Args[1]; !square {
		defer func(lanes int) { t.Lanes = lanes }(t.Lanes)
		t.Lanes = min(t.Lanes, maxSumLanes)
	}
	block, step := t.Space.Counter(k.Name, k.Extent()/sumBlock), t.Space.Counter(k.Name, sumBlock)
	inBlock := t.Rewriter().Set(k, block.Expr().Times(sumBlock).Add(step.Expr())).Expr(term)

	var attempt []loops.Stmt
	terms := inBlock
	if terms.Kind != loops.Load || !unitAlong(terms.Index, step) {
		var computed loops.Nest
		terms, computed = t.stage(inBlock, []*affine.Var{step}, "terms", "a block of a long sum's terms")
		attempt = t.unnoted(computed)
	}
	first := t.Rewriter().Set(step, t.Space.Const(0)).Index(terms.Index)
	sum := t.Make(loops.Form{Kind: loops.BlockSum, DType: ir.F32, Array: terms.Array, Index: first, Number: sumBlock, Stride: t.Lanes}, t.Read(total))

	tried := &loops.Local{Name: "tried", DType: ir.F32, Lanes: 1}
	wait, backOff := &loops.Local{Name: "wait", DType: ir.I32, Lanes: 1}, &loops.Local{Name: "back_off", DType: ir.I32, Lanes: 1}
	integer := func(i int32) *loops.Expr { return t.Const(ir.I32, uint32(i)) }
	float := func(f float64) *loops.Expr { return t.Const(ir.F32, math.Float32bits(float32(f))) }
	less := func(a, b *loops.Expr) *loops.Expr {
		return t.Make(loops.Form{Kind: loops.Apply, Op: ir.CmpLT, DType: ir.Bool}, a, b)
	}
	set := func(local *loops.Local, value *loops.Expr) loops.Stmt {
		return loops.Assign{Local: local, Value: value}
	}
	oneByOne := func(counter *affine.Var, term *loops.Expr) loops.Stmt {
		return set(total, t.Fold(ir.Add, []*affine.Var{counter}, t.Read(total), term))
	}
	doubled := t.Combine(ir.Add, t.Combine(ir.Add, t.Read(backOff), t.Read(backOff)), integer(1))
	body := []loops.Stmt{t.Loop(block,
		loops.Let{Local: tried, Value: float(math.NaN())},
		loops.If{
			Condition: less(t.Read(wait), integer(1)),
			Then: append(attempt, set(tried, sum), set(wait, t.Read(backOff)),
				set(backOff, t.Where(less(t.Read(backOff), integer(maxBackOff)), doubled, t.Read(backOff)))),
			Else: []loops.Stmt{set(wait, t.Combine(ir.Add, t.Read(wait), integer(-1)))},
		},
		loops.If{
			Condition: less(float(math.Inf(-1)), t.Read(tried)),
			Then:      []loops.Stmt{set(total, t.Read(tried)), set(wait, integer(0)), set(backOff, integer(0))},
			Else:      []loops.Stmt{oneByOne(step, inBlock)},
		},
	)}
	if covered := block.Extent() * sumBlock; covered < k.Extent() {
		tail := t.Space.Counter(k.Name, k.Extent()-covered)
		body = append(body, oneByOne(tail, t.Rewriter().Set(k, tail.Expr().Plus(covered)).Expr(term)))
	}
	return slices.Concat(
		[]loops.Stmt{loops.Let{Local: total, Value: fold.Start()}, loops.Let{Local: wait, Value: integer(0)}, loops.Let{Local: backOff, Value: integer(0)}},
		t.Loops(fold.Over[:len(fold.Over)-1], body...),
	)
}
