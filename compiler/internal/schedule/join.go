package schedule

import (
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Nests of one shape can become one nest with a store for each. What they have in common is then loaded and computed
// once, and the memory traffic of all of them overlaps the arithmetic of any.

// Joint is a list of nests that may legally become one. A proposer can grow one to learn how far a Join may reach.
type Joint struct {
	group
	// Nest has the store of each. Its values are those of the arrays as they were before any of the stores.
	Nest loops.Nest
}

// Joint returns an empty joint.
func (site *Site) Joint() *Joint { return &Joint{group: newGroup(site.run)} }

// With returns the joint's nest with the store of a statement added, if that may be the next to join.
func (j *Joint) With(s loops.Stmt) (loops.Nest, error) {
	next, ok := s.(loops.Nest)
	if !ok || len(next.Vars) == 0 || len(next.Stores) != 1 || HeaviestFold(ValueOf(next)) != nil {
		return next, errors.New("it is not a nest of several points without folds")
	}
	if len(j.Nest.Stores) == 0 {
		return merged(j.run.Builder, next), nil
	}
	nest, next, err := j.aligned(j.Nest, next)
	if err != nil {
		return nest, err
	}
	// A point may read an earlier nest's result only where that same point has written it, and then has it at hand.
	r := j.run.Rewriter()
	r.Replace = func(e *loops.Expr) *loops.Expr {
		i := slices.IndexFunc(nest.Stores, func(store loops.Store) bool { return store.Array == e.Array })
		if i < 0 {
			return nil
		}
		if e.Index != nest.Stores[i].Index {
			err = errors.New("it needs another element of an earlier nest's result")
		}
		return nest.Stores[i].Value
	}
	store := r.Nest(next).Stores[0]
	if j.written[store.Array] || slices.ContainsFunc(loops.Find(loops.Load, loops.Values(nest)...), func(load *loops.Expr) bool {
		return load.Array == store.Array && load.Index != store.Index
	}) {
		err = errors.New("it overwrites what other points use")
	}
	return loops.Nest{Vars: nest.Vars, Stores: append(slices.Clip(nest.Stores), store)}, err
}

// aligned gives two nests the same counters. They must have the same extents, unless one has a single loop.
func (j *Joint) aligned(a, b loops.Nest) (loops.Nest, loops.Nest, error) {
	over := func(nest, model loops.Nest) loops.Nest {
		r, position := j.run.Rewriter(), j.run.Space.Const(0)
		for i, v := range model.Vars {
			if position = position.Times(v.Extent()).Add(v.Expr()); len(nest.Vars) > 1 {
				r.Set(nest.Vars[i], v.Expr())
			}
		}
		if len(nest.Vars) == 1 {
			r.Set(nest.Vars[0], position)
		}
		return loops.Nest{Vars: model.Vars, Stores: r.Nest(nest).Stores}
	}
	if affine.Volume(a.Vars) == affine.Volume(b.Vars) {
		b = merged(j.run.Builder, b)
		if len(b.Vars) == 1 || slices.EqualFunc(a.Vars, b.Vars, func(v, w *affine.Var) bool { return v.Extent() == w.Extent() }) {
			return a, over(b, a), nil
		}
		if len(a.Vars) == 1 {
			return over(a, b), b, nil
		}
	}
	return a, b, errors.New("it has another shape")
}

// Add takes in a statement, with the nest that With has just returned for it.
func (j *Joint) Add(s loops.Stmt, nest loops.Nest) {
	j.Nest = nest
	j.note(s)
}

// Join makes one nest of this one and later ones, which then gets a schedule of its own. With gives their places, as in
// Fuse. A temporary that only those nests use is never stored.
type Join struct{ With []int }

func (step Join) syntax(t *text) Step {
	t.word("join").word("with").numbers(&step.With)
	return step
}

var errJoinsAlone = errors.New("a join is the only step of its schedule, since the nest that it makes has its own")

func (step Join) apply(s *state) (err error) {
	j := s.site.Joint()
	if len(step.With) == 0 {
		return errors.New("want the place of at least one statement")
	}
	s.passed, err = j.gather(s.site.Statements, slices.Concat([]int{0}, step.With), func(stmt loops.Stmt) error {
		nest, err := j.With(stmt)
		if err == nil {
			j.Add(stmt, nest)
		}
		return err
	})
	if err != nil {
		return err
	}
	// In a block of fused rows, the program's count of uses does not hold for the temporaries that have shrunk.
	if kept := slices.DeleteFunc(slices.Clone(j.Nest.Stores), func(store loops.Store) bool {
		return s.site.Block == nil && j.Owns(store.Array)
	}); len(kept) > 0 {
		j.Nest.Stores = kept
	}
	s.body = []loops.Stmt{child{Nest: j.Nest}}
	return nil
}

// isJoint reports whether each store of a scalar nest goes to an array of its own, as those of joined nests do.
func isJoint(nest loops.Nest) bool {
	return len(loops.StoredArrays(nest)) == len(nest.Stores) && isScalar(loops.Values(nest)...)
}
