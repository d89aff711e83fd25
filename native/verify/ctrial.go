package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/diagnosis"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// A callConfig is all that differs between calls on one input set, none of which may change the result.
type callConfig struct {
	placement worker.Placement
	order     worker.Order
}

// plainest is the configuration that the most kernels get right.
var plainest = callConfig{worker.AtStart, worker.Forward}

func (c *cCheck) hasThreadLoop() bool {
	return bytes.Contains(c.ordinary.ELF, []byte("uir_parallel_for"))
}

func (c *cCheck) callConfigs(b build) []callConfig {
	callConfigs := []callConfig{plainest, {worker.AtEnd, worker.Backward}, {worker.Misaligned, worker.Scattered}}
	if b.instrumented && c.Reference.long { // there is time for one call at most
		return []callConfig{{worker.AtEnd, worker.Watched}}
	}
	if b.instrumented {
		// A watch sees only writes that change a value, so it goes first, while the inputs are new to the kernel.
		callConfigs[0].order, callConfigs[1].order = worker.Watched, worker.Forward
	} else if c.Threads > 1 && c.hasThreadLoop() {
		callConfigs = append(callConfigs, callConfig{worker.AtStart, worker.Threaded})
	}
	return callConfigs
}

// A build is one compilation of the kernel, with the time that a call of it may take.
type build struct {
	object       worker.Object
	limit        time.Duration
	instrumented bool
}

// A trial is one call of a build, and what came of it.
type trial struct {
	build build
	*testCase
	callConfig
	fault *worker.Fault
	got   []compiler.Data // unless there was a fault
	wrong bool

	survey []diagnosis.Outcome // of its build on other cases too, if that has been made
}

func (t *trial) failed() bool { return t != nil && (t.fault != nil || t.wrong) }

// caller makes a trial in a worker that has not yet faulted. The trial's outputs are good until the next call.
type caller func(*testCase, callConfig) (*trial, error)

// withWorker gives use a fresh worker.
func (c *cCheck) withWorker(ctx context.Context, b build, use func(caller) error) error {
	config := worker.Config{
		Object: b.object, Buffers: c.program.Buffers(), Threads: max(1, c.Threads), InProcess: c.InProcess,
		Budget: b.limit * time.Duration(len(c.Reference.cases)*len(c.callConfigs(b))),
	}
	err := worker.With(ctx, c.runtime, config, func(w *worker.Worker) error {
		return use(func(tc *testCase, s callConfig) (*trial, error) {
			w.Place(s.placement)
			t := &trial{build: b, testCase: tc, callConfig: s, got: w.Frame(0)}
			inputs.Copy(t.got, tc.Set)
			_, err := w.Call(ctx, 1, s.order, b.limit)
			if errors.As(err, &t.fault) {
				t.got, err = nil, nil
			}
			t.wrong = err == nil && t.fault == nil && !c.isRight(tc, t.got)
			return t, err
		})
	})
	if fault, ok := errors.AsType[*worker.Fault](err); ok { // it could not be loaded, so no call can be made
		return use(func(tc *testCase, s callConfig) (*trial, error) {
			return &trial{build: b, testCase: tc, callConfig: s, fault: fault}, nil
		})
	}
	return err
}

// keep makes the trial outlive its worker's next call.
func (t *trial) keep() *trial {
	t.got = InputSet{Data: t.got}.Clone()
	return t
}

func (c *cCheck) isRight(tc *testCase, got []compiler.Data) bool {
	if c.byThreshold() {
		return c.shortfall(got) == ""
	}
	return tc.Want != nil && Compare(c.program, got, tc.Want) == nil
}

// shortfall describes the first render check that the outputs fail, or is "".
func (c *cCheck) shortfall(got []compiler.Data) string {
	for _, check := range c.Headers.Checks {
		i := c.indexOf(check.Slot)
		if i < 0 {
			return fmt.Sprintf("the render check names slot %d, which the program does not have", check.Slot)
		}
		value := ValueAt(got[i], 0)
		number := float64(int32(value.Bits))
		if value.DType == compiler.F32 {
			number = float64(got[i].F32()[0])
		}
		if !(number >= check.AtLeast) {
			return fmt.Sprintf("slot %d index 0 is %s, short of the threshold %v", check.Slot, value.Literal(), check.AtLeast)
		}
	}
	return ""
}

// alone makes one trial in a worker of its own.
func (c *cCheck) alone(ctx context.Context, b build, tc *testCase, s callConfig) (t *trial, err error) {
	err = c.withWorker(ctx, b, func(call caller) (err error) {
		if t, err = call(tc, s); err == nil {
			t.keep()
		}
		return err
	})
	return t, err
}

