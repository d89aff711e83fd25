package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/invariant"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/looppass"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/rangeify"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
	"github.com/uirjit/uirjit/compiler/internal/search"
	"github.com/uirjit/uirjit/compiler/internal/share"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

// lowering is a program on its way from a listing to C.
type lowering struct {
	plan     Plan
	tuned    bool
	loopless bool
	checked  bool // postconditions are checked
	target   tune.Target
	pins     plan.Pins

	listing *ir.Listing
	choices *plan.Choices
	loops   *loops.Program

	// propose gives a site's schedule in each pass that applies schedules, unless given has one for its key.
	propose func(schedule.Pass, *schedule.Site) schedule.Schedule
	given   map[schedule.Key]schedule.Schedule
	sites   map[schedule.Pass][]*schedule.Site // with the schedules that they took
	illegal error                              // why a given schedule was refused

	steering *search.Steering // if not nil, it leads away from the default
}

// checkSetting names the environment variable that has the postconditions checked after every pass.
const checkSetting = "UIRJIT_CHECK_PASSES"

func checksPasses() bool { return os.Getenv(checkSetting) != "" }

// pass is one step of the pipeline.
type pass struct {
	name string
	when func(*lowering) bool // nil if it always runs
	run  func(*lowering)
	// ensures is the postcondition. Every later pass must keep it true, up to the one that until names.
	ensures func(*lowering) error
	until   string
}

var passes = []pass{
	{
		name: "plan",
		run: func(l *lowering) {
			if cache := (plan.Cache{L2: l.target.L2, L3: l.target.L3}); l.steering != nil {
				l.choices = l.steering.Plan(cache)
			} else {
				l.choices = plan.New(l.listing, plan.Plan(l.plan), cache, l.tuned, l.pins)
			}
		},
		ensures: func(l *lowering) error { return l.choices.Check() }, until: "rangeify",
	},
	{
		name:    "rangeify",
		run:     func(l *lowering) { l.loops = rangeify.Program(l.choices) },
		ensures: holds(invariant.InBounds, invariant.VariablesDefined, invariant.LocalsDefined, invariant.WrittenBeforeRead),
	},
	{
		name: "raise", when: isTuned,
		run:     func(l *lowering) { looppass.Raise(l.loops) },
		ensures: holds(invariant.OneStorePerNest), until: "tune",
	},
	{
		name:    "split",
		run:     func(l *lowering) { looppass.SplitDivided(l.loops) },
		ensures: holds(invariant.NoDividedCounter), until: "partition",
	},
	{
		name: "unroll", when: func(l *lowering) bool { return !l.tuned && l.loopless },
		run:     func(l *lowering) { looppass.UnrollNests(l.loops) },
		ensures: holds(invariant.NoLoops),
	},
	{
		name: "reorder", when: func(l *lowering) bool { return !l.tuned && l.plan == Auto },
		run:     func(l *lowering) { l.schedule(schedule.Reordering) },
		ensures: holds(invariant.NoVectors),
	},
	{
		name: "partition", when: isTuned,
		run:     func(l *lowering) { l.schedule(schedule.Partitioning) },
		ensures: holds(invariant.OneStorePerNest), until: "tune",
	},
	{
		name: "share", when: isTuned,
		run:     func(l *lowering) { share.Nests(l.loops, l.target) },
		ensures: holds(invariant.CallsMatch),
	},
	{
		name: "tune", when: isTuned,
		run: func(l *lowering) {
			l.target.Weigh(l.loops)
			l.schedule(schedule.Tuning)
		},
		ensures: holds(invariant.ContiguousVectors),
	},
	{
		name:    "linearize",
		run:     onEach(looppass.Linearize),
		ensures: holds(invariant.Linear, invariant.AtomsDefined),
	},
	{
		name: "prefetch", when: isTuned,
		run:     onEach(schedule.SpreadPrefetches),
		ensures: holds(invariant.SingleLinePrefetches),
	},
	{
		name: "roll", when: isTuned,
		run:     onEach(looppass.Roll),
		ensures: holds(invariant.AtomsDefined),
	},
	{
		name: "limit",
		run: func(l *lowering) {
			for _, function := range l.loops.WithFunctions() {
				looppass.CutLongRuns(function)
				looppass.LimitUnrolling(function, l.maxUnrolled())
			}
			if !l.tuned {
				looppass.LimitThreadStacks(l.loops)
				looppass.MarkSlidingStores(l.loops)
			}
		},
		ensures: func(l *lowering) error { return holds(invariant.UnrollsWithin(l.maxUnrolled()))(l) },
	},
	{
		name: "place", // the name under which allocation was released
		run: func(l *lowering) {
			for _, function := range l.loops.WithFunctions() {
				looppass.Allocate(function, l.tuned, l.target.Threads)
			}
		},
		ensures: holds(invariant.Allocated, invariant.ArraysDeclared),
	},
	{
		name: "outline", when: func(l *lowering) bool { return !l.tuned },
		run:     func(l *lowering) { looppass.Outline(l.loops) },
		ensures: holds(invariant.NoAssignmentEscapes),
	},
	{
		name: "fence", when: isTuned,
		run:     onEach(looppass.InsertFences),
		ensures: holds(invariant.Fenced),
	},
	{
		name:    "closures",
		run:     onEach(looppass.ConvertClosures),
		ensures: holds(invariant.Closed),
	},
	{
		name:    "expand",
		run:     onEach(looppass.ExpandUnrolled),
		ensures: holds(invariant.Expanded),
	},
}

