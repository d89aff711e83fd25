package schedule

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// vectorizer computes a scalar expression for several neighbouring values of one variable at once.
type vectorizer struct {
	*loops.Builder
	along   *affine.Var
	lanes   []*loops.Rewriter // each gives the scalar form for its lane
	symbols []*affine.Var     // other variables that differ from lane to lane
	locals  map[*loops.Local]*loops.Local
	done    map[*loops.Expr]*loops.Expr
}

// newVectorizer returns one whose lane i has along = first + i.
func newVectorizer(b *loops.Builder, along *affine.Var, first *affine.Expr, lanes int) *vectorizer {
	v := &vectorizer{Builder: b, along: along, locals: map[*loops.Local]*loops.Local{}, done: map[*loops.Expr]*loops.Expr{}}
	for lane := range lanes {
		v.lanes = append(v.lanes, b.Rewriter().Set(along, first.Plus(lane)))
	}
	return v
}

// stride returns how far apart the lanes of index are. It is not linear if they are unevenly spaced.
func (v *vectorizer) stride(index *affine.Expr) (stride int, linear bool) {
	stride, linear = index.Stride(v.along)
	return stride, linear && !index.Vars.HasAny(v.symbols...)
}

// vector returns e in all lanes.
func (v *vectorizer) vector(e *loops.Expr) *loops.Expr { return v.widen(v.varying(e)) }

func (v *vectorizer) widen(e *loops.Expr) *loops.Expr {
	if e.Lanes > 1 {
		return e
	}
	return v.Make(loops.Form{Kind: loops.Broadcast, DType: e.DType, Lanes: len(v.lanes)}, e)
}

// varying returns e as a vector, or as it is if all lanes agree.
func (v *vectorizer) varying(e *loops.Expr) *loops.Expr {
	if v.done[e] == nil {
		v.done[e] = v.convert(e).Named(e.Name)
	}
	return v.done[e]
}

func (v *vectorizer) convert(e *loops.Expr) *loops.Expr {
	form := e.Form
	form.Lanes = len(v.lanes)
	switch {
	case e.Kind == loops.Read && v.locals[e.Local] != nil:
		return v.Read(v.locals[e.Local])
	case e.Index != nil && (e.Vars.Has(v.along) || e.Vars.HasAny(v.symbols...)):
		return v.indexed(e, form)
	}
	args := make([]*loops.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = v.varying(arg)
	}
	if slices.Equal(args, e.Args) {
		return e
	}
	if e.Kind == loops.Apply && e.Op == ir.Where && args[0].Kind == loops.Const {
		return args[2-args[0].Bits]
	}
	for i, arg := range args {
		args[i] = v.widen(arg)
	}
	if e.Fault != 0 && e.Op != ir.Cast {
		return v.byLane(e.DType, func(lane int) *loops.Expr {
			scalars := make([]*loops.Expr, len(args))
			for i, arg := range args {
				scalars[i] = laneOf(v.Builder, arg, lane)
			}
			return v.Make(e.Form, scalars...)
		})
	}
	return v.Like(e, form, args)
}

// indexed vectorizes a load, a position or a condition whose index differs from lane to lane.
func (v *vectorizer) indexed(e *loops.Expr, form loops.Form) *loops.Expr {
	stride, linear := v.stride(e.Index)
	first := v.lanes[0].Index(e.Index)
	fitsI32 := -1<<31 <= e.Index.Lo && e.Index.Hi < 1<<31
	switch {
	case linear && e.Kind == loops.Load:
		form.Index, form.Stride = first, stride
		return v.Make(form)
	case linear && fitsI32:
		steps := v.byLane(ir.I32, func(lane int) *loops.Expr { return v.Const(ir.I32, uint32(lane*stride)) })
		start := v.widen(v.Make(loops.Form{Kind: loops.Position, DType: ir.I32, Index: first}))
		positions := v.Make(loops.Form{Kind: loops.Apply, Op: ir.Add, DType: ir.I32, Lanes: form.Lanes}, start, steps)
		if e.Kind == loops.Position {
			return positions
		}
		below := loops.Form{Kind: loops.Apply, Op: ir.CmpLT, DType: ir.Bool, Lanes: form.Lanes}
		return v.Make(below, positions, v.widen(v.Const(ir.I32, 0)))
	}
	return v.uneven(e)
}

func (v *vectorizer) byLane(dtype ir.DType, scalar func(lane int) *loops.Expr) *loops.Expr {
	return assemble(v.Builder, dtype, len(v.lanes), len(v.lanes), scalar)
}

func assemble(b *loops.Builder, dtype ir.DType, lanes, parts int, part func(int) *loops.Expr) *loops.Expr {
	args := make([]*loops.Expr, parts)
	for i := range args {
		args[i] = part(i)
	}
	return b.Make(loops.Form{Kind: loops.Assemble, DType: dtype, Lanes: lanes}, args...)
}

func laneOf(b *loops.Builder, vector *loops.Expr, lane int) *loops.Expr {
	return b.Make(loops.Form{Kind: loops.Lane, DType: vector.DType, Number: lane}, vector)
}

// stores vectorizes stores. One whose lanes are unevenly spaced in memory is done lane by lane.
func (v *vectorizer) stores(stores []loops.Store) []loops.Store {
	var result []loops.Store
	for _, store := range stores {
		vector := v.vector(store.Value)
		if stride, linear := v.stride(store.Index); linear && stride != 0 {
			if stride == 1 {
				stride = 0
			}
			result = append(result, loops.Store{Array: store.Array, Index: v.lanes[0].Index(store.Index), Value: vector, Stride: stride})
			continue
		}
		for lane, scalar := range v.lanes {
			result = append(result, loops.Store{Array: store.Array, Index: scalar.Index(store.Index), Value: laneOf(v.Builder, vector, lane)})
		}
	}
	return result
}
