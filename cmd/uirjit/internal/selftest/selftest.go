// Package selftest tries on small programs what the doctor command vouches for.
package selftest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

var (
	//go:embed threads.uir
	threadsSource []byte
	//go:embed transpose.uir
	transposeSource []byte
)

// threadsKernel is C for threads.uir, given the operator before its last term and the number of elements.
const threadsKernel = `#include <stdint.h>
void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx);
static void body(int32_t i, void *ctx) { float *x = ctx; x[i] = x[i] * x[i] %c x[i]; }
void kernel(float *x) { uir_parallel_for(%d, body, x); }
`

// Plans checks every plan of a program beside the interpreter.
func Plans(ctx context.Context) error {
	program, err := compiler.Parse(ctx, "self-test.uir", threadsSource)
	if err != nil {
		return err
	}
	report, err := verify.Plans(ctx, program, verify.Options{})
	if err == nil && !report.Verified() {
		err = fmt.Errorf("the C compiler's code gives wrong results:\n%v", report)
	}
	return err
}

// Shuffles checks a tuned kernel that shuffles this CPU's vectors, beside the interpreter.
func Shuffles(ctx context.Context) error {
	program, err := compiler.Parse(ctx, "self-test.uir", transposeSource)
	if err != nil {
		return err
	}
	kernel, err := native.Compile(ctx, program, native.Options{DefaultSchedules: true})
	if err != nil {
		return err
	}
	defer kernel.Close()
	set, err := verify.RandomInputs(program, verify.Signed, 1)
	if err != nil {
		return err
	}
	want, _, err := verify.Expected(ctx, program, set)
	if err != nil {
		return err
	}
	buffers, err := native.NewBuffers(program)
	if err != nil {
		return err
	}
	defer buffers.Close()
	if err := errors.Join(buffers.Set(set.Data), kernel.Run(buffers)); err != nil {
		return err
	}
	if mismatch := verify.Compare(program, buffers.Data(), want); mismatch != nil {
		return fmt.Errorf("the C compiler's code gives wrong results: %v", mismatch)
	}
	return nil
}

// Verdicts has a right kernel and wrong ones judged as anybody's C is, and the right one timed.
func Verdicts(ctx context.Context) error {
	program, err := compiler.Parse(ctx, "self-test.uir", threadsSource)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for verdict, source := range map[verify.Verdict]string{
		verify.Verified:    fmt.Sprintf(threadsKernel, '+', 64),
		verify.WrongResult: fmt.Sprintf(threadsKernel, '-', 64),
		verify.OutOfBounds: fmt.Sprintf(threadsKernel, '+', 65),
	} {
		group.Go(func() error { return expect(ctx, program, source, verdict) })
	}
	return group.Wait()
}

func expect(ctx context.Context, program *compiler.Program, source string, verdict verify.Verdict) error {
	const threads = 2
	report, err := verify.C(ctx, program, []byte(source), verify.COptions{Name: "self-test.c", Threads: threads})
	switch {
	case err != nil:
		return err
	case report.Verdict() != verdict:
		return fmt.Errorf("a kernel whose verdict should be %q got:\n%v", verdict, report)
	case report.OK():
		_, err = verify.NewTimer(program, verify.TimerOptions{Threads: threads}).Sample(ctx, report.Kernel)
	}
	return err
}
