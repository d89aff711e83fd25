package tune

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// A contraction is a fold whose terms mix operands that lack one output axis with operands that lack another. A tile of
// outputs then loads each operand once for a whole row or column of the tile.

const (
	maxRows      = 12
	maxVectors   = 4
	minPackReuse = 3 // tiles that must share a panel before a transposing or computing copy pays
	// minCopyReuse is the same for an operand whose vectors could be loaded where they lie.
	minCopyReuse = 12
	// minUnrollTwiceCycles is the least work for which halving the loop's own instructions repays doubling its code.
	minUnrollTwiceCycles = 1 << 18
	unrollTwiceGain      = 0.03
)

// shared lists the largest parts of a fold's terms that depend on the fold and on one axis, but not on the other.
func shared(fold *loops.Expr, has, lacks *affine.Var) []*loops.Expr {
	var parts []*loops.Expr
	seen := map[*loops.Expr]bool{}
	var visit func(e *loops.Expr)
	visit = func(e *loops.Expr) {
		switch {
		case seen[e] || !e.Vars.Has(has) || !e.Vars.HasAny(fold.Over...):
		case !e.Vars.Has(lacks):
			parts = append(parts, e)
		case e.Kind != loops.Fold:
			for _, arg := range e.Args {
				visit(arg)
			}
		}
		seen[e] = true
	}
	for _, term := range fold.Terms() {
		visit(term)
	}
	return parts
}

// contractionTile returns the tile of the nest, if it is a contraction.
func (p *proposal) contractionTile() (tile, bool) {
	t, found := p.cheapestContraction(p.nest, p.fold)
	if found {
		p.blockContraction(&t)
		if t.unroll == minLanes {
			t.unroll = p.transposedTerms(t)
		}
	}
	return t, found
}

// cheapestContraction finds the pair of axes and the tile that take the fewest cycles.
func (p *proposal) cheapestContraction(nest loops.Nest, fold *loops.Expr) (best tile, found bool) {
	if fold == nil || p.cycles(nest, tile{}) < minUnrolledCycles || len(loops.Find(loops.Fold, fold.Terms()...)) > 0 {
		return best, false
	}
	least := math.Inf(1)
	for _, lane := range slices.Backward(nest.Vars) {
		for _, row := range slices.Backward(without(nest.Vars, lane)) {
			columns, rows := shared(fold, lane, row), shared(fold, row, lane)
			if p.lanesFor(lane.Extent()) == 0 || len(columns) == 0 || len(rows) == 0 || readsEachOnce(fold, lane, row) {
				continue
			}
			c := p.contraction(nest, fold, columns, rows, lane)
			for _, t := range p.contractionTiles(c, lane, row) {
				if cycles := p.contractionCycles(c, t) + p.codeCycles(c.instructions(t)); cycles < least {
					best, least, found = t, cycles, true
				}
			}
		}
	}
	if found && best.unroll == 0 && least >= minUnrollTwiceCycles && len(fold.Terms()) == 1 && schedule.Weight(fold.Terms()...) <= minLanes &&
		least*unrollTwiceGain >= p.codeCycles(best.rows*best.vectors*minLanes) {
		best.unroll = 2
	}
	return best, found
}

// readsEachOnce reports whether some operand has both axes, so that a tile has no reuse to offer it.
func readsEachOnce(fold *loops.Expr, lane, row *affine.Var) bool {
	return slices.ContainsFunc(loops.Find(loops.Load, fold.Terms()...), func(load *loops.Expr) bool {
		return load.Vars.Has(lane) && load.Vars.Has(row) && load.Vars.HasAny(fold.Over...)
	})
}

type contraction struct {
	nest          loops.Nest
	fold          *loops.Expr
	columns, rows []*loops.Expr // the operands that lack the row axis, and those that lack the lane axis

	// What one term takes: its weight for each output, and the weight and cycles for each vector of columns and each row.
	inner, columnWeight, rowWeight int
	columnCycles, rowCycles        float64
	epilogue                       int // the weight of an output's code after the fold
	transposes                     bool
}

func (p *proposal) contraction(nest loops.Nest, fold *loops.Expr, columns, rows []*loops.Expr, lane *affine.Var) contraction {
	c := contraction{
		nest: nest, fold: fold, columns: columns, rows: rows,
		inner:        len(fold.Terms()) + schedule.Weight(fold.Terms()...) - schedule.Weight(slices.Concat(columns, rows)...),
		columnWeight: schedule.Weight(columns...), rowWeight: schedule.Weight(rows...),
		epilogue: 2 + schedule.Weight(schedule.ValueOf(nest)) - schedule.Weight(fold), transposes: transposes(fold, lane, nil),
	}
	for _, e := range columns {
		c.columnCycles += p.estimate(e, lane, p.lanesFor(lane.Extent()), last(fold.Over))
	}
	for _, e := range rows {
		c.rowCycles += p.estimate(e, nil, 1)
	}
	return c
}

// reuse is how many tiles need the same columns.
func (c contraction) reuse(t tile) int {
	lacked := c.nest.Vars
	for _, column := range c.columns {
		lacked = without(lacked, column.Vars...)
	}
	return affine.Volume(lacked) / t.row.Extent() * schedule.CeilDiv(t.row.Extent(), t.rows)
}

// instructions is about the size of a tile's code.
func (c contraction) instructions(t tile) int {
	term := t.rows*t.vectors*c.inner + t.rows*c.rowWeight
	if !t.pack {
		term += t.vectors * c.columnWeight * max(t.unroll, 1)
	}
	return term*max(t.unroll, 1) + t.rows*t.vectors*c.epilogue
}

