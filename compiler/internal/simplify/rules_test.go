package simplify

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

var edges = map[ir.DType][]uint32{
	ir.Bool: {0, 1},
	ir.I32:  {0, 1, math.MaxUint32, 2, 4, 8, 31, 1 << 30, math.MaxInt32, 1 << 31, 1<<24 + 1, math.MaxUint32 - 1},
	ir.F32:  {0, negativeZero, one, minusOne, infinity, negativeZero | infinity, ir.NaN, 1, 0x7f7fffff, 0x4b800000, 0x3dcccccd, 0x7fc00001},
}

var dtypes = []ir.DType{ir.Bool, ir.I32, ir.F32}

// grower makes random expressions that are thick with constants and repeats, which is what the rules look for.
type grower struct {
	*rand.Rand
	*ir.Graph
	*edition.Edition
	made []*ir.Node
}

// op returns what the edition means by a word.
func (g *grower) op(word string) ir.Op { return g.Forms[word].Op }

func anyOf[T any](g *grower, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *grower) value(dtype ir.DType, shape ir.Shape, depth int) *ir.Node {
	like := &ir.Node{DType: dtype, Shape: shape}
	if earlier := slices.DeleteFunc(slices.Clone(g.made), func(n *ir.Node) bool { return !n.SameType(like) }); len(earlier) > 0 && g.IntN(4) == 0 {
		return anyOf(g, earlier...)
	}
	var n *ir.Node
	switch {
	case depth > 0 && g.IntN(5) <= len(shape):
		n = g.movement(dtype, shape, depth-1)
	case depth > 0:
		n = g.elementwise(dtype, shape, depth-1)
	case g.IntN(2) == 0:
		return constant(g.Graph, like, anyOf(g, edges[dtype]...))
	case dtype == ir.I32 && g.IntN(2) == 0: // a narrow interval, for the rules that rest on one
		n = g.Op(g.op("mod"), g.param(dtype, shape), constant(g.Graph, like, anyOf[uint32](g, 2, 4, 8)))
		n = g.Op(ir.Mul, n, constant(g.Graph, like, anyOf(g, edges[dtype]...)))
	default:
		n = g.param(dtype, shape)
	}
	g.made = append(g.made, n)
	return n
}

func (g *grower) param(dtype ir.DType, shape ir.Shape) *ir.Node {
	slot := int64(dtype) + int64(4*shape.Size()*(len(shape)+1))
	return g.Make(ir.Node{Op: ir.Param, DType: dtype, Shape: shape, Slot: slot})
}

func (g *grower) elementwise(dtype ir.DType, shape ir.Shape, depth int) *ir.Node {
	operand := func(dtype ir.DType) *ir.Node { return g.value(dtype, shape, anyOf(g, 0, depth, depth)) }
	number := anyOf(g, ir.I32, ir.F32)
	if logic := anyOf(g, "add", "mul", "max", "cmplt"); dtype == ir.Bool && slices.Contains(g.Forms[logic].Takes, dtype) && g.IntN(2) == 0 {
		return g.Op(g.op(logic), operand(dtype), operand(dtype))
	}
	switch op := anyOf(g, map[ir.DType][]ir.Op{
		ir.Bool: {ir.CmpLT, ir.CmpLT, ir.Xor, ir.Where, ir.Cast},
		ir.I32:  {ir.Add, ir.Mul, ir.Max, ir.Xor, g.op("shl"), g.op("div"), g.op("mod"), ir.Where, ir.Cast, ir.Cast, ir.Bitcast},
		ir.F32:  {ir.Add, ir.Mul, ir.Mul, ir.Max, ir.Where, ir.Cast, ir.Bitcast, ir.Recip, ir.Detach},
	}[dtype]...); op {
	case ir.CmpLT:
		return g.Op(op, operand(number), operand(number))
	case ir.Where:
		return g.Op(op, operand(ir.Bool), operand(dtype), operand(dtype))
	case ir.Cast:
		x := operand(anyOf(g, dtypes...))
		if x.DType == ir.F32 && dtype == ir.I32 {
			op = g.CastToInteger
		}
		return g.Convert(op, x, dtype)
	case ir.Bitcast:
		return g.Convert(op, operand(number), dtype)
	case g.op("div"), g.op("mod"):
		divisor, dividend := g.Broadcast(g.Graph.Int(anyOf(g, -2, -1, 0, 2, 2, 3, 4, 4, 31, 1<<30)), shape), operand(dtype)
		if g.IntN(3) == 0 { // a flattened index
			row := g.Op(ir.Mul, operand(dtype), g.Broadcast(g.Graph.Int(anyOf(g, -4, 4, 6, 12)), shape))
			dividend = g.Op(ir.Add, row, g.Op(g.op("mod"), dividend, divisor))
		}
		return g.Op(op, dividend, anyOf(g, operand(dtype), divisor, divisor))
	case ir.Recip, ir.Detach:
		return g.Op(op, operand(dtype))
	default:
		return g.Op(op, operand(dtype), operand(dtype))
	}
}

