package oracle

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

const kernelsNote = "the loops are too long to interpret, so the expected outputs come from two kernels of uirjit's " +
	"that agree bit for bit: plain C built unoptimized, and tuned C"

// An engine computes the buffers that a program leaves after a run on a set.
type engine func(context.Context, *compiler.Program, inputs.Set) ([]compiler.Data, error)

// byKernels takes the outputs of two kernels that are built differently, if they agree.
func byKernels(ctx context.Context, program *compiler.Program, set inputs.Set, maxSteps int64) ([]compiler.Data, string, error) {
	return byAgreement(ctx, program, set, maxSteps, runTuned, runUnoptimized)
}

// byAgreement leaves any doubt to the interpreter, under a budget of maxSteps. The checked engine goes first, since
// only it reports runtime errors.
func byAgreement(ctx context.Context, program *compiler.Program, set inputs.Set, maxSteps int64, checked, plain engine) ([]compiler.Data, string, error) {
	want, doubt := checked(ctx, program, set)
	if doubt == nil {
		var other []compiler.Data
		if other, doubt = plain(ctx, program, set); doubt == nil {
			mismatch := compare.Results(program, want, other)
			if mismatch == nil {
				return want, kernelsNote, nil
			}
			doubt = fmt.Errorf("its tuned and its plain kernel disagree: %v", mismatch)
		}
	}
	if _, broken := errors.AsType[*native.EnvironmentError](doubt); broken || ctx.Err() != nil {
		return nil, "", doubt
	}
	_, undefined := errors.AsType[*compiler.RuntimeError](doubt)
	want, err := interpret(ctx, program, set, maxSteps)
	switch overran := errors.Is(err, compiler.ErrStepBudget); {
	case overran && undefined:
		return nil, "", doubt
	case overran:
		return nil, "", &native.EnvironmentError{Err: fmt.Errorf("%s is too long to interpret, and uirjit cannot say what it "+
			"gives on inputs %q. The fault is uirjit's, not that of any kernel under test: %v", program.Name(), set.Name, doubt)}
	case err != nil:
		return nil, "", err
	}
	cause, _, _ := strings.Cut(doubt.Error(), "\n")
	return want, fmt.Sprintf("the interpreter computed the outputs of inputs %q, because of a fault of uirjit's: %s", set.Name, cause), nil
}

func runTuned(ctx context.Context, program *compiler.Program, set inputs.Set) ([]compiler.Data, error) {
	kernel, err := native.Compile(ctx, program, native.Options{DefaultSchedules: true}) // no verdict hangs on a search
	if err != nil {
		return nil, err
	}
	defer kernel.Close()
	return run(ctx, program, kernel, set)
}

// freeCopies numbers the builds of a plain kernel that may run at once. Plain C has static temporaries, so calls of
// one build take turns.
var freeCopies = sync.OnceValue(func() chan int {
	free := make(chan int, runtime.GOMAXPROCS(0))
	for number := range cap(free) {
		free <- number
	}
	return free
})

// runUnoptimized shares with runTuned neither the plan, nor our loop transformations, nor the C compiler's optimizer.
func runUnoptimized(ctx context.Context, program *compiler.Program, set inputs.Set) ([]compiler.Data, error) {
	code, err := program.Render(compiler.Fused)
	if err != nil {
		return nil, err
	}
	var number int
	select {
	case number = <-freeCopies():
		defer func() { freeCopies() <- number }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	kernel, err := native.CompileC(ctx, program, code.Source, "-O0", fmt.Sprintf("-DUIR_COPY=%d", number))
	if err != nil {
		return nil, err
	}
	defer kernel.Close()
	return run(ctx, program, kernel, set)
}

func run(ctx context.Context, program *compiler.Program, kernel *native.Kernel, set inputs.Set) ([]compiler.Data, error) {
	buffers, err := native.NewBuffers(program)
	if err != nil {
		return nil, err
	}
	defer buffers.Close()
	if err := buffers.Set(set.Data); err != nil {
		return nil, err
	}
	if err := kernel.RunContext(ctx, buffers); err != nil {
		return nil, err
	}
	return inputs.Set{Data: buffers.Data()}.Clone(), nil
}