func holds(rules ...invariant.Rule) func(*lowering) error {
	return func(l *lowering) (err error) {
		for _, function := range l.loops.WithFunctions() {
			err = errors.Join(err, invariant.All(rules...)(function))
		}
		return err
	}
}

// onEach returns the pass that changes the kernel and each of its functions alike.
func onEach(change func(*loops.Program)) func(*lowering) {
	return func(l *lowering) {
		for _, function := range l.loops.WithFunctions() {
			change(function)
		}
	}
}

// maxUnrolled is the most statements that an upcast loop unrolls to. Plain C has the course's size limit to meet.
func (l *lowering) maxUnrolled() int {
	if l.tuned {
		return 2048
	}
	return 256
}

// schedule gives each nest and written loop its schedule for one pass.
func (l *lowering) schedule(pass schedule.Pass) {
	propose := func(site *schedule.Site) schedule.Schedule { return l.propose(pass, site) }
	for _, function := range l.loops.WithFunctions() {
		sites, err := schedule.Scheduler{Pass: pass, Lanes: l.target.Lanes, Propose: propose, Given: l.given}.Run(function)
		l.sites[pass], l.illegal = append(l.sites[pass], sites...), cmp.Or(l.illegal, err)
	}
}

func isTuned(l *lowering) bool { return l.tuned }

// newLowering prepares the way to tuned C for a target, or to plain C without one.
func (p *Program) newLowering(chosen Plan, target *Target) (*lowering, error) {
	if int(chosen) >= len(planNames) {
		return nil, fmt.Errorf("unknown plan %v", chosen)
	}
	l := &lowering{plan: chosen, pins: p.pins, tuned: target != nil, loopless: !p.LoopsAllowed(), checked: checksPasses()}
	if target == nil {
		target = &Target{}
	}
	var err error
	if l.target, err = target.resolve(); err != nil {
		return nil, err
	}
	l.propose = func(pass schedule.Pass, site *schedule.Site) schedule.Schedule { return l.target.Propose(pass, site) }
	l.sites = map[schedule.Pass][]*schedule.Site{}
	if l.listing, err = p.lowered(); err == nil && target.Winners != "" {
		l.steer(search.Follow(target.Winners, p.searched(chosen)))
	}
	return l, err
}

func (l *lowering) steer(steering *search.Steering) {
	l.steering = steering
	l.propose = func(pass schedule.Pass, site *schedule.Site) schedule.Schedule {
		return steering.Propose(&l.target, pass, site)
	}
}

// changes says where the winners of a search took the place of the default.
func (l *lowering) changes() string {
	if l.steering == nil {
		return ""
	}
	return l.steering.Changes()
}

// run goes through the passes. after, if given, is called with each one's name, even if it had nothing to do, and
// says whether to go on. The only errors are an illegal given schedule and a broken postcondition.
func (l *lowering) run(after func(pass string) bool) error {
	var inForce []pass
	for _, next := range passes {
		if next.when == nil || next.when(l) {
			if next.run(l); l.illegal != nil {
				return l.illegal
			}
			inForce = append(slices.DeleteFunc(inForce, func(earlier pass) bool { return earlier.until == next.name }), next)
			if err := l.check(inForce); err != nil {
				return fmt.Errorf("a fault in uirjit, not in the program: after the pass %s, %w", next.name, err)
			}
		}
		if after != nil && !after(next.name) {
			break
		}
	}
	return nil
}

func (l *lowering) check(inForce []pass) error {
	if !l.checked {
		return nil
	}
	for _, pass := range inForce {
		if err := pass.ensures(l); err != nil {
			return fmt.Errorf("the postcondition of %s fails: %w", pass.name, err)
		}
	}
	return nil
}

func (l *lowering) tempBytes() int64 {
	memory := l.loops.Memory
	return int64(memory.StackBytes + memory.SharedBytes + l.target.Threads*memory.PrivateBytes)
}
