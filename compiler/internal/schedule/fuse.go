package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Nests in a row that each take row r only from row r of the others' results can run a block of rows at a time. The
// block stays in cache from one nest to the next, threads meet once and not after each nest, and a temporary that only
// those nests use shrinks to one block.

// Fusion is a list of nests that may legally share their loop over rows. A proposer can grow one to learn how far a
// Fuse may reach.
type Fusion struct {
	group
	Row   *affine.Var // the first counter of each nest
	Nests []loops.Nest
	Pitch map[*loops.Array]int // the elements in a row of each array that the nests write
}

// Fusion returns an empty fusion with that many rows.
func (site *Site) Fusion(rows int) *Fusion { return site.run.fusion(site.run.Space.Counter("i", rows)) }

func (r *run) fusion(row *affine.Var) *Fusion {
	return &Fusion{group: newGroup(r), Row: row, Pitch: map[*loops.Array]int{}}
}

// ByRows returns a statement as a nest whose first counter is the fusion's, if it may be the next to join.
func (f *Fusion) ByRows(s loops.Stmt) (loops.Nest, error) {
	nest, ok := s.(loops.Nest)
	if !ok || len(nest.Vars) == 0 || len(nest.Stores) != 1 {
		return nest, errors.New("it is not a nest with rows")
	}
	nest = merged(f.run.Builder, nest)
	first := nest.Vars[0]
	if first.Extent()%f.Row.Extent() != 0 {
		return nest, errors.New("its first axis is no multiple of the rows")
	}
	within := f.run.Space.Counter(first.Name, first.Extent()/f.Row.Extent())
	nest = f.run.Rewriter().Set(first, f.Row.Expr().Times(within.Extent()).Add(within.Expr()), f.Row, within).Nest(nest)
	return nest, f.check(nest)
}

func (f *Fusion) check(nest loops.Nest) error {
	store := nest.Stores[0]
	if pitch, _ := store.Index.Stride(f.Row); !f.withinRow(store.Index, pitch) {
		return errors.New("it does not write row by row")
	}
	// Blocks may overlap, so nothing that one reads may change afterwards.
	if f.Touched[store.Array] > 0 || ReadsOutput(nest) {
		return errors.New("it overwrites an array that the fused nests use")
	}
	for _, load := range loops.Find(loops.Load, store.Value) {
		if pitch, written := f.Pitch[load.Array]; written && !f.withinRow(load.Index, pitch) {
			return errors.New("it needs another row of an earlier nest's result")
		}
	}
	return nil
}

// withinRow reports whether index always lies in the present row of an array.
func (f *Fusion) withinRow(index *affine.Expr, pitch int) bool {
	inside := index.Sub(f.Row.Expr().Times(pitch))
	return pitch > 0 && inside.Lo >= 0 && inside.Hi < pitch && !inside.Vars.Has(f.Row)
}

// Add takes in a nest that ByRows has just returned.
func (f *Fusion) Add(nest loops.Nest) {
	f.Nests = append(f.Nests, nest)
	f.Pitch[nest.Stores[0].Array], _ = nest.Stores[0].Index.Stride(f.Row)
	f.note(nest)
}

// Block is one trip of the loop that fused nests share. A strip is one too, but has neither a row nor pitches.
type Block struct {
	*Fusion
	Shrunk []*loops.Array // the temporaries that now hold only this block

	counter *affine.Var  // of the blocks
	within  *affine.Var  // counts the rows of one
	row     *affine.Expr // the row that those two stand for
	next    []loops.Span // the memory that the next block goes through
	ahead   []loops.Nest // what the nests' own schedules compute once, before all blocks
}

// Count is the number of blocks.
func (b *Block) Count() int { return b.counter.Extent() }

// Rows is the number of rows in a block.
func (b *Block) Rows() int { return b.within.Extent() }

// Invariant reports whether e, for all values of some counters, can be computed before all blocks. It may then use only
// what the fused nests take from outside, and nothing that they or their schedules define.
func (b *Block) Invariant(e *loops.Expr, counters []*affine.Var) bool {
	vars, outside := e.Vars.Without(counters...), []*loops.Expr{}
	for _, nest := range b.Nests {
		vars = vars.Without(ValueOf(nest).Vars.Without(nest.Vars...)...)
		outside = append(outside, ValueOf(nest))
	}
	return len(vars) == 0 && !slices.ContainsFunc(loops.Nodes(e), func(n *loops.Expr) bool {
		if n.Kind == loops.Read {
			return !slices.Contains(loops.Nodes(outside...), n)
		}
		return n.Array != nil && (b.written[n.Array] || b.Touched[n.Array] == 0)
	})
}

