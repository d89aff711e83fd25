package schedule

import (
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// maxCarried is the most iterations for which a value is carried. Over a longer distance the CPU hides the way through
// memory, and the registers would run out.
const maxCarried = 4

// Carry keeps what a written loop stores in registers, for the next few iterations that load it. A recurrence such as
// x[i+1] = x[i] + y[i] then no longer waits for each store to come back from memory. The stores all stay.
type Carry struct{ Axis Axis }

func (step Carry) syntax(t *text) Step {
	t.word("carry").axis(&step.Axis)
	return step
}

func (Carry) apply(*state) error {
	return errors.New("only a written loop has iterations that read each other's results")
}

func (step Carry) check(loop loops.For) error {
	if step.Axis != 1 || len(recurrences(loop)) == 0 {
		return errors.New("a1 must be straight-line code that loads what its one unit-stride store to an array has just written")
	}
	return nil
}

// recurrence is a store whose values the same loop loads again, up to distance iterations later.
type recurrence struct {
	loops.Store
	distance int
}

// behind returns how many iterations ago the store wrote what e loads, or 0 if e is not to be carried.
func (r recurrence) behind(e *loops.Expr) int {
	if e.Kind != loops.Load || e.Array != r.Array || !slices.Equal(e.Index.Terms, r.Index.Terms) {
		return 0
	}
	if distance := r.Index.Const - e.Index.Const; 0 < distance && distance <= maxCarried {
		return distance
	}
	return 0
}

// recurrences lists those of a serial loop of straight-line code. Each is the loop's only store to its array.
func recurrences(loop loops.For) (found []recurrence) {
	var stores []loops.Store
	var inner []*affine.Var
	writers, loads := map[*loops.Array]int{}, map[*loops.Array][]*loops.Expr{}
	for _, s := range loop.Body {
		switch s := s.(type) {
		case loops.Symbol:
			inner = append(inner, s.Var)
		case loops.Let, loops.Nest:
		default:
			return nil
		}
		if loop.Mode != loops.Serial || len(slices.Concat(loops.Counters(s)...)) > 0 {
			return nil
		}
		for _, load := range loops.Find(loops.Load, loops.Values(s)...) {
			loads[load.Array] = append(loads[load.Array], load)
		}
		for _, store := range loops.Stores(s) {
			stores = append(stores, store)
			writers[store.Array]++
		}
	}
	for _, store := range stores {
		if writers[store.Array] > 1 || !UnitAlong(store.Index, loop.Var) || store.Index.Vars.HasAny(inner...) {
			continue
		}
		r := recurrence{Store: store}
		for _, load := range loads[store.Array] {
			r.distance = max(r.distance, r.behind(load))
		}
		if r.distance > 0 {
			found = append(found, r)
		}
	}
	return found
}

// carried returns the loop with its recurrences in locals. For each, local d holds what was stored d iterations ago.
func carried(b *loops.Builder, loop loops.For) []loops.Stmt {
	var before, shifts []loops.Stmt
	found, held := map[*loops.Array]recurrence{}, map[*loops.Array][]*loops.Local{}
	for _, r := range recurrences(loop) {
		start, locals := r.Index.Sub(loop.Var.Expr()), make([]*loops.Local, r.distance+1)
		for d := range locals {
			locals[d] = &loops.Local{Name: r.Array.Name, DType: r.Array.DType, Lanes: 1}
		}
		for d := r.distance; d > 0; d-- {
			before = append(before, loops.Let{Local: locals[d], Value: b.Load(r.Array, start.Plus(-d))})
			shifts = append(shifts, loops.Assign{Local: locals[d], Value: b.Read(locals[d-1])})
		}
		found[r.Array], held[r.Array] = r, locals
	}
	rewriter := b.Rewriter()
	rewriter.Replace = func(e *loops.Expr) *loops.Expr {
		if d := found[e.Array].behind(e); d > 0 {
			return b.Read(held[e.Array][d])
		}
		return nil
	}
	var body []loops.Stmt
	for _, s := range loop.Body {
		s = rewriter.Stmt(s)
		for i, store := range loops.Stores(s) {
			if locals := held[store.Array]; locals != nil {
				body = append(body, loops.Let{Local: locals[0], Value: store.Value})
				loops.Stores(s)[i].Value = b.Read(locals[0])
			}
		}
		body = append(body, s)
	}
	loop.Body = append(body, shifts...)
	return append(before, loop)
}
