package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
	"github.com/uirjit/uirjit/native/verify"
)

// A judge runs a suite's tests on one compiler after another, and works out what each test expects only once.
type judge struct {
	tests      []*test
	conditions run
	jobs       int
	baseline   *submission.Compiler // nil for uirjit's own
	last       bool                 // no compiler comes after this one, so an answer key can go once it is used

	// machine is held for reading by any work, and for writing while a kernel is timed.
	machine sync.RWMutex
}

// A test is a case with what is known of its right answer.
type test struct {
	*suite.Case
	compiler.Headers
	index     int
	malformed error // why the headers cannot be read

	key *answerKey // nil until it is needed
}

// An answerKey is all that is computed once for a test, whoever takes it.
type answerKey struct {
	request submission.Request
	program *compiler.Program // nil if it is invalid
	fault   error             // a *fault, if the test cannot be used
	outcome outcome           // of run

	reference *verify.Reference // for a render test that is judged by its bits
	baseline  *verify.CKernel   // for a timed test
	timer     *verify.Timer
}

// A fault is an error that the test itself is to blame for.
type fault struct{ submission.Failure }

func faultf(evidence error, format string, args ...any) *fault {
	f := &fault{submission.Failure{Cause: "fault of the test: " + fmt.Sprintf(format, args...)}}
	if evidence != nil {
		f.Detail = evidence.Error()
	}
	return f
}

// newJudge refuses to start if compilers are to be confined and the system cannot do it.
func newJudge(ctx context.Context, s *Suite, options Options, confineCompilers bool) (*judge, error) {
	if options.Jobs < 0 || options.Threads < 0 || options.Threads > maxThreads {
		return nil, fmt.Errorf("jobs cannot be negative, and threads must be from 1 to %d", maxThreads)
	}
	j := &judge{jobs: cmp.Or(options.Jobs, runtime.GOMAXPROCS(0))}
	hasKernels := false
	for i, c := range s.cases {
		t := &test{Case: c, index: i}
		t.Headers, t.malformed = compiler.ReadHeaders(c.Source)
		j.tests, hasKernels = append(j.tests, t), hasKernels || t.Render
	}
	missing := sandbox.Probe().Missing()
	if len(missing) > 0 && confineCompilers && !options.Trust {
		return nil, &native.EnvironmentError{Err: fmt.Errorf("this system cannot confine other people's code. It lacks\n  %s\n"+
			"If you trust that code, or the machine is disposable, pass --trust", strings.Join(missing, "\n  "))}
	}
	toolchain, err := native.FindToolchain(ctx)
	if err != nil && hasKernels {
		return nil, err
	}
	j.conditions = run{
		Seed:      cmp.Or(options.Seed, 1+rand.Uint64N(1<<52)), // few enough bits for any reader of JSON
		Baseline:  identity{Name: text.Line(options.BaselineName())},
		Machine:   bench.HostMachine(),
		CFlags:    toolchain.BaselineFlags,
		Threads:   cmp.Or(options.Threads, 1),
		Confined:  len(missing) == 0,
		AllowRead: options.AllowRead,

		BuildSeconds: options.buildTime().Seconds(),
	}
	if options.Baseline != "" {
		if j.baseline, err = submission.Command(options.Baseline); err != nil {
			return nil, fmt.Errorf("the baseline: %w", err)
		}
		j.conditions.Baseline.SHA256 = j.baseline.Hash()
	}
	return j, nil
}

const maxThreads = 256

// goal is the speed-up that the test asks for, or 0. A rubric's target takes the place of a header's threshold.
func (t *test) goal() float64 {
	if !t.Render {
		return 0 // a rubric's pattern may cover tests that have no kernel
	}
	return cmp.Or(t.Target, t.Speed)
}

func (t *test) timed() bool { return t.goal() > 0 }

// score applies the test's terms to a result, new or stored.
func (t *test) score(r Result) Result {
	r.Test, r.Hidden, r.Timed = t.Name, t.Hidden, t.timed()
	if r.Speed != nil {
		r.Speed = new(*r.Speed)
		r.Speed.Goal, r.Speed.Required = t.goal(), t.Target == 0
	}
	return r.scored(t.Weight)
}

