package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// This file runs the recipes with other parameters than their own, which gives a measured search its candidates.

// Move is one way to depart from a proposal. It suits any site, and at most of them changes nothing.
type Move struct {
	Name string
	// Everywhere is set if the move is worth trying on all nests at once, since they affect each other.
	Everywhere bool
	turn       func(*knobs)
}

// knobs is what a list of moves adds up to.
type knobs struct {
	Target
	alone    bool                 // no later nest is fused with this one
	leftOut  int                  // or that many of the last ones are not
	recipe   func(*proposal) bool // takes the place of the first that suits
	reshapes []func(*proposal, *tile)
	edits    []func(schedule.Schedule) schedule.Schedule
}

// Vary returns what Propose would after some moves. The schedule may be illegal.
func (t *Target) Vary(pass schedule.Pass, site *schedule.Site, moves []*Move) schedule.Schedule {
	k := knobs{Target: *t}
	for _, move := range moves {
		move.turn(&k)
	}
	if k.alone {
		site = upTo(site, 1)
	}
	steps := k.Propose(pass, site)
	for range k.leftOut {
		if places := steps.Places(); len(places) > 0 {
			site = upTo(site, last(places))
			steps = k.Propose(pass, site)
		}
	}
	if k.recipe != nil && pass == schedule.Tuning && site.Loop == nil && len(steps.Places()) == 0 {
		if p := k.proposal(site); k.recipe(p) {
			steps = p.steps
		}
	}
	for _, edit := range k.edits {
		steps = edit(slices.Clone(steps))
	}
	return steps
}

// upTo returns a site that sees only that many statements.
func upTo(site *schedule.Site, statements int) *schedule.Site {
	short := *site
	short.Statements = site.Statements[:min(statements, len(site.Statements))]
	return &short
}

// reshapedTile is the recipe that changes the usual tile before it writes its steps.
func (k *knobs) reshapedTile(p *proposal) bool {
	t, contracts := p.contractionTile()
	if !contracts {
		t = p.cheapestTile()
		p.shareLoads(&t)
	}
	for _, lane := range slices.Backward(p.nest.Vars) {
		if t.lane == nil {
			p.turnLanes(&t, lane)
		}
	}
	if t.lane == nil {
		return false
	}
	for _, reshape := range k.reshapes {
		reshape(p, &t)
	}
	if !p.affordable(t) {
		return false
	}
	if !p.cutRemainder(t) {
		p.registerTile(t)
	}
	return true
}

// affordable reports whether a tile's code is short enough to compile in about a second.
func (p *proposal) affordable(t tile) bool {
	weight := schedule.Weight(p.value()) * max(t.unroll, 1)
	if t.unrollsFolds {
		weight = p.unrolledWeight()
	}
	vectors := t.vectors * max(t.rows, 1) * p.volume(p.axesOf(t.whole...)...)
	return vectors <= 2*p.Registers && vectors*weight <= 32*tileWeight
}
