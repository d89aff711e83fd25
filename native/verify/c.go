package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/cscan"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/sandbox"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/oracle"
)

// COptions adjusts [C]. The zero value makes every check, confined, under the course's default limits.
type COptions struct {
	Name string // what findings call the source; by default "kernel.c"

	// Headers gives the size and time limits. A speed test has no size limit and may use for. A test with
	// render checks runs on its declared data only, and is judged by them.
	Headers compiler.Headers

	Timed   bool     // lifts the size limit and allows for, as a speed header does
	NoRules bool     // lifts the size limit, allows every kind of loop and malloc, and ignores what kernel cannot reach
	Flags   []string // for the C compiler, after the baseline's
	Threads int      // above 1, thread loops also run on this many real threads
	Hide    []string // paths that the source cannot include, though they lie beneath a system folder

	NoOptimizePragmas, NoTargetAttributes bool // further rules, as in [cscan.Rules]

	Reference *Reference // made for the same program; if nil, one is made from Seed
	Seed      uint64

	// InProcess is for trusted C. Nothing is confined, there are no guard pages, a crash is fatal, and a call that
	// never returns cannot be stopped.
	InProcess bool
}

func defaultHeaders() compiler.Headers {
	headers, _ := compiler.ReadHeaders(nil)
	return headers
}

// C checks a kernel that somebody else rendered for the program: that it compiles, keeps the course's rules, is free
// of memory faults and undefined behaviour, and gives the interpreter's bits. The source may have a BOM or CRLF, or be
// UTF-16. Whatever the kernel does is in the report; the error is for what kept the check from running.
//
// C needs Linux, or macOS, where nothing is confined and the report says so. Its workers are the current binary,
// started again and entered from an init function, so it works from any program or test with nothing to set up.
func C(ctx context.Context, program *compiler.Program, source []byte, options COptions) (*CReport, error) {
	if err := worker.Supported(); err != nil {
		return nil, err
	}
	if options.Reference != nil && options.Reference.program != program {
		return nil, errors.New("verify: the Reference was made for another program")
	}
	options.Name = cmp.Or(options.Name, sourceFile)
	options.Headers.Time = cmp.Or(options.Headers.Time, defaultHeaders().Time)
	options.Headers.MaxBytes = cmp.Or(options.Headers.MaxBytes, defaultHeaders().MaxBytes)
	check := &cCheck{COptions: options, program: program, report: new(CReport)}
	err := check.run(ctx, source)
	if refused, ok := errors.AsType[*refusal](err); ok {
		check.add(Finding{Verdict: CompileFailed, Message: refused.text, Hint: compileHint(refused.text, options.Flags)})
		err = nil
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if report := check.report; !report.OK() && len(report.Run) > 0 && !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Verdict != BrokenRule }) {
		report.Notes = append(report.Notes, "its results were right on every input set: only the rules fail it")
	}
	if check.report.OK() {
		check.report.Kernel = &CKernel{name: options.Name, program: program, runtime: check.runtime, object: check.ordinary}
	}
	return check.report, nil
}

// cCheck is the state of one call of C.
type cCheck struct {
	COptions
	program *compiler.Program
	report  *CReport

	builder      *builder
	runtime      *worker.Runtime
	ordinary     worker.Object
	warnings     string
	instrumented func() (instrumented, error)
	unpatterned  func() (instrumented, error) // built only if a diagnosis asks
}

func (c *cCheck) add(finding Finding) {
	finding.File = cmp.Or(finding.File, c.Name)
	c.report.Findings = append(c.report.Findings, finding)
}

func (c *cCheck) skip(format string, args ...any) {
	c.report.Unchecked = append(c.report.Unchecked, fmt.Sprintf(format, args...))
}

// ownBudget is the time for work that the test's limit does not bind.
func (c *cCheck) ownBudget() time.Duration { return max(c.Headers.Time, defaultHeaders().Time) }

func (c *cCheck) byThreshold() bool { return len(c.Headers.Checks) > 0 }

// background starts a job and returns a function that waits for its result.
func background[T any](jobs *sync.WaitGroup, job func() (T, error)) func() (T, error) {
	result := sync.OnceValues(job)
	jobs.Go(func() { result() })
	return result
}

// checkRunnable refuses a program that has no kernel at all, which is then not to be blamed on the C.
func checkRunnable(ctx context.Context, program *compiler.Program) error {
	data, err := program.Initial()
	if err != nil {
		return err
	}
	err = program.Interpret(ctx, data, compiler.InterpretOptions{MaxSteps: 1})
	if _, invalid := errors.AsType[*compiler.InvalidError](err); invalid {
		return err
	}
	return nil
}

