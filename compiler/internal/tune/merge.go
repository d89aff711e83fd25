package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// This file is for data whose last axes are short, such as pixels, small matrices and small images. Its vectors follow
// the output through memory, across the ends of rows. Once a tile is unrolled, each lane's place in each operand is a
// constant, so loads become shuffles, and the edges of a pad become constant masks.

const (
	// maxShortFold is the most terms that a nest's folds may have between them, if they are to lose their loops.
	maxShortFold = 16
	// maxMergedFold is the same for a merged tile. Longer folds have better ways to fill their vectors.
	maxMergedFold = 256
	// maxMergedVectors and maxMergedWeight bound the code of a tile, which nothing rolls up again.
	maxMergedVectors = 16
	maxMergedWeight  = 4 * tileWeight
	// mergeGain is the share of its cycles that a merged tile must get down to, to repay its code.
	mergeGain = 0.8
)

// mergedTile covers whole rows of the output with vectors. A row is all of the last few axes.
type mergedTile struct {
	inner  []*affine.Var // the axes of a row
	outer  *affine.Var   // the axis that counts rows, if the tile has several
	rows   int
	lanes  int
	cycles float64 // for the whole nest
}

func (m mergedTile) points() int { return m.rows * affine.Volume(m.inner) }

func (m mergedTile) vectors() int { return schedule.CeilDiv(m.points(), m.lanes) }

// axes returns the counters that move within the tile.
func (m mergedTile) axes() []*affine.Var {
	if m.rows == 1 {
		return m.inner
	}
	return append([]*affine.Var{m.outer}, m.inner...)
}

// shortRows takes a merged tile or a tile of columns, if either is clearly quicker than the usual one.
func (p *proposal) shortRows(usual tile) bool {
	if len(p.nest.Stores) > 1 {
		return false
	}
	least := mergeGain * p.cycles(p.nest, usual)
	m, merges := p.cheapestMerged()
	if t, cycles := p.columnTile(); t.lane != nil && cycles < least && (!merges || cycles < m.cycles) {
		if !p.cutRemainder(t) {
			p.registerTile(t)
		}
		return true
	}
	if merges = merges && m.cycles < least; merges {
		p.mergedRows(m)
	}
	return merges
}

// mergedRows is the recipe for a merged tile.
func (p *proposal) mergedRows(m mergedTile) {
	axes := p.axesOf(m.axes()...)
	if m.rows > 1 {
		if !p.mayOverlap(axes[0], m.rows) {
			p.add(schedule.Cut{Axis: axes[0], At: []int{m.outer.Extent() / m.rows * m.rows}}, schedule.Reschedule{})
			return
		}
		_, axes[0] = p.split(axes[0], m.rows, schedule.Overlap)
	}
	vector, lane := p.split(p.merge(axes), m.lanes, schedule.Overlap)
	if p.shortFolds() {
		p.unrollFolds()
	}
	p.unroll(vector)
	p.add(schedule.Vectorize{Axis: lane})
	if p.fold == nil && m.points()%lineLanes == 0 && p.worthStreaming() && p.allows(schedule.Stream{}) {
		p.add(schedule.Stream{})
	}
	p.parallelize(without(p.outputs, vector, lane), m.cycles)
}

// uncutAxes returns the output axes whose conditions a tile would make constant, so that they need no cuts.
func (p *proposal) uncutAxes() []*affine.Var {
	if len(p.nest.Vars) == 0 {
		return nil
	}
	m, merges := p.cheapestMerged()
	if t, cycles := p.columnTile(); t.lane != nil && (!merges || cycles < m.cycles) {
		return t.whole
	}
	if merges && m.cycles < p.cutCycles() && !p.contracts() {
		return m.inner
	}
	return nil
}

