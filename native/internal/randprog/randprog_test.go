package randprog

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"pgregory.net/rapid"
)

func TestProgramsAreValidAndInterpret(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		text := rapid.OneOf(Small(), Small(), Large()).Draw(rt, "program").String()
		program, err := compiler.Parse(t.Context(), "random.uir", []byte(text))
		if err != nil {
			rt.Fatalf("%v\n%s", err, text)
		}
		data, err := program.Initial()
		if err == nil {
			err = program.Interpret(t.Context(), data, compiler.InterpretOptions{})
		}
		if _, undefined := errors.AsType[*compiler.RuntimeError](err); err != nil && !undefined {
			rt.Fatalf("%v\n%s", err, text)
		}
	})
}

func TestProgramsUseTheWholeLanguage(t *testing.T) {
	missing := strings.Fields(`add mul max cmplt xor shl div mod recip where cast bitcast detach stack index reshape permute expand
		pad shrink reduce stage param call buffer alloc load store after range end neg sub relu fdiv exp log cmpeq floor matmul
		exp2 log2 sqrt sin gradient axis=thread axis=upcast op=add op=mul op=max pop=2`)
	for seed := range 300 {
		for _, s := range Small().Example(seed) {
			missing = slices.DeleteFunc(missing, func(word string) bool { return slices.Contains(s.words, word) })
		}
	}
	if len(missing) > 0 {
		t.Errorf("no program used %v", missing)
	}
}

func TestShrinkLeavesLittleButTheFault(t *testing.T) {
	hasMatmul := func(p Program) bool {
		_, err := compiler.Parse(t.Context(), "shrunk.uir", []byte(p.String()))
		return err == nil && slices.ContainsFunc(p, func(s statement) bool { return s.words[0] == "matmul" })
	}
	for seed, tried := 0, 0; tried < 5; seed++ {
		if p := Small().Example(seed); len(p) > 60 && hasMatmul(p.pruned()) {
			tried++
			if shrunk := p.Shrink(hasMatmul); len(shrunk) > 30 || !hasMatmul(shrunk) {
				t.Errorf("seed %d: %d statements shrank to:\n%s", seed, len(p), shrunk)
			}
		}
	}
}
