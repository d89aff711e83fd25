// Package rangeify turns a planned listing into the loop IR.
package rangeify

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/plan"
)

// Program removes shapes. Each store and each kept value becomes a nest, whose expression comes from asking the value
// for its element at the nest's counters.
func Program(chosen *plan.Choices) *loops.Program {
	r := &rangeifier{
		Choices:  chosen,
		Builder:  loops.NewBuilder(chosen.Space),
		arrays:   map[*ir.Node]*loops.Array{},
		tables:   map[*ir.Node]*loops.Array{},
		locals:   map[*ir.Node]*loops.Local{},
		elements: map[element]*loops.Expr{},
	}
	program := &loops.Program{Builder: r.Builder, Runs: 1}
	for _, buffer := range chosen.Listing.Buffers {
		array := r.newArray(buffer, "")
		array.Home = loops.Caller
		r.arrays[buffer] = array
		program.Buffers = append(program.Buffers, array)
	}
	program.Body = r.block(chosen.Listing.Root)
	return program
}

type rangeifier struct {
	*plan.Choices
	*loops.Builder
	arrays   map[*ir.Node]*loops.Array
	tables   map[*ir.Node]*loops.Array
	locals   map[*ir.Node]*loops.Local
	elements map[element]*loops.Expr
}

type element struct {
	node *ir.Node
	at   *plan.Point
}

func (r *rangeifier) newArray(n *ir.Node, why string) *loops.Array {
	return &loops.Array{Name: n.Name, DType: n.DType, Len: n.Shape.Size(), Why: why}
}

func (r *rangeifier) block(block *ir.Block) []loops.Stmt {
	var body []loops.Stmt
	for _, alloc := range block.Allocs {
		r.arrays[alloc] = r.newArray(alloc, "an alloc")
		body = append(body, loops.Declare{Array: r.arrays[alloc], Zero: true})
	}
	for _, item := range block.Items {
		if loop := item.Loop; loop != nil {
			mode := [...]loops.Mode{ir.AxisLoop: loops.Serial, ir.AxisUpcast: loops.Unrolled, ir.AxisThread: loops.Parallel}[loop.Range.Axis]
			body = append(body, loops.For{Var: r.Symbols[loop.Range], Count: r.Offset(loop.Range.Args[0]), Mode: mode, Body: r.block(loop)})
		} else {
			body = append(body, r.checks(item.Node)...)
			body = append(body, r.node(item.Node)...)
		}
	}
	return body
}

// checks binds the variables that stand for those picks of an index op that may be out of range.
func (r *rangeifier) checks(n *ir.Node) []loops.Stmt {
	var body []loops.Stmt
	for axis := range len(n.Args) - 1 {
		if v := r.Checked[plan.Pick{Node: n, Axis: axis}]; v != nil {
			form := loops.Form{Kind: loops.Checked, DType: ir.I32, Number: min(v.Extent(), math.MaxInt32+1), Fault: faultCode(n)}
			body = append(body, loops.Symbol{Var: v, Value: r.Make(form, r.position(n.Args[1+axis]))})
		}
	}
	return body
}

func faultCode(n *ir.Node) int32 { return int32(n.ID + 1) }

func (r *rangeifier) position(n *ir.Node) *loops.Expr {
	return r.Make(loops.Form{Kind: loops.Position, DType: ir.I32, Index: r.Offset(n)})
}

func (r *rangeifier) node(n *ir.Node) []loops.Stmt {
	switch reason := r.Kept[n]; {
	case n.Op == ir.Store:
		return r.nests(n, r.arrays[n.Storage], r.Start(n.Args[0]))
	case reason == plan.Inlined:
		return nil
	case reason == plan.Scalar:
		r.locals[n] = &loops.Local{Name: n.Name, DType: n.DType, Lanes: 1}
		body := []loops.Stmt{loops.Let{Local: r.locals[n], Value: r.compute(n, r.Point(nil))}}
		if symbol := r.Symbols[n]; symbol != nil {
			body = append(body, loops.Symbol{Var: symbol, Value: r.Read(r.locals[n])})
		}
		return body
	default:
		r.arrays[n] = r.newArray(n, reason.String())
		r.arrays[n].Pinned = reason == plan.Staged || reason == plan.Computed
		return r.nests(n, r.arrays[n], r.Builder.Space.Const(0))
	}
}

