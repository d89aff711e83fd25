package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// maxFused bounds how far ahead the search for nests to fuse looks.
const maxFused = 24

// together takes the recipe that runs this nest with later ones, if there is one.
func (p *proposal) together() bool {
	recipe, _ := p.longestFusion()
	if recipe != nil {
		recipe()
	}
	return recipe != nil
}

// rowBlocks is the recipe for nests that go row by row. They run together, on a block of rows that stays in cache.
func (p *proposal) rowBlocks(f *schedule.Fusion, places []int) {
	rows, _ := p.split(p.outputs[0], p.volume(p.outputs[0])/f.Row.Extent(), schedule.Exact)
	p.add(schedule.Fuse{Axis: rows, With: places[1:]})
	size := p.blockRows(f)
	blocks, _ := p.split(rows, size, schedule.Overlap)

	var shrunk []*loops.Array
	var cycles float64
	for i, nest := range f.Nests {
		cycles += p.cycles(nest, tile{}) / float64(p.Lanes)
		if a := nest.Stores[0].Array; f.Owns(a) {
			step := schedule.Shrink{Nest: places[i]}
			if f.Pitch[a]%p.FarStride == 0 {
				step.Pitch = f.Pitch[a] + lineLanes // or the rows would compete for the same cache sets
			}
			p.add(step)
			shrunk = append(shrunk, a)
		}
	}
	p.add(schedule.Reschedule{})
	if traffic(f, shrunk, size*p.volume(blocks)) > p.threadsFor(cycles)*p.L2 {
		p.add(schedule.Prefetch{})
	}
	p.parallelize(moving(blocks), cycles)
}

// traffic is the bytes that fused nests read and write outside the cache for that many rows.
func traffic(f *schedule.Fusion, shrunk []*loops.Array, rows int) int {
	bytes := 0
	for _, row := range f.FirstRows(shrunk) {
		bytes += rows * row.Len * row.Array.DType.Size()
	}
	return bytes
}

// longestFusion finds the most nests that are worth running with this one. It returns the recipe for that and their
// places, or nil. Of recipes that take equally many, the first keeps its data nearest to the registers.
func (p *proposal) longestFusion() (recipe func(), places []int) {
	statements := p.site.Statements[:min(len(p.site.Statements), maxFused)]
	if len(statements) < 2 {
		return nil, nil
	}
	if joined := p.longestJoin(statements); joined != nil {
		recipe, places = func() { p.add(schedule.Join{With: joined[1:]}) }, joined
	}
	if p.site.Block != nil {
		return recipe, places
	}
	first := statements[0].(loops.Nest)
	for n := len(first.Vars); n >= 1 && p.cycles(first, tile{}) >= p.ThreadCycles; n-- {
		f := p.site.Fusion(affine.Volume(first.Vars[:n]))
		if taken := p.gather(f, statements); len(taken) > max(1, len(places)) && p.blockRows(f) > 0 {
			recipe, places = func() { p.rowBlocks(f, taken) }, taken
		}
	}
	if s, found := p.longestChain(max(1, len(places))); found {
		recipe, places = func() { p.strips(s) }, slices.Concat([]int{0}, s.With)
	}
	return recipe, places
}

// gather adds statements to a fusion for as long as it can, and returns their places.
func (p *proposal) gather(f *schedule.Fusion, statements []loops.Stmt) (places []int) {
	for i, s := range statements {
		if i == 0 || slices.ContainsFunc(loops.Arrays(s), func(a *loops.Array) bool { return f.Touched[a] > 0 }) {
			if nest, err := f.ByRows(s); err == nil && p.worthFusing(f, nest) {
				f.Add(nest)
				places = append(places, i)
				continue
			}
		}
		if i == 0 || !f.Passes(s) {
			break
		}
	}
	return places
}

// worthFusing reports whether a nest gains from running block by block, by finding some of its rows in cache.
func (p *proposal) worthFusing(f *schedule.Fusion, nest loops.Nest) bool {
	related := len(f.Nests) == 0
	for _, load := range loops.Find(loops.Load, schedule.ValueOf(nest)) {
		byRow := load.Vars.Has(f.Row)
		if !byRow && load.Array.Bytes() > p.L2/2 {
			return false // every block would read all of it
		}
		if byRow && slices.ContainsFunc(load.Index.Terms, func(term affine.Term) bool { return max(term.Coef, 0) > strideAlong(load.Index, f.Row) }) {
			return false // its rows are columns, so a block would use a part of each cache line
		}
		related = related || byRow && f.Touched[load.Array] > 0
	}
	return related
}

// blockRows returns the number of rows in a block, or 0 if there would be too few blocks to gain anything.
func (p *proposal) blockRows(f *schedule.Fusion) int {
	rows, unit, rowBytes, contracts := f.Row.Extent(), 1, 0, false
	for _, nest := range f.Nests {
		rowBytes += f.Pitch[nest.Stores[0].Array] * laneBytes
		fold := schedule.HeaviestFold(schedule.ValueOf(nest))
		if fold != nil {
			rowBytes += affine.Volume(fold.Over) * laneBytes
		}
		if !contracts {
			t, ok := p.cheapestContraction(nest, fold)
			contracts = ok && (t.row == f.Row || t.lane == f.Row)
		}
		if contracts || affine.Volume(nest.Vars[1:]) < p.Lanes {
			unit = lineLanes
		}
	}
	rowBytes = max(rowBytes, traffic(f, nil, 1))
	least := unit
	if contracts {
		least = 2 * unit // or each panel would serve too few tiles
	}
	most := rows / (4 * p.Threads)
	if most < least || rows*rowBytes < 2*p.L1 {
		return 0
	}
	// Of the sizes near the one that fills L1, take the one that gives the busiest thread the fewest rows.
	fits := max(least, min(p.L1/rowBytes, most)/unit*unit)
	busiest := func(size int) int { return schedule.CeilDiv(schedule.CeilDiv(rows, size), p.Threads) * size }
	best := fits
	for size := min(fits*3/2, most) / unit * unit; size >= max(least, fits/2); size -= unit {
		if busiest(size)+rows/64/p.Threads < busiest(best) {
			best = size
		}
	}
	return best
}
