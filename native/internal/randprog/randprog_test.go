package randprog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"pgregory.net/rapid"
)

var editions = []Edition{First, Second}

func parse(ctx context.Context, edition Edition, text string) (*compiler.Program, error) {
	options := compiler.ParseOptions{Edition: map[Edition]compiler.Edition{First: compiler.FirstEdition, Second: compiler.SecondEdition}[edition]}
	return options.Parse(ctx, "random.uir", []byte(text))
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

// A panic here would end a whole class's grading at its first wrong kernel.
func TestEveryMistakeCanBeMadeInAnyProgram(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		edition := rapid.SampledFrom(editions).Draw(rt, "edition")
		text := Small(edition).Draw(rt, "program").String()
		program, err := parse(t.Context(), edition, text)
		if err != nil {
			rt.Fatalf("%v\n%s", err, text)
		}
		for _, buffer := range program.Buffers() {
			size := 1
			_, shape := program.Layout(buffer.Slot)
			for _, extent := range shape {
				size *= extent
			}
			if size != buffer.Len {
				rt.Fatalf("slot %d has the layout %v\n%s", buffer.Slot, shape, text)
			}
		}
		mistakes := program.Mistakes()
		for _, together := range append(slices.Collect(slices.Chunk(mistakes, 1)), mistakes) {
			data, err := program.Initial()
			if err == nil {
				err = program.InterpretMistaken(t.Context(), data, together, nil)
			}
			if err != nil && !errors.As(err, new(*compiler.RuntimeError)) {
				rt.Fatalf("%v: %v\n%s", together, err, text)
			}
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

func TestProgramsUseWhatIsNewInTheSecondEdition(t *testing.T) {
	var all strings.Builder
	for seed := range 300 {
		program, literals := Small(Second).Example(seed), map[string]string{}
		all.WriteString(program.String())
		for _, s := range program.statements {
			switch op, last := s.words[0], s.words[len(s.words)-1]; op {
			case "expand":
				literals[s.name] = s.words[1]
			case "div", "mod", "shl":
				fmt.Fprintf(&all, "# %s by %s\n", op, cmp.Or(literals[last], last))
			}
		}
	}
	for what, pattern := range map[string]string{
		"hex":                      ` 0x[0-9a-f]+`,
		"a second name":            `(?m)^%v\d+ = %v\d+$`,
		"a named literal":          `(?m)^%v\d+ = \d+$`,
		"nested brackets":          `\[\[%v`,
		"a param with limits":      `param \[\] \[-?\d+ \d+\]`,
		"two statements on a line": `\t%v\d+ =`,
		"one over several":         `# %x = \[\n`,
		"a divisor of 0":           `div by 0\n`,
		"a divisor of -1":          `mod by -1\n`,
		"a divisor of INT_MIN":     `div by -2147483648\n`,
		"a shift by 32 or more":    `shl by 3[23]\n`,
	} {
		if !regexp.MustCompile(pattern).MatchString(all.String()) {
			t.Errorf("no program had %s", what)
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
