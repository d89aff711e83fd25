// Package tune proposes a schedule for each loop nest, from the nest's strides and extents and a model of the CPU.
//
// It rewrites nothing, and no bit of a result depends on it: package schedule applies the steps, and refuses any that
// are illegal. Where a choice hangs on what is legal, as that of a tail strategy does, a proposal asks the site.
//
// A recipe is a function that writes one technique, such as a register tile or a blocked transpose, as a list of steps.
package tune

import (
	"cmp"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

// Propose returns the schedule that a site should take in a pass.
func (t *Target) Propose(pass schedule.Pass, site *schedule.Site) schedule.Schedule {
	p := t.proposal(site)
	switch {
	case pass == schedule.Reordering:
		p.reorderPlain()
	case pass == schedule.Partitioning:
		p.partition()
	case site.Loop != nil:
		p.writtenLoop(*site.Loop)
	default:
		p.tuneNest()
	}
	return p.steps
}

// proposal is a schedule in the making.
type proposal struct {
	// Target is the share of the machine that the site may use.
	Target
	site *schedule.Site
	nest loops.Nest
	fold *loops.Expr // the nest's heaviest, if it has any
	// block is the block of fused rows that the nest takes part in, if any.
	block *schedule.Block
	// cached is set if the nest's output is about to be read, and is small enough to wait in cache.
	cached bool

	steps   schedule.Schedule
	axes    []axis          // by their numbers, less one
	outputs []schedule.Axis // in the order of their loops, after the steps so far
}

func (t Target) proposal(site *schedule.Site) *proposal {
	p := &proposal{Target: t, site: site, nest: site.Nest, block: site.Block}
	if t.narrow {
		p.Lanes = t.FullClockLanes
	}
	if site.Threaded || site.Block != nil {
		p.Threads = 1
	}
	for s := site; s.Parent != nil; s = s.Parent {
		sum, summed := schedule.Find[schedule.ExactSum](s.Parent.Steps)
		if summed {
			p.Threads = 1
		}
		// A temporary that its parent's own loops go on to read, unlike one that a rescheduled nest reads, is a small one.
		if s.Staged && (summed || !schedule.Has[schedule.Reschedule](s.Parent.Steps)) {
			p.Threads, p.block, p.cached = 1, nil, true
			p.Lanes = cmp.Or(sum.Lanes, p.Lanes)
		}
	}
	for _, v := range site.Counters() {
		p.axes = append(p.axes, axis{v, v.Extent()})
	}
	if site.Loop == nil {
		p.fold, p.outputs = schedule.HeaviestFold(p.value()), p.axesOf(p.nest.Vars...)
	}
	return p
}

// tuneNest takes the first recipe that suits the nest.
func (p *proposal) tuneNest() {
	if p.together() || p.partialResults() {
		return
	}
	if p.Threads > 1 && p.staysOnOneCore() {
		p.Threads = 1
	}
	t, contracts := p.contractionTile()
	if contracts && p.copyRowOperand(t) {
		return
	}
	if !contracts {
		t = p.cheapestTile()
	}
	if (!contracts || t.lanes == minLanes && t.lanes < p.Lanes) && p.shortRows(t) {
		return
	}
	if !contracts {
		p.shareLoads(&t)
	}
	switch {
	case t.alongFold:
		p.vectorizeFolds()
	case !contracts && p.fewFolds(t):
	case t.lane == nil:
		p.parallelize(p.outputs, p.cycles(p.nest, t))
	case p.cutRemainder(t):
	case p.transposesOffLines(t):
		p.blockedTranspose(t)
	default:
		p.registerTile(t)
	}
}

func (p *proposal) value() *loops.Expr { return schedule.ValueOf(p.nest) }

func last[T any](list []T) T { return list[len(list)-1] }

func without[T comparable](list []T, drop ...T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(drop, item) })
}

func strideAlong(index *affine.Expr, v *affine.Var) int {
	stride, _ := index.Stride(v)
	return stride
}
