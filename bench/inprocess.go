package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// A trial is the inputs that a program is timed on, and what it must make of them.
// All variants run on the same memory, so none is luckier with its placement.
type trial struct {
	program      *compiler.Program
	inputs, want []compiler.Data
	buffers      *native.Buffers
	note         string
}

// measureInProcess times our own code, called from this process.
func (j job) measureInProcess(ctx context.Context) ([]Result, error) {
	kernels, err := j.compile(ctx)
	defer closeAll(kernels)
	if err != nil {
		return nil, err
	}
	t, err := j.newTrial(ctx)
	if err != nil {
		return nil, err
	}
	defer t.buffers.Close()
	return j.measure(ctx, t, kernels)
}

// compile builds the variants in parallel. The interpreter's kernel is nil.
func (j job) compile(ctx context.Context) ([]*native.Kernel, error) {
	return j.compileEach(ctx, func(ctx context.Context, variant Variant) (*native.Kernel, error) {
		return native.Compile(ctx, j.program, j.compileOptions(variant))
	})
}

type builder func(context.Context, Variant) (*native.Kernel, error)

func (j job) compileEach(ctx context.Context, build builder) ([]*native.Kernel, error) {
	kernels := make([]*native.Kernel, len(j.Variants))
	builds, ctx := errgroup.WithContext(ctx)
	builds.SetLimit(runtime.GOMAXPROCS(0)) // any more would inflate the compile times
	for i, variant := range j.Variants {
		if variant != Interp {
			builds.Go(func() (err error) {
				kernels[i], err = build(ctx, variant)
				return err
			})
		}
	}
	return kernels, builds.Wait()
}

func closeAll(kernels []*native.Kernel) {
	for _, kernel := range kernels {
		if kernel != nil {
			kernel.Close()
		}
	}
}

// newTrial falls back on the declared data if the program has a runtime error on the random inputs.
func (j job) newTrial(ctx context.Context) (*trial, error) {
	t := &trial{program: j.program}
	expect := func(set verify.InputSet, err error) error {
		if err != nil {
			return err
		}
		t.inputs = set.Data
		t.want, t.note, err = verify.Expected(ctx, j.program, set)
		return err
	}
	err := expect(verify.FilledInputs(j.program, j.Inputs, j.Seed))
	if _, undefined := errors.AsType[*compiler.RuntimeError](err); undefined {
		err = expect(verify.DeclaredInputs(j.program))
		t.note = joinNotes("timed on its declared data and zeros, since it has a runtime error on the random inputs", t.note)
	}
	if err != nil {
		return nil, err
	}
	t.buffers, err = native.NewBuffers(j.program)
	return t, err
}

// measure verifies the kernels, which are those of j.Variants, and times the right ones.
func (j job) measure(ctx context.Context, t *trial, kernels []*native.Kernel) ([]Result, error) {
	// Finishing the interpreter's garbage now leaves Go nothing to do in the background.
	debug.FreeOSMemory()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	results := make([]Result, len(kernels))
	var entered lineup
	for i, kernel := range kernels {
		result, err := j.newResult(j.Variants[i], kernel)
		if err != nil {
			return nil, err
		}
		run := t.batchOf(ctx, kernel)
		first, problem, err := t.check(ctx, run)
		if err != nil {
			return nil, err
		}
		result.Verified, result.Problem, result.Note = problem == "", problem, joinNotes(result.Note, t.note)
		results[i] = result
		if result.Verified {
			if err := entered.enter(&results[i], nil, func() (*sampler, error) { return newSampler(run, first) }); err != nil {
				return nil, err
			}
		}
	}
	if err := t.buffers.Set(t.want); err != nil { // a wrong kernel may have written to an input
		return nil, err
	}
	return results, j.race(ctx, entered)
}

// check makes one call on fresh inputs, and says how long it took and what, if anything, it got wrong.
func (t *trial) check(ctx context.Context, run batch) (took time.Duration, problem string, err error) {
	if ctx.Err() != nil {
		return 0, "", context.Cause(ctx)
	}
	if err := t.buffers.Set(t.inputs); err != nil {
		return 0, "", err
	}
	took, _, err = run(1)
	if _, fault := errors.AsType[*compiler.RuntimeError](err); fault {
		return 0, fmt.Sprintf("an error that the interpreter does not report: %v", err), nil
	} else if err != nil {
		return 0, "", err
	}
	if mismatch := verify.Compare(t.program, t.buffers.Data(), t.want); mismatch != nil {
		return 0, mismatch.String(), nil
	}
	return took, "", nil
}

// batchOf says how to time a kernel, or the interpreter if it is nil.
func (t *trial) batchOf(ctx context.Context, kernel *native.Kernel) batch {
	if kernel == nil {
		data := t.buffers.Data()
		interpret := t.restoring(func() error { return t.program.Interpret(ctx, data, compiler.InterpretOptions{}) }, func() error { return nil })
		return func(calls int) (timed, spent time.Duration, err error) {
			start := time.Now()
			timed, _, err = interpret(calls)
			debug.FreeOSMemory() // or its garbage would be collected during another variant's turn
			return timed, time.Since(start), err
		}
	}
	if slices.ContainsFunc(t.program.Buffers(), updatedInPlace) {
		return t.restoring(func() error { return kernel.Run(t.buffers) }, func() error { return kernel.Repeat(t.buffers, 0) })
	}
	return repeating(kernel, t.buffers)
}

func updatedInPlace(buffer compiler.Buffer) bool { return buffer.Read && buffer.Written }

// repeating makes the whole batch of calls from C.
func repeating(kernel *native.Kernel, buffers *native.Buffers) batch {
	return func(calls int) (timed, spent time.Duration, err error) {
		start := time.Now()
		err = kernel.Repeat(buffers, calls)
		timed = time.Since(start)
		return timed, timed, err
	}
}

// restoring puts back, before each call and off the clock, the inputs that the
// call overwrites. Calls are then timed one by one, so it takes off the time of
// an empty call, which goes as far into C and does nothing.
func (t *trial) restoring(call, empty func() error) batch {
	data, layout := t.buffers.Data(), t.program.Buffers()
	return func(calls int) (timed, spent time.Duration, err error) {
		start := time.Now()
		for i := 0; i < calls && err == nil; i++ {
			for slot, buffer := range layout {
				if updatedInPlace(buffer) {
					copy(data[slot].Bytes, t.inputs[slot].Bytes)
				}
			}
			_ = empty() // brings the way into C back into the caches; call has any error that this has
			before := time.Since(start)
			_ = empty()
			between := time.Since(start)
			err = call()
			timed += time.Since(start) - between - (between - before)
		}
		// A call shorter than the jitter of that subtraction is given a nanosecond.
		return max(timed, time.Duration(calls)), time.Since(start), err
	}
}