// Fuse has later nests share the loop of Axis, which is this nest's first. With gives their places, where 1 is the next
// statement. Any statements between them move before the loop. The first axis of each nest is split to match Axis.
//
// A Split of Axis then makes blocks of rows.
type Fuse struct {
	Axis Axis
	With []int
}

func (step Fuse) syntax(t *text) Step {
	t.word("fuse").axis(&step.Axis).word("with").numbers(&step.With)
	return step
}

func (step Fuse) apply(s *state) error {
	nest, err := s.single()
	if err != nil {
		return err
	}
	if len(s.before)+len(s.after)+len(s.outer) > 0 || len(nest.Vars) == 0 || s.axisOf(nest.Vars[0]) != step.Axis {
		return errors.New("the axis must be the outermost, and no earlier step may have made another nest")
	}
	if s.site.Block != nil {
		return errors.New("the nest lies in a block of fused rows already")
	}
	f, row := s.site.run.fusion(nest.Vars[0]), nest.Vars[0]
	s.block = &Block{Fusion: f, counter: row, within: s.Space.Counter(row.Name, 1), row: row.Expr()}
	s.body = nil
	s.passed, err = f.gather(s.site.Statements, slices.Concat([]int{0}, step.With), func(stmt loops.Stmt) (err error) {
		if len(f.Nests) == 0 {
			err = f.check(nest)
		} else {
			nest, err = f.ByRows(stmt)
		}
		if err == nil {
			f.Add(nest)
			s.body = append(s.body, live{Nest: nest})
		}
		return err
	})
	return err
}

// openBlock puts the fused nests inside their shared loop.
func (s *state) openBlock() {
	if len(s.outer) == 0 {
		_ = s.open(s.axisOf(s.block.counter)) // it is the first loop of each, so this cannot fail
	}
}

// Shrink makes the temporary that a fused nest writes hold only one block. Nest is the nest's place, as in Fuse, or 0 for
// this one. Pitch, if set, pads each row to that many elements.
type Shrink struct {
	Nest  int
	Pitch int
}

func (step Shrink) syntax(t *text) Step {
	t.word("shrink").number(&step.Nest).numberAfter("pitch", &step.Pitch)
	return step
}

var errNotFused = errors.New("it needs an earlier fuse or strips")

func (step Shrink) apply(s *state) error {
	b := s.block
	if b == nil {
		return errNotFused
	}
	if step.Nest < 0 || step.Nest >= len(s.site.Statements) {
		return fmt.Errorf("there is no statement %d", step.Nest)
	}
	stores := loops.Stores(s.site.Statements[step.Nest])
	if len(stores) != 1 || !b.Owns(stores[0].Array) || slices.Contains(b.Shrunk, stores[0].Array) {
		return errors.New("the nest must write a whole temporary that only the fused nests use")
	}
	whole := stores[0].Array
	pitch := cmp.Or(step.Pitch, b.Pitch[whole])
	if err := checkPitch(pitch, b.Pitch[whole]); err != nil {
		return err
	}
	s.openBlock()
	small := *whole
	small.Len, b.Shrunk = b.Rows()*pitch, append(b.Shrunk, whole)
	relocated := func(index *affine.Expr) *affine.Expr {
		return index.Sub(b.row.Times(b.Pitch[whole])).Add(b.within.Expr().Times(pitch))
	}
	r := s.Rewriter()
	r.Replace = func(e *loops.Expr) *loops.Expr {
		if e.Kind != loops.Load || e.Array != whole {
			return nil
		}
		return s.Load(&small, relocated(e.Index))
	}
	s.change(func(nest loops.Nest) loops.Nest {
		nest = r.Nest(nest)
		if store := &nest.Stores[0]; store.Array == whole {
			store.Array, store.Index = &small, relocated(store.Index)
		}
		return nest
	})
	return nil
}