func (g *grower) movement(dtype ir.DType, shape ir.Shape, depth int) *ir.Node {
	switch kind := g.IntN(6); {
	case kind == 0 && len(shape) > 0:
		return g.Shaped(ir.Expand, shape, g.value(dtype, anyOf(g, nil, slices.Repeat(ir.Shape{1}, len(shape))), depth))
	case kind == 1 && len(shape) == 2:
		return g.Permute(g.value(dtype, ir.Shape{shape[1], shape[0]}, depth), []int{1, 0})
	case kind == 2 && len(shape) < 2 && dtype != ir.Bool:
		return g.Reduce(g.value(dtype, slices.Concat(ir.Shape{1 + g.IntN(2)}, shape), depth), anyOf(g, ir.Add, ir.Mul, ir.Max), 1)
	case kind == 3:
		return g.Pad(g.value(dtype, shape, depth), make([]int, 2*len(shape)))
	case kind == 4:
		return g.Shaped(ir.Reshape, shape, g.value(dtype, ir.Shape{shape.Size()}, depth))
	}
	items := g.Op(ir.Stack, g.value(dtype, shape, depth), g.value(dtype, shape, 0))
	return g.Op(ir.Index, items, anyOf(g, g.Graph.Int(g.IntN(3)), g.Convert(ir.Cast, g.value(ir.Bool, nil, 0), ir.I32)))
}

func evaluate(t *testing.T, n *ir.Node, params map[int64][]uint32) ([]uint32, error) {
	root := new(ir.Block)
	for _, m := range ir.PostOrder([]*ir.Node{n}, func(m *ir.Node) bool { return m.Op.Listed() }) {
		root.Items = append(root.Items, ir.Item{Node: m})
	}
	return interp.Evaluate(t.Context(), &ir.Listing{Root: root}, n, interp.Options{Params: params})
}

func listing(e *edition.Edition, n *ir.Node) string {
	name := func(m *ir.Node) string { return ir.Literal(ir.I32, uint32(m.ID)) }
	var lines []string
	for _, m := range ir.PostOrder([]*ir.Node{n}, nil) {
		lines = append(lines, "%"+name(m)+" = "+syntax.Spell(e, m, name))
	}
	return strings.Join(lines, "\n")
}

// Each rewrite is checked as it fires, so a wrong rule is named even if a later one would have hidden its fault.
func TestEachRuleKeepsTheBitsOnEdgeValues(t *testing.T) {
	const enough, trials = 1000, 24
	random := rand.New(rand.NewPCG(1, 2))
	var now *edition.Edition
	fired := map[string]int{}
	checked := slices.Clone(rules)
	for i, r := range rules {
		checked[i].rewrite = func(g *ir.Graph, n *ir.Node) *ir.Node {
			result := r.rewrite(g, n)
			if result == nil || fired[r.name] == enough {
				return result
			}
			fired[r.name]++
			for range trials {
				params := map[int64][]uint32{}
				for _, m := range ir.PostOrder([]*ir.Node{n}, nil) {
					for m.Op == ir.Param && len(params[m.Slot]) < m.Shape.Size() {
						params[m.Slot] = append(params[m.Slot], edges[m.DType][random.IntN(len(edges[m.DType]))])
					}
				}
				want, undefined := evaluate(t, n, params)
				got, err := evaluate(t, result, params)
				if undefined == nil && (err != nil || !result.SameType(n) || !slices.EqualFunc(got, want, func(a, b uint32) bool { return interp.Same(n.DType, a, b) })) {
					t.Fatalf("%q (%s) rewrites\n%s\nas\n%s\nwhich gives %x (%v) for %x on %x", r.name, r.reason, listing(now, n), listing(now, result), got, err, want, params)
				}
			}
			return result
		}
	}
	for range 40_000 {
		now = []*edition.Edition{edition.First, edition.Second}[random.IntN(2)]
		g := &grower{Rand: random, Graph: ir.NewGraph(now.Intervals), Edition: now}
		original := g.value(anyOf(g, ir.Bool, ir.I32, ir.I32, ir.F32), anyOf(g, nil, nil, nil, ir.Shape{2}, ir.Shape{2, 2}), anyOf(g, 1, 1, 2, 2, 3))
		if simplified := newSimplifier(checked, now.Intervals).value(original); !simplified.Interval.Within(original.Interval) {
			t.Fatalf("the interval %v grew to %v:\n%s", original.Interval, simplified.Interval, listing(now, original))
		}
	}
	for _, r := range rules {
		if fired[r.name] < 20 {
			t.Errorf("%q fired only %d times", r.name, fired[r.name])
		}
	}
}
