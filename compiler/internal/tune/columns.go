package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// maxColumns and maxColumnsWeight bound the code of a tile of columns.
	maxColumns       = 64
	maxColumnsWeight = 16 * tileWeight
)

// columnTile returns a tile for a nest whose last axis is short, and chooses among formulas, as a stack along that axis
// does. Each column gets a vector of its own, and they meet only in the stores. The tile has no lane if there is none.
func (p *proposal) columnTile() (t tile, cycles float64) {
	vars := p.nest.Vars
	if len(vars) < 2 || p.fold != nil {
		return t, 0
	}
	lane, across := vars[len(vars)-2], last(vars)
	lanes, formulas := p.lanesFor(lane.Extent()), 1+len(cutsOf(across, p.value()))
	if lanes == 0 || formulas == 1 || across.Extent() > min(maxColumns, formulas*minLanes-1) || !schedule.UnitAlong(p.nest.Stores[0].Index, across) {
		return t, 0
	}
	var columns []*loops.Expr
	for at := range across.Extent() {
		column, _ := p.site.Between(across, at, at+1)
		columns = append(columns, column)
	}
	if schedule.Weight(columns...) > maxColumnsWeight {
		return t, 0
	}
	each := float64(len(columns)) * p.accessCycles(crosswise, lanes)
	for _, n := range loops.Nodes(columns...) {
		each += p.nodeCycles(n, lane, lanes, nil)
	}
	tiles := affine.Volume(vars[:len(vars)-2]) * schedule.CeilDiv(lane.Extent(), lanes)
	return tile{lane: lane, lanes: lanes, vectors: 1, whole: vars[len(vars)-1:]}, p.trafficCycles(p.nest) + float64(tiles)*each
}
