package randprog

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"pgregory.net/rapid"
)

var editions = []Edition{First}

func parse(ctx context.Context, edition Edition, text string) (*compiler.Program, error) {
	return compiler.Parse(ctx, "random.uir", []byte(text))
}

func TestProgramsAreValidAndInterpret(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		edition := rapid.SampledFrom(editions).Draw(rt, "edition")
		text := rapid.OneOf(Small(edition), Small(edition), Large(edition)).Draw(rt, "program").String()
		program, err := parse(t.Context(), edition, text)
		if err != nil {
			rt.Fatalf("%v\n%s", err, text)
		}
		data, err := program.Initial()
		if err == nil {
			err = program.Interpret(t.Context(), data, compiler.InterpretOptions{})
		}
		if _, undefined := errors.AsType[*compiler.RuntimeError](err); err != nil && !(undefined && edition == First) {
			rt.Fatalf("%v\n%s", err, text)
		}
	})
}

func TestProgramsUseTheWholeLanguage(t *testing.T) {
	for _, edition := range editions {
		missing := strings.Fields(`add mul max cmplt xor shl div mod recip where cast bitcast detach stack index reshape permute expand
			pad shrink reduce stage param call buffer alloc load store after range end neg sub relu fdiv exp log cmpeq floor matmul
			exp2 log2 sqrt sin gradient axis=thread axis=upcast op=add op=mul op=max pop=2`)
		for seed := range 300 {
			for _, s := range Small(edition).Example(seed).statements {
				missing = slices.DeleteFunc(missing, func(word string) bool { return slices.Contains(s.words, word) })
			}
		}
		if len(missing) > 0 {
			t.Errorf("no program of edition %d used %v", edition, missing)
		}
	}
}

func TestShrinkLeavesLittleButTheFault(t *testing.T) {
	hasMatmul := func(p Program) bool {
		_, err := parse(t.Context(), p.Edition, p.String())
		return err == nil && slices.ContainsFunc(p.statements, func(s statement) bool { return s.words[0] == "matmul" })
	}
	for seed, tried := 0, 0; tried < 6; seed++ {
		p := Small(editions[tried%len(editions)]).Example(seed)
		if len(p.statements) > 60 && hasMatmul(Program{p.Edition, p.statements.pruned()}) {
			tried++
			if shrunk := p.Shrink(hasMatmul); len(shrunk.statements) > 30 || !hasMatmul(shrunk) {
				t.Errorf("seed %d: %d statements shrank to:\n%s", seed, len(p.statements), shrunk)
			}
		}
	}
}
