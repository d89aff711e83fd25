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
)

var editions = []Edition{First, Second}

// The differential tests use these too. They are a package apart, since package verify imports this one.
var Editions, Parse = editions, parse

func parse(ctx context.Context, edition Edition, text string) (*compiler.Program, error) {
	options := compiler.ParseOptions{Edition: map[Edition]compiler.Edition{First: compiler.FirstEdition, Second: compiler.SecondEdition}[edition]}
	return options.Parse(ctx, "random.uir", []byte(text))
}

func TestProgramsAreValidAndInterpret(t *testing.T) {
	for seed := range uint64(400) {
		edition := editions[seed%2]
		random := Small(edition, FirstWeek+int(seed/2)%LastWeek, seed)
		if seed%25 == 0 {
			random = Large(edition, seed)
		}
		program, err := parse(t.Context(), edition, random.String())
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, random)
		}
		data, err := program.Initial()
		if err == nil {
			err = program.Interpret(t.Context(), data, compiler.InterpretOptions{})
		}
		if _, undefined := errors.AsType[*compiler.RuntimeError](err); err != nil && !(undefined && edition == First) {
			t.Fatalf("seed %d: %v\n%s", seed, err, random)
		}
	}
}

func TestProgramsKeepToTheirWeek(t *testing.T) {
	for week := FirstWeek; week < LastWeek; week++ {
		used := map[string]bool{}
		for seed := range uint64(400) {
			for _, s := range Small(editions[seed%2], week, seed).statements {
				op := s.words[0]
				used[op], used[s.words[len(s.words)-1]] = true, true
				if week < movementWeek && op == "shrink" && s.dtype != "" {
					t.Fatalf("week %d, seed %d: a shrink of a value: %s", week, seed, s.text())
				}
				if week < vectorWeek && len(s.shape) > 0 && slices.Contains([]string{"add", "mul", "max", "where", "cast"}, op) {
					t.Fatalf("week %d, seed %d: an op on vectors: %s", week, seed, s.text())
				}
			}
		}
		for from, words := range newWords {
			for _, word := range words {
				if used[word] != (from <= week) {
					t.Errorf("week %d: %s is used: %t", week, word, used[word])
				}
			}
		}
		if used["axis=thread"] || used["axis=upcast"] {
			t.Errorf("week %d has loops with an axis", week)
		}
	}
}

// A panic here would end a whole class's grading at its first wrong kernel.
func TestEveryMistakeCanBeMadeInAnyProgram(t *testing.T) {
	for seed := range uint64(100) {
		edition := editions[seed%2]
		text := Small(edition, LastWeek, seed).String()
		program, err := parse(t.Context(), edition, text)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		for _, buffer := range program.Buffers() {
			size := 1
			_, shape := program.Layout(buffer.Slot)
			for _, extent := range shape {
				size *= extent
			}
			if size != buffer.Len {
				t.Fatalf("slot %d has the layout %v\n%s", buffer.Slot, shape, text)
			}
		}
		mistakes := program.Mistakes()
		for _, together := range append(slices.Collect(slices.Chunk(mistakes, 1)), mistakes) {
			data, err := program.Initial()
			if err == nil {
				err = program.InterpretMistaken(t.Context(), data, together, nil)
			}
			if err != nil && !errors.As(err, new(*compiler.RuntimeError)) {
				t.Fatalf("%v: %v\n%s", together, err, text)
			}
		}
	}
}

func TestProgramsUseTheWholeLanguage(t *testing.T) {
	for _, edition := range editions {
		missing := strings.Fields(`add mul max cmplt xor shl div mod recip where cast bitcast detach stack index reshape permute expand
			pad shrink reduce stage param call buffer alloc load store after range end neg sub relu fdiv exp log cmpeq floor matmul
			exp2 log2 sqrt sin gradient axis=thread axis=upcast op=add op=mul op=max pop=2`)
		for seed := range 300 {
			for _, s := range Small(edition, LastWeek, uint64(seed)).statements {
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
	for seed := range 1500 {
		program, literals := Small(Second, LastWeek, uint64(seed)), map[string]string{}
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
