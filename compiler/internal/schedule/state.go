package schedule

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// state is a nest part of the way through its schedule. Its code is
//
//	before
//	for each of outer { body }
//	after
//
// At first body is the nest itself. A step that puts code between two of the nest's loops opens the loops outside
// that point, which moves them to outer. No later step can change an open loop.
type state struct {
	*loops.Builder
	site *Site

	before, after []child
	ahead         []loops.Nest // runs before the block of fused rows that the site lies in
	outer         []*affine.Var
	body          []loops.Stmt

	// axes holds the counters of each axis. There are several once its loop has been cut or copied.
	axes map[Axis][]*affine.Var
	// values holds the present forms of each value that some step stages.
	values map[Value][]*loops.Expr
	// level is the axis of the innermost loop around the live nests.
	level Axis
	// spilled holds the fold loops that Spill has put around a live nest, and made is what body itself defines.
	spilled []*affine.Var
	made    []*loops.Expr

	block *Block
	// passed stood among the statements that are fused or joined, and now runs before them.
	passed []loops.Stmt

	relayed bool // the body has a parallel loop

	// These record the final steps, which take effect in finish.
	rescheduled, interleaved, prefetched bool
	streamedRun                          int
	tasks                                Parallelize
}

// live is a nest in the body that later steps apply to.
type live struct {
	loops.Nest
	accumulates bool // it lies inside the fold loops of a Spill
}

// child is a nest that will get a schedule of its own.
type child struct {
	loops.Nest
	staged bool
}

func newState(site *Site, schedule Schedule) *state {
	s := &state{
		Builder: site.run.Builder, site: site, body: []loops.Stmt{live{Nest: site.Nest}},
		axes: map[Axis][]*affine.Var{}, values: map[Value][]*loops.Expr{},
	}
	for i, v := range site.Counters() {
		s.axes[Axis(i+1)] = []*affine.Var{v}
	}
	for _, step := range schedule {
		if stage, ok := step.(Stage); ok && stage.Value > Output && int(stage.Value) <= len(site.Values()) {
			s.values[stage.Value] = []*loops.Expr{site.Values()[stage.Value-1]}
		}
	}
	return s
}

func (s *state) apply(step Step) error {
	if s.block != nil && s.block.Row == nil && !followsStrips(step) {
		return errors.New("the nests of a strip take it in their own schedules")
	}
	switch step.(type) {
	case Split, Shrink:
	default:
		if s.block != nil && !isFinal(step) {
			return errors.New("fused nests take it in their own schedules, after reschedule")
		}
	}
	if err := step.apply(s); err != nil {
		return err
	}
	if len(s.values) > 0 {
		nodes := loops.Nodes(s.roots()...)
		for value, forms := range s.values {
			s.values[value] = slices.DeleteFunc(slices.Clone(nodes), func(e *loops.Expr) bool { return !slices.Contains(forms, e) })
		}
	}
	return nil
}

// nests returns the live nests.
func (s *state) nests() []loops.Nest {
	var nests []loops.Nest
	loops.EachStmt(s.body, func(stmt loops.Stmt) {
		if l, ok := stmt.(live); ok {
			nests = append(nests, l.Nest)
		}
	})
	return nests
}

// roots returns what the live nests store.
func (s *state) roots() []*loops.Expr {
	var roots []*loops.Expr
	for _, nest := range s.nests() {
		roots = append(roots, loops.Values(nest)...)
	}
	return roots
}

// replace puts what with gives in the place of each live nest.
func (s *state) replace(with func(live) []loops.Stmt) {
	s.body = loops.MapStmts(s.body, func(stmt loops.Stmt) []loops.Stmt {
		if l, ok := stmt.(live); ok {
			return with(l)
		}
		return []loops.Stmt{stmt}
	})
}

// change replaces each live nest by another.
func (s *state) change(change func(loops.Nest) loops.Nest) {
	s.replace(func(l live) []loops.Stmt { return []loops.Stmt{live{change(l.Nest), l.accumulates}} })
}

