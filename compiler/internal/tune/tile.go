package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// tiling is a schedule whose axes have been split. Its nests count the tiles, and lane, vector and row within one.
type tiling struct {
	*Tuner
	Schedule
	lane, vector, row *affine.Var
	sweep             []*affine.Var // the tile loops that run inside one panel or strip
	in                setting
}

// tile applies a schedule: it splits the axes, orders the loops, and puts panels and parked totals between them.
func (t *Tuner) tile(nest loops.Nest, fold *loops.Expr, s Schedule, in setting) []loops.Stmt {
	if s.Lane == nil {
		return t.spreadNest(nest, in)
	}
	cycles := t.cycles(nest, s)
	g := &tiling{Tuner: t, Schedule: s, in: in}
	nest, outer := g.splitAxes(nest)
	if !s.Pack && s.Block == 0 {
		nest.Vars = slices.Concat(outer, g.sweep, g.within())
		return t.spreadTiles(g.registers(nest), cycles, in)
	}
	nest.Vars = slices.Concat(g.sweep, g.within())
	body := g.parked(nest, outer)
	return t.spread(outer, cycles, in, func(rest []*affine.Var) []loops.Stmt { return t.Loops(rest, body...) })
}

func (g *tiling) within() []*affine.Var { return moving(g.row, g.vector, g.lane) }

// moving returns the counters that have more than one value.
func moving(counters ...*affine.Var) []*affine.Var {
	return slices.DeleteFunc(counters, func(v *affine.Var) bool { return v == nil || v.Extent() == 1 })
}

// splitAxes splits the tile's axes, sets the sweep, and returns the tile loops outside it.
func (g *tiling) splitAxes(nest loops.Nest) (loops.Nest, []*affine.Var) {
	var laneTile, rowTile, inTile *affine.Var
	nest, laneTile, inTile = g.split(nest, g.Lane, min(g.Lanes*g.Vectors, g.Lane.Extent()))
	nest, g.vector, g.lane = g.split(nest, inTile, g.Lanes)
	if g.Row != nil {
		nest, rowTile, g.row = g.split(nest, g.Row, g.Rows)
	}
	sweep := laneTile
	if g.Sweep == AlongRows {
		sweep = rowTile
	}
	var spans *affine.Var
	if span := g.spanOver(nest, sweep); span < sweep.Extent() {
		nest, spans, sweep = g.split(nest, sweep, span)
	}
	g.sweep = moving(sweep)
	if heaviestFold(value(nest)) == nil {
		return nest, without(nest.Vars, sweep, g.row, g.vector, g.lane)
	}
	outer := without(nest.Vars, spans, sweep, g.row, g.vector, g.lane)
	if g.Pack {
		// Every loop that the panels do not depend on belongs inside them.
		lacked := outer
		for _, fold := range outerFolds(value(nest)) {
			for _, column := range g.columns(fold) {
				lacked = without(lacked, column.Vars...)
			}
		}
		if g.Block == 0 && affine.Volume(without(outer, lacked...)) >= g.in.threads {
			outer, g.sweep = without(outer, lacked...), slices.Concat(lacked, g.sweep)
		}
	}
	return nest, slices.Concat(moving(spans), outer)
}

// spanOver returns how many tiles of the sweep a span covers. In place, spans must not overlap, so it divides the sweep.
func (g *tiling) spanOver(nest loops.Nest, sweep *affine.Var) int {
	if g.Span == 0 || g.Span >= sweep.Extent() {
		return sweep.Extent()
	}
	span := g.Span
	if inPlace(nest) {
		for sweep.Extent()%span != 0 {
			span++
		}
	}
	return span
}

// columns lists the operands of a fold that all rows of a tile, and all tiles of the sweep, share.
func (g *tiling) columns(fold *loops.Expr) []*loops.Expr {
	if rows := moving(append([]*affine.Var{g.row}, g.sweep...)...); len(rows) > 0 {
		return slices.DeleteFunc(shared(fold, g.lane, rows[0]), func(e *loops.Expr) bool { return e.Vars.HasAny(rows...) })
	}
	return nil
}

// parked runs a fold a block at a time. Between blocks the totals of the whole sweep wait in memory, and each resumes
// where it stopped, so its terms keep their order.
func (g *tiling) parked(nest loops.Nest, outer []*affine.Var) []loops.Stmt {
	fold := heaviestFold(value(nest))
	if g.Block == 0 || g.Block >= fold.Over[0].Extent() {
		return g.packed(nest, outer)
	}
	k := fold.Over[0]
	totals, begin := g.stage(fold.Start(), nest.Vars, "totals", "the totals of a fold, parked between blocks")
	block, step := g.Space.Counter(k.Name, ceilDiv(k.Extent(), g.Block)-1), g.Space.Counter(k.Name, g.Block)
	advanced := g.Rewriter().Set(k, block.Expr().Times(g.Block).Add(step.Expr()), step).Refold(fold, totals)
	finished := g.part(k, block.Extent()*g.Block, k.Extent()).Refold(fold, totals)
	return slices.Concat(
		[]loops.Stmt{g.registers(begin)},
		g.Loops([]*affine.Var{block}, g.packed(loops.NewNest(nest.Vars, totals.Array, totals.Index, advanced), append(moving(block), outer...))...),
		g.packed(g.Replacing(fold, finished).Nest(nest), outer),
	)
}

// packed copies a nest's column operands into panels, and then runs it. Inside a block of rows, panels that every
// block needs are made once, ahead of all the blocks, for all values of the outer loops.
func (g *tiling) packed(nest loops.Nest, outer []*affine.Var) []loops.Stmt {
	var body []loops.Stmt
	r, panels := g.Rewriter(), map[*loops.Expr]*loops.Expr{}
	for _, fold := range outerFolds(value(nest)) {
		for _, column := range g.columns(fold) {
			if !g.Pack || panels[column] != nil {
				continue
			}
			vars := among(slices.Concat(fold.Over, g.within()), column)
			ahead := g.in.group != nil && g.in.group.sameInEveryBlock(column)
			if ahead {
				vars = slices.Concat(among(outer, column), vars)
			}
			load, copied := g.stage(column, vars, "panel", "a packed panel of a contraction's columns")
			if panels[column] = load; ahead {
				g.in.group.ahead = append(g.in.group.ahead, copied)
			} else {
				body = append(body, g.unnoted(copied)...)
			}
		}
	}
	r.Replace = func(e *loops.Expr) *loops.Expr { return panels[e] }
	return append(body, g.registers(r.Nest(nest)))
}

// unnoted tunes a serial nest that is a detail of another's schedule.
func (t *Tuner) unnoted(nest loops.Nest) []loops.Stmt {
	notes := len(t.Notes)
	body := t.nest(nest, setting{threads: 1, cached: true})
	t.Notes = t.Notes[:notes]
	return body
}

// registers turns the loops within a tile into straight-line vector code.
func (g *tiling) registers(nest loops.Nest) loops.Nest {
	if g.Steps > 1 {
		nest = g.unrollFolds(nest, g.Steps)
	}
	nest = g.Unroll(g.Unroll(nest, g.vector), g.row)
	nest = loops.Nest{Vars: without(nest.Vars, g.lane), Stores: g.vectorizer(g.lane, g.Space.Const(0), g.Lanes).stores(nest.Stores)}
	for i := range nest.Stores {
		nest.Stores[i].Stream = g.Stream
	}
	return g.lowerStrides(loops.Values(nest)...).Nest(nest)
}
