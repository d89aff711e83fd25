//go:build linux || darwin

package randprog

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
	"golang.org/x/sync/errgroup"
)

var (
	programCount = flag.Int("programs", 12, "how many random programs to run natively")
	firstSeed    = flag.Int("seed", 0, "the seed of the first of them")
	faultFolder  = flag.String("faults", "", "the folder for shrunk failing programs (default: a new temporary one)")
)

// variant is one way to compile a program.
type variant native.Options

const variantFormat = "plan=%d plain=%t threads=%d vector=%d"

func (v variant) String() string {
	return fmt.Sprintf(variantFormat, v.Plan, v.Plain, v.Threads, v.VectorBytes)
}

// variantsFor gives every plan, plain and tuned. Over any nine seeds, each meets every thread count and vector width.
func variantsFor(seed int) []variant {
	var variants []variant
	for i, plan := range compiler.Plans() {
		threads, width := []int{1, 2, 5}[(seed+i)%3], []int{16, 32, 64}[(seed/3+i)%3]
		variants = append(variants, variant{Plan: plan, Threads: threads, VectorBytes: width}, variant{Plan: plan, Threads: threads, Plain: true})
	}
	return variants
}

func TestNativeCodeAgreesWithTheInterpreter(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range *programCount {
		group.Go(func() error {
			seed, generator := *firstSeed+i, Small()
			if seed%4 == 3 {
				generator = Large()
			}
			program := generator.Example(seed)
			if fault := findFault(t.Context(), program.String(), variantsFor(seed)...); fault != nil {
				t.Errorf("seed %d: %s", seed, shrinkAndSave(t.Context(), program, seed, fault))
			}
			return nil
		})
	}
	group.Wait()
}

// TestRegressions runs the programs that once showed a fault. Each opens with a comment on what that was.
func TestRegressions(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	paths, err := filepath.Glob("../../../testdata/regressions/*.uir")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var seed int
		if found := seedComment.FindSubmatch(text); found != nil {
			seed, _ = strconv.Atoi(string(found[1]))
		}
		if fault := findFault(t.Context(), string(text), variantsFor(seed)...); fault != nil {
			t.Errorf("%s, %v: %s", path, fault.variant, fault.message)
		}
	}
}

// seedComment finds the seed in a saved program, which picks the thread counts and vector widths that it failed with.
var seedComment = regexp.MustCompile(`(?m)^# seed (\d+)`)

// Long programs are cut up twice over: chains of fused ops by the planner, and straight-line code into routines.
func TestLongProgramsAgreeWithTheInterpreter(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	// chain leads from %NAME0 to %NAME_end, with a bool that lives all the way.
	chain := func(name string, links int) string {
		text := []byte("@_sign = cmplt @0 @_limit\n")
		for i := range links {
			text = fmt.Appendf(text, "@_square%d = mul @%[1]d @%[1]d\n@%d = xor @_square%[1]d @0\n", i, i+1)
		}
		text = fmt.Appendf(text, "@_chosen = where @_sign @%d @0\n@_end = where @_sign @_chosen @1\n", links)
		return strings.ReplaceAll(string(text), "@", "%"+name)
	}
	text := `
		%m = buffer 16 dtype=i32 slot=0
		%i = range 16 axis=thread
		%cell = shrink %m %i shape=[]
		%x0 = load %cell
		%x_limit = const 0
		` + chain("x", 2100) + `
		%s = store %cell %x_end
		%e = end %s %i
		%m1 = after %m %e
		%n = buffer 4 dtype=i32 slot=1
		%v0 = load %n
		%v_limit = expand 0 shape=[4]
		` + chain("v", 520) + `
		%t = store %n %v_end
		%n1 = after %n %t`
	if fault := findFault(t.Context(), text, variant{Threads: 2}, variant{Plan: compiler.Fused, Plain: true}); fault != nil {
		t.Errorf("%v: %s", fault.variant, fault.message)
	}
}

