package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/internal/jit"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/timing"
)

// CKernel is a built kernel that a [Timer] can time. It is bytes in memory, with nothing to close.
type CKernel struct {
	name    string
	program *compiler.Program
	runtime *worker.Runtime
	object  worker.Object

	history timing.History
}

// Fingerprint is the same for kernels with the same machine code and data, whatever their comments and local names.
func (k *CKernel) Fingerprint() string {
	whole := fmt.Sprintf("%x", sha256.Sum256(k.object.ELF))
	object, err := elf.NewFile(bytes.NewReader(k.object.ELF))
	if err != nil {
		return whole
	}
	sum := sha256.New()
	for _, section := range object.Sections {
		if section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOTE { // a note has the hash of the debugging data
			continue
		}
		fmt.Fprintf(sum, "%q %d %d\n", section.Name, section.Addr, section.Size)
		if _, err := io.Copy(sum, section.Open()); err != nil && section.Type != elf.SHT_NOBITS {
			return whole
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// BuildPlan builds uirjit's own C for the program, to be timed by the same route as other people's. The baseline is
// the plain fused plan. The Timer needs at least options.Threads.
func BuildPlan(ctx context.Context, program *compiler.Program, options native.Options) (*CKernel, error) {
	return buildPlan(ctx, program, options, nil)
}

// BuildReachable builds what uirjit itself can do under a submission's conditions: one thread, and the baseline's flags.
// Any of the kernels may be the quickest.
func BuildReachable(ctx context.Context, program *compiler.Program) ([]*CKernel, error) {
	plain, err := BuildPlan(ctx, program, native.Options{Plain: true})
	if err != nil {
		return nil, err
	}
	// A submission gets -fno-strict-aliasing from a may_alias attribute.
	flags := append(toolchain.BaselineFlags(), "-std=gnu11", "-fno-strict-aliasing", "-fPIC", "-w")
	tuned, err := buildPlan(ctx, program, native.Options{Threads: 1, VectorBytes: 16, DefaultSchedules: true}, flags)
	if err != nil {
		return nil, err
	}
	return []*CKernel{plain, tuned}, nil
}

// buildPlan compiles with the flags, unless they are nil.
func buildPlan(ctx context.Context, program *compiler.Program, options native.Options, flags []string) (*CKernel, error) {
	if err := worker.Supported(); err != nil {
		return nil, err
	}
	var target *compiler.Target
	if !options.Plain {
		host, err := options.Target()
		if err != nil {
			return nil, err
		}
		target = &host
	}
	return jit.Build(ctx, program, options.Plan, target, func(unit jit.Unit) (kernel *CKernel, err error) {
		kernel = &CKernel{name: options.Plan.String(), program: program}
		kernel.object = worker.Object{Tuned: !options.Plain, ArenaBytes: unit.Code.ArenaBytes}
		if unit.LinkFlags = linkFlags(); flags != nil {
			unit.Flags = flags
		}
		if kernel.object.ELF, err = worker.Build(ctx, unit.Recipe); err != nil {
			return nil, err
		}
		if kernel.runtime, err = worker.NewRuntime(ctx, unit.Compiler); err != nil {
			return nil, err
		}
		return kernel, nil
	})
}