// runAll gives the tests to a compiler, several at once, and calls done with each result, one at a time.
func (j *judge) runAll(ctx context.Context, candidate *submission.Compiler, tests []*test, done func(*test, Result) error) error {
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(j.jobs)
	var reporting sync.Mutex
	for _, t := range tests {
		group.Go(func() error {
			result, err := j.run(work, candidate, t)
			if err != nil {
				return err
			}
			if j.last {
				t.key = nil
			}
			reporting.Lock()
			defer reporting.Unlock()
			return done(t, result)
		})
	}
	return group.Wait()
}

// run gives one test to a compiler. The error is never that compiler's doing, or the test's.
func (j *judge) run(ctx context.Context, candidate *submission.Compiler, t *test) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	result := Result{Status: Passed}
	j.machine.RLock()
	started := time.Now()
	right, err := j.check(ctx, candidate, t)
	spent := time.Since(started)
	j.machine.RUnlock()
	if err == nil && t.timed() {
		j.machine.Lock()
		started = time.Now()
		result.Speed, err = j.measure(ctx, t, right.kernel)
		spent += time.Since(started)
		j.machine.Unlock()
	}

	var failure *submission.Failure
	if ctx.Err() != nil { // whatever failed may have failed for that reason
		return Result{}, ctx.Err()
	} else if f, ok := errors.AsType[*fault](err); ok {
		result.Status, failure = Faulty, &f.Failure
	} else if errors.As(err, &failure) {
		result.Status = Failed
	} else if err != nil {
		return Result{}, fmt.Errorf("%s: %w", text.Line(t.Name), err)
	}
	result.Detail, result.Seconds = text.Block(strings.Join(right.notes, "\n")), round(spent.Seconds())
	if t.key.reference != nil {
		result.Note = text.Line(strings.Join(t.key.reference.Notes(), "; "))
	}
	if failure != nil {
		result.Cause, result.Detail = text.Short(failure.Cause), text.Block(failure.Detail)
	}
	return t.score(result), nil
}

// A rightAnswer is what a compiler gave for a test, once it has been checked.
type rightAnswer struct {
	notes  []string // what was checked
	kernel *verify.CKernel
}

// check puts each question that the test's headers ask. A file with no header is a run test.
func (j *judge) check(ctx context.Context, candidate *submission.Compiler, t *test) (right rightAnswer, err error) {
	if t.key == nil {
		key := &answerKey{}
		if err := j.prepare(ctx, t, key); errors.As(err, new(*fault)) {
			key.fault = err
		} else if err != nil {
			return right, err
		}
		t.key = key
	}
	ask := func(wanted bool, question func() (note string, err error)) {
		if wanted && err == nil {
			var note string
			note, err = question()
			right.notes = append(right.notes, note)
		}
	}
	err = t.key.fault
	ask(t.asksToRun(), func() (string, error) { return checkRun(ctx, candidate, t.key) })
	ask(t.Simplify, func() (string, error) { return checkSimplify(ctx, candidate, t, j.conditions.Seed) })
	ask(t.Render, func() (string, error) {
		report, err := j.checkRender(ctx, candidate, t, t.key)
		if err != nil {
			return "", err
		}
		right.kernel = report.Kernel
		return report.String(), nil
	})
	return right, err
}

func (t *test) asksToRun() bool { return t.Expect != "" || !t.Simplify && !t.Render }

// prepare fills in the key from the interpreter, and returns a *fault if a header disagrees with it.
func (j *judge) prepare(ctx context.Context, t *test, key *answerKey) error {
	program, invalid := t.Parse(ctx)
	if invalid != nil && !errors.As(invalid, new(*compiler.InvalidError)) {
		return invalid
	} else if t.malformed != nil {
		return faultf(t.malformed, "its headers cannot be read")
	}
	files, err := t.Handout(program)
	if err != nil {
		return faultf(err, "its data cannot be loaded")
	}
	key.program, key.request = program, submission.Request{Test: t.Name, Files: files, Time: t.Time}

	if t.asksToRun() {
		reason := invalid
		if reason == nil {
			reason = program.CheckAsserts(ctx)
		}
		if key.outcome = outcomeOf(reason); t.Expect != "" && t.Expect != key.outcome.kind {
			return faultf(reason, "its header expects %s, but the interpreter says %s", t.Expect, key.outcome.kind)
		}
	}
	if invalid != nil && (t.Simplify || t.Render) {
		return faultf(invalid, "its header asks to simplify or render a program that is invalid")
	}
	if t.Simplify {
		if _, err := program.Simplify(); err != nil {
			return faultf(err, "its header asks to simplify a program that has no %%out over params")
		}
	}
	if t.Render {
		err = j.prepareKernel(ctx, t, key)
	}
	return err
}