// shrinkAndSave returns a report that names the file.
func shrinkAndSave(ctx context.Context, program Program, seed int, first *fault) string {
	const patience = 2 * time.Minute
	deadline, last := time.Now().Add(patience), first
	program = program.Shrink(func(candidate Program) bool {
		if !runnable(ctx, candidate) || time.Now().After(deadline) {
			return false
		}
		found := findFault(ctx, candidate.String(), first.variant)
		if found != nil {
			last = found
		}
		return found != nil
	})
	v := last.variant
	text := fmt.Sprintf("# render\n# seed %d, plan %v, plain %t, %d threads, %d-byte vectors\n%s", seed, v.Plan, v.Plain, v.Threads, v.VectorBytes, program)
	folder, err := *faultFolder, error(nil)
	if folder == "" {
		folder, err = os.MkdirTemp("", "uirjit-faults-")
	}
	path := filepath.Join(folder, fmt.Sprintf("seed_%d.uir", seed))
	if err = errors.Join(err, os.MkdirAll(folder, 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		path = fmt.Sprintf("no file (%v)", err)
	}
	return fmt.Sprintf("%s\nsaved to %s:\n%s", last.message, path, text)
}

// runnable reports whether a program is valid, and its outputs need no free param.
func runnable(ctx context.Context, candidate Program) bool {
	program, err := compiler.Parse(ctx, "random.uir", []byte(candidate.String()))
	if err != nil {
		return false
	}
	data, err := program.Initial()
	if err == nil {
		err = program.Interpret(ctx, data, compiler.InterpretOptions{MaxSteps: 1})
	}
	_, invalid := errors.AsType[*compiler.InvalidError](err)
	return !invalid
}

type fault struct {
	variant variant
	message string
}

const workerSetting = "UIRJIT_TEST_VARIANTS"

// findFault checks the variants in a child process, so that a kernel that crashes or hangs can be shrunk like any other.
func findFault(ctx context.Context, text string, variants ...variant) *fault {
	const hang = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, hang)
	defer cancel()
	lines := make([]string, len(variants))
	for i, v := range variants {
		lines[i] = v.String()
	}
	var started, complaint bytes.Buffer
	worker := exec.CommandContext(ctx, os.Args[0])
	worker.Env = append(os.Environ(), workerSetting+"="+strings.Join(lines, "\n"), "GORACE=atexit_sleep_ms=0")
	worker.Stdin, worker.Stdout, worker.Stderr = strings.NewReader(text), &started, &complaint
	err := worker.Run()
	if err == nil {
		return nil
	}
	const longest = 1500
	return &fault{variants[max(started.Len()-1, 0)], fmt.Sprintf("%v: %.*s", err, longest, complaint.String())}
}

func TestMain(m *testing.M) {
	variants := os.Getenv(workerSetting)
	if variants == "" {
		os.Exit(m.Run())
	}
	if err := work(context.Background(), variants); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// trial is an input set, and the interpreter's outputs, or nil if it has a runtime error.
type trial struct {
	verify.InputSet
	want []compiler.Data
}

// work checks the program on standard input. It prints one byte as it starts on each variant.
func work(ctx context.Context, variants string) error {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	program, err := compiler.Parse(ctx, "random.uir", text)
	if err != nil {
		return err
	}
	var trials []trial
	for set, err := range verify.InputSets(program, 1) {
		if err != nil {
			return err
		}
		want := set.Clone()
		err = program.Interpret(ctx, want, compiler.InterpretOptions{})
		if _, undefined := errors.AsType[*compiler.RuntimeError](err); undefined {
			want = nil
		} else if err != nil {
			return err
		}
		trials = append(trials, trial{set, want})
	}
	for line := range strings.SplitSeq(variants, "\n") {
		var v variant
		if _, err := fmt.Sscanf(line, variantFormat, &v.Plan, &v.Plain, &v.Threads, &v.VectorBytes); err != nil {
			return err
		}
		fmt.Print(".")
		if err := checkVariant(ctx, program, v, trials); err != nil {
			return err
		}
	}
	return nil
}

// checkVariant runs even the trials that have a runtime error: their results mean nothing, but they must not crash.
func checkVariant(ctx context.Context, program *compiler.Program, v variant, trials []trial) error {
	kernel, err := native.Compile(ctx, program, native.Options(v))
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
