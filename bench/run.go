package bench

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

// Run verifies and then times each variant of each workload, one workload at a
// time. A variant that is wrong is no error: its result says so, and has no times.
//
// With an error, or if ctx is cancelled, the report still holds the workloads
// that were finished; it is nil if none could be started. Other work in the
// process, another Run included, is safe but disturbs the times.
func Run(ctx context.Context, workloads []Workload, options Options) (*Report, error) {
	start := time.Now()
	options, err := options.resolve(len(workloads))
	if err != nil {
		return nil, err
	}
	jobs, err := loadJobs(ctx, workloads, options)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Version:         ReportVersion,
		Machine:         HostMachine(),
		Date:            start.UTC().Truncate(time.Second),
		BaselineVersion: compiler.BaselineVersion,
		Threads:         options.Threads,
		VectorBytes:     native.HostTarget(options.Threads).VectorBytes,
		Seed:            options.Seed,
		Inputs:          options.Inputs.String(),
		Confined:        options.confined(),
		Plain:           options.Plain,
		Results:         []Result{},
	}
	if options.Roofline {
		if report.Roofline, err = measureRoofline(ctx, options.Threads); err != nil {
			return nil, err
		}
	}
	for i, job := range jobs {
		if options.Progress != nil {
			options.Progress(i, len(jobs), job.name)
		}
		job.deadline = time.Now().Add((options.Budget - time.Since(start)) / time.Duration(len(jobs)-i))
		job.reserve = options.Budget / time.Duration(2*len(jobs))
		measure := job.measureInProcess
		if report.Confined {
			measure = job.measureConfined
		}
		results, err := measure(ctx)
		if err != nil {
			return report, err
		}
		setSpeedups(results)
		report.Results = append(report.Results, results...)
	}
	return report, nil
}

// A job is the timing of one program.
type job struct {
	Options
	name, source string
	program      *compiler.Program
	deadline     time.Time
	reserve      time.Duration // for sampling, even if slow programs or slow verification have used up the time
}

// loadJobs checks every program first, so that a slip in the last does not wait a minute to be told.
func loadJobs(ctx context.Context, workloads []Workload, options Options) ([]job, error) {
	jobs := make([]job, len(workloads))
	uses := make(map[string]int)
	unused := maps.Clone(options.Sizes)
	for i, workload := range workloads {
		name, err := workload.fill(options.Sizes, unused)
		if err != nil {
			return nil, err
		}
		program, err := compiler.ParseOptions{Edition: options.Edition}.Parse(ctx, workload.Path, workload.Source)
		if err != nil {
			return nil, err
		}
		source, err := compiler.DecodeText(workload.Source)
		if err != nil {
			return nil, err
		}
		// Results are told apart by name, and files in two folders may share one.
		if uses[name]++; uses[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, uses[name])
		}
		jobs[i] = job{Options: options, name: name, source: string(source), program: program}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no program has a size %s", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return jobs, nil
}

// fill fills in a template, takes its sizes out of unused, and returns the name for its results.
func (w *Workload) fill(sizes, unused compiler.Sizes) (name string, err error) {
	template, err := compiler.ParseTemplate(w.Path, w.Source)
	if err != nil {
		return "", err
	}
	for _, name := range template.Names() {
		delete(unused, name)
	}
	sizes, usual := template.Known(sizes), w.atDefaults()
	if w.Source, err = template.Fill(sizes); !bytes.Equal(w.Source, usual) {
		return w.Name() + "@" + sizes.String(), err
	}
	return w.Name(), err
}

// newResult starts the result of one of our kernels or, if kernel is nil, of code that we did
// not plan. Every variant is credited with the same work.
func (j job) newResult(variant Variant, kernel *native.Kernel) (Result, error) {
	flops, bytesMoved, err := j.program.Work()
	result := Result{Program: j.name, Variant: variant, ProgramSource: j.source, FLOPs: flops, BytesMoved: bytesMoved}
	if kernel != nil {
		code := kernel.Code()
		result.TempBytes, result.CSource, result.Compile = code.TempBytes, code.Source, Measure(kernel.CompileTime())
		if code.Searched {
			result.Note = string(variant) + " uses winners of uirjit tune"
		}
	}
	return result, err
}

// joinNotes makes one note of those that are not empty.
func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// A contender is a variant that is right so far, and ready to be timed.
type contender struct {
	*sampler
	result *Result
}

// A lineup is the contenders of one program. Variants with the same C and flags are one contender, since any
// difference between their times would be noise, and would pass for a finding.
type lineup struct {
	contenders []contender
	first      map[string]*Result // by flags and C
	twins      map[*Result]*Result
}

// enter has a variant timed by the sampler that start returns, unless an identical one has been entered.
func (l *lineup) enter(result *Result, flags []string, start func() (*sampler, error)) error {
	if l.first == nil {
		l.first, l.twins = map[string]*Result{}, map[*Result]*Result{}
	}
	key := fmt.Sprintf("%q\n%s", flags, result.CSource)
	if first := l.first[key]; first != nil {
		l.twins[result] = first
		return nil
	}
	s, err := start()
	l.first[key], l.contenders = result, append(l.contenders, contender{s, result})
	return err
}

// race times the contenders side by side until the job's deadline, and fills in their results.
func (j job) race(ctx context.Context, l lineup) error {
	contenders := l.contenders
	samplers := make([]*sampler, len(contenders))
	for i, c := range contenders {
		samplers[i] = c.sampler
	}
	allot(samplers, max(time.Until(j.deadline), j.reserve), j.Samples)
	if err := interleave(ctx, samplers); err != nil {
		return err
	}
	for _, c := range contenders {
		if c.result.Verified {
			c.result.setTimes(c.samples(), c.calls)
		}
	}
	for twin, first := range l.twins {
		if twin.IdenticalTo, twin.Verified, twin.Problem = first.Variant, first.Verified, first.Problem; twin.Verified {
			twin.setTimes(first.Times, first.CallsPerSample)
		}
	}
	return nil
}