func (c *cCheck) run(ctx context.Context, source []byte) error {
	if err := checkRunnable(ctx, c.program); err != nil {
		return err
	}
	cc, err := toolchain.Find()
	if err != nil {
		return err
	}
	if source, err = compiler.DecodeText(source); err != nil {
		return &refusal{"the file is not text: " + err.Error()}
	}
	if c.builder, err = newBuilder(cc, source, c.COptions); err != nil {
		return err
	}
	defer c.builder.close()
	var jobs sync.WaitGroup
	defer jobs.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	trusted := background(&jobs, func() (*worker.Runtime, error) { return worker.NewRuntime(ctx, cc) })
	preprocessed, _, err := c.builder.compile(ctx, c.Headers.Time, sourceFile, preprocessedFile, "-E")
	if err == nil {
		c.instrumented = background(&jobs, func() (instrumented, error) { return c.builder.instrumented(ctx, c.ownBudget(), true) })
		c.unpatterned = sync.OnceValues(func() (instrumented, error) { return c.builder.instrumented(ctx, c.ownBudget(), false) })
		c.ordinary.ELF, c.warnings, err = c.builder.ordinary(ctx, c.Headers.Time)
	}
	// A compiler that cannot build our own C either is not the kernel's fault.
	var runtimeErr error
	if c.runtime, runtimeErr = trusted(); runtimeErr != nil || err != nil {
		return cmp.Or(runtimeErr, c.builder.blame(ctx, err))
	}
	reference := background(&jobs, func() (*Reference, error) { return c.reference(ctx) })
	runnable, err := c.checkRules(ctx, cscan.Kernel{Name: sourceFile, Source: source, Preprocessed: preprocessed, Object: c.ordinary.ELF})
	if err != nil || !runnable {
		return err
	}
	if c.Reference, err = reference(); err != nil {
		return err
	}
	if missing := sandbox.Probe().Missing(); len(missing) > 0 && !c.InProcess {
		c.skip("confinement: this system lacks %s", strings.Join(missing, "; and "))
	}
	c.report.Unchecked = append(c.report.Unchecked, c.Reference.unchecked...)
	c.report.Notes, c.report.Skipped = c.Reference.Notes(), c.Reference.skipped
	if threadsByPragma.Match(preprocessed) {
		c.report.Notes = append(c.report.Notes, "OpenMP is not supported, so its loops run on one thread: use uir_parallel_for")
	}
	return c.checkBehaviour(ctx)
}

func (c *cCheck) reference(ctx context.Context) (*Reference, error) {
	switch {
	case c.byThreshold():
		judge, err := oracle.New(ctx, c.program, 0)
		if err != nil {
			return nil, err
		}
		set, err := DeclaredInputs(c.program)
		return &Reference{program: c.program, cases: []*testCase{{Set: inputs.Set(set), Declared: true}}, long: judge.Long()}, err
	case c.Reference != nil:
		return c.Reference, nil
	}
	return NewReference(ctx, c.program, ReferenceOptions{Seed: c.Seed})
}

// checkRules reports whether the kernel should be run. One that breaks a rule usually still is, so that its author
// learns everything at once.
func (c *cCheck) checkRules(ctx context.Context, kernel cscan.Kernel) (runnable bool, err error) {
	rules := cscan.Rules{Buffers: c.program.Buffers(), Lenient: c.NoRules, MayExit: !c.InProcess}
	rules.NoOptimizePragmas, rules.NoTargetAttributes = c.NoOptimizePragmas, c.NoTargetAttributes
	if !c.Timed && c.Headers.Speed == 0 {
		rules.MaxBytes, rules.Loopless = c.Headers.MaxBytes, !c.program.LoopsAllowed()
	}
	scan, err := cscan.Check(ctx, kernel, rules)
	if err != nil {
		return false, err
	}
	if len(scan.Unchecked) > 0 {
		var names []string
		for _, rule := range scan.Unchecked {
			names = append(names, rule.String())
		}
		c.skip("the rules on %s went unchecked: %s", strings.Join(names, " and "), strings.ReplaceAll(scan.Reason, sourceFile+":", c.Name+":"))
	}
	fatal := []cscan.Rule{cscan.Signature, cscan.OpenMP, cscan.Attributes} // it cannot be called or loaded, or would run as it is loaded
	if c.InProcess {
		fatal = append(fatal, cscan.Calls, cscan.Recursion, cscan.Assembly, cscan.ControlFlow)
	}
	runnable = true
	for _, v := range scan.Violations {
		c.add(c.brokenRule(v))
		runnable = runnable && !slices.Contains(fatal, v.Rule)
	}
	for _, v := range scan.Lifted {
		c.report.LiftedRules = append(c.report.LiftedRules, c.brokenRule(v))
	}
	return runnable, nil
}

func (c *cCheck) brokenRule(v cscan.Violation) Finding {
	if v.File == sourceFile {
		v.File = c.Name
	}
	return Finding{Verdict: BrokenRule, File: v.File, Line: v.Line, Message: v.Message}
}
