package tune

import (
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Nests in a row that each take row r only from row r of the others' results can run a block of rows at a time. The
// block stays in cache from one nest to the next, threads meet once and not after each nest, and a temporary that only
// those nests use shrinks to one block.

// maxGroup bounds how far ahead the search for a group looks.
const maxGroup = 24

type rowGroup struct {
	rows    int
	nests   []loops.Nest         // the first counter of each counts the rows
	before  []loops.Stmt         // stood among the nests, but needs nothing of theirs
	pitch   map[*loops.Array]int // the elements in a row of each array that the nests write
	touched map[*loops.Array]int // uses by the nests

	block *affine.Var
	bytes int          // that all blocks together read and write outside the cache
	ahead []loops.Nest // what the nests' schedules want done once, before all blocks
}

// sameInEveryBlock reports whether e can be computed ahead of all blocks. An array that the group's own nests never
// touched is one that tuning has since made, and that each block fills anew.
func (g *rowGroup) sameInEveryBlock(e *loops.Expr) bool {
	return !e.Vars.Has(g.block) && !slices.ContainsFunc(loops.Find(loops.Load, e), func(load *loops.Expr) bool {
		return g.pitch[load.Array] > 0 || g.touched[load.Array] == 0
	})
}

// groupRows finds the best group that starts with the first statement of body, and returns what follows it.
func (t *Tuner) groupRows(body []loops.Stmt, in setting) (best *rowGroup, rest []loops.Stmt) {
	first, ok := body[0].(loops.Nest)
	if !ok || len(first.Vars) == 0 || in.group != nil || t.cycles(first, Schedule{}) < threadCycles {
		return nil, nil
	}
	for n := len(first.Vars); n >= 1; n-- {
		group, taken := t.gather(body[:min(len(body), maxGroup)], affine.Volume(first.Vars[:n]))
		if len(group.nests) > 1 && (best == nil || len(group.nests) > len(best.nests)) && t.blockRows(group, in) > 0 {
			best, rest = group, body[taken:]
		}
	}
	return best, rest
}

// gather takes statements into a group with that many rows for as long as it can.
func (t *Tuner) gather(body []loops.Stmt, rows int) (g *rowGroup, taken int) {
	g = &rowGroup{rows: rows, pitch: map[*loops.Array]int{}, touched: map[*loops.Array]int{}}
	var moved []loops.Stmt
	for i, s := range body {
		if nest, ok := t.byRows(s, rows); ok && t.admits(g, nest) {
			g.nests = append(g.nests, nest)
			g.pitch[nest.Stores[0].Array], _ = nest.Stores[0].Index.Stride(nest.Vars[0])
			for _, a := range loops.Arrays(nest) {
				g.touched[a]++
			}
			g.before, moved, taken = append(g.before, moved...), nil, i+1
		} else if i > 0 && g.independentOf(s) {
			moved = append(moved, s)
		} else {
			break
		}
	}
	return g, taken
}

// byRows returns a nest with a first counter of that extent, if its counters can be regrouped so.
func (t *Tuner) byRows(s loops.Stmt, rows int) (loops.Nest, bool) {
	nest, ok := s.(loops.Nest)
	if !ok || len(nest.Vars) == 0 {
		return nest, false
	}
	if nest = t.merge(nest); nest.Vars[0].Extent()%rows != 0 {
		return nest, false
	}
	nest, _, _ = t.split(nest, nest.Vars[0], nest.Vars[0].Extent()/rows)
	return nest, true
}

// withinRow reports whether index always lies in the row that the counter names.
func withinRow(index *affine.Expr, row *affine.Var, pitch int) bool {
	inside := index.Sub(row.Expr().Times(pitch))
	return pitch > 0 && inside.Lo >= 0 && inside.Hi < pitch && !inside.Vars.Has(row)
}

func (t *Tuner) admits(g *rowGroup, nest loops.Nest) bool {
	store, row := nest.Stores[0], nest.Vars[0]
	pitch, _ := store.Index.Stride(row)
	// Blocks may overlap, so nothing that one reads may change afterwards.
	if !withinRow(store.Index, row, pitch) || g.touched[store.Array] > 0 || inPlace(nest) {
		return false
	}
	related := len(g.nests) == 0
	for _, load := range loops.Find(loops.Load, store.Value) {
		switch pitch, written := g.pitch[load.Array]; {
		case written && !withinRow(load.Index, row, pitch):
			return false
		case !load.Vars.Has(row) && load.Array.Bytes() > t.L2/2:
			return false // every block would read all of it
		case load.Vars.Has(row) && rowStride(load.Index, row) < widestStride(load.Index):
			return false // its rows are columns, so a block would use a part of each cache line
		}
		related = related || load.Vars.Has(row) && g.touched[load.Array] > 0
	}
	return related
}

func rowStride(index *affine.Expr, row *affine.Var) int {
	stride, _ := index.Stride(row)
	return stride
}

func widestStride(index *affine.Expr) int {
	widest := 0
	for _, term := range index.Terms {
		widest = max(widest, term.Coef)
	}
	return widest
}

// independentOf reports whether s may run before the nests of the group.
func (g *rowGroup) independentOf(s loops.Stmt) bool {
	if len(loops.Blocks(s)) > 0 {
		return false
	}
	return !slices.ContainsFunc(loops.Arrays(s), func(a *loops.Array) bool { return g.pitch[a] > 0 }) &&
		!slices.ContainsFunc(loops.Stores(s), func(store loops.Store) bool { return g.touched[store.Array] > 0 })
}

// blockRows returns the number of rows in a block, or 0 if there would be too few blocks to gain anything.
func (t *Tuner) blockRows(g *rowGroup, in setting) int {
	unit, rowBytes, contracts := 1, 0, false
	for _, nest := range g.nests {
		rowBytes += g.pitch[nest.Stores[0].Array] * laneBytes
		fold := heaviestFold(value(nest))
		if fold != nil {
			rowBytes += affine.Volume(fold.Over) * laneBytes
			if s, ok := t.chooseContraction(nest, fold, in.serial()); ok && (s.Row == nest.Vars[0] || s.Lane == nest.Vars[0]) {
				contracts = true
			}
		}
		if contracts || affine.Volume(nest.Vars[1:]) < t.Lanes {
			unit = lineLanes
		}
	}
	least := unit
	if contracts {
		least = 2 * unit // or each panel would serve too few tiles
	}
	most := g.rows / (4 * in.threads)
	if most < least || g.rows*rowBytes < 2*t.L1 {
		return 0
	}
	// Of the sizes near the one that fills the first cache, take the one that gives the busiest thread the fewest rows.
	fits := max(least, min(t.L1/rowBytes, most)/unit*unit)
	busiest := func(size int) int { return ceilDiv(ceilDiv(g.rows, size), in.threads) * size }
	best := fits
	for size := min(fits*3/2, most) / unit * unit; size >= max(least, fits/2); size -= unit {
		if busiest(size)+g.rows/64/in.threads < busiest(best) {
			best = size
		}
	}
	return best
}

// fuseRows runs a group's nests in one loop over blocks of rows.
func (t *Tuner) fuseRows(g *rowGroup, in setting) []loops.Stmt {
	size := t.blockRows(g, in)
	var origin *affine.Expr
	g.block, origin = t.tiles("block", g.rows, size)
	shrunk := t.shrinkTemporaries(g, size)

	var names []string
	var cycles float64
	for _, nest := range g.nests {
		names = append(names, nest.Stores[0].Array.Name)
		cycles += t.cycles(nest, Schedule{}) / float64(t.Lanes)
	}
	in.threads = threadsFor(cycles, in)
	t.note(names[0], "run together with %%%s, in blocks of %d rows that stay in cache, %s", strings.Join(names[1:], ", %"), size, onThreads(in.threads))

	spans := g.blockSpans(size, shrunk)
	for _, span := range spans {
		g.bytes += span.Len * span.Array.DType.Size() * g.block.Extent()
	}
	var body []loops.Stmt
	for _, nest := range g.nests {
		body = append(body, t.nest(t.inBlock(g, nest, origin, size, shrunk), setting{threads: 1, group: g})...)
	}
	if g.bytes > in.threads*t.L2 {
		body = append(prefetches(spans, body), body...)
	}
	var result []loops.Stmt
	for _, nest := range g.ahead {
		result = append(result, t.nest(nest, in)...)
	}
	return append(result, t.spread(moving(g.block), cycles, in, func(rest []*affine.Var) []loops.Stmt { return t.Loops(rest, body...) })...)
}

// shrinkTemporaries makes a one-block array for each temporary that nothing outside the group uses.
func (t *Tuner) shrinkTemporaries(g *rowGroup, rows int) map[*loops.Array]*loops.Array {
	shrunk := map[*loops.Array]*loops.Array{}
	for _, nest := range g.nests {
		a := nest.Stores[0].Array
		if a.Home != loops.Unplaced || t.usesOf(a) > g.touched[a] || a.Pinned {
			continue
		}
		pitch := g.pitch[a]
		if pitch%farStride == 0 {
			pitch += lineLanes // or the rows would compete for the same cache sets
		}
		small := *a
		small.Len = rows * pitch
		shrunk[a], g.pitch[&small] = &small, pitch
	}
	return shrunk
}

// usesOf counts the uses of an array in the whole program, as it was before any schedule.
func (t *Tuner) usesOf(a *loops.Array) int {
	if t.uses == nil {
		t.uses = map[*loops.Array]int{}
		loops.EachStmt(t.program.Body, func(s loops.Stmt) {
			for _, used := range loops.Arrays(s) {
				t.uses[used]++
			}
		})
	}
	return t.uses[a]
}

// inBlock narrows a nest to the rows of one block.
func (t *Tuner) inBlock(g *rowGroup, nest loops.Nest, origin *affine.Expr, size int, shrunk map[*loops.Array]*loops.Array) loops.Nest {
	whole, row := nest.Vars[0], t.Space.Counter(nest.Vars[0].Name, size)
	r := t.Rewriter().Set(whole, origin.Add(row.Expr()), row)
	relocate := func(a *loops.Array, index *affine.Expr) *affine.Expr {
		return index.Sub(whole.Expr().Times(g.pitch[a])).Add(row.Expr().Times(g.pitch[shrunk[a]]))
	}
	r.Replace = func(e *loops.Expr) *loops.Expr {
		if e.Kind != loops.Load || shrunk[e.Array] == nil {
			return nil
		}
		return t.Load(shrunk[e.Array], relocate(e.Array, e.Index))
	}
	result := r.Nest(nest)
	if store := nest.Stores[0]; shrunk[store.Array] != nil {
		result.Stores[0].Array, result.Stores[0].Index = shrunk[store.Array], relocate(store.Array, store.Index)
	}
	return result
}
