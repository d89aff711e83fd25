package compiler

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/cgen"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

// BaselineVersion names the C that Render(Fused) gives. Grades are measured against that C, so any change to it,
// short of correcting a wrong result, changes this number.
const BaselineVersion = 1

// Plan says which values live in temporaries. Every plan gives the same bits.
type Plan uint8

const (
	// Auto chooses value by value, by a cost model.
	Auto = Plan(plan.Auto)
	// Fused recomputes elementwise and movement ops at each use.
	Fused = Plan(plan.Fused)
	// Materialized keeps every computed value, as an array library would.
	Materialized = Plan(plan.Materialized)
)

var planNames = []string{Auto: "auto", Fused: "fused", Materialized: "materialized"}

// Plans lists the plans.
func Plans() []Plan { return []Plan{Fused, Materialized, Auto} }

func (p Plan) String() string {
	if int(p) >= len(planNames) {
		return fmt.Sprintf("Plan(%d)", p)
	}
	return planNames[p]
}

// ParsePlan is the inverse of Plan.String.
func ParsePlan(name string) (Plan, error) {
	i := slices.Index(planNames, name)
	if i < 0 {
		return Auto, fmt.Errorf("unknown plan %q: choose auto, fused or materialized", name)
	}
	return Plan(i), nil
}

// Target describes the CPU that tuned C is for. A zero field takes a value that suits most CPUs.
type Target struct {
	VectorBytes     int // 16, 32 or 64
	VectorRegisters int
	// L1Bytes and L2Bytes are the data caches of one core, and L3Bytes the shared one.
	L1Bytes, L2Bytes, L3Bytes int
	// StreamBytes is how much memory a loop must touch before it writes past the caches. Usually 3/4 of L3Bytes.
	// Less than that, with an L2 of 2 MiB or more, also has results streamed once they outgrow the threads' L2.
	StreamBytes int
	Threads     int
	// Winners is what searches found for this target: [Candidate].Winners, or several of them joined. It changes no bit
	// of a result, and whatever in it does not suit a program is passed over. It means nothing to another release.
	Winners string
}

// WithDefaults returns the target with each zero field filled in.
func (t Target) WithDefaults() Target {
	fill := func(field *int, usual int) {
		if *field <= 0 {
			*field = usual
		}
	}
	fill(&t.VectorBytes, 16)
	fill(&t.VectorRegisters, 16)
	fill(&t.L1Bytes, 32<<10)
	fill(&t.L2Bytes, 512<<10)
	fill(&t.L3Bytes, 16<<20)
	fill(&t.StreamBytes, max(t.L3Bytes, minCacheBytes)/4*3)
	fill(&t.Threads, 1)
	return t
}

const minCacheBytes = 1 << 10

func (t Target) resolve() (tune.Target, error) {
	full := t.WithDefaults()
	resolved := tune.Target{
		Lanes: full.VectorBytes / 4, Registers: max(full.VectorRegisters, 16), Threads: full.Threads, Stream: full.StreamBytes,
		L1: max(full.L1Bytes, minCacheBytes), L2: max(full.L2Bytes, minCacheBytes), L3: max(full.L3Bytes, minCacheBytes),
		Core: tune.TypicalCore,
	}
	if !slices.Contains([]int{0, 16, 32, 64}, t.VectorBytes) {
		return resolved, fmt.Errorf("vectors of %d bytes: choose 16, 32 or 64", t.VectorBytes)
	}
	return resolved, nil
}

// Code is a program rendered as C.
type Code struct {
	Source string
	// TempBytes is the memory that temporaries take, and ArenaBytes the part of it that tuned C takes from its caller.
	TempBytes, ArenaBytes int64
	// FLOPs counts the arithmetic on values that the program asks for, each result once, whatever the plan.
	FLOPs int64
	// BytesMoved is the least traffic that any plan needs: the buffer bytes read, and those written.
	BytesMoved int64
	// Parallel is set if the C needs a thread pool: tuned C calls its pool argument, and plain C uir_parallel_for.
	Parallel bool
	// Searched is set if some of [Target].Winners took the place of the default.
	Searched bool
}

// Render returns portable C11 that meets the course's contract. It defines
//
//	void kernel(T0 *b0, T1 *b1, ...)
//
// with a pointer for each buffer in slot order. Large temporaries are static, so calls must not overlap.
func (p *Program) Render(plan Plan) (*Code, error) {
	code, _, err := p.render(plan, nil)
	return code, err
}

// RenderTuned returns C for GCC or Clang that uses the target's vectors and threads. It defines
//
//	int32_t uir_entry(void **buffers, char *arena, uir_pool pool)
//
// which package native calls. The result is 0, or a code for Program.Fault.
func (p *Program) RenderTuned(plan Plan, target Target) (*Code, error) {
	code, _, err := p.render(plan, &target)
	return code, err
}

// RenderUnits is like RenderTuned, but also gives the C as translation units, which can be compiled side by side and
// then linked. The last one defines uir_entry. A unit that an edit of the program does not reach keeps its text.
func (p *Program) RenderUnits(plan Plan, target Target) (code *Code, units []string, err error) {
	return p.render(plan, &target)
}

func (p *Program) render(plan Plan, target *Target) (code *Code, units []string, err error) {
	l, err := p.newLowering(plan, target)
	if err != nil {
		return nil, nil, err
	}
	if err := l.run(nil); l.illegal != nil && l.steering != nil {
		// The winners of different programs can lead from one nest to another without end.
		usual := *target
		usual.Winners = ""
		return p.render(plan, &usual)
	} else if err != nil {
		return nil, nil, err
	}
	code = &Code{TempBytes: l.tempBytes(), Parallel: l.loops.HasParallelLoop(), Searched: l.changes() != ""}
	code.FLOPs, code.BytesMoved = leastWork(l.listing)
	if code.TempBytes > ir.MaxMemoryBytes {
		return nil, nil, p.invalidAt(nil, "the temporaries of the %v plan take %d bytes, and the limit on memory is %d", plan, code.TempBytes, int64(ir.MaxMemoryBytes))
	}
	if target == nil {
		code.Source = cgen.Plain(l.loops)
	} else {
		code.Source, units = cgen.Tuned(l.loops, l.target.Threads)
		code.ArenaBytes = code.TempBytes - int64(l.loops.Memory.StackBytes)
	}
	return code, units, nil
}
