//go:build linux || darwin

package randprog_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	. "github.com/uirjit/uirjit/native/internal/randprog"
	"github.com/uirjit/uirjit/native/verify"
)

const (
	workerSetting = "UIRJIT_TEST_WORKER"
	cachesSetting = "UIRJIT_CPU_CACHES"
)

// variant is one way to compile a program.
type variant struct {
	native.Options
	Caches     string // for cachesSetting
	RenderOnly bool   // the postconditions of the passes are all that is checked
}

func (v variant) String() string {
	return fmt.Sprintf("plan %v, plain %t, %d threads, %d-byte vectors, caches %s", v.Plan, v.Plain, v.Threads, v.VectorBytes, cmp.Or(v.Caches, "of the host"))
}

// job is a program for a worker to check.
type job struct {
	Edition  Edition
	Text     string
	Seed     int // which picks the input sets, where there are too many
	Variants []variant
}

type fault struct {
	variant variant
	message string
}

// findFault checks the variants in a child process, so that a kernel that crashes or hangs can be shrunk like any other.
func findFault(ctx context.Context, j job) *fault {
	const hang = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, hang)
	defer cancel()
	input, err := json.Marshal(j)
	var started, complaint bytes.Buffer
	if err == nil {
		worker := exec.CommandContext(ctx, os.Args[0])
		worker.Env = append(os.Environ(), workerSetting+"=1", "UIRJIT_CHECK_PASSES=1", "GORACE=atexit_sleep_ms=0", "GOGC=800", "GOMEMLIMIT=1GiB")
		worker.Stdin, worker.Stdout, worker.Stderr = bytes.NewReader(input), &started, &complaint
		err = worker.Run()
	}
	if err == nil {
		return nil
	}
	const longest = 1500
	return &fault{j.Variants[max(started.Len()-1, 0)], fmt.Sprintf("%v: %.*s", err, longest, complaint.String())}
}

func TestMain(m *testing.M) {
	if os.Getenv(workerSetting) == "" {
		os.Exit(m.Run())
	}
	if err := work(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// work does the job on standard input. It prints one byte as it starts on each variant.
func work(ctx context.Context) error {
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return err
	}
	program, err := parse(ctx, j.Edition, j.Text)
	if err != nil {
		return err
	}
	trials, err := trialsFor(ctx, program, j)
	if err != nil {
		return err
	}
	for _, v := range j.Variants {
		fmt.Print(".")
		if err := checkVariant(ctx, program, v, trials); err != nil {
			return err
		}
	}
	return nil
}

// trial is an input set, and the interpreter's outputs, or nil if it has a runtime error.
type trial struct {
	verify.InputSet
	want []compiler.Data
}

// trialsFor interprets the program on its input sets. Where the buffers are large, one set already pairs up most values,
// so it takes the first random set and a share of the others that goes round with the seed.
func trialsFor(ctx context.Context, program *compiler.Program, j job) ([]trial, error) {
	const elementsForAllSets, leastShare = 10_000, 6
	elements := 0
	for _, buffer := range program.Buffers() {
		elements += buffer.Len
	}
	share, number := min(1+elements/elementsForAllSets, leastShare), 0
	var trials []trial
	for set, err := range verify.InputSets(program, 1) {
		if err != nil {
			return nil, err
		}
		if number++; number > 2 && (number+j.Seed/4)%share != 0 {
			continue
		}
		want := set.Clone()
		err = program.Interpret(ctx, want, compiler.InterpretOptions{})
		if _, undefined := errors.AsType[*compiler.RuntimeError](err); undefined && j.Edition == First {
			want = nil
		} else if err != nil {
			return nil, err
		}
		trials = append(trials, trial{set, want})
	}
	return trials, nil
}

func render(program *compiler.Program, options native.Options) (*compiler.Code, error) {
	if options.Plain {
		return program.Render(options.Plan)
	}
	target, err := options.Target()
	if err != nil {
		return nil, err
	}
	return program.RenderTuned(options.Plan, target)
}

// checkVariant runs even the trials that have a runtime error: their results mean nothing, but they must not crash.
func checkVariant(ctx context.Context, program *compiler.Program, v variant, trials []trial) error {
	if err := os.Setenv(cachesSetting, v.Caches); err != nil {
		return err
	}
	if v.RenderOnly {
		_, err := render(program, v.Options)
		return err
	}
	kernel, err := native.Compile(ctx, program, v.Options)
	if err != nil {
		return err
	}
	defer kernel.Close()
	buffers, err := native.NewBuffers(program)
	if err != nil {
		return err
	}
	defer buffers.Close()
	for _, trial := range trials {
		if err := buffers.Set(trial.Data); err != nil {
			return err
		}
		switch err := kernel.Run(buffers); {
		case trial.want == nil:
		case err != nil:
			return fmt.Errorf("on inputs %q: %w", trial.Name, err)
		default:
			if mismatch := verify.Compare(program, buffers.Data(), trial.want); mismatch != nil {
				return fmt.Errorf("on inputs %q: %v", trial.Name, mismatch)
			}
		}
	}
	return nil
}
