package compiler

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

// lowering is a program on its way from a listing to C.
type lowering struct {
	strategy Plan
	tuned    bool
	loopless bool
	target   tune.Target

	listing *ir.Listing
	plan    *plan.Plan
	loops   *loops.Program
	tuner   *tune.Tuner
}

// The most statements that an upcast loop unrolls to. Plain C has the course's size limit to meet.
const maxUnrolledPlain, maxUnrolledTuned = 256, 2048

// passes is the pipeline. A pass without a condition always runs.
var passes = []struct {
	name string
	when func(*lowering) bool
	run  func(*lowering)
}{
	{"plan", nil, func(l *lowering) {
		l.plan = plan.New(l.listing, plan.Strategy(l.strategy), plan.Cache{L2: l.target.L2, L3: l.target.L3})
	}},
	{"rangeify", nil, func(l *lowering) {
		l.loops = loops.Rangeify(l.plan)
		l.tuner = tune.New(l.loops, l.target)
	}},
	{"split", nil, func(l *lowering) { l.loops.SplitDivided() }},
	{"unroll", func(l *lowering) bool { return !l.tuned && l.loopless }, func(l *lowering) { l.loops.UnrollNests() }},
	{"reorder", func(l *lowering) bool { return !l.tuned && l.strategy == Auto }, func(l *lowering) { l.tuner.Reorder() }},
	{"partition", isTuned, func(l *lowering) { l.tuner.Partition() }},
	{"tune", isTuned, func(l *lowering) { l.tuner.Schedule() }},
	{"linearize", nil, func(l *lowering) { l.loops.Linearize() }},
	{"prefetch", isTuned, func(l *lowering) { l.tuner.SpreadPrefetches() }},
	{"limit", nil, func(l *lowering) {
		l.loops.CutLongRuns()
		if l.tuned {
			l.loops.LimitUnrolling(maxUnrolledTuned)
			return
		}
		l.loops.LimitUnrolling(maxUnrolledPlain)
		l.loops.LimitThreadStacks()
	}},
	{"place", nil, func(l *lowering) { l.loops.Place(l.tuned) }},
	{"outline", nil, func(l *lowering) { l.loops.Outline() }},
}

func isTuned(l *lowering) bool { return l.tuned }

// newLowering prepares the way to tuned C for a target, or to plain C without one.
func (p *Program) newLowering(strategy Plan, target *Target) (*lowering, error) {
	if int(strategy) >= len(planNames) {
		return nil, fmt.Errorf("unknown plan %v", strategy)
	}
	l := &lowering{strategy: strategy, tuned: target != nil, loopless: !p.LoopsAllowed()}
	if target == nil {
		target = &Target{}
	}
	var err error
	if l.target, err = target.resolve(); err != nil {
		return nil, err
	}
	l.listing, err = p.lowered()
	return l, err
}

// run goes through the passes. after, if given, is called with each one's name, even if it had nothing to do, and
// says whether to go on.
func (l *lowering) run(after func(pass string) bool) {
	for _, pass := range passes {
		if pass.when == nil || pass.when(l) {
			pass.run(l)
		}
		if after != nil && !after(pass.name) {
			return
		}
	}
}

func (l *lowering) tempBytes() int64 {
	memory := l.loops.Memory
	return int64(memory.StackBytes + memory.SharedBytes + l.target.Threads*memory.PrivateBytes)
}
