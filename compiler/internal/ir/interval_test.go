package ir

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// enumerated is a node and every value that it can take.
type enumerated struct {
	node   *Node
	values map[int32]bool
}

var arithmetic = map[Op]func(a, b int32) int32{
	Add: func(a, b int32) int32 { return a + b },
	Mul: func(a, b int32) int32 { return a * b },
	Div: func(a, b int32) int32 { return a / b },
	Mod: func(a, b int32) int32 { return a % b },
	Max: func(a, b int32) int32 { return max(a, b) },
}

func drawExpression(t *rapid.T, g *Graph, depth int) enumerated {
	e := enumerated{values: map[int32]bool{}}
	if depth == 0 {
		if rapid.Bool().Draw(t, "literal") {
			v := rapid.OneOf(rapid.Int32Range(-9, 9), rapid.SampledFrom([]int32{math.MinInt32, math.MaxInt32, 1 << 30, -1})).Draw(t, "value")
			return enumerated{g.Int(int(v)), map[int32]bool{v: true}}
		}
		bound := rapid.Int32Range(1, 4).Draw(t, "bound")
		for i := range bound {
			e.values[i] = true
		}
		e.node = g.Make(Node{Op: Range, DType: I32, Args: []*Node{g.Int(int(bound))}})
		return e
	}
	a, b := drawExpression(t, g, depth-1), drawExpression(t, g, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	switch op := rapid.SampledFrom([]Op{Add, Mul, Div, Mod, Max, Where, Index}).Draw(t, "op"); op {
	case Where:
		e.node = g.Op(Where, g.Op(CmpLT, a.node, b.node), a.node, b.node)
	case Index:
		e.node = g.Op(Index, g.Op(Stack, a.node, b.node), a.node)
	default:
		e.node = g.Op(op, a.node, b.node)
	}
	for x := range a.values {
		for y := range b.values {
			switch apply := arithmetic[e.node.Op]; {
			case apply == nil:
				e.values[x], e.values[y] = true, true
			case y != 0 || e.node.Op != Div && e.node.Op != Mod:
				e.values[apply(x, y)] = true
			case !e.node.CanFail():
				t.Fatalf("%v by a divisor in %v is said not to fail", e.node.Op, b.node.Range)
			}
		}
	}
	for v := range e.values {
		if int64(v) < e.node.Range.Lo || int64(v) > e.node.Range.Hi {
			t.Fatalf("%v of %v and %v can be %d, outside %v", e.node.Op, a.node.Range, b.node.Range, v, e.node.Range)
		}
	}
	return e
}

func TestIntervalsHoldEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			drawExpression(t, NewGraph(), 3)
		}
	})
}
