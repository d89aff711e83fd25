package compiler

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/mistake"
)

// InterpretOptions adjusts [Program.Interpret]. The zero value runs the program rightly and to its end.
type InterpretOptions struct {
	// MaxSteps, if positive, bounds the work. A step is one element computed, moved or folded, or one scalar statement
	// of a loop; it takes from one to a few nanoseconds. An n×n×n matmul is a little over n³ steps.
	MaxSteps int64
	// Mistake is made on purpose, to learn whether it explains a wrong result.
	Mistake Mistake
}

// Interpret computes the program's outputs in place, by the reference semantics, and ignores its asserts. The buffers
// match [Program.Buffers] and do not overlap. The error is a [*RuntimeError], an [*InvalidError], [ErrStepBudget] or
// the context's; the buffers may then be partly written.
func (p *Program) Interpret(ctx context.Context, buffers []Data, options InterpretOptions) error {
	var mistakes []Mistake
	if options.Mistake != 0 {
		mistakes = append(mistakes, options.Mistake)
	}
	return p.interpret(ctx, buffers, options.MaxSteps, mistakes, nil)
}

// InterpretMistaken is like [Program.Interpret], but makes several mistakes at once. For those that call the C library,
// libm gives a function by a name such as "expf"; where libm or its result is nil, Go's function is rounded instead.
func (p *Program) InterpretMistaken(ctx context.Context, buffers []Data, mistakes []Mistake, libm func(name string) func(float32) float32) error {
	return p.interpret(ctx, buffers, 0, mistakes, libm)
}

func (p *Program) interpret(ctx context.Context, buffers []Data, maxSteps int64, mistakes []Mistake, libm func(string) func(float32) float32) (err error) {
	memory, err := p.bind(buffers)
	if err != nil {
		return err
	}
	set := mistake.Set{Libm: libm}
	for _, m := range mistakes {
		if int(m) >= len(mistake.Catalogue) {
			return fmt.Errorf("unknown %v", m)
		}
		set.Mistakes = append(set.Mistakes, mistake.Catalogue[m].Mistake)
	}
	run := interp.Options{Buffers: memory, MaxSteps: maxSteps}
	if len(mistakes) > 0 {
		run.Substitute = set.Substitute
		// The interpreter trusts the proof that offsets are in range, which a wrong div, mod or shl breaks.
		defer func() {
			cause := recover()
			if fault, ok := cause.(runtime.Error); ok && strings.Contains(fault.Error(), "out of range") {
				err = &RuntimeError{p.problem(ir.Errorf(ir.Pos{}, "the mistake takes an offset out of range"))}
			} else if cause != nil {
				panic(cause)
			}
		}()
	}
	return p.public(interp.Run(ctx, p.outputs(), run))
}

// LoopSteps estimates, without running them, the steps that [Program.Interpret] would spend in hand-written loops on
// these buffers, which it leaves unchanged. It interprets only what the bounds of the loops depend on, and if even that
// is long, counts each bound as the least that it can be. The errors are those of Interpret.
func (p *Program) LoopSteps(ctx context.Context, buffers []Data) (int64, error) {
	const boundSteps = 1 << 26
	memory, err := p.bind(buffers)
	if err != nil {
		return 0, err
	}
	steps, err := interp.LoopSteps(ctx, p.outputs(), interp.Options{Buffers: memory, MaxSteps: boundSteps})
	return steps, p.public(err)
}

// bind checks the buffers that a caller gives, and pairs them with the program's.
func (p *Program) bind(buffers []Data) (map[*ir.Node][]byte, error) {
	if err := p.runnable(); err != nil {
		return nil, err
	}
	if len(buffers) != len(p.checked.Buffers) {
		return nil, fmt.Errorf("%s has %d buffers, but was given %d", p.Name(), len(p.checked.Buffers), len(buffers))
	}
	memory := make(map[*ir.Node][]byte, len(buffers))
	for i, n := range p.checked.Buffers {
		if buffers[i].DType != DType(n.DType) || len(buffers[i].Bytes) != n.Bytes() {
			return nil, fmt.Errorf("slot %d of %s needs %s, but was given %d bytes of %v", n.Slot, p.Name(), n.Type(), len(buffers[i].Bytes), buffers[i].DType)
		}
		memory[n] = buffers[i].Bytes
	}
	if i, j, found := overlapping(buffers); found {
		return nil, fmt.Errorf("slots %d and %d of %s were given the same memory", p.checked.Buffers[i].Slot, p.checked.Buffers[j].Slot, p.Name())
	}
	return memory, nil
}

// CheckAsserts takes the asserts in file order, each on fresh memory, and stops at the first that fails with an
// [*AssertError] or meets a [*RuntimeError]. It may also return an [*InvalidError] for a limit, or the context's error.
func (p *Program) CheckAsserts(ctx context.Context) error {
	runs, limit := p.asserts()
	if limit != nil {
		return p.invalid(limit)
	}
	for _, roots := range runs {
		listing := p.checked.Listing(roots)
		touched, written := listing.Accesses()
		maps.Copy(touched, written)
		storages := slices.SortedFunc(maps.Keys(touched), ir.ByID)
		if err := ir.CheckMemory(storages); err != nil {
			return p.invalid(err)
		}
		memory := map[*ir.Node][]byte{}
		for _, n := range storages {
			if n.Op == ir.Buffer {
				memory[n] = p.initial(n).Bytes
			}
		}
		if err := interp.Run(ctx, listing, interp.Options{Buffers: memory}); err != nil {
			return p.public(err)
		}
	}
	return nil
}
