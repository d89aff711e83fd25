package tune

import (
	"fmt"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// Moves lists every move, those that most often pay first.
var Moves = slices.Concat(
	[]*Move{
		everywhere("no fusing of nests", func(k *knobs) { k.alone = true }),
		everywhere("threads for less work", func(k *knobs) { k.ThreadCycles /= 8 }),
		everywhere("no streaming", func(k *knobs) { k.Stream = math.MaxInt }),
		everywhere("streaming", func(k *knobs) { k.Stream = k.L2 }),
		everywhere("more code", func(k *knobs) { k.instructionCycles = 0 }),
		everywhere("the widest vectors", func(k *knobs) { k.narrow = false }),
		everywhere("narrower vectors", func(k *knobs) { k.Lanes = max(k.Lanes/2, minLanes) }),
		everywhere("threads only for more work", func(k *knobs) { k.ThreadCycles *= 8 }),
		toggle(schedule.Prefetch{}),
		reshape("the usual tile", func(*proposal, *tile) {}),
	},
	scalings("rows in a block", func(by scale) func(*knobs) { return editing(by.blocks) }),
	reshapings("vectors in a tile", func(_ *proposal, t *tile, by scale) { t.setVectors(by.of(t.vectors)) }),
	reshapings("terms in a trip", func(p *proposal, t *tile, by scale) {
		if p.fold != nil {
			t.unroll = min(by.of(max(t.unroll, 1)), lineLanes)
		}
	}),
	[]*Move{
		reshape("packing or none", func(p *proposal, t *tile) { t.pack = !t.pack && p.fold != nil && t.row != nil }),
		reshape("a vector more, in fewer rows", func(p *proposal, t *tile) { p.fillRegisters(t, t.vectors+1) }),
		reshape("a vector fewer, in more rows", func(p *proposal, t *tile) { p.fillRegisters(t, t.vectors-1) }),
		reshape("the other sweep", func(_ *proposal, t *tile) { t.sweepsRows = !t.sweepsRows && t.row != nil }),
	},
	forLastAxes("lanes along", (*proposal).turnLanes),
	forLastAxes("rows along", func(_ *proposal, t *tile, v *affine.Var) {
		if v != t.lane && v != t.row {
			t.row, t.rows, t.whole = v, min(max(t.rows, minLanes), v.Extent()), without(t.whole, v)
		}
	}),
	otherRecipes(),
	reshapings("rows in a tile", func(_ *proposal, t *tile, by scale) { t.setRows(by.of(t.rows)) }),
	[]*Move{
		{Name: "one nest fewer fused", turn: func(k *knobs) { k.leftOut++ }},
		everywhere("no threads", func(k *knobs) { k.Threads = 1 }),
		toggle(schedule.Interleave{}),
		toggle(schedule.Stream{}),
		reshape("a row more", func(_ *proposal, t *tile) { t.setRows(t.rows + 1) }),
		reshape("a row fewer", func(_ *proposal, t *tile) { t.setRows(t.rows - 1) }),
		reshape("short folds unrolled or not", func(p *proposal, t *tile) { t.unrollsFolds = !t.unrollsFolds && p.fold != nil && p.shortFolds() }),
		reshape("spilling or none", (*proposal).toggleSpill),
		reshape("spans or none", (*proposal).toggleSpan),
		{Name: "no steps", turn: editing(func(steps schedule.Schedule) schedule.Schedule {
			if schedule.Has[schedule.Cut](steps) {
				return nil // only a partition is ever better left out
			}
			return steps
		})},
	},
	reshapings("tiles in a span", func(_ *proposal, t *tile, by scale) { t.span = by.of(by.of(t.span)) }),
	reshapings("terms between spills", func(_ *proposal, t *tile, by scale) { t.spillEvery = by.of(t.spillEvery) }),
	scalings("iterations in a task", func(by scale) func(*knobs) { return editing(by.tasks) }),
	scalings("room in L1", func(by scale) func(*knobs) { return func(k *knobs) { k.L1 = by.of(by.of(k.L1)) } }),
	scalings("room in L2", func(by scale) func(*knobs) { return func(k *knobs) { k.L2 = by.of(by.of(k.L2)) } }),
	scalings("cycles for an add", func(by scale) func(*knobs) { return func(k *knobs) { k.AddLatency = by.of(k.AddLatency) } }),
)

func everywhere(name string, turn func(*knobs)) *Move {
	return &Move{Name: name, Everywhere: true, turn: turn}
}

// scale doubles or halves a count. Zero, which stands for none, stays.
type scale bool

const double, halve scale = true, false

func (by scale) of(n int) int {
	if by == double {
		return 2 * n
	}
	return (n + 1) / 2
}

func scalings(what string, turn func(scale) func(*knobs)) []*Move {
	return []*Move{{Name: "raise the " + what, turn: turn(double)}, {Name: "lower the " + what, turn: turn(halve)}}
}

func reshape(name string, change func(*proposal, *tile)) *Move {
	return &Move{Name: name, turn: func(k *knobs) { k.recipe, k.reshapes = k.reshapedTile, append(k.reshapes, change) }}
}

func reshapings(what string, change func(*proposal, *tile, scale)) []*Move {
	return scalings(what, func(by scale) func(*knobs) {
		return reshape(what, func(p *proposal, t *tile) { change(p, t, by) }).turn
	})
}

// forLastAxes returns a move for each of the last few output axes.
func forLastAxes(what string, change func(*proposal, *tile, *affine.Var)) (moves []*Move) {
	const axes = 4
	for back := 1; back <= axes; back++ {
		moves = append(moves, reshape(fmt.Sprintf("%s axis %d from the end", what, back), func(p *proposal, t *tile) {
			if vars := p.nest.Vars; back <= len(vars) {
				change(p, t, vars[len(vars)-back])
			}
		}))
	}
	return moves
}

func (t *tile) setVectors(vectors int) {
	t.vectors = max(min(vectors, schedule.CeilDiv(t.lane.Extent(), t.lanes)), 1)
}

func (t *tile) setRows(rows int) {
	if t.row != nil {
		t.rows = max(min(rows, t.row.Extent()), 1)
	}
}

// fillRegisters gives a tile of folds that many vectors, and as many rows as then fit.
func (p *proposal) fillRegisters(t *tile, vectors int) {
	if t.setVectors(vectors); p.fold != nil {
		t.setRows(min(maxRows, (p.Registers-2-t.vectors)/t.vectors))
	}
}

// turnLanes makes a new tile with its lanes along an axis. If that held the rows, the two change places.
func (p *proposal) turnLanes(t *tile, lane *affine.Var) {
	turned := tile{lane: lane, lanes: p.lanesFor(lane.Extent()), vectors: 1}
	if turned.lanes == 0 || lane == t.lane {
		return
	}
	if lane == t.row {
		turned.row, turned.rows = t.lane, min(minLanes, t.lane.Extent())
	}
	switch {
	case p.fold == nil:
		p.shapeMapTile(&turned)
	case turned.row == nil:
		p.shapeFoldTile(&turned)
	default:
		turned.pack, turned.sweepsRows = true, true
		turned.setVectors(2)
		p.fillRegisters(&turned, turned.vectors)
	}
	*t = turned
}

func (p *proposal) toggleSpill(t *tile) {
	const terms = 16
	if t.spillEvery > 0 || p.fold == nil || p.fold.Over[0].Extent() < 2*terms {
		t.spillEvery = 0
	} else if t.spillEvery = terms; t.pack {
		t.spillEvery = schedule.CeilDiv(p.fold.Over[0].Extent(), 2)
	}
}

func (p *proposal) toggleSpan(t *tile) {
	if t.span > 0 {
		t.span = 0
	} else {
		t.span = lineLanes
	}
}

// otherRecipes returns a move for each recipe that the estimates may have passed over.
func otherRecipes() (moves []*Move) {
	add := func(name string, recipe func(*proposal) bool) {
		moves = append(moves, &Move{Name: name, turn: func(k *knobs) { k.recipe, k.reshapes = recipe, nil }})
	}
	const mergedTiles = 4
	for i := range mergedTiles {
		add(fmt.Sprint("merged tile ", i+1), func(p *proposal) bool {
			if len(p.nest.Stores) > 1 || !p.foldsWithin(maxMergedFold) {
				return false
			}
			tiles := p.mergedTiles()
			if i >= len(tiles) {
				return false
			}
			m := tiles[len(tiles)-1-i]
			m.cycles = p.mergedCycles(m)
			p.mergedRows(m)
			return true
		})
	}
	add("a tile of columns", func(p *proposal) bool {
		t, _ := p.columnTile()
		if t.lane != nil && !p.cutRemainder(t) {
			p.registerTile(t)
		}
		return t.lane != nil
	})
	add("a blocked transpose", func(p *proposal) bool {
		t := p.cheapestTile()
		suits := p.fold == nil && t.row != nil && len(p.nest.Stores) == 1
		if suits {
			p.blockedTranspose(t)
		}
		return suits
	})
	add("lanes along the fold", func(p *proposal) bool {
		suits := p.fold != nil && p.foldLane(p.fold) != nil
		if suits {
			p.vectorizeFolds()
		}
		return suits
	})
	add("an exact sum", func(p *proposal) bool {
		suits := p.fold != nil && longSum(p.fold)
		if suits {
			p.exactSum()
		}
		return suits
	})
	add("math before the fold", func(p *proposal) bool { return p.fold != nil && p.stageMath(tile{}) })
	add("scalar folds", func(p *proposal) bool {
		suits := p.fold != nil && p.volume(p.outputs...) <= lineLanes
		if suits {
			p.scalarFolds(p.chains(tile{}))
		}
		return suits
	})
	return moves
}

func editing(edit func(schedule.Schedule) schedule.Schedule) func(*knobs) {
	return func(k *knobs) { k.edits = append(k.edits, edit) }
}

// toggle returns the move that drops a last step, or adds it.
func toggle[S schedule.Step](step S) *Move {
	return &Move{Name: schedule.Name(step) + " or not", turn: editing(func(steps schedule.Schedule) schedule.Schedule {
		if !schedule.Has[S](steps) {
			return append(steps, step)
		}
		return slices.DeleteFunc(steps, func(s schedule.Step) bool { return schedule.Name(s) == schedule.Name(step) })
	})}
}

// blocks scales the strips, or the blocks of fused rows.
func (by scale) blocks(steps schedule.Schedule) schedule.Schedule {
	fuse, _ := schedule.Find[schedule.Fuse](steps)
	fused := false
	for i, step := range steps {
		switch step := step.(type) {
		case schedule.Strips:
			step.Size = by.of(step.Size)
			steps[i] = step
		case schedule.Fuse:
			fused = true
		case schedule.Split:
			if fused && step.Axis == fuse.Axis {
				step.Size, step.Tail = by.of(step.Size), schedule.Overlap
				steps[i] = step
			}
		}
	}
	return steps
}

func (by scale) tasks(steps schedule.Schedule) schedule.Schedule {
	for i, step := range steps {
		if tasks, ok := step.(schedule.Parallelize); ok {
			tasks.Chunk = by.of(by.of(tasks.Chunk))
			steps[i] = tasks
		}
	}
	return steps
}
