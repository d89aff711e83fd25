package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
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
	edition    compiler.Edition // 0 if each compiler gets the one that it reads
	embedded   bool             // the suite is the one that exists in both editions
	notify     func(string)
	baseline   examinee // with no compiler for uirjit's own
	last       bool     // no compiler comes after this one, so an answer key can go once it is used
	quick      quickLoop
}

// An answerKey is all that is computed once for a test, whoever takes it.
type answerKey struct {
	request   submission.Request
	respelled suite.Handout     // an embedded test in the second edition
	program   *compiler.Program // nil if it is invalid
	fault     error             // a *fault, if the test cannot be used
	outcome   outcome           // of run
	verdict   compiler.Verdict  // of the outcome command
	refusal   error             // why render must refuse a rejected test; nil if it need not

	reference *verify.Reference // for a render test that is judged by its bits
	baseline  *verify.CKernel   // for a timed test
	timer     *verify.Timer
	speeds    map[string]Speed // of the kernels that have been timed well, by fingerprint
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
	j := &judge{
		edition: s.loaded.Edition, embedded: s.embedded(), jobs: cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)),
		notify: options.Notice,
	}
	missing := sandbox.Probe().Missing()
	if len(missing) > 0 && confineCompilers && !options.Trust {
		return nil, &native.EnvironmentError{Err: fmt.Errorf("this system cannot confine other people's code. It lacks\n  %s\n"+
			"If you trust that code, or the machine is disposable, pass --trust", strings.Join(missing, "\n  "))}
	}
	toolchain, noToolchain := native.FindToolchain(ctx)
	j.conditions = run{
		Seed:      cmp.Or(options.Seed, 1+rand.Uint64N(1<<52)), // few enough bits for any reader of JSON
		Baseline:  identity{Name: text.Line(options.BaselineName())},
		Machine:   bench.HostMachine(),
		CFlags:    toolchain.BaselineFlags,
		Threads:   cmp.Or(options.Threads, 1),
		Confined:  len(missing) == 0,
		AllowRead: options.AllowRead,

		BuildSeconds: options.buildTime().Seconds(),
		AllCPUs:      options.Threads == 0,
		Timing:       timingMethod,
		Started:      now(),
	}
	for i, c := range s.loaded.Cases {
		t, err := j.newTest(ctx, c)
		if err != nil {
			return nil, err
		} else if noToolchain != nil && t.Render && t.skip == nil {
			return nil, noToolchain
		}
		t.index, j.tests = i, append(j.tests, t)
	}
	if len(missing) > 0 && (confineCompilers || slices.ContainsFunc(j.tests, func(t *test) bool { return t.Render })) {
		j.notice("not checked: confinement: this system lacks %s", strings.Join(missing, "; and "))
	}
	for _, note := range []string{s.loaded.Note, s.loaded.Overlooked} {
		if note != "" {
			j.notice("%s", note)
		}
	}
	if options.Baseline != "" {
		baseline, err := submission.Command(options.Baseline)
		if err == nil {
			j.baseline, err = j.admit(ctx, "the baseline", baseline)
		}
		if err != nil {
			return nil, fmt.Errorf("the baseline: %w", err)
		}
		j.conditions.Baseline.SHA256 = j.baseline.Hash()
	}
	return j, nil
}

const maxThreads = 256

func (j *judge) notice(format string, args ...any) {
	if j.notify != nil {
		j.notify(text.Line(fmt.Sprintf(format, args...)))
	}
}

// A finding is a result, with the C that it is about.
type finding struct {
	Result
	test   *test
	c      []byte
	kernel *verify.CKernel // nil unless it is right and has yet to be timed
}

// complete gives a right kernel its speed, or else its failure while it was timed.
func (f *finding) complete(speed *Speed, failure *submission.Failure) {
	if f.Speed, f.kernel = speed, nil; failure != nil {
		f.fail(Failed, failure)
	}
	f.Result = f.test.score(f.Result)
}

func (f *finding) fail(status Status, failure *submission.Failure) {
	f.Status, f.Cause, f.Detail, f.NeverStarted = status, text.Short(failure.Cause), text.Block(failure.Detail), failure.NeverStarted
}

// checkAll gives the tests to a compiler, several at once, and calls done with each finding, one at a time.
func (j *judge) checkAll(ctx context.Context, candidate examinee, tests []*test, done func(*finding) error) error {
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(j.jobs)
	var reporting sync.Mutex
	for _, t := range tests {
		group.Go(func() error {
			f, err := j.run(work, candidate, t)
			if err != nil {
				return err
			}
			if j.last && t.key != nil {
				if t.key.reference = nil; !t.timed() {
					t.key, t.program = nil, nil
				}
			}
			reporting.Lock()
			defer reporting.Unlock()
			return done(f)
		})
	}
	return group.Wait()
}

