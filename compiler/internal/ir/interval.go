package ir

import (
	"fmt"
	"math"
)

// Interval bounds an i32 or bool value, both ends included.
type Interval struct{ Lo, Hi int64 }

var (
	// Full is all of i32.
	Full = Interval{math.MinInt32, math.MaxInt32}
	// Either is both bools.
	Either = Interval{0, 1}
	// Unbounded says nothing, not even that the value fits an i32.
	Unbounded = Interval{math.MinInt64, math.MaxInt64}
)

// Exactly is the interval of one number.
func Exactly(v int64) Interval { return Interval{v, v} }

func (v Interval) String() string { return fmt.Sprintf("[%d, %d]", v.Lo, v.Hi) }

// Fixed reports whether v holds one number.
func (v Interval) Fixed() bool { return v.Lo == v.Hi }

// Within reports whether outer holds all of v.
func (v Interval) Within(outer Interval) bool { return outer.Lo <= v.Lo && v.Hi <= outer.Hi }

// Plus adds the ends. The result may leave i32.
func (v Interval) Plus(w Interval) Interval { return Interval{v.Lo + w.Lo, v.Hi + w.Hi} }

// Times gives the extremes of the corner products. The result may leave i32.
func (v Interval) Times(w Interval) Interval {
	return extremes(v.Lo*w.Lo, v.Lo*w.Hi, v.Hi*w.Lo, v.Hi*w.Hi)
}

// Hull is the least interval that holds both.
func (v Interval) Hull(w Interval) Interval { return extremes(v.Lo, v.Hi, w.Lo, w.Hi) }

func extremes(a, b, c, d int64) Interval { return Interval{min(a, b, c, d), max(a, b, c, d)} }

// fitted makes an exact interval one of a dtype. After an overflow an i32 may be anything, and a bool is true unless 0.
func (v Interval) fitted(dtype DType) Interval {
	switch {
	case dtype != Bool && v.Within(Full), v == Exactly(0):
		return v
	case dtype != Bool:
		return Full
	case v.Lo > 0 || v.Hi < 0:
		return Exactly(1)
	}
	return Either
}

// IntervalRule gives the interval of an i32 or bool value, before it is fitted to the dtype.
type IntervalRule func(n *Node) Interval

// RecordedInterval is the rule in the table of ops. An edition may know less than that.
func RecordedInterval(n *Node) Interval { return n.Op.Record().Interval(n) }

func unbounded(*Node) Interval { return Full }

func literalInterval(n *Node) Interval { return Exactly(int64(n.Int())) }

func paramInterval(n *Node) Interval {
	if n.Ints == nil {
		return Full
	}
	return Interval{int64(n.Ints[0]), int64(n.Ints[1])}
}

func operandInterval(n *Node) Interval { return n.Args[0].Interval }

func stackInterval(n *Node) Interval { return n.Items }

func sumInterval(n *Node) Interval { return n.Args[0].Interval.Plus(n.Args[1].Interval) }

func productInterval(n *Node) Interval { return n.Args[0].Interval.Times(n.Args[1].Interval) }

func counterInterval(n *Node) Interval { return Interval{0, max(n.Args[0].Interval.Hi-1, 0)} }

func maxInterval(n *Node) Interval {
	a, b := n.Args[0].Interval, n.Args[1].Interval
	return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
}

func lessInterval(n *Node) Interval {
	switch a, b := n.Args[0].Interval, n.Args[1].Interval; {
	case a.Hi < b.Lo:
		return Exactly(1)
	case a.Lo >= b.Hi:
		return Exactly(0)
	}
	return Either
}

func xorInterval(n *Node) Interval {
	if a, b := n.Args[0].Interval, n.Args[1].Interval; a.Fixed() && b.Fixed() {
		return Exactly(a.Lo ^ b.Lo)
	}
	return Full
}

func choiceInterval(n *Node) Interval {
	if condition := n.Args[0].Interval; condition.Fixed() {
		return n.Args[2-condition.Lo].Interval
	}
	return n.Args[1].Interval.Hull(n.Args[2].Interval)
}

func shiftInterval(n *Node) Interval {
	x, count := n.Args[0].Interval, n.Args[1].Interval
	least, most := count.Lo&31, count.Hi&31
	if count.Lo>>5 != count.Hi>>5 { // the counts pass from 31 to 0
		least, most = 0, 31
	}
	return x.Times(Interval{1 << least, 1 << most})
}

func quotientInterval(n *Node) Interval {
	if x, d := n.Args[0].Interval, n.Args[1].Interval; d.Lo > 0 || d.Hi < 0 {
		return extremes(x.Lo/d.Lo, x.Lo/d.Hi, x.Hi/d.Lo, x.Hi/d.Hi)
	}
	return Full
}

func remainderInterval(n *Node) Interval {
	x, m := n.Args[0].Interval, n.Args[1]
	if m.Op != Const || m.Int() <= 0 {
		return Full
	}
	largest := int64(m.Int() - 1)
	if x.Lo >= 0 {
		return Interval{0, min(largest, x.Hi)}
	}
	return Interval{-largest, largest}
}

// floorQuotient is FloorDiv before it wraps.
func floorQuotient(x, d int64) int64 {
	switch {
	case d == 0:
		return -1
	case x%d != 0 && (x < 0) != (d < 0):
		return x/d - 1
	}
	return x / d
}

func floorQuotientInterval(n *Node) Interval {
	x, d := n.Args[0].Interval, n.Args[1].Interval
	if !d.Fixed() {
		return Full
	}
	return Exactly(floorQuotient(x.Lo, d.Lo)).Hull(Exactly(floorQuotient(x.Hi, d.Lo)))
}

func floorRemainderInterval(n *Node) Interval {
	x, d := n.Args[0].Interval, n.Args[1].Interval
	switch quotient := floorQuotient(x.Lo, d.Lo); {
	case !d.Fixed():
		return Full
	case quotient == floorQuotient(x.Hi, d.Lo):
		return x.Plus(Exactly(-quotient * d.Lo))
	case d.Lo > 0:
		return Interval{0, d.Lo - 1}
	}
	return Interval{d.Lo + 1, 0}
}

func hullOf(items []*Node) Interval {
	hull := items[0].Interval
	for _, item := range items[1:] {
		hull = hull.Hull(item.Interval)
	}
	return hull
}
