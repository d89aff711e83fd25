package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/profile"
)

// ProfileReport is what [Profile] measured: a kernel's Loops, the Reads of its inputs, its time beside the baseline's
// and the reachable, and the Changes most likely to pay. It prints as text, and marshals as `uirjit profile` does to JSON.
type ProfileReport = profile.Report

// Profile checks a kernel as [C] does, and then measures where its time goes on one thread, confined. The course's rules
// are lifted, and the notes name those that grading would enforce. If the kernel fails the check, or later while it is
// timed, there is no profile and the first report says why.
func Profile(ctx context.Context, program *compiler.Program, source []byte, options COptions) (*CReport, *ProfileReport, error) {
	if !jail.Confines { // the sampler and the tracer are written for it
		return nil, nil, toolchain.Errorf("profiling a C kernel needs Linux; verify and bench --c work on macOS too")
	}
	options.Name = cmp.Or(options.Name, sourceFile)
	options.NoRules, options.Timed, options.InProcess, options.Threads = true, true, false, 1
	checked, err := C(ctx, program, source, options)
	if err != nil || !checked.OK() {
		return checked, nil, err
	}
	p := &profiler{COptions: options, kernel: checked.Kernel}
	p.report = &ProfileReport{
		File: printable(options.Name), Flags: strings.Join(append(toolchain.BaselineFlags(), options.Flags...), " "), Target: options.Headers.Speed,
	}
	for _, lifted := range checked.LiftedRules {
		p.note("grading would refuse it, at line %d: %s", lifted.Line, lifted.Message)
	}
	for _, note := range checked.Notes {
		p.note("%s", note)
	}
	if err = p.time(ctx); err == nil {
		err = p.measure(ctx, source)
	}
	if finding, ok := errors.AsType[*Finding](err); ok {
		checked.Findings, checked.Kernel = append(checked.Findings, *finding), nil
		return checked, nil, nil
	} else if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, nil, err
	}
	return checked, p.report, nil
}

// profiler is the state of one call of Profile.
type profiler struct {
	COptions
	kernel  *CKernel
	builder *builder
	report  *ProfileReport
}

func (p *profiler) note(format string, args ...any) {
	p.report.Notes = append(p.report.Notes, printable(fmt.Sprintf(format, args...)))
}

// limit is generous, since the kernel has met the test's own already.
func (p *profiler) limit() time.Duration { return time.Minute + 2*p.Headers.Time }

// time samples the kernel, the baseline and uirjit's own plans by turns. A disturbance only adds time, so the least counts.
func (p *profiler) time(ctx context.Context) error {
	const leastRounds, mostRounds = 2, 9
	const ifIdle, ifBusy = 2 * time.Second, 15 * time.Second // a busy machine needs the rounds most
	program := p.kernel.program
	baseline, err := BuildPlan(ctx, program, native.Options{Plan: compiler.Fused, Plain: true})
	if err != nil {
		return err
	}
	reachable, err := BuildReachable(ctx, program)
	if err != nil {
		return err
	}
	kernels := append([]*CKernel{p.kernel, baseline}, reachable...)
	timer := NewTimer(program, TimerOptions{Seed: p.Seed, Time: p.limit()})
	least, start := slices.Repeat([]float64{math.Inf(1)}, len(kernels)), time.Now()
	var spent time.Duration
	for round := 0; round < leastRounds || round < mostRounds && spent < ifIdle && time.Since(start) < ifBusy; round++ {
		for i, kernel := range kernels {
			sample, err := timer.Sample(ctx, kernel)
			if err != nil && i > 0 && errors.As(err, new(*Finding)) {
				return toolchain.Errorf("uirjit's own C failed while it was timed: %v", err)
			} else if err != nil {
				return err
			}
			least[i] = min(least[i], math.Round(sample.Nanoseconds*10)/10)
			spent += time.Duration(least[i])
		}
	}
	p.report.Nanoseconds, p.report.BaselineNanoseconds, p.report.ReachableNanoseconds = least[0], least[1], slices.Min(least[1:])
	return nil
}

