package ir_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// enumerated is a node and every value that it can take.
type enumerated struct {
	node   *ir.Node
	values map[uint32]bool
}

func drawLeaf(t *rapid.T, g *ir.Graph) enumerated {
	if rapid.Bool().Draw(t, "literal") {
		v := rapid.OneOf(rapid.Int32Range(-9, 9), rapid.SampledFrom([]int32{math.MinInt32, math.MaxInt32, 1 << 30, -1, 30, 33})).Draw(t, "value")
		return enumerated{g.Int(int(v)), map[uint32]bool{uint32(v): true}}
	}
	bound := rapid.IntRange(1, 4).Draw(t, "bound")
	e := enumerated{g.Make(ir.Node{Op: ir.Range, DType: ir.I32, Args: []*ir.Node{g.Int(bound)}}), map[uint32]bool{}}
	for i := range bound {
		e.values[uint32(i)] = true
	}
	return e
}

// applied enumerates an elementwise node on all combinations of its operands, and holds it to its interval.
func applied(t *rapid.T, n *ir.Node, operands ...enumerated) enumerated {
	e := enumerated{n, map[uint32]bool{}}
	var each func(chosen []uint32)
	each = func(chosen []uint32) {
		if len(chosen) < len(operands) {
			for v := range operands[len(chosen)].values {
				each(append(chosen, v))
			}
		} else if v, defined := interp.Apply(n, chosen); defined {
			e.values[v] = true
		} else if !n.CanFail() {
			t.Fatalf("%v fails on %v, but is said not to", n.Op, chosen)
		}
	}
	each(nil)
	return bounded(t, e)
}

func bounded(t *rapid.T, e enumerated) enumerated {
	for v := range e.values {
		if !ir.Exactly(int64(int32(v))).Within(e.node.Interval) {
			t.Fatalf("%v of %v can be %d, outside %v", e.node.Op, e.node.Args[0].Interval, int32(v), e.node.Interval)
		}
	}
	return e
}

func drawExpression(t *rapid.T, rules *edition.Edition, g *ir.Graph, depth int) enumerated {
	if depth == 0 {
		return drawLeaf(t, g)
	}
	a, b := drawExpression(t, rules, g, depth-1), drawExpression(t, rules, g, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	cast := func(x enumerated, dtype ir.DType) enumerated { return applied(t, g.Convert(ir.Cast, x.node, dtype), x) }
	form := rules.Forms[rapid.SampledFrom([]string{"add", "mul", "div", "mod", "max", "xor", "shl", "cmplt", "where", "index"}).Draw(t, "op")]
	switch {
	case form.Op == ir.Where:
		less := applied(t, g.Op(ir.CmpLT, a.node, b.node), a, b)
		return applied(t, g.Op(ir.Where, less.node, a.node, b.node), less, a, b)
	case form.Op == ir.Index:
		e := enumerated{g.Op(ir.Index, g.Op(ir.Stack, a.node, b.node), a.node), maps.Clone(a.values)}
		maps.Copy(e.values, b.values)
		return bounded(t, e)
	case slices.Contains(form.Takes, ir.Bool) && rapid.Bool().Draw(t, "on bools"):
		a, b = cast(a, ir.Bool), cast(b, ir.Bool)
	}
	result := applied(t, g.Op(form.Op, a.node, b.node), a, b)
	if result.node.DType == ir.Bool {
		return cast(result, ir.I32)
	}
	return result
}

func TestIntervalsHoldEveryValue(t *testing.T) {
	for _, rules := range []*edition.Edition{edition.First, edition.Second} {
		rapid.Check(t, func(t *rapid.T) {
			for range 60 {
				drawExpression(t, rules, ir.NewGraph(rules.Intervals), rapid.IntRange(1, 3).Draw(t, "depth"))
			}
		})
	}
}