// cutCycles estimates how long the nest would take if its rows were cut at each of their edges.
func (p *proposal) cutCycles() float64 {
	v, row := last(p.nest.Vars), 0.0
	bounds := slices.Concat([]int{0}, cutsOf(v, p.value()), []int{v.Extent()})
	for i, end := range bounds[1:] {
		piece, along := p.site.Between(v, bounds[i], end)
		if lanes := p.lanesFor(along.Extent()); lanes > 0 {
			row += float64(schedule.CeilDiv(along.Extent(), lanes)) * (1 + p.estimate(piece, along, lanes))
		} else { // a thin piece reads a cache line for each load, and reads and writes one for its store
			row += float64(along.Extent())*p.estimate(piece, nil, 1) + lineLanes*laneBytes/p.L2BytesPerCycle*float64(2+len(loops.Find(loops.Load, piece)))
		}
	}
	return p.trafficCycles(p.nest) + row*float64(affine.Volume(without(p.nest.Vars, v)))
}

func (p *proposal) contracts() bool {
	_, found := p.cheapestContraction(p.nest, p.fold)
	return found
}

// mayMerge reports whether the nest is of the kind that a merged tile is for.
func (p *proposal) mayMerge() bool {
	return p.shortFolds() && !p.contracts()
}

// shortFolds reports whether the nest's folds, if it has any, are short enough to lose their loops.
func (p *proposal) shortFolds() bool { return p.foldsWithin(maxShortFold) }

// foldsWithin reports whether no fold of the nest lies in another, and they have at most that many terms in all.
func (p *proposal) foldsWithin(most int) bool {
	terms := 0
	for _, fold := range loops.Find(loops.Fold, p.value()) {
		if terms += affine.Volume(fold.Over) * len(fold.Terms()); terms > most || len(loops.Find(loops.Fold, fold.Terms()...)) > 0 {
			return false
		}
	}
	return true
}

// unrolledWeight is the size of the code for one vector, once any short folds have lost their loops.
func (p *proposal) unrolledWeight() int {
	if !p.shortFolds() {
		return schedule.Weight(p.value())
	}
	return int(sumOver(p.value(), func(n *loops.Expr, _ *affine.Var) float64 {
		if n.Kind == loops.Apply && n.Args[0].Kind != loops.Negative {
			return n.Op.Record().Cost
		} else if n.Kind == loops.Load {
			return 1
		}
		return 0
	}))
}

// fits reports whether a merged tile may have that many vectors.
func (p *proposal) fits(vectors int) bool {
	return vectors <= maxMergedVectors && vectors*p.unrolledWeight() <= maxMergedWeight
}

// unrollFolds removes the loops of all folds.
func (p *proposal) unrollFolds() {
	for _, fold := range loops.Find(loops.Fold, p.value()) {
		for _, a := range slices.Backward(p.axesOf(fold.Over...)) {
			if step := (schedule.Unroll{Axis: a}); !slices.Contains(p.steps, schedule.Step(step)) {
				p.add(step)
			}
		}
	}
}

// cheapestMerged finds the best merged tile. A larger one must be clearly quicker than a smaller one.
func (p *proposal) cheapestMerged() (best mergedTile, found bool) {
	if !p.foldsWithin(maxMergedFold) {
		return best, false
	}
	for _, m := range p.mergedTiles() {
		m.cycles = p.mergedCycles(m)
		if !found || m.cycles < best.cycles && m.vectors() <= best.vectors() || m.cycles < 0.9*best.cycles {
			best, found = m, true
		}
	}
	return best, found
}

// mergedTiles lists the tiles that are worth an estimate: one row, and the fewest rows that fill their vectors well.
func (p *proposal) mergedTiles() (tiles []mergedTile) {
	vars, index := p.nest.Vars, p.nest.Stores[0].Index
	follows := func(i int) bool {
		stride, linear := index.Stride(vars[i])
		return linear && stride == affine.Volume(vars[i+1:])
	}
	inPlace, most := schedule.ReadsOutput(p.nest), min(maxMergedVectors, maxMergedWeight/max(p.unrolledWeight(), 1))
	for i := len(vars) - 1; i >= 0 && follows(i) && affine.Volume(vars[i:]) <= most*p.Lanes; i-- {
		m, rows, filled := mergedTile{inner: vars[i:]}, 1, 0.0
		if i > 0 && follows(i-1) {
			m.outer, rows = vars[i-1], min(vars[i-1].Extent()-1, p.Lanes)
		}
		for m.rows = 1; m.rows <= rows; m.rows++ {
			if m.lanes = p.lanesFor(m.points()); m.lanes == 0 || m.vectors() > most || inPlace && m.points()%m.lanes != 0 {
				continue
			}
			if perVector := float64(m.points()) / float64(m.vectors()); perVector > 1.1*filled || m.points()%p.Lanes == 0 && perVector > filled {
				tiles, filled = append(tiles, m), perVector
			}
		}
	}
	return tiles
}

