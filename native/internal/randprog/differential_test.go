//go:build linux || darwin

package randprog_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	. "github.com/uirjit/uirjit/native/internal/randprog"
	"golang.org/x/sync/errgroup"
)

var (
	programCount = flag.Int("programs", 12, "how many random programs of each edition to run natively")
	firstSeed    = flag.Int("seed", 0, "the seed of the first of them")
	buildCount   = flag.Int("builds", 2, "how many of each one's six variants to build and run")
	faultFolder  = flag.String("faults", "", "the folder for shrunk failing programs (default: a new temporary one)")
)

var editions, parse = Editions, Parse

func programFor(edition Edition, seed int) Program {
	if seed%4 == 3 {
		return Large(edition, uint64(seed))
	}
	return Small(edition, LastWeek, uint64(seed))
}

// cacheSizes holds this machine's, and two so small that small programs take the schedules of large ones.
var cacheSizes = []string{"", "4096,16384,65536", "1024,4096,16384"}

// variantsFor gives every plan, tuned and plain. Over any 27 seeds, each meets every thread count, vector width and set
// of caches.
func variantsFor(seed int) []variant {
	var variants []variant
	for i, plan := range compiler.Plans() {
		threads, width := []int{1, 2, 5}[(seed+i)%3], []int{16, 32, 64}[(seed/3+i)%3]
		variants = append(variants,
			variant{Options: native.Options{Plan: plan, Threads: threads, VectorBytes: width}, Caches: cacheSizes[(seed/9+i)%3]},
			variant{Options: native.Options{Plan: plan, Threads: threads, Plain: true}})
	}
	return variants
}

// buildSome draws the variants that are built and run, at least one of them tuned. The others are only rendered, since
// the C compiler's optimizer takes nine tenths of the time, and a new program finds more than another variant does.
func buildSome(variants []variant, seed int) []variant {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	random.Shuffle(len(variants), reflect.Swapper(variants))
	tuned := slices.IndexFunc(variants, func(v variant) bool { return !v.Plain })
	variants[0], variants[tuned] = variants[tuned], variants[0]
	for i := range variants {
		variants[i].RenderOnly = i >= *buildCount
	}
	return variants
}

func TestNativeCodeAgreesWithTheInterpreter(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	var (
		group        errgroup.Group
		counting     sync.Mutex
		done, faults = map[Edition]int{}, map[Edition]int{}
		start        = time.Now()
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := *firstSeed; seed < *firstSeed+*programCount; seed++ {
		for _, edition := range editions {
			group.Go(func() error {
				program := programFor(edition, seed)
				fault := findFault(t.Context(), job{edition, program.String(), seed, buildSome(variantsFor(seed), seed)})
				if fault != nil {
					t.Errorf("edition %d, seed %d: %s", edition, seed, shrinkAndSave(t.Context(), program, seed, fault))
				}
				counting.Lock()
				defer counting.Unlock()
				if fault != nil {
					faults[edition]++
				}
				if done[edition]++; done[edition]%100 == 0 || done[edition] == *programCount {
					t.Logf("edition %d: %d of %d programs, %d with a fault, after %v",
						edition, done[edition], *programCount, faults[edition], time.Since(start).Round(time.Second))
				}
				return nil
			})
		}
	}
	group.Wait()
}

// Faults hide in the code that only some sizes and shapes of program get, so the random ones must get it too.
func TestProgramsReachTheRarerCode(t *testing.T) {
	for _, edition := range editions {
		missing := map[string]func(tuned, plain string) bool{
			"a sliding window": func(_, plain string) bool { return strings.Contains(plain, "no-predictive-commoning") },
			"threads":          func(tuned, _ string) bool { return strings.Contains(tuned, "host.pool(") },
			"prefetches in a thread loop that streams": func(tuned, _ string) bool {
				return strings.Contains(tuned, "__builtin_prefetch") && strings.Contains(tuned, "uir_stream_x") && strings.Contains(tuned, "host.pool(")
			},
		}
		for seed := 0; seed < 400 && len(missing) > 0; seed++ {
			program, err := parse(t.Context(), edition, programFor(edition, seed).String())
			if err != nil {
				t.Fatal(err)
			}
			source := map[bool]string{}
			for _, v := range variantsFor(seed) {
				t.Setenv(cachesSetting, v.Caches)
				code, err := render(program, v.Options)
				if err != nil {
					t.Fatal(err)
				}
				source[v.Plain] = code.Source
				maps.DeleteFunc(missing, func(_ string, has func(tuned, plain string) bool) bool { return has(source[false], source[true]) })
			}
		}
		for what := range missing {
			t.Errorf("no program of edition %d had %s", edition, what)
		}
	}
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
		origin := originComment.FindSubmatch(text)
		if origin == nil {
			t.Fatalf("%s has no line that matches %v", path, originComment)
		}
		edition, _ := strconv.Atoi(string(origin[1]))
		seed, _ := strconv.Atoi(string(origin[2]))
		if fault := findFault(t.Context(), job{Edition(edition), string(text), seed, variantsFor(seed)}); fault != nil {
			t.Errorf("%s, %v: %s", path, fault.variant, fault.message)
		}
	}
}

// originComment finds a saved program's edition, and any seed, which picks the variants and inputs that it failed with.
var originComment = regexp.MustCompile(`(?m)^# edition ([12])(?:, seed (\d+))?`)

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
	variants := []variant{{Options: native.Options{Threads: 2}}, {Options: native.Options{Plan: compiler.Fused, Plain: true}}}
	if fault := findFault(t.Context(), job{First, text, 0, variants}); fault != nil {
		t.Errorf("%v: %s", fault.variant, fault.message)
	}
}

// shrinkAndSave returns a report that names the file.
func shrinkAndSave(ctx context.Context, program Program, seed int, first *fault) string {
	const patience = 2 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	last, text := first, program.String()
	if parsed, err := parse(ctx, program.Edition, text); err == nil {
		inputs, _ := parsed.Initial()
		isolation, _ := parsed.Isolate(ctx, inputs, func(edited *compiler.Program, _ [][]compiler.Data) compiler.Trial {
			_, source := edited.Source()
			found := findFault(ctx, job{program.Edition, source, seed, []variant{first.variant}})
			if found != nil && ctx.Err() == nil {
				last = found
			}
			return compiler.Trial{Fails: found != nil && ctx.Err() == nil}
		})
		if isolation != nil {
			_, text = isolation.Program.Source()
		}
	}
	text = fmt.Sprintf("# render\n# edition %d, seed %d, %v\n%s", program.Edition, seed, last.variant, text)
	folder, err := *faultFolder, error(nil)
	if folder == "" {
		folder, err = os.MkdirTemp("", "uirjit-faults-")
	}
	path := filepath.Join(folder, fmt.Sprintf("edition_%d_seed_%d.uir", program.Edition, seed))
	if err = errors.Join(err, os.MkdirAll(folder, 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		path = fmt.Sprintf("no file (%v)", err)
	}
	return fmt.Sprintf("%s\nsaved to %s:\n%s", last.message, path, text)
}
