//go:build linux || darwin

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

const path = "train.uir"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func source(t testing.TB) string {
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// trainFor returns the example with another number of steps.
func trainFor(t testing.TB, steps int) *compiler.Program {
	model, _, _ := strings.Cut(source(t), "%loss0 =")
	text := []byte(model)
	for i := range steps {
		text = fmt.Appendf(text, "%%w%d = call %%step %%w%d %%xs %%ys\n", i+1, i)
	}
	text = fmt.Appendf(text, "%%keep = store %%weights %%w%d\n%%trained = after %%weights %%keep\n", steps)
	program, err := compiler.Parse(t.Context(), path, text)
	check(t, err)
	return program
}

// Loading the program checks each file against the hash in these statements.
func TestTheDataComesFromTheSeed(t *testing.T) {
	for slot, file := range generate(defaultSeed) {
		if statement := file.statement(slot); !strings.Contains(source(t), statement) {
			t.Errorf("%s lacks %s", path, statement)
		}
	}
}

func TestTheLossFallsAndNativeCodeAgrees(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	program, err := compiler.Load(t.Context(), path)
	check(t, err)
	initial, err := program.Initial()
	check(t, err)
	want := verify.InputSet{Data: initial}.Clone()
	check(t, program.Interpret(t.Context(), want, compiler.InterpretOptions{}))
	losses := want[3].F32()
	if slices.Reverse(losses); !slices.IsSorted(losses) || !(3*losses[0] < losses[len(losses)-1]) {
		t.Errorf("the losses, last first, are %v", losses)
	}
	slices.Reverse(losses)

	buffers, err := native.NewBuffers(program)
	check(t, err)
	defer buffers.Close()
	for _, options := range []native.Options{{}, {Plan: compiler.Fused, Plain: true}} {
		kernel, err := native.Compile(t.Context(), program, options)
		check(t, err)
		defer kernel.Close()
		check(t, buffers.Set(initial))
		check(t, kernel.Run(buffers))
		if mismatch := verify.Compare(program, buffers.Data(), want); mismatch != nil {
			t.Errorf("%+v: %v", options, mismatch)
		}
	}
}

func TestTheCodeGrowsLinearly(t *testing.T) {
	short, long := trainFor(t, 8), trainFor(t, 32)
	for _, plan := range compiler.Plans() {
		size := func(program *compiler.Program) int {
			plain, err := program.Render(plan)
			check(t, err)
			tuned, err := program.RenderTuned(plan, compiler.Target{})
			check(t, err)
			return len(plain.Source) + len(tuned.Source)
		}
		if before, after := size(short), size(long); after > 4*before {
			t.Errorf("%v: four times the steps take %d bytes of C for %d", plan, after, before)
		}
	}
}

// BenchmarkCompile times checking, rendering and the C compiler together.
func BenchmarkCompile(b *testing.B) {
	for _, steps := range []int{40, 400} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				b.Setenv("UIRJIT_CACHE", b.TempDir())
				kernel, err := native.Compile(b.Context(), trainFor(b, steps), native.Options{})
				check(b, err)
				check(b, kernel.Close())
			}
		})
	}
}
