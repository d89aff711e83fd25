//go:build linux || darwin

package native_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

var (
	shapeCount = flag.Int("shapes", len(families), "how many programs to tune: families at random sizes, and random compositions")
	shapeSeed  = flag.Int("shape-seed", 0, "the seed of the first of them")
)

// With caches this small, small programs take the schedules of large ones.
const smallCaches = "4096,16384,65536"

func parseFamily(t *testing.T, f family, sizes [3]int) *compiler.Program {
	t.Helper()
	return parseText(t, f.at(sizes))
}

func parseText(t *testing.T, text string) *compiler.Program {
	t.Helper()
	program, err := compiler.Parse(t.Context(), "test.uir", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// tunedSchedules returns the steps that explain gives for each nest of the tuned C. None may have been refused.
func tunedSchedules(t *testing.T, program *compiler.Program, plan compiler.Plan, target compiler.Target) []string {
	t.Helper()
	text, err := program.Explain(target, plan)
	if err != nil || strings.Contains(text, "illegal") {
		t.Fatalf("%v\n%s", err, text)
	}
	_, text, _ = strings.Cut(text, "of tuned C")
	var schedules []string
	for _, steps := range regexp.MustCompile(`(?m)^ +%.*\n`).Split(text, -1)[1:] {
		schedules = append(schedules, regexp.MustCompile(`\n *`).ReplaceAllString(strings.TrimSpace(steps), "; "))
	}
	return schedules
}

func TestEachTechniqueKeepsTheBits(t *testing.T) {
	t.Setenv("UIRJIT_CPU_CACHES", smallCaches)
	for i, f := range families {
		t.Run(f.name, func(t *testing.T) {
			program := parseFamily(t, f, f.sizes)
			for _, width := range []int{16, 32, 64} {
				target, _ := native.Options{Threads: 2, VectorBytes: width}.Target()
				if all := tunedSchedules(t, program, compiler.Auto, target); !slices.ContainsFunc(all, regexp.MustCompile(f.technique).MatchString) {
					t.Errorf("%d-byte vectors: no schedule matches %s:\n%s", width, f.technique, strings.Join(all, "\n"))
				}
			}
			agree(t, program, native.Options{Threads: 2, VectorBytes: 16 << (i % 3)})
		})
	}
}

// Each block of the batch makes a transposed copy of its operand, and then packs panels from that copy.
func TestPanelsOfABlocksOwnCopyArePackedInTheBlock(t *testing.T) {
	t.Setenv("UIRJIT_CPU_CACHES", "32768,1048576,33554432")
	f := family{name: "batch", dtype: "f32", write: func(p *tensors, m, k, n int) {
		all := []int{k, 8, m, n, 16}
		left := p.spread(p.permute(p.input(8, k, 16, m), 1, 0, 3, 2), all, 3)
		right := p.spread(p.permute(p.input(8, n, k), 2, 0, 1), all, 2, 4)
		p.output(p.apply("neg", p.apply("stage", p.reduce("add", p.apply("mul", left, right), 1))))
	}}
	agree(t, parseFamily(t, f, [3]int{64, 130, 48}), native.Options{Threads: 1, VectorBytes: 16})
}

func TestRandomSizesKeepTheBits(t *testing.T) {
	for seed := *shapeSeed; seed < *shapeSeed+*shapeCount; seed++ {
		r, f := rand.New(rand.NewPCG(uint64(seed), 0)), families[seed/2%len(families)]
		if seed%2 == 1 {
			f = composed(r)
		}
		sizes := f.sizes
		for i, size := range sizes {
			sizes[i] = 1 + int(float64(size)*math.Exp2(r.Float64()*4-2.7))
			if r.IntN(4) == 0 {
				sizes[i] = max(sizes[i]&^15+r.IntN(3)-1, 1)
			}
		}
		options := native.Options{Threads: []int{1, 2, 5}[r.IntN(3)], VectorBytes: 16 << r.IntN(3)}
		if r.IntN(3) == 0 {
			options.Plan, options.Plain = compiler.Plans()[r.IntN(3)], r.IntN(3) == 0
		}
		caches := []string{"1024,1024,1024", smallCaches, smallCaches, ""}[r.IntN(4)]
		if r.IntN(3) == 0 {
			f = f.inPlace()
		}
		t.Run(fmt.Sprint("seed ", seed, ": ", f.name, sizes, options, caches), func(t *testing.T) {
			t.Setenv("UIRJIT_CPU_CACHES", caches)
			program := f.at(sizes)
			defer func() {
				if t.Failed() {
					t.Log(program)
				}
			}()
			agree(t, parseText(t, program), options)
		})
	}
}

// agree compares a kernel with the interpreter on the first few input sets.
func agree(t *testing.T, program *compiler.Program, options native.Options) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	target, err := options.Target()
	check(err)
	tunedSchedules(t, program, options.Plan, target)
	kernel, err := native.Compile(t.Context(), program, options)
	check(err)
	defer kernel.Close()
	buffers, err := native.NewBuffers(program)
	check(err)
	defer buffers.Close()
	left := 4
	for set, err := range verify.InputSets(program, 1) {
		check(err)
		want := set.Clone()
		check(program.Interpret(t.Context(), want, compiler.InterpretOptions{}))
		check(buffers.Set(set.Data))
		check(kernel.Run(buffers))
		if mismatch := verify.Compare(program, buffers.Data(), want); mismatch != nil {
			t.Fatalf("on inputs %q: %v", set.Name, mismatch)
		}
		if left--; left == 0 {
			break
		}
	}
}

func TestALightNestStaysOnTheCoreThatWroteItsOperand(t *testing.T) {
	t.Setenv("UIRJIT_CPU_CACHES", "32768,1048576,33554432")
	for _, stacked := range []bool{false, true} {
		f := family{dtype: "f32", write: func(p *tensors, rows, columns, _ int) {
			var items []tensor
			for len(items) < rows {
				items = append(items, p.input(columns))
			}
			x := p.input(rows, columns)
			if stacked {
				x = p.apply("stack", items...)
				x.shape = []int{rows, columns}
			}
			p.output(p.permute(x, 1, 0))
		}}
		target, _ := native.Options{Threads: 2, VectorBytes: 64}.Target()
		code, err := parseFamily(t, f, [3]int{200, 500}).RenderTuned(compiler.Auto, target)
		if err != nil || code.Parallel == stacked {
			t.Errorf("transposing rows that were stacked (%v): got threads %v, %v", stacked, err == nil && code.Parallel, err)
		}
	}
}
