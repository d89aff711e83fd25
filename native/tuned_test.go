//go:build linux || darwin

package native_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

var (
	shapeCount = flag.Int("shapes", len(families), "how many programs of random sizes to tune")
	shapeSeed  = flag.Int("shape-seed", 0, "the seed of the first of them")
)

// With caches this small, small programs take the schedules of large ones.
const smallCaches = "4096,16384,65536"

func parseFamily(t *testing.T, f family, sizes [3]int) *compiler.Program {
	t.Helper()
	program, err := compiler.Parse(t.Context(), f.name+".uir", []byte(f.at(sizes)))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestEachTechniqueKeepsTheBits(t *testing.T) {
	t.Setenv("UIRJIT_CPU_CACHES", smallCaches)
	for i, f := range families {
		t.Run(f.name, func(t *testing.T) {
			program := parseFamily(t, f, f.sizes)
			for _, width := range []int{16, 32, 64} {
				target, _ := native.Options{Threads: 2, VectorBytes: width}.Target()
				if text, err := program.Explain(target, compiler.Auto); err != nil || !strings.Contains(text, f.technique) {
					t.Errorf("%d-byte vectors: no %q (%v) in\n%s", width, f.technique, err, text)
				}
			}
			agree(t, program, native.Options{Threads: 2, VectorBytes: 16 << (i % 3)})
		})
	}
}

func TestRandomSizesKeepTheBits(t *testing.T) {
	for seed := *shapeSeed; seed < *shapeSeed+*shapeCount; seed++ {
		r, f := rand.New(rand.NewPCG(uint64(seed), 0)), families[seed%len(families)]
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
			agree(t, parseFamily(t, f, sizes), options)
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
