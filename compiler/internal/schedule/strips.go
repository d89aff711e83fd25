package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// A stencil reads several rows of its producer's result, so the two cannot share a loop over rows. They can still run a
// strip at a time, if each strip computes all the rows that it needs, and so some that its neighbours compute too.
//
// The outputs are divided among the strips by address. From there the rows that each nest must compute are worked out
// backwards, strip by strip, which covers strides, pads and the pieces of a cut nest alike. A nest takes the same number
// of rows in every strip, so that its loops have constant extents, and a table says where they start.

// MaxStrips bounds the length of those tables.
const MaxStrips = 1024

// Strips runs this nest and later ones in a loop over strips, which is the new axis Axis. With gives their places, as in
// Fuse. A strip has Size elements of what the last nest writes, in one of Planes. A temporary that only those nests use
// holds just what one strip needs. Each nest gets a schedule of its own.
type Strips struct {
	Size, Planes int
	Axis         Axis
	With         []int
}

func (step Strips) syntax(t *text) Step {
	t.word("strips").word("of").number(&step.Size).numberAfter("planes", &step.Planes)
	t.word("into").axis(&step.Axis).word("with").numbers(&step.With)
	return step
}

func (step Strips) apply(s *state) (err error) {
	if err := s.unused(step.Axis); err != nil {
		return err
	}
	if step.Planes < 0 || s.site.Block != nil {
		return errors.New("the planes are negative, or the nest lies in a block of fused rows already")
	}
	c := s.site.Chain(max(step.Planes, 1))
	if s.passed, err = c.gather(s.site.Statements, slices.Concat([]int{0}, step.With), c.Add); err != nil {
		return err
	}
	tiling, err := c.Tiling(step.Size)
	if err != nil {
		return err
	}
	counter := s.counter(step.Axis, c.links[0].row, c.plane.Extent()*tiling.Strips)
	position := affine.Unflatten(counter.Expr(), []int{c.plane.Extent(), tiling.Strips})
	s.outer, s.level, s.body = []*affine.Var{counter}, step.Axis, tiling.code(position[0], position[1])
	s.block = &Block{Fusion: &Fusion{group: c.group}, counter: counter, next: tiling.next(position[0], position[1])}
	for _, l := range c.links {
		s.block.Nests = append(s.block.Nests, l.Nest)
	}
	return nil
}

// followsStrips reports whether a step is about the loop over strips alone.
func followsStrips(step Step) bool {
	tasks, parallel := step.(Parallelize)
	_, prefetches := step.(Prefetch)
	return prefetches || parallel && len(tasks.Axes) == 1
}

// Tiling says what each strip of a chain computes.
type Tiling struct {
	Strips int // in a plane

	chain   *Chain
	rows    [][]interval                // of each nest, in each strip
	touched map[*loops.Array][]interval // the elements of each array, in each strip
}

// Tiling divides the chain into strips of that many elements of its last nest's array.
func (c *Chain) Tiling(size int) (*Tiling, error) {
	written := map[*loops.Array]interval{}
	for _, l := range c.links {
		all := l.store.reach(l.rows())
		if earlier, found := written[l.store.array]; found {
			all = all.hull(earlier)
		}
		written[l.store.array] = all
	}
	total := written[last(c.links).store.array].len()
	if size < 1 || size >= total || CeilDiv(total, size) > MaxStrips {
		return nil, fmt.Errorf("%d elements must make from 2 to %d strips", total, MaxStrips)
	}
	t := &Tiling{Strips: CeilDiv(total, size), chain: c, rows: make([][]interval, len(c.links)), touched: map[*loops.Array][]interval{}}
	needed := map[*loops.Array][]interval{}
	for i, l := range slices.Backward(c.links) {
		// A nest computes all of its rows if others need its array, or if one of them could fail.
		whole := !c.Owns(l.store.array) || slices.ContainsFunc(loops.Nodes(ValueOf(l.Nest)), func(e *loops.Expr) bool { return e.Fault != 0 })
		all := written[l.store.array]
		boundary := func(strip int) int { return all.lo + int(float64(strip*size)*float64(all.len())/float64(total)) }
		rows, most := t.none(), 0
		for strip := range rows {
			if whole {
				end := boundary(strip+1) - 1
				if strip == t.Strips-1 {
					end = all.hi
				}
				rows[strip] = l.rowsStartingIn(interval{boundary(strip), end})
			}
			if need := needed[l.store.array]; need != nil && !need[strip].isEmpty() {
				rows[strip] = rows[strip].hull(l.rowsStartingIn(interval{need[strip].lo - l.store.within.len() + 1, need[strip].hi}))
			}
			most = max(most, rows[strip].len())
		}
		for strip, some := range rows {
			if !some.isEmpty() {
				first := min(some.lo, l.row.Extent()-most)
				rows[strip] = interval{first, first + most - 1}
			}
		}
		t.rows[i] = rows
		t.extend(t.touched, l.store, rows)
		for _, load := range l.loads {
			t.extend(needed, load, rows)
			t.extend(t.touched, load, rows)
		}
	}
	return t, nil
}

