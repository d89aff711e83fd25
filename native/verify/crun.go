package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/cscan"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

// RunC builds somebody's kernel as [C] does, and calls it once on each set of buffers, which it changes in place. It
// compares nothing, and of the rules it applies only those without which a kernel cannot be called. If the kernel does
// not compile, cannot be called or faults, the error is a [*Finding].
func RunC(ctx context.Context, program *compiler.Program, source []byte, options COptions, sets ...[]compiler.Data) error {
	for _, set := range sets {
		fits := func(data compiler.Data, b compiler.Buffer) bool { return data.DType == b.DType && data.Len() == b.Len }
		if !slices.EqualFunc(set, program.Buffers(), fits) {
			return fmt.Errorf("verify: the buffers are not those of %s", program.Name())
		}
	}
	return withKernel(ctx, program, source, options, func(c *cCheck) error {
		config := worker.Config{
			Object: c.ordinary, Buffers: program.Buffers(), Threads: max(1, c.Threads), InProcess: c.InProcess,
			Budget: c.Headers.Time * time.Duration(len(sets)),
		}
		order := worker.Forward
		if c.Threads > 1 {
			order = worker.Threaded
		}
		return worker.With(ctx, c.runtime, config, func(w *worker.Worker) error {
			for _, set := range sets {
				inputs.Copy(w.Frame(0), inputs.Set{Data: set})
				if _, err := w.Call(ctx, 1, order, c.Headers.Time); err != nil {
					return err
				}
				inputs.Copy(set, inputs.Set{Data: w.Frame(0)})
			}
			return nil
		})
	})
}

// withKernel gives use the ordinary build of a kernel that can be called, and makes a Finding of what is the kernel's fault.
func withKernel(ctx context.Context, program *compiler.Program, source []byte, options COptions, use func(*cCheck) error) error {
	if err := cmp.Or(worker.Supported(), checkRunnable(ctx, program)); err != nil {
		return err
	}
	options.Name, options.Timed = cmp.Or(options.Name, sourceFile), true
	options.Headers.Time = cmp.Or(options.Headers.Time, defaultHeaders().Time)
	c := &cCheck{COptions: options, program: program, report: new(CReport)}
	err := c.buildAndUse(ctx, source, use)
	if refused, ok := errors.AsType[*refusal](err); ok {
		err = &Finding{Verdict: CompileFailed, File: c.Name, Message: refused.text, Hint: compileHint(refused.text, c.Flags)}
	} else if fault, ok := errors.AsType[*worker.Fault](err); ok {
		finding := faultFinding(fault, c.Headers.Time)
		finding.File, err = c.Name, &finding
	}
	return cmp.Or(ctx.Err(), err)
}

func (c *cCheck) buildAndUse(ctx context.Context, source []byte, use func(*cCheck) error) error {
	cc, err := toolchain.Find()
	if err != nil {
		return err
	}
	if c.runtime, err = worker.NewRuntime(ctx, cc); err != nil {
		return err
	}
	if source, err = compiler.DecodeText(source); err != nil {
		return &refusal{"the file is not text: " + err.Error()}
	}
	if c.builder, err = newBuilder(cc, source, c.COptions); err != nil {
		return err
	}
	defer c.builder.close()
	preprocessed, _, err := c.builder.compile(ctx, c.Headers.Time, sourceFile, preprocessedFile, "-E")
	if err == nil {
		c.ordinary.ELF, c.warnings, err = c.builder.ordinary(ctx, c.Headers.Time)
	}
	if err != nil {
		return c.builder.blame(ctx, err)
	}
	runnable, err := c.checkRules(ctx, cscan.Kernel{Name: sourceFile, Source: source, Preprocessed: preprocessed, Object: c.ordinary.ELF})
	if err != nil {
		return err
	} else if !runnable {
		findings := make([]error, len(c.report.Findings))
		for i := range findings {
			findings[i] = &c.report.Findings[i]
		}
		return errors.Join(findings...)
	}
	return use(c)
}