// rewrite applies r to the live nests.
func (s *state) rewrite(r *loops.Rewriter) {
	s.change(r.Nest)
	s.follow(r)
}

// follow notes what r makes of the values that are to be staged.
func (s *state) follow(r *loops.Rewriter) {
	for _, value := range slices.Sorted(maps.Keys(s.values)) {
		for _, form := range r.Exprs(s.values[value]) {
			if !slices.Contains(s.values[value], form) {
				s.values[value] = append(s.values[value], form)
			}
		}
	}
}

// single returns the nest, if it is still in one piece, with one store and no vectors.
func (s *state) single() (loops.Nest, error) {
	l, ok := s.body[0].(live)
	switch {
	case !ok || len(s.body) > 1 || s.block != nil:
		return l.Nest, errors.New("earlier steps have left the nest in several pieces")
	case len(loops.StoredArrays(l.Nest)) > 1:
		return l.Nest, errors.New("joined nests do not take it")
	case !isSimple(l.Nest):
		return l.Nest, errUnrolled
	}
	return l.Nest, nil
}

var errUnrolled = errors.New("it must come before the nest is unrolled or vectorized")

// counters returns the counters of some axes, in order.
func (s *state) counters(axes ...Axis) ([]*affine.Var, error) {
	var counters []*affine.Var
	for i, a := range axes {
		if len(s.axes[a]) == 0 {
			return nil, fmt.Errorf("there is no axis %v", a)
		}
		if slices.Contains(axes[:i], a) {
			return nil, fmt.Errorf("it names %v twice", a)
		}
		counters = append(counters, s.axes[a]...)
	}
	return counters, nil
}

// unused fails unless a can name a new axis.
func (s *state) unused(a Axis) error {
	if _, used := s.axes[a]; used || a <= 0 {
		return fmt.Errorf("%v is not a new axis", a)
	}
	return nil
}

// counter returns a new counter for an axis, with the name of another.
func (s *state) counter(a Axis, like *affine.Var, extent int) *affine.Var {
	v := s.Space.Counter(like.Name, extent)
	s.axes[a] = append(s.axes[a], v)
	return v
}

func (s *state) axisOf(v *affine.Var) Axis {
	for a, counters := range s.axes {
		if slices.Contains(counters, v) {
			return a
		}
	}
	return 0
}

// loop is a counter that the live nests count, either over their outputs or in folds.
type loop struct {
	*affine.Var
	folds []*loops.Expr // empty for an output loop
}

// eachLoop calls change for each loop of an axis that steps can still change. It fails if there is none.
func (s *state) eachLoop(a Axis, change func(loop) error) error {
	counters, err := s.counters(a)
	if err != nil {
		return err
	}
	err = errNoLoop
	for _, v := range counters {
		l := loop{Var: v}
		if !slices.ContainsFunc(s.nests(), func(nest loops.Nest) bool { return slices.Contains(nest.Vars, v) }) {
			l.folds = slices.DeleteFunc(loops.Find(loops.Fold, s.roots()...), func(fold *loops.Expr) bool { return !slices.Contains(fold.Over, v) })
			if len(l.folds) == 0 {
				continue
			}
		}
		if err = change(l); err != nil {
			break
		}
	}
	return err
}

var errNoLoop = errors.New("the axis has one iteration, or an earlier step has fixed its loop")

// changeFolds replaces each fold of l. change gets the fold, and its start with any such change made.
func (s *state) changeFolds(l loop, change func(fold, start *loops.Expr) *loops.Expr) {
	r := s.Rewriter()
	r.Replace = func(e *loops.Expr) *loops.Expr {
		if !slices.Contains(l.folds, e) {
			return nil
		}
		return change(e, r.Expr(e.Start()))
	}
	s.rewrite(r)
}

