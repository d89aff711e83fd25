package plan

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Point is the position of one element, an expression for each axis. Equal points are equal pointers.
type Point struct{ Axes []*affine.Expr }

// Views turns movement ops into index transforms, and scalar i32 values into index expressions.
type Views struct {
	Space *affine.Space
	// Symbols holds a variable for each range, and for each scalar that an index needs but the algebra cannot express.
	Symbols map[*ir.Node]*affine.Var
	// Checked holds, for each pick of an index op that may be out of range, a variable that never is.
	Checked map[Pick]*affine.Var

	offsets map[*ir.Node]*affine.Expr
	points  map[string]*Point
}

// Pick is one axis of an index op.
type Pick struct {
	Node *ir.Node
	Axis int
}

func newViews() *Views {
	return &Views{
		Space:   affine.NewSpace(),
		Symbols: map[*ir.Node]*affine.Var{},
		Checked: map[Pick]*affine.Var{},
		offsets: map[*ir.Node]*affine.Expr{},
		points:  map[string]*Point{},
	}
}

// Point interns a position.
func (v *Views) Point(axes []*affine.Expr) *Point {
	var key []byte
	for _, e := range axes {
		key = binary.AppendUvarint(key, uint64(e.ID))
	}
	if v.points[string(key)] == nil {
		v.points[string(key)] = &Point{axes}
	}
	return v.points[string(key)]
}

// Sweep returns the position that visits all of shape, and its new counters. An axis of size 1 needs none.
func (v *Views) Sweep(name string, shape ir.Shape) (*Point, []*affine.Var) {
	var axes []*affine.Expr
	var counters []*affine.Var
	for _, extent := range shape {
		counter := v.Space.Counter(name, extent)
		axes = append(axes, counter.Expr())
		if extent > 1 {
			counters = append(counters, counter)
		}
	}
	return v.Point(axes), counters
}

// Offset returns the value of the scalar i32 n as an index expression.
func (v *Views) Offset(n *ir.Node) *affine.Expr {
	if v.offsets[n] == nil {
		e := v.arithmetic(n)
		if e == nil {
			v.Symbols[n] = v.Space.Symbol(n.Name, int(n.Interval.Lo), int(n.Interval.Hi))
			e = v.Symbols[n].Expr()
		}
		v.offsets[n] = e
	}
	return v.offsets[n]
}

// arithmetic expresses n by its operands, or returns nil.
func (v *Views) arithmetic(n *ir.Node) *affine.Expr {
	switch {
	case n.Op == ir.Const:
		return v.Space.Const(int(int32(n.Bits)))
	case MayWrap(n):
		return nil
	case n.Op == ir.Add:
		return v.Offset(n.Args[0]).Add(v.Offset(n.Args[1]))
	case n.Op == ir.Mul && n.Args[0].Op == ir.Const:
		return v.Offset(n.Args[1]).Times(int(int32(n.Args[0].Bits)))
	case len(n.Args) != 2 || n.Args[1].Op != ir.Const:
		return nil
	}
	x, c := n.Args[0], int(int32(n.Args[1].Bits))
	switch {
	case n.Op == ir.Mul:
		return v.Offset(x).Times(c)
	case n.Op == ir.MaskedShl:
		return v.Offset(x).Times(1 << (c & 31))
	case c <= 0:
	case n.Op == ir.FloorDiv, n.Op == ir.Div && x.Interval.Lo >= 0:
		return v.Offset(x).Div(c)
	case n.Op == ir.FloorMod, n.Op == ir.Mod && x.Interval.Lo >= 0:
		return v.Offset(x).Mod(c)
	}
	return nil
}

// MayWrap reports whether the interval of the i32 n is all of i32, which is what an overflow gives.
func MayWrap(n *ir.Node) bool {
	return n.Interval.Lo == math.MinInt32 && n.Interval.Hi == math.MaxInt32
}

