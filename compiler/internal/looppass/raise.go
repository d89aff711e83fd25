package looppass

import (
	"cmp"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// A loop that the program writes out is often a map or a fold in disguise. As a nest it can take every recipe, so a
// hand-written matrix product runs as a matmul does. Loops are raised from the inside out: a body becomes one nest, and
// the loop around it becomes one more of that nest's outputs, or of its fold's counters.

// maxRaisedBody bounds the statements of a body that is raised, and with them the depth of its expression.
const maxRaisedBody = 64

// Raise replaces each written loop that is equal to one nest by that nest.
func Raise(p *loops.Program) {
	r := &raiser{Builder: p.Builder, uses: undeclaredUses(p.Body)}
	p.Body = r.block(p.Body)
}

type raiser struct {
	*loops.Builder
	uses map[*loops.Array]int
}

func undeclaredUses(body []loops.Stmt) map[*loops.Array]int {
	uses := loops.CountUses(body)
	loops.EachStmt(body, func(s loops.Stmt) {
		if declare, ok := s.(loops.Declare); ok {
			uses[declare.Array]--
		}
	})
	return uses
}

// block raises the outermost loops that it can. An upcast loop goes only with a loop around it, since its copies may
// keep in registers what a nest would keep in memory.
func (r *raiser) block(body []loops.Stmt) []loops.Stmt {
	body = slices.Clone(body)
	for i, s := range body {
		loop, ok := s.(loops.For)
		if !ok || loop.Mode == loops.Unrolled {
			continue
		}
		if nest, ok := r.loop(loop); ok {
			body[i] = nest
		} else {
			body[i] = loops.MapBlocks(loop, r.block)
		}
	}
	return body
}

func (r *raiser) loop(loop loops.For) (nest loops.Nest, ok bool) {
	counter := loop.Var
	if !loop.Count.IsConst() || counter.Lo != 0 || counter.Extent() != loop.Count.Const || len(loop.Body) > maxRaisedBody {
		return nest, false
	}
	if nest, ok = r.body(loop.Body); !ok || counter.Extent() == 1 {
		return nest, ok
	}
	store := nest.Stores[0]
	if !store.Index.Vars.Has(counter) {
		store.Value = r.folded(store, counter)
		return loops.Nest{Vars: nest.Vars, Stores: []loops.Store{store}}, store.Value != nil
	}
	// In the order of the output, loops that the program has tiled are neighbours again.
	nest.Vars = slices.SortedStableFunc(slices.Values(append(slices.Clone(nest.Vars), counter)), func(a, b *affine.Var) int {
		strideA, _ := store.Index.Stride(a)
		strideB, _ := store.Index.Stride(b)
		return cmp.Compare(strideB, strideA)
	})
	return nest, isIndependent(nest)
}

// isIndependent reports whether each point of a nest has an element to itself, and reads no other of that array.
func isIndependent(nest loops.Nest) bool {
	store, span := nest.Stores[0], 0
	for _, v := range slices.Backward(nest.Vars) {
		stride, linear := store.Index.Stride(v)
		if !linear || stride <= span {
			return false
		}
		span += stride * v.Hi
	}
	return !slices.ContainsFunc(loadsOf(store.Array, store.Value), func(load *loops.Expr) bool { return load.Index != store.Index })
}

func loadsOf(a *loops.Array, roots ...*loops.Expr) []*loops.Expr {
	return slices.DeleteFunc(loops.Find(loops.Load, roots...), func(load *loops.Expr) bool { return load.Array != a })
}

// folded returns what a store leaves in its element after every value of counter, if it adds terms to that element or
// takes them in by another op that folds. Otherwise it returns nil.
func (r *raiser) folded(store loops.Store, counter *affine.Var) *loops.Expr {
	total, e := r.Load(store.Array, store.Index), store.Value
	op, over := e.Op, []*affine.Var{counter}
	var terms []*loops.Expr
	if e.Kind == loops.Fold {
		over, terms, e = append(over, e.Over...), e.Terms(), e.Start()
	} else {
		// Each of these ops gives the same bits with its operands swapped.
		for e.Kind == loops.Apply && e.Op == op && slices.Contains([]ir.Op{ir.Add, ir.Mul, ir.Max}, op) {
			earlier := slices.IndexFunc(e.Args, func(arg *loops.Expr) bool { return len(loadsOf(store.Array, arg)) > 0 })
			if earlier < 0 {
				return nil
			}
			terms, e = slices.Insert(terms, 0, e.Args[1-earlier]), e.Args[earlier]
		}
	}
	if e != total || len(terms) == 0 || len(loadsOf(store.Array, terms...)) > 0 || total.DType == ir.Bool {
		return nil
	}
	return r.Fold(op, over, total, terms...).Named(store.Value.Name)
}

// trip is one trip of a loop, read up to some statement. All of that has become one nest, if anything.
type trip struct {
	*raiser
	body    []loops.Stmt
	nest    loops.Nest
	values  map[*loops.Local]*loops.Expr // nil once memory that it reads has changed
	zeroed  map[*loops.Array]bool        // of those that the body declares, which nothing has written yet
	dropped []*loops.Array               // those whose stores have gone
}

// body returns the nest that does what one trip of a loop does.
func (r *raiser) body(body []loops.Stmt) (nest loops.Nest, ok bool) {
	t := &trip{raiser: r, body: body, values: map[*loops.Local]*loops.Expr{}, zeroed: map[*loops.Array]bool{}}
	for _, s := range body {
		switch s := s.(type) {
		case loops.Declare:
			t.zeroed[s.Array], ok = true, s.Zero
		case loops.Let:
			t.values[s.Local] = t.inlined(s.Value, nil)
			ok = t.values[s.Local] != nil && len(loops.Find(loops.Fold, s.Value)) == 0
		case loops.Nest:
			ok = len(s.Stores) == 1 && t.add(s)
		case loops.For:
			nest, ok = r.loop(s)
			ok = ok && t.add(nest)
		default:
			ok = false
		}
		if !ok {
			return nest, false
		}
	}
	// What the body declares ends with it, and a dropped store leaves stale elements, so the nest can use neither.
	return t.nest, len(t.nest.Stores) == 1 && !slices.ContainsFunc(loops.Arrays(t.nest), func(a *loops.Array) bool {
		_, declared := t.zeroed[a]
		return declared || slices.Contains(t.dropped, a)
	})
}

// inlined returns e with the body's locals replaced by their values. It returns nil if one of those has gone stale or
// reads an array that is changing, or if e can fail: a nest would not fail as the loop does.
func (t *trip) inlined(e *loops.Expr, changing *loops.Array) *loops.Expr {
	r, ok := t.Rewriter(), true
	r.Replace = func(n *loops.Expr) *loops.Expr {
		value, own := t.values[n.Local]
		if n.Fault != 0 || own && (value == nil || len(loadsOf(changing, value)) > 0) {
			ok = false
		}
		return value
	}
	if e = r.Expr(e); !ok {
		return nil
	}
	return e
}

// add takes in the next nest, and reports whether all so far is still one nest.
func (t *trip) add(next loops.Nest) bool {
	store := next.Stores[0]
	var changing *loops.Array
	if len(slices.Concat(loops.Counters(next)...)) > 0 {
		changing = store.Array
	}
	if store.Value = t.inlined(store.Value, changing); store.Value == nil {
		return false
	}
	for _, load := range loops.Find(loops.Load, store.Value) {
		if t.zeroed[load.Array] {
			store.Value = t.Replacing(load, t.Const(load.DType, 0)).Expr(store.Value)
		}
	}
	if len(t.nest.Stores) > 0 {
		if store.Value = t.forwarded(next.Vars, store); store.Value == nil {
			return false
		}
	}
	if t.zeroed[store.Array] {
		t.zeroed[store.Array] = false
	}
	for local, value := range t.values {
		if value != nil && len(loadsOf(store.Array, value)) > 0 {
			t.values[local] = nil
		}
	}
	t.nest = loops.Nest{Vars: next.Vars, Stores: []loops.Store{store}}
	return len(next.Vars) == 0 || isIndependent(t.nest)
}

// forwarded returns a store's value with the nest so far in the place of its load, if each point takes one result of
// that nest and nothing else could ever see those results. Otherwise it returns nil.
func (t *trip) forwarded(vars []*affine.Var, store loops.Store) *loops.Expr {
	earlier := t.nest.Stores[0]
	loads := loadsOf(earlier.Array, store.Value)
	if len(loads) != 1 || len(vars) != len(t.nest.Vars) {
		return nil
	}
	load, r := loads[0], t.Rewriter()
	for _, v := range t.nest.Vars {
		stride, _ := earlier.Index.Stride(v)
		i := slices.IndexFunc(vars, func(w *affine.Var) bool {
			along, _ := load.Index.Stride(w)
			return along == stride && w.Extent() == v.Extent()
		})
		if i < 0 {
			return nil
		}
		r.Set(v, vars[i].Expr())
	}
	overwritten := store.Array == earlier.Array && store.Index == load.Index
	if r.Index(earlier.Index) != load.Index || !overwritten && !t.isScratch(earlier) {
		return nil
	}
	if !overwritten {
		t.dropped = append(t.dropped, earlier.Array)
	}
	return t.Replacing(load, r.Expr(earlier.Value)).Expr(store.Value)
}

// isScratch reports whether a store goes to a temporary that only this body uses, and takes nothing from an earlier trip.
func (t *trip) isScratch(store loops.Store) bool {
	a := store.Array
	return a.Home == loops.Unallocated && undeclaredUses(t.body)[a] == t.uses[a] && len(loadsOf(a, store.Value)) == 0
}
