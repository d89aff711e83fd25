package tune

import (
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// A contraction is a fold whose terms mix operands that lack one output axis with operands that lack another. A tile of
// outputs then loads each operand once for a whole row or column of the tile.

const (
	issueWidth   = 5.5 // instructions a cycle
	maxRows      = 12
	maxVectors   = 4
	minPackReuse = 3 // tiles that must share a panel before a transposing or computing copy pays
	// minCopyReuse is the same for an operand whose vectors could be loaded where they lie.
	minCopyReuse = 12
	// minTwoStepCycles is the least work for which halving the loop's own instructions repays doubling its code.
	minTwoStepCycles = 1 << 18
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

// chooseContraction finds the pair of axes and the tile that take the fewest cycles.
func (t *Tuner) chooseContraction(nest loops.Nest, fold *loops.Expr, in setting) (best Schedule, found bool) {
	if t.cycles(nest, Schedule{}) < minUnrolledCycles || len(loops.Find(loops.Fold, fold.Terms()...)) > 0 {
		return best, false
	}
	least := math.Inf(1)
	for _, lane := range slices.Backward(nest.Vars) {
		for _, row := range slices.Backward(without(nest.Vars, lane)) {
			columns, rows := shared(fold, lane, row), shared(fold, row, lane)
			if t.lanesFor(lane.Extent()) == 0 || len(columns) == 0 || len(rows) == 0 || readsEachOnce(fold, lane, row) {
				continue
			}
			c := contraction{nest, fold, columns, rows}
			for _, s := range t.contractionTiles(c, lane, row) {
				if cycles := t.contractionCycles(c, s); cycles < least {
					best, least, found = s, cycles, true
				}
			}
		}
	}
	if found {
		if best.Steps == 0 && least >= minTwoStepCycles && len(fold.Terms()) == 1 && weight(fold.Terms()...) <= minLanes {
			best.Steps = 2
		}
		t.blockContraction(&best, nest, fold, in)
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
}

// reuse is how many tiles need the same columns.
func (c contraction) reuse(s Schedule) int {
	lacked := c.nest.Vars
	for _, column := range c.columns {
		lacked = without(lacked, column.Vars...)
	}
	return affine.Volume(lacked) / s.Row.Extent() * ceilDiv(s.Row.Extent(), s.Rows)
}

// inner is the weight of what a step computes for each output.
func (c contraction) inner() int {
	return len(c.fold.Terms()) + weight(c.fold.Terms()...) - weight(slices.Concat(c.columns, c.rows)...)
}

func (t *Tuner) contractionTiles(c contraction, lane, row *affine.Var) []Schedule {
	var tiles []Schedule
	lanes := t.lanesFor(lane.Extent())
	for vectors := min(maxVectors, ceilDiv(lane.Extent(), lanes)); vectors >= 1; vectors-- {
		// Besides the totals, registers hold a step's columns, one broadcast row and one product.
		for rows := min(maxRows, row.Extent(), (t.Registers-2-vectors)/vectors); rows >= 1; rows-- {
			if rows*vectors > 1 && rows*vectors*c.inner() > 8*tileWeight {
				continue
			}
			s := Schedule{Lane: lane, Lanes: lanes, Vectors: vectors, Row: row, Rows: rows, Sweep: AlongRows}
			s.Pack = slices.ContainsFunc(c.columns, func(column *loops.Expr) bool { return worthPacking(column, c, s) })
			if !s.Pack && transposes(c.fold, lane, nil) {
				s.Steps = minLanes
			}
			tiles = append(tiles, s)
		}
	}
	return tiles
}

func worthPacking(column *loops.Expr, c contraction, s Schedule) bool {
	if column.Kind != loops.Load || !unitAlong(column.Index, s.Lane) {
		return c.reuse(s) >= minPackReuse
	}
	stride, _ := column.Index.Stride(last(c.fold.Over))
	if stride <= s.Lanes*s.Vectors {
		return false
	}
	// Rows a multiple of farStride apart crowd into a few sets of the cache, and hundreds of pages overrun the TLB.
	manyPages := stride >= pageLanes/2 && last(c.fold.Over).Extent() >= farStride
	return c.reuse(s) >= minCopyReuse || c.reuse(s) >= minPackReuse && (stride%farStride == 0 || manyPages)
}

func (t *Tuner) contractionCycles(c contraction, s Schedule) float64 {
	var column, row float64
	for _, e := range c.columns {
		column += estimate(e, s.Lane, s.Lanes, last(c.fold.Over))
	}
	for _, e := range c.rows {
		row += estimate(e, nil, 1)
	}
	rows, vectors, packing := float64(s.Rows), float64(s.Vectors), 0.0
	if s.Pack {
		packing, column = vectors*(column+1)/float64(c.reuse(s)), loadCycles*float64(len(c.columns))
	}
	ops, loads := rows*vectors*float64(c.inner()), vectors*column+rows*row
	// The limits do not overlap perfectly, so a tile with more slack is a little better.
	step := max(ops/4, loads, foldLatency, (ops+2*loads+2)/issueWidth) + loads/16 + packing
	store := rows * vectors * (1 + accessOf(c.nest.Stores[0].Index, s.Lane).cycles(s.Lanes))
	tiles := affine.Volume(without(c.nest.Vars, s.Lane, s.Row)) *
		ceilDiv(s.Lane.Extent(), s.Lanes*s.Vectors) * ceilDiv(s.Row.Extent(), s.Rows)
	return float64(tiles) * (step*float64(affine.Volume(c.fold.Over)) + store + acrossCycles)
}

// blockContraction keeps a panel within the second cache and the rows that pass it within the third, and makes enough
// blocks of rows to occupy every thread.
func (t *Tuner) blockContraction(s *Schedule, nest loops.Nest, fold *loops.Expr, in setting) {
	rowTiles, terms := ceilDiv(s.Row.Extent(), s.Rows), affine.Volume(fold.Over)
	if rowTiles == 1 && !s.Pack {
		t.blockColumns(s, nest, fold, in)
		return
	}
	if blocks := ceilDiv(terms*s.Lanes*s.Vectors*laneBytes, t.L2/2); blocks > 1 && len(loops.Find(loops.Fold, value(nest))) == 1 {
		s.Block = ceilDiv(fold.Over[0].Extent(), blocks)
	}
	panels := affine.Volume(without(nest.Vars, s.Lane, s.Row)) * ceilDiv(s.Lane.Extent(), s.Lanes*s.Vectors)
	blocks := ceilDiv(s.Row.Extent()*terms*laneBytes, t.L3/4)
	for threads := threadsFor(t.cycles(nest, *s), in); panels*blocks < 8*threads && panels*blocks%threads != 0; {
		blocks++
	}
	s.Span = ceilDiv(rowTiles, blocks)
}

// transposeRowOperand copies a row operand whose steps lie far apart, so that each tile reads it in sequence.
func (t *Tuner) transposeRowOperand(nest loops.Nest, fold *loops.Expr) (*loops.Nest, loops.Nest) {
	s, ok := t.chooseContraction(nest, fold, setting{threads: 1})
	if !ok || s.Lane.Extent() < minCopyReuse*s.Lanes {
		return nil, nest
	}
	for _, row := range shared(fold, s.Row, s.Lane) {
		if row.Kind != loops.Load {
			continue
		}
		vars := among(slices.Concat(nest.Vars, fold.Over), row)
		stride, _ := row.Index.Stride(last(fold.Over))
		if size := affine.Volume(vars); stride >= farStride && size*laneBytes > t.L2/4 && size <= row.Array.Len {
			load, copied := t.stage(row, vars, row.Array.Name, "a transposed copy of a contraction's rows")
			return &copied, t.Replacing(row, load).Nest(nest)
		}
	}
	return nil, nest
}