// Start returns where the memory or view m begins in its storage.
func (v *Views) Start(m *ir.Node) *affine.Expr {
	if m.Op != ir.View {
		return v.Space.Const(0)
	}
	if v.offsets[m] == nil {
		v.offsets[m] = v.Start(m.Args[0]).Add(v.Offset(m.Args[1]))
	}
	return v.offsets[m]
}

func (v *Views) pick(p Pick) *affine.Expr {
	extent := p.Node.Args[0].Shape[p.Axis]
	at := v.Offset(p.Node.Args[1+p.Axis])
	if at.Lo >= 0 && at.Hi < extent {
		return at
	}
	if v.Checked[p] == nil {
		v.Checked[p] = v.Space.Counter("pick", extent)
	}
	return v.Checked[p].Expr()
}

// declare creates the variables that n's positions need, so that they are all known before any code is made.
func (v *Views) declare(n *ir.Node) {
	switch n.Op {
	case ir.Load, ir.Store:
		v.Start(n.Args[0])
	case ir.Shrink:
		for _, offset := range n.Args[1:] {
			v.Offset(offset)
		}
	case ir.Index:
		for axis := range n.Args[1:] {
			v.pick(Pick{n, axis})
		}
	}
}

// Source returns which element of its operand the movement op n has at p. In the padding of a pad it is the nearest
// real element, so that reading it is always safe; for a stack it is the position within each item.
func (v *Views) Source(n *ir.Node, p *Point) *Point {
	from := n.Args[0].Shape
	axes := make([]*affine.Expr, len(from))
	switch n.Op {
	case ir.Stack:
		axes = p.Axes[1:]
	case ir.Reshape:
		axes = v.regroup(p.Axes, n.Shape, from)
	case ir.Permute:
		for axis, source := range n.Ints {
			axes[source] = p.Axes[axis]
		}
	case ir.Expand:
		for axis, extent := range from {
			axes[axis] = p.Axes[axis]
			if extent == 1 {
				axes[axis] = v.Space.Const(0)
			}
		}
	case ir.Pad:
		for axis, extent := range from {
			axes[axis] = p.Axes[axis]
			if extent < n.Shape[axis] {
				axes[axis] = axes[axis].Plus(-n.Ints[2*axis]).Clamp(0, extent-1)
			}
		}
	case ir.Shrink:
		for axis := range from {
			axes[axis] = p.Axes[axis].Add(v.Offset(n.Args[1+axis]))
		}
	case ir.Index:
		for axis := range n.Args[1:] {
			axes[axis] = v.pick(Pick{n, axis})
		}
		copy(axes[len(n.Args)-1:], p.Axes)
	default:
		return p
	}
	return v.Point(axes)
}

// regroup maps a position in shape to the same element in target. Runs of axes with equal volume are mapped apart,
// so an axis that a reshape leaves alone never meets a division.
func (v *Views) regroup(axes []*affine.Expr, shape, target ir.Shape) []*affine.Expr {
	var result []*affine.Expr
	for len(target) > 0 {
		i, j := 0, 1
		for have, want := 1, target[0]; have != want; {
			if have < want {
				have, i = have*shape[i], i+1
			} else {
				want, j = want*target[j], j+1
			}
		}
		result = append(result, affine.Unflatten(v.Space.Flatten(axes[:i], shape[:i]), target[:j])...)
		axes, shape, target = axes[i:], shape[i:], target[j:]
	}
	return result
}

// Terms returns the position of the terms that the reduce n folds into its element at p, and the fold's new counters.
func (v *Views) Terms(n *ir.Node, p *Point) (*Point, []*affine.Var) {
	folded, counters := v.Sweep("k", n.Args[0].Shape[:n.Pop])
	return v.Point(slices.Concat(folded.Axes, p.Axes)), counters
}

// Items returns the range of items that the stack n may have at p.
func Items(n *ir.Node, p *Point) (first, last int) {
	top := len(n.Args) - 1
	return min(max(p.Axes[0].Lo, 0), top), max(min(p.Axes[0].Hi, top), 0)
}