// mergedCycles estimates how long the nest takes with a merged tile.
func (p *proposal) mergedCycles(m mergedTile) float64 {
	// A tile that runs only a few times does not repay its code, so each vector is charged for that.
	const codeCycles = 64
	tiles := affine.Volume(without(p.nest.Vars, m.inner...))
	if m.rows > 1 {
		tiles = tiles / m.outer.Extent() * schedule.CeilDiv(m.outer.Extent(), m.rows)
	}
	known := m.inner
	if p.shortFolds() {
		known = slices.Concat(m.inner, slices.Concat(loops.Counters(p.nest)[1:]...))
	}
	vector := 2*p.LoadCycles + sumOver(p.value(), func(n *loops.Expr, _ *affine.Var) float64 {
		if n.Index == nil || !n.Vars.HasAny(m.axes()...) {
			return p.nodeCycles(n, last(m.inner), m.lanes, nil)
		}
		return p.mergedAccessCycles(m, n, known)
	})
	if m.points()%m.lanes != 0 {
		vector += 2 * p.LoadCycles // its stores straddle cache lines
	}
	code := codeCycles/max(p.site.Runs, 1) + p.codeCycles(p.unrolledWeight())
	return p.trafficCycles(p.nest) + float64(m.vectors())*(float64(tiles)*vector+code)
}

// mergedAccessCycles is the mean cost of a vector of loads, positions or conditions. known holds the counters that are
// constants in the unrolled tile.
func (p *proposal) mergedAccessCycles(m mergedTile, n *loops.Expr, known []*affine.Var) float64 {
	byLane := p.GatherCycles * float64(m.lanes)
	if len(n.Vars.Without(known...)) == 0 {
		return p.LoadCycles / 2 // all tiles share it
	}
	reach := 0 // how far the index moves between the first tile and the last
	for _, term := range n.Index.Terms {
		switch a := term.Atom; {
		case len(a.Vars.Without(known...)) == 0:
		case n.Kind != loops.Load || a.Kind != affine.Variable && a.Vars.HasAny(m.axes()...):
			return byLane
		case a == m.outer:
			reach += max(term.Coef, -term.Coef) * (a.Extent() - m.rows)
		default:
			reach += max(term.Coef, -term.Coef) * (a.Hi - a.Lo)
		}
	}
	total := 0.0
	for vector := range m.vectors() {
		offsets := m.offsets(n.Index, min(vector*m.lanes, m.points()-m.lanes))
		if room := n.Array.Len - reach; room >= m.lanes || offsets.Plain() {
			total += p.gatherCycles(offsets)
		} else { // no window fits, so each element is a window of its own
			total += p.windowCycles(len(slices.Compact(slices.Sorted(slices.Values(offsets)))), m.lanes)
		}
	}
	return total / float64(m.vectors())
}

// offsets returns the values of an index in the first tile, for the vector that starts at a point.
func (m mergedTile) offsets(index *affine.Expr, first int) schedule.Offsets {
	axes, offsets := m.axes(), make(schedule.Offsets, m.lanes)
	for lane := range offsets {
		offsets[lane] = index.Eval(func(v *affine.Var) int {
			if i := slices.Index(axes, v); i >= 0 {
				return (first + lane) / affine.Volume(axes[i+1:]) % v.Extent()
			}
			return v.Lo
		})
	}
	return offsets
}