func (r *rangeifier) nests(root *ir.Node, array *loops.Array, start *affine.Expr) []loops.Stmt {
	var body []loops.Stmt
	for _, piece := range r.Pieces(root) {
		at, counters := r.Sweep("i", piece.Node.Shape)
		value := r.element
		if piece.Node == root {
			value = r.compute
		}
		index := start.Add(r.flat(piece.Node, at)).Plus(piece.Offset)
		body = append(body, loops.NewNest(counters, array, index, value(piece.Node, at)))
	}
	return body
}

func (r *rangeifier) flat(n *ir.Node, at *plan.Point) *affine.Expr {
	return r.Builder.Space.Flatten(at.Axes, n.Shape)
}

// element returns n's element at a position, from wherever the plan has it.
func (r *rangeifier) element(n *ir.Node, at *plan.Point) *loops.Expr {
	switch {
	case n.Op == ir.Const:
		return r.Const(n.DType, n.Bits)
	case n.Op == ir.Range || r.Arithmetic(n):
		return r.position(n)
	case r.locals[n] != nil:
		return r.Read(r.locals[n])
	case r.arrays[n] != nil:
		return r.Load(r.arrays[n], r.flat(n, at))
	}
	key := element{n, at}
	if r.elements[key] == nil {
		r.elements[key] = r.compute(n, at).Named(n.Name)
	}
	return r.elements[key]
}

// compute returns n's element at a position, from its operands.
func (r *rangeifier) compute(n *ir.Node, at *plan.Point) *loops.Expr {
	switch {
	case n.Op == ir.Load:
		return r.Load(r.arrays[n.Storage], r.Start(n.Args[0]).Add(r.flat(n, at)))
	case n.Op == ir.Reduce:
		terms, counters := r.Terms(n, at)
		return r.closedForm(r.Fold(n.Fold, counters, r.Identity(n.Fold, n.DType), r.element(n.Args[0], terms)))
	case n.Op == ir.Stack:
		return r.stack(n, at)
	case n.Op == ir.Pad:
		return r.pad(n, at)
	case n.Op.Moves():
		return r.element(n.Args[0], r.Source(n, at))
	}
	args := make([]*loops.Expr, len(n.Args))
	for i, arg := range n.Args {
		args[i] = r.element(arg, at)
	}
	if (n.Op == ir.Cast || n.Op == ir.Bitcast) && n.DType == args[0].DType {
		return args[0]
	}
	form := guarded(n, args)
	form.Exact = (n.Op == ir.Add || n.Op == ir.Mul) && n.DType == ir.I32 && !plan.MayWrap(n)
	return r.Make(form, args...)
}

func (r *rangeifier) pad(n *ir.Node, at *plan.Point) *loops.Expr {
	value, zero := r.element(n.Args[0], r.Source(n, at)), r.Const(n.DType, 0)
	for axis, extent := range slices.Backward(n.Args[0].Shape) {
		inside := at.Axes[axis].Plus(-n.Ints[2*axis])
		if n.Ints[2*axis+1] > 0 {
			value = r.Where(r.Negative(inside.Plus(-extent)), value, zero)
		}
		if n.Ints[2*axis] > 0 {
			value = r.Where(r.Negative(inside), zero, value)
		}
	}
	return value
}

func (r *rangeifier) stack(n *ir.Node, at *plan.Point) *loops.Expr {
	which := at.Axes[0]
	first, last := plan.Items(n, at)
	if first < last && plan.Constants(n) {
		return r.Load(r.table(n), which)
	}
	var items []*loops.Expr
	for _, item := range n.Args[first : last+1] {
		items = append(items, r.element(item, r.Source(n, at)))
	}
	if offsets := distances(items); offsets != nil {
		return r.Load(items[0].Array, items[0].Index.Add(which.Plus(-first).Lookup(offsets)))
	}
	value := items[len(items)-1]
	for i, item := range slices.Backward(items[:len(items)-1]) {
		value = r.Where(r.Negative(which.Plus(-first-i-1)), item, value)
	}
	return value
}

func (r *rangeifier) table(n *ir.Node) *loops.Array {
	if r.tables[n] == nil {
		table := r.newArray(n, "")
		table.Home = loops.Table
		for _, item := range n.Args {
			table.Values = append(table.Values, item.Bits)
		}
		r.tables[n] = table
	}
	return r.tables[n]
}

// distances returns how far each item lies from the first, if all are loads of one array at fixed distances.
func distances(items []*loops.Expr) []int {
	var offsets []int
	for _, item := range items {
		if item.Kind != loops.Load || item.Array != items[0].Array {
			return nil
		}
		distance := item.Index.Sub(items[0].Index)
		if !distance.IsConst() {
			return nil
		}
		offsets = append(offsets, distance.Const)
	}
	return offsets
}
