package convert

import (
	"context"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Difference is a statement that means something else in the second edition.
type Difference struct {
	*ir.Error
	// OnlyIfItFails is set if the editions agree on all data on which the first has no runtime error.
	OnlyIfItFails bool
}

// MayDiffer reports whether a program of the first edition has a loop, or an op that the second replaces. It is far
// quicker than reading the program again for Differences.
func MayDiffer(first *check.Program) bool {
	return slices.ContainsFunc(first.Written(), func(n *ir.Node) bool { return n.Op == ir.End || n.Op.Record().Safe != nil })
}

// Differences compares a program of the first edition with the same statements read as the second, and returns what
// differs in file order.
func Differences(ctx context.Context, first, second *check.Program) ([]Difference, *ir.Error) {
	nodes, err := second.AllInlined()
	if err != nil {
		return nil, err
	}
	found := movedAccesses(first, second)
	bounds, constants := sharpBounds(nodes), &evaluator{second, evaluationSteps}
	for _, n := range nodes {
		if record := n.Op.Record(); record.Safe != nil && record.Plain != n.Op {
			found = append(found, arithmetic(ctx, constants, n, bounds)...)
		}
	}
	slices.SortStableFunc(found, func(a, b Difference) int { return int(a.Pos.Line - b.Pos.Line) })
	return found, nil
}

// movedAccesses finds the stores that run in other loops. A load can only move along with some store.
func movedAccesses(first, second *check.Program) []Difference {
	loopsOfStores := func(p *check.Program) map[int32]string {
		byLine := map[int32]string{}
		for n, loop := range p.Layout().Accesses() {
			for ; n.Op == ir.Store && loop.Range != nil; loop = loop.Parent {
				byLine[n.Pos.Line] += " %" + loop.Range.Name
			}
		}
		return byLine
	}
	before, now := loopsOfStores(first), loopsOfStores(second)
	var found []Difference
	for n := range second.Layout().Accesses() {
		if n.Op == ir.Store && before[n.Pos.Line] != now[n.Pos.Line] {
			err := ir.Errorf(n.Pos, "the store %%%s runs inside the loops over%s in the second edition, where all that an end lists runs in every iteration", n.Name, now[n.Pos.Line])
			found = append(found, Difference{Error: err.WithHint("list in each end only the effects that depend on its range")})
		}
	}
	return found
}

// sharpBounds gives each i32 an interval that also sees through movement, and through a divisor that varies.
func sharpBounds(nodes []*ir.Node) map[*ir.Node]ir.Interval {
	graph, copies := ir.NewGraph(sharpInterval), map[*ir.Node]*ir.Node{}
	bounds := map[*ir.Node]ir.Interval{}
	for _, n := range nodes {
		args := make([]*ir.Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = copies[arg]
		}
		copies[n] = graph.Rebuild(n, args)
		if bounds[n] = copies[n].Interval; n.DType == ir.F32 {
			bounds[n] = ir.Unbounded
		}
	}
	return bounds
}

func sharpInterval(n *ir.Node) ir.Interval {
	switch divides := n.Op == ir.FloorDiv || n.Op == ir.FloorMod; {
	case n.Op == ir.Pad:
		return n.Args[0].Interval.Hull(ir.Exactly(0))
	case n.Op.Moves(), n.Op == ir.Reduce && n.Fold == ir.Max:
		return n.Args[0].Interval
	case divides && !n.Args[1].Interval.Fixed() && n.SafeOn(n.Args[0].Interval, n.Args[1].Interval):
		return ir.Interval{Hi: n.Args[0].Interval.Hi}
	}
	return ir.RecordedInterval(n)
}

var newMeanings = map[ir.Op]string{
	ir.FloorDiv:       "div rounds down, and gives -1 for a divisor of 0",
	ir.FloorMod:       "mod has the divisor's sign, and gives the dividend for a divisor of 0",
	ir.MaskedShl:      "shl takes its count modulo 32",
	ir.SaturatingCast: "a cast to i32 saturates, and gives 0 for a NaN",
}

// arithmetic compares an op that never fails with the one that the first edition has in its place.
func arithmetic(ctx context.Context, constants *evaluator, n *ir.Node, bounds map[*ir.Node]ir.Interval) []Difference {
	a, b := bounds[n.Args[0]], bounds[n.Args[len(n.Args)-1]]
	if n.SafeOn(a, b) || isFloor(constants.program, n) {
		return nil
	}
	if operands := constants.operands(ctx, n); operands != nil {
		return onConstants(n, operands)
	}
	err := ir.Errorf(n.Pos, "%%%s may give another result in the second edition, where %s", n.Name, newMeanings[n.Op])
	if (n.Op == ir.FloorDiv || n.Op == ir.FloorMod) && (a.Lo < 0 || b.Lo < 0) {
		return []Difference{{Error: err.WithHint("the editions agree where neither operand is negative, which max with 0 would prove")}}
	}
	return []Difference{{err, true}}
}

// isFloor tells the cast within a floor, which only meets small numbers, from one that the program writes.
func isFloor(p *check.Program, n *ir.Node) bool {
	return n.Op == ir.SaturatingCast && p.Named(n.Name).Op != n.Op
}

// The work on constants has one budget for the program, since each statement of a chain evaluates all before it again.
const evaluationSteps, stepsPerNode = 1 << 23, 64

// evaluator computes values that are the same in every run.
type evaluator struct {
	program   *check.Program
	stepsLeft int
}

// operands returns the elements of each operand of n, or nil if they vary or are past the budget.
func (e *evaluator) operands(ctx context.Context, n *ir.Node) [][]uint32 {
	if e.stepsLeft < 0 || n.Has(ir.HasMemory|ir.HasParam) || len(n.Open) > 0 {
		return nil
	}
	for _, beneath := range ir.PostOrder(n.Args, nil) {
		if e.stepsLeft -= stepsPerNode + beneath.Shape.Size(); e.stepsLeft < 0 {
			return nil
		}
	}
	var operands [][]uint32
	for _, arg := range n.Args {
		elements, err := interp.Evaluate(ctx, e.program.Listing([]*ir.Node{arg}), arg, interp.Options{})
		if err != nil {
			return nil
		}
		operands = append(operands, elements)
	}
	return operands
}

func onConstants(n *ir.Node, operands [][]uint32) []Difference {
	old := *n
	old.Op = n.Op.Record().Plain
	for i := range operands[0] {
		element := []uint32{operands[0][i], operands[len(operands)-1][i]}
		now, _ := interp.Apply(n, element)
		if before, defined := interp.Apply(&old, element); !defined || before != now {
			was := "is a runtime error"
			if defined {
				was = fmt.Sprint("gives ", int32(before))
			}
			err := ir.Errorf(n.Pos, "%%%s %s in the first edition, but gives %d in the second, where %s", n.Name, was, int32(now), newMeanings[n.Op])
			return []Difference{{Error: err}}
		}
	}
	return nil
}