// open makes the loop of an axis the innermost one around the body. The zero axis opens none.
func (s *state) open(a Axis) error {
	if a == s.level {
		return nil
	}
	counters, err := s.counters(a)
	if err != nil {
		return err
	}
	first := s.nests()[0].Vars
	depth := 1 + slices.IndexFunc(first, func(v *affine.Var) bool { return slices.Contains(counters, v) })
	if depth == 0 {
		return fmt.Errorf("%v is no output loop inside those that earlier steps have fixed", a)
	}
	for _, stmt := range s.body {
		if l, ok := stmt.(live); !ok || len(l.Vars) < depth || !slices.Equal(l.Vars[:depth], first[:depth]) {
			return fmt.Errorf("the pieces of the nest do not share the loop of %v", a)
		}
	}
	s.outer, s.level = append(s.outer, first[:depth]...), a
	s.change(func(nest loops.Nest) loops.Nest { return loops.Nest{Vars: nest.Vars[depth:], Stores: nest.Stores} })
	return nil
}

// finish schedules the children, and returns the code.
func (s *state) finish() []loops.Stmt {
	site, run := s.site, s.site.run
	outside := Site{Parent: site, Threaded: site.Threaded, Block: site.Block, Runs: site.Runs}
	inside := outside
	inside.Threaded = site.Threaded || len(s.tasks.Axes) > 0 && run.Pass == Tuning
	result := run.block(s.passed, Site{Parent: site.Parent, Threaded: site.Threaded, Block: site.Block, Runs: site.Runs, Calls: site.Calls})
	if s.block != nil {
		s.openBlock()
		if inside.Block = s.block; s.block.Row != nil {
			s.block.next = s.block.nextRows()
		}
	}
	if len(s.ahead) > 0 {
		site.Block.ahead = append(site.Block.ahead, s.ahead...)
	}
	result = append(result, run.children(outside, s.before...)...)
	inside.Runs *= float64(affine.Volume(s.outer))
	if s.block != nil && s.rescheduled {
		// The nests are a block of statements again, so that some may join.
		s.replace(func(l live) []loops.Stmt { return []loops.Stmt{l.Nest} })
		s.body = run.block(s.body, inside)
	}
	body := s.finishBlock(s.body, inside)
	if s.block != nil {
		for _, nest := range s.block.ahead {
			result = append(result, run.children(outside, child{Nest: nest})...)
		}
		if s.prefetched {
			body = append(s.block.prefetches(body), body...)
		}
	}
	return slices.Concat(result, s.outerLoops(body), run.children(outside, s.after...))
}

// children schedules nests that a step has made. Their sites are copies of around.
func (r *run) children(around Site, children ...child) (code []loops.Stmt) {
	for _, c := range children {
		own := around
		own.Staged = c.staged
		code = append(code, r.nest(c.Nest, &own)...)
	}
	return code
}

// finishBlock returns the code for a part of the body.
func (s *state) finishBlock(block []loops.Stmt, around Site) (code []loops.Stmt) {
	for _, stmt := range block {
		switch stmt := stmt.(type) {
		case child:
			code = append(code, s.site.run.children(around, stmt)...)
		case live:
			if s.rescheduled {
				code = append(code, s.site.run.children(around, child{Nest: stmt.Nest})...)
			} else {
				code = append(code, s.finished(stmt.Nest)...)
			}
		case loops.For:
			within := around
			within.Threaded = around.Threaded || stmt.Mode == loops.Parallel
			within.Runs *= float64(stmt.Trips())
			stmt.Body = s.finishBlock(stmt.Body, within)
			code = append(code, stmt)
		default:
			code = append(code, stmt)
		}
	}
	return code
}

// finished returns the code for a live nest.
func (s *state) finished(nest loops.Nest) []loops.Stmt {
	if s.streamedRun > 0 {
		return s.streamedCopy(nest)
	}
	code := []loops.Stmt{shuffleStores(s.Builder, lowerStrides(s.Builder, loops.Values(nest)...).Nest(nest))}
	if s.interleaved {
		return []loops.Stmt{loops.Routine{Body: code, Interleaved: true}}
	}
	return code
}