// run gives one test to a compiler, and checks the answer. The error is never that compiler's doing, or the test's.
func (j *judge) run(ctx context.Context, candidate examinee, t *test) (*finding, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f := &finding{Result: Result{Status: Passed}, test: t}
	if t.skip != nil {
		f.fail(Skipped, t.skip)
		f.Result = t.score(f.Result)
		return f, nil
	}
	started := time.Now()
	given, err := j.check(ctx, candidate, t)
	f.Detail, f.Seconds = text.Block(strings.Join(given.notes, "\n")), round(time.Since(started).Seconds())
	if errors.As(err, new(*submission.Failure)) || err == nil {
		var keeping error
		f.Diagnosis, keeping = j.quick.keep(ctx, candidate, t, given.attempt, err == nil)
		err = cmp.Or(keeping, err)
	}
	if ctx.Err() != nil { // whatever failed may have failed for that reason
		return nil, ctx.Err()
	} else if fault, ok := errors.AsType[*fault](err); ok {
		f.fail(Faulty, &fault.Failure)
	} else if failure, ok := errors.AsType[*submission.Failure](err); ok {
		f.fail(Failed, failure)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", text.Line(t.Name), err)
	} else if t.timed() && !j.quick.noTiming {
		f.kernel = given.attempt.Report.Kernel
	}
	if given.attempt != nil {
		f.c = given.attempt.C
	}
	if t.key.reference != nil {
		f.Note = text.Line(strings.Join(t.key.reference.Notes(), "; "))
	}
	if f.Result = t.score(f.Result); f.Timed && j.quick.noTiming {
		f.Score, f.MaxScore = 0, 0
	}
	return f, nil
}

// An answer is what a compiler gave for a test, as far as it has been checked.
type answer struct {
	notes   []string // what was checked
	attempt *Attempt // nil unless it was asked to render
}

// check puts each question that the test asks, until one is answered wrongly.
func (j *judge) check(ctx context.Context, candidate examinee, t *test) (given answer, err error) {
	if err := j.prepareOnce(ctx, t); err != nil {
		return given, err
	}
	ask := func(wanted bool, question func() (note string, err error)) {
		if wanted && err == nil {
			var note string
			note, err = question()
			given.notes = append(given.notes, note)
		}
	}
	err = t.key.fault
	ask(t.asksToRun(), func() (string, error) { return checkRun(ctx, candidate, t.key) })
	ask(t.asksOutcome(), func() (string, error) { return checkOutcome(ctx, candidate, t.key) })
	ask(t.key.refusal != nil, func() (string, error) { return checkRefusal(ctx, candidate, t.key) })
	ask(t.Simplify, func() (string, error) { return checkSimplify(ctx, candidate, t, j.conditions.Seed) })
	ask(t.Render, func() (_ string, err error) {
		if given.attempt, err = j.checkRender(ctx, candidate, t, t.key); err != nil {
			return "", err
		}
		return given.attempt.String(), nil
	})
	return given, err
}

// prepareOnce gives the test its key, which holds any fault of the test.
func (j *judge) prepareOnce(ctx context.Context, t *test) error {
	if t.key != nil {
		return nil
	}
	key := &answerKey{}
	if err := j.prepare(ctx, t, key); errors.As(err, new(*fault)) {
		key.fault = err
	} else if err != nil {
		return err
	}
	t.key = key
	return nil
}

// prepare fills in the key from the interpreter, and returns a *fault if a header or the name disagrees with it.
func (j *judge) prepare(ctx context.Context, t *test, key *answerKey) error {
	program, invalid := t.program, t.invalid
	if t.malformed != nil {
		return faultf(t.malformed, "its headers cannot be read")
	} else if t.Misaimed {
		return faultf(nil, `the rubric gives it a target, but it has no "# render" header, and so no kernel to time`)
	}
	files, err := t.Handout(program)
	if err != nil {
		return faultf(err, "its data cannot be loaded")
	}
	key.program, key.request = program, submission.Request{Test: t.Name, Files: files, Time: t.Time, Week: t.Week}
	if j.embedded {
		if key.respelled, err = t.RespelledHandout(ctx); err != nil {
			return err
		}
	}

	if t.asksOutcome() {
		return prepareOutcome(ctx, t, key)
	}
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