// rowsStartingIn returns the rows whose first element is among some.
func (l link) rowsStartingIn(elements interval) interval {
	a := l.store
	rows := interval{max(-floorDiv(a.within.lo-elements.lo, a.stride), 0), min(floorDiv(elements.hi-a.within.lo, a.stride), l.rows().hi)}
	return nothing.hull(rows)
}

func (t *Tiling) none() []interval { return slices.Repeat([]interval{nothing}, t.Strips) }

func (t *Tiling) extend(elements map[*loops.Array][]interval, a access, rows []interval) {
	if elements[a.array] == nil {
		elements[a.array] = t.none()
	}
	for strip, have := range elements[a.array] {
		elements[a.array][strip] = have.hull(a.reach(rows[strip]))
	}
}

func longest(intervals []interval) int {
	return slices.MaxFunc(intervals, func(a, b interval) int { return a.len() - b.len() }).len()
}

// Repeats is how many times over the strips compute the points of the chain's nests, on average.
func (t *Tiling) Repeats() float64 {
	points, computed := 0, 0
	for i, l := range t.chain.links {
		points += affine.Volume(l.Vars)
		for _, rows := range t.rows[i] {
			computed += rows.len() * affine.Volume(l.Vars) / l.row.Extent()
		}
	}
	return float64(computed) / float64(points)
}

// Window is the most elements of an array that one strip touches.
func (t *Tiling) Window(a *loops.Array) int { return longest(t.touched[a]) }

// table returns an index with a value for each strip that has some of intervals. The others repeat one of those.
func table(strip *affine.Expr, intervals []interval, value func(strip int) int) *affine.Expr {
	values := make([]int, len(intervals))
	used := slices.IndexFunc(intervals, func(i interval) bool { return !i.isEmpty() })
	for s, some := range intervals {
		if !some.isEmpty() {
			used = s
		}
		values[s] = value(used)
	}
	return strip.Lookup(values)
}

// code returns the nests of one strip.
func (t *Tiling) code(plane, strip *affine.Expr) (body []loops.Stmt) {
	c, b := t.chain, t.chain.run.Builder
	windows := map[*loops.Array]*loops.Array{}
	for i, l := range c.links {
		rows := t.rows[i]
		if longest(rows) == 0 {
			continue
		}
		if whole := l.store.array; c.Owns(whole) && windows[whole] == nil {
			window := *whole
			window.Len, windows[whole] = t.Window(whole), &window
		}
		k := b.Space.Counter(l.row.Name, longest(rows))
		r := b.Rewriter().Set(l.row, table(strip, rows, func(s int) int { return rows[s].lo }).Add(k.Expr()), k).Set(c.plane, plane)
		fromFirst := b.Rewriter().Set(l.row, k.Expr()).Set(c.plane, b.Space.Const(0))
		inWindow := func(a *loops.Array, index *affine.Expr) *affine.Expr {
			stride, _ := index.Stride(l.row)
			return fromFirst.Index(index).Add(table(strip, rows, func(s int) int { return stride*rows[s].lo - t.touched[a][s].lo }))
		}
		r.Replace = func(e *loops.Expr) *loops.Expr {
			if windows[e.Array] == nil {
				return nil
			}
			return b.Load(windows[e.Array], inWindow(e.Array, e.Index))
		}
		nest := r.Nest(l.Nest)
		if store := l.Stores[0]; windows[store.Array] != nil {
			nest.Stores[0].Array, nest.Stores[0].Index = windows[store.Array], inWindow(store.Array, store.Index)
		}
		body = append(body, onlyWhere(b, strip, rows, child{Nest: nest}))
	}
	return body
}

// onlyWhere runs a statement in the strips that have some rows for it.
func onlyWhere(b *loops.Builder, strip *affine.Expr, rows []interval, s loops.Stmt) loops.Stmt {
	if !slices.ContainsFunc(rows, interval.isEmpty) {
		return s
	}
	trips := make([]int, len(rows))
	for i, some := range rows {
		trips[i] = min(some.len(), 1)
	}
	return loops.For{Var: b.Space.Counter("once", 2), Count: strip.Lookup(trips), Body: []loops.Stmt{s}}
}

// next returns the memory of the strip after this one, in each array that the strips go through densely.
func (t *Tiling) next(plane, strip *affine.Expr) (spans []loops.Span) {
	for _, l := range t.chain.links {
		for _, a := range append(slices.Clip(l.loads), l.store) {
			touched, window := t.touched[a.array], t.Window(a.array)
			dense := window >= LineLanes && window*t.Strips*t.chain.plane.Extent() <= 2*a.array.Len && !slices.ContainsFunc(touched, interval.isEmpty)
			if !dense || t.chain.Owns(a.array) || slices.ContainsFunc(spans, func(s loops.Span) bool { return s.Array == a.array }) {
				continue
			}
			start := table(strip, touched, func(s int) int { return touched[(s+1)%t.Strips].lo + (s+1)/t.Strips*a.planeStride })
			spans = append(spans, loops.Span{Array: a.array, Index: plane.Times(a.planeStride).Add(start), Len: window})
		}
	}
	return spans
}