// measure leaves a note in place of a measurement that this kernel or this C compiler does not allow.
func (p *profiler) measure(ctx context.Context, text []byte) error {
	cc, err := toolchain.Find()
	if err != nil {
		return err
	}
	text, _ = compiler.DecodeText(text) // the check has decoded it once
	if p.builder, err = newBuilder(cc, text, p.COptions); err != nil {
		return err
	}
	defer p.builder.close()
	preprocessed, _, err := p.builder.compile(ctx, p.limit(), sourceFile, preprocessedFile, "-E")
	if err != nil {
		return err
	}
	macros, _, err := p.builder.compile(ctx, p.limit(), sourceFile, "macros", "-E", "-dM")
	if err != nil {
		return err
	}
	source, dialect := profile.Read(string(text), string(preprocessed)), profile.DialectOf(strings.Contains(string(macros), "#define __clang__ "))
	gathered, err := profile.New(p.kernel.program, source)
	if err != nil {
		return err
	}
	buffers := p.kernel.program.Buffers()
	for _, part := range []struct {
		what string
		take func() error
	}{
		{"the time in each loop", func() error {
			object, results, err := p.probe(ctx, source.Lined(), profile.Sampler(buffers))
			if err != nil {
				return err
			}
			return gathered.AddSamples(object, results)
		}},
		{"what the C compiler vectorized", func() error {
			remarks, err := p.remarks(ctx, source.Lined(), dialect.Remarks)
			freer, _ := p.remarks(ctx, source.Lined(), dialect.Freer) // it only sharpens a reason
			gathered.AddRemarks(remarks, freer)
			return err
		}},
		{"reads and strides", func() error {
			_, results, err := p.probe(ctx, source.Traced(), source.Tracer(buffers), dialect.Trace...)
			if err != nil {
				return err
			}
			return gathered.AddTrace(results)
		}},
	} {
		err := part.take()
		if fault, ok := errors.AsType[*worker.Fault](err); ok {
			err = errors.New(faultFinding(fault, p.limit()).Message)
		}
		if errors.As(err, new(*native.EnvironmentError)) {
			return err
		} else if err != nil {
			p.note("not measured: %s: %v", part.what, err)
		}
	}
	gathered.Fill(p.report)
	for i, loop := range p.report.Loops {
		p.report.Loops[i].Source, p.report.Loops[i].Remark = printable(loop.Source), printable(loop.Remark)
	}
	for i, change := range p.report.Changes {
		p.report.Changes[i].Text = printable(change.Text)
	}
	return nil
}

const rewrittenFile = "rewritten.i"

func (p *profiler) remarks(ctx context.Context, kernel string, flags []string) (string, error) {
	if flags == nil {
		return "", nil
	} else if err := p.builder.write(rewrittenFile, []byte(kernel)); err != nil {
		return "", err
	}
	_, messages, err := p.builder.link(ctx, p.limit(), rewrittenFile, "remarks.so", flags...)
	return messages, err
}

// probe links a form of the kernel with a probe, and calls that once on random inputs.
func (p *profiler) probe(ctx context.Context, kernel string, probe profile.Probe, flags ...string) (object, results []byte, err error) {
	if err := p.builder.cc.Build(ctx, probe.Source, []string{"-std=gnu11", "-O2", "-fPIC", "-c"}, filepath.Join(p.builder.dir, "probe.o")); err != nil {
		return nil, nil, err
	}
	if err := p.builder.write(rewrittenFile, []byte(kernel)); err != nil {
		return nil, nil, err
	}
	if object, _, err = p.builder.link(ctx, p.limit(), rewrittenFile, "probed.so", append(flags, "probe.o")...); err != nil {
		return nil, nil, err
	}
	set, err := RandomInputs(p.kernel.program, Signed, p.Seed)
	if err != nil {
		return nil, nil, err
	}
	buffers := append(p.kernel.program.Buffers(), compiler.Buffer{DType: compiler.Bool, Len: probe.ResultBytes, Written: true})
	// The second CPU is for the thread that takes samples.
	config := worker.Config{Object: worker.Object{ELF: object, Tuned: true}, Buffers: buffers, Threads: 2, Frames: 1, Budget: p.limit()}
	err = worker.With(ctx, p.kernel.runtime, config, func(w *worker.Worker) error {
		frame := w.Frame(0)
		inputs.Copy(frame[:len(set.Data)], inputs.Set(set))
		_, err := w.Call(ctx, 1, worker.Forward, p.limit())
		results = slices.Clone(frame[len(set.Data)].Bytes)
		return err
	})
	return object, results, err
}