func (p *proposal) contractionTiles(c contraction, lane, row *affine.Var) []tile {
	var tiles []tile
	lanes := p.lanesFor(lane.Extent())
	for vectors := min(maxVectors, schedule.CeilDiv(lane.Extent(), lanes)); vectors >= 1; vectors-- {
		// Besides the accumulators, registers hold one term's columns, one broadcast row and one product.
		for rows := min(maxRows, row.Extent(), (p.Registers-2-vectors)/vectors); rows >= 1; rows-- {
			if rows*vectors > 1 && rows*vectors*c.inner > 8*tileWeight {
				continue
			}
			t := tile{lane: lane, lanes: lanes, vectors: vectors, row: row, rows: rows, sweepsRows: true}
			t.pack = slices.ContainsFunc(c.columns, func(column *loops.Expr) bool { return p.worthPacking(column, c, t) })
			if !t.pack && c.transposes {
				if lanes*vectors > lineLanes {
					continue // each lane walks a row of its own, and more would crowd each other out of the first cache
				}
				t.unroll = minLanes
			}
			tiles = append(tiles, t)
		}
	}
	return tiles
}

func (p *proposal) worthPacking(column *loops.Expr, c contraction, t tile) bool {
	if column.Kind != loops.Load || !schedule.UnitAlong(column.Index, t.lane) {
		return c.reuse(t) >= minPackReuse
	}
	stride, _ := column.Index.Stride(last(c.fold.Over))
	if stride <= t.lanes*t.vectors {
		return false
	}
	// Rows a multiple of FarStride apart crowd into a few sets of the cache, and hundreds of pages overrun the TLB.
	manyPages := stride >= p.PageElements/2 && last(c.fold.Over).Extent() >= p.FarStride
	// A vector that straddles two cache lines is two loads.
	straddles := stride%t.lanes != 0 && c.reuse(t) >= 2*minPackReuse
	return c.reuse(t) >= minCopyReuse || straddles || c.reuse(t) >= minPackReuse && (stride%p.FarStride == 0 || manyPages)
}

func (p *proposal) contractionCycles(c contraction, t tile) float64 {
	column, row := c.columnCycles, c.rowCycles
	rows, vectors, packing := float64(t.rows), float64(t.vectors), 0.0
	if t.pack {
		packing, column = vectors*(column+1)/float64(c.reuse(t)), p.LoadCycles*float64(len(c.columns))
	}
	ops, loads, fetches := rows*vectors*float64(c.inner), vectors*column+rows*row, 0.0
	if bytes := len(c.columns) * t.vectors * t.lanes * laneBytes; bytes*affine.Volume(c.fold.Over) > p.L1/2 {
		fetches = float64(bytes) / p.L2BytesPerCycle // the columns do not stay in the first cache from one tile to the next
	}
	// The limits do not overlap perfectly, so a tile with more slack is a little better.
	step := max(ops/p.PeakOpsPerCycle, loads, fetches, float64(p.AddLatency), (ops+2*loads+2)/p.IssueWidth) + loads/16 + packing
	store := rows * vectors * (1 + p.storeCycles(c.nest.Stores[0].Index, t))
	tiles := affine.Volume(without(c.nest.Vars, t.lane, t.row)) *
		schedule.CeilDiv(t.lane.Extent(), t.lanes*t.vectors) * schedule.CeilDiv(t.row.Extent(), t.rows)
	return float64(tiles) * (step*float64(affine.Volume(c.fold.Over)) + store + p.HorizontalCycles)
}

// blockContraction keeps a panel within L2 and the rows that pass it within L3, and makes enough blocks
// of rows to occupy every thread.
func (p *proposal) blockContraction(t *tile) {
	rowTiles, terms := schedule.CeilDiv(t.row.Extent(), t.rows), affine.Volume(p.fold.Over)
	if rowTiles == 1 && !t.pack {
		p.blockColumns(t)
		return
	}
	if blocks := schedule.CeilDiv(terms*t.lanes*t.vectors*laneBytes, p.L2/2); blocks > 1 && len(loops.Find(loops.Fold, p.value())) == 1 {
		t.spillEvery = schedule.CeilDiv(p.fold.Over[0].Extent(), blocks)
	}
	panels := affine.Volume(without(p.nest.Vars, t.lane, t.row)) * schedule.CeilDiv(t.lane.Extent(), t.lanes*t.vectors)
	blocks := schedule.CeilDiv(t.row.Extent()*terms*laneBytes, p.L3/4)
	for threads := p.threadsFor(p.cycles(p.nest, *t)); panels*blocks < 8*threads && panels*blocks%threads != 0; {
		blocks++
	}
	t.span = schedule.CeilDiv(rowTiles, blocks)
}

// copyRowOperand is the recipe for a row operand whose terms lie far apart. It makes a transposed copy, which each tile
// then reads in sequence.
func (p *proposal) copyRowOperand(t tile) bool {
	if t.lane.Extent() < minCopyReuse*t.lanes {
		return false
	}
	for _, row := range shared(p.fold, t.row, t.lane) {
		if row.Kind != loops.Load {
			continue
		}
		layout := p.varying(slices.Concat(p.outputs, p.axesOf(p.fold.Over...)), row)
		if size := p.volume(layout...); strideAlong(row.Index, last(p.fold.Over)) >= p.FarStride && size*laneBytes > p.L2/4 && size <= row.Array.Len {
			p.add(schedule.Stage{Value: p.site.Value(row), Layout: layout}, schedule.Reschedule{})
			return true
		}
	}
	return false
}
