package ir

import (
	"fmt"
	"math"
)

// Interval bounds an i32 or bool value, both ends included.
type Interval struct{ Lo, Hi int64 }

// Full is all of i32.
var Full = Interval{math.MinInt32, math.MaxInt32}

func (v Interval) String() string { return fmt.Sprintf("[%d, %d]", v.Lo, v.Hi) }

// Within reports whether outer holds all of v.
func (v Interval) Within(outer Interval) bool { return outer.Lo <= v.Lo && v.Hi <= outer.Hi }

// Plus adds the ends. The result may leave i32.
func (v Interval) Plus(w Interval) Interval { return Interval{v.Lo + w.Lo, v.Hi + w.Hi} }

// Times gives the extremes of the corner products. The result may leave i32.
func (v Interval) Times(w Interval) Interval {
	return extremes(v.Lo*w.Lo, v.Lo*w.Hi, v.Hi*w.Lo, v.Hi*w.Hi)
}

func (v Interval) hull(w Interval) Interval { return extremes(v.Lo, v.Hi, w.Lo, w.Hi) }

// wrapped accounts for i32 overflow, after which a value may be anything.
func (v Interval) wrapped() Interval {
	if v.Within(Full) {
		return v
	}
	return Full
}

func extremes(a, b, c, d int64) Interval { return Interval{min(a, b, c, d), max(a, b, c, d)} }

// intervalOf is the language's table. Which programs are valid depends on it, so it must get no sharper.
func intervalOf(n *Node) Interval {
	switch {
	case n.Op == Const && n.DType != F32:
		return Interval{int64(n.Int()), int64(n.Int())}
	case n.DType == Bool, n.Op == Cast && n.Args[0].DType == Bool:
		return Interval{0, 1}
	case n.DType != I32:
		return Full
	}
	switch n.Op {
	case Add:
		return n.Args[0].Range.Plus(n.Args[1].Range).wrapped()
	case Mul:
		return n.Args[0].Range.Times(n.Args[1].Range).wrapped()
	case Div:
		if x, d := n.Args[0].Range, n.Args[1].Range; d.Lo > 0 || d.Hi < 0 {
			return extremes(x.Lo/d.Lo, x.Lo/d.Hi, x.Hi/d.Lo, x.Hi/d.Hi).wrapped()
		}
	case Mod:
		if x, m := n.Args[0].Range, n.Args[1]; m.Op == Const && m.Int() > 0 {
			largest := int64(m.Int() - 1)
			if x.Lo >= 0 {
				return Interval{0, min(largest, x.Hi)}
			}
			return Interval{-largest, largest}
		}
	case Max:
		a, b := n.Args[0].Range, n.Args[1].Range
		return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case Where:
		return n.Args[1].Range.hull(n.Args[2].Range)
	case Range:
		return Interval{0, max(n.Args[0].Range.Hi-1, 0)}
	case Index:
		if stack := n.Args[0]; stack.Op == Stack {
			return stack.items
		}
	}
	return Full
}

func hullOf(items []*Node) Interval {
	hull := items[0].Range
	for _, item := range items[1:] {
		hull = hull.hull(item.Range)
	}
	return hull
}

// CanFail reports whether n itself may raise a runtime error, as far as the intervals of its operands tell.
func (n *Node) CanFail() bool {
	switch n.Op {
	case Div, Mod:
		return Interval{}.Within(n.Args[1].elementRange())
	case Shl:
		return !n.Args[1].elementRange().Within(Interval{0, 31})
	case Cast:
		return n.Args[0].DType == F32 && n.DType == I32
	case Index:
		for axis, index := range n.Args[1:] {
			if !index.Range.Within(Interval{0, int64(n.Args[0].Shape[axis] - 1)}) {
				return true
			}
		}
	}
	return false
}

// elementRange is Range, and sees through the expand of a scalar too.
func (n *Node) elementRange() Interval {
	if n.Op == Expand {
		return n.Args[0].Range
	}
	return n.Range
}