// thoroughTime is how long a sweep goes on trying every configuration on every case. After that they take turns.
const thoroughTime = time.Second

// sweep calls one worker on the cases, until a trial fails or goOn says to stop. It returns that trial, if any, and
// how many cases it tried.
func (c *cCheck) sweep(ctx context.Context, b build, cases []*testCase, goOn func(elapsed time.Duration) bool) (failure *trial, tried int, err error) {
	err = c.withWorker(ctx, b, func(call caller) error {
		start := time.Now()
		for ; tried < len(cases) && failure == nil && (tried == 0 || goOn(time.Since(start))); tried++ {
			callConfigs := c.callConfigs(b)
			if tried > 0 && time.Since(start) > thoroughTime {
				callConfigs = callConfigs[tried%len(callConfigs):][:1]
			}
			// A wrong answer does not end a case: the next placement may show the stray read that caused it.
			for _, s := range callConfigs {
				t, err := call(cases[tried], s)
				if err != nil {
					return err
				}
				if t.fault != nil || t.wrong && failure == nil {
					failure = t.keep()
				}
				if t.fault != nil {
					break
				}
			}
		}
		return nil
	})
	return failure, tried, err
}

// checkBehaviour runs the ordinary build and then the instrumented one, and reports what either does wrong.
func (c *cCheck) checkBehaviour(ctx context.Context) error {
	cases := c.Reference.cases
	if len(cases) == 0 {
		return nil
	}
	if c.Reference.long && len(cases) > 1 { // only the first case gets every check, and declared data is often zeros
		cases = first(cases[1], cases)
	}
	ordinary, tried, err := c.sweep(ctx, build{object: c.ordinary, limit: c.Headers.Time}, cases, func(time.Duration) bool { return true })
	if err != nil {
		return err
	}
	for _, tc := range cases[:tried] {
		c.report.Run = append(c.report.Run, tc.Name)
	}
	if ordinary.failed() {
		if ordinary.fault != nil && !mayBeSymptom(ordinary.fault) {
			c.add(c.describeFault(ordinary))
			return nil
		}
		cases = first(ordinary.testCase, cases)
	}
	strict, err := c.sweepInstrumented(ctx, cases)
	if err != nil {
		return err
	}
	return c.diagnose(ctx, ordinary, strict)
}

// sweepInstrumented returns the first trial of the instrumented build that fails, if any. Running out of time is no
// failure here.
func (c *cCheck) sweepInstrumented(ctx context.Context, cases []*testCase) (*trial, error) {
	const what = "undefined behaviour, discarded reads and uninitialized locals"
	built, err := c.instrumented()
	if refused, ok := errors.AsType[*refusal](err); ok {
		c.skip("%s: the instrumented build failed: %s", what, firstLine(refused.text))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !built.patterned {
		c.skip("uninitialized locals: the C compiler has no -ftrivial-auto-var-init, which came with gcc 12")
	}
	// One case in three configurations, and then more while there is time, keeps the whole near the budget.
	budget := c.instrumentedBudget()
	failure, tried, err := c.sweep(ctx, c.strictBuild(built), cases, func(elapsed time.Duration) bool { return elapsed < budget/5 })
	switch {
	case err != nil:
		return nil, err
	case failure.failed() && failure.fault != nil && failure.fault.Kind == worker.TimedOut:
		tried--
	case failure.failed() && failure.fault != nil && !mayBeSymptom(failure.fault):
		c.skip("%s: the instrumented build does not run: %s", what, c.describeFault(failure).Message)
		return nil, nil
	case failure.failed():
		return failure, nil
	}
	if tried == 0 {
		c.skip("%s, past the first %v of a call: the instrumented build ran out of its own time budget", what, c.strictBuild(built).limit)
	} else if tried < len(cases) {
		c.skip("%s, on %d of %d input sets: the instrumented build ran out of its own time budget", what, len(cases)-tried, len(cases))
	}
	return nil, nil
}

func (c *cCheck) strictBuild(built instrumented) build {
	return build{object: worker.Object{ELF: built.object}, limit: c.instrumentedBudget() / 2, instrumented: true}
}

// instrumentedBudget does not grow with the time limit of a program with long loops. Their first seconds pass through
// nearly all of the code, and the rest would take longer than every other check together.
func (c *cCheck) instrumentedBudget() time.Duration {
	if c.Reference.long {
		return defaultHeaders().Time
	}
	return c.ownBudget()
}
