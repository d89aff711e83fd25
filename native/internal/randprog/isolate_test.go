package randprog

import (
	"bytes"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

var isolatedCount = flag.Int("isolated", 12, "in how many random programs to isolate the interpreter's mistakes")

// mistaken plays a compiler that makes one mistake.
func mistaken(t *testing.T, mistake compiler.Mistake) func(*compiler.Program, [][]compiler.Data) compiler.Trial {
	return func(p *compiler.Program, sets [][]compiler.Data) compiler.Trial {
		ran := false
		for set, want := range sets {
			var got []compiler.Data
			for _, data := range want {
				got = append(got, data.Clone())
			}
			if p.Interpret(t.Context(), want, compiler.InterpretOptions{}) != nil || p.Interpret(t.Context(), got, compiler.InterpretOptions{Mistake: mistake}) != nil {
				continue
			}
			wrong := map[int]int{}
			for i := range got {
				for at, size := got[i].Len()-1, got[i].DType.Size(); at >= 0; at-- {
					bothNaN := got[i].DType == compiler.F32 && got[i].F32()[at] != got[i].F32()[at] && want[i].F32()[at] != want[i].F32()[at]
					if !bothNaN && !bytes.Equal(got[i].Bytes[at*size:][:size], want[i].Bytes[at*size:][:size]) {
						wrong[i] = at
					}
				}
			}
			if ran = true; len(wrong) > 0 {
				return compiler.Trial{Fails: true, Set: set, Wrong: wrong}
			}
		}
		return compiler.Trial{Inconclusive: !ran}
	}
}

func TestMistakesAreIsolated(t *testing.T) {
	var sizes []int
	trials := 0
	for seed := range uint64(*isolatedCount) {
		edition := editions[seed%2]
		program, err := parse(t.Context(), edition, Small(edition, LastWeek, seed).String())
		if err != nil {
			t.Fatal(err)
		}
		mistakes := program.Mistakes()
		for i := int(seed) % 3; i < len(mistakes); i += 3 {
			try := mistaken(t, mistakes[i])
			inputs, _ := program.Initial()
			if again, _ := program.Initial(); !try(program, [][]compiler.Data{again}).Fails {
				continue
			}
			found, err := program.Isolate(t.Context(), inputs, func(p *compiler.Program, sets [][]compiler.Data) compiler.Trial {
				trials++
				return try(p, sets)
			})
			if err != nil || found == nil || found.Culprit == nil {
				t.Fatalf("seed %d, %v: %+v, %v", seed, mistakes[i], found, err)
			}
			_, text := found.Program.Source()
			op := strings.Fields(found.Culprit.Text)[2]
			if !try(found.Program, [][]compiler.Data{found.Inputs}).Fails || slices.Contains([]string{"load", "store", "end", "range", "call"}, op) {
				t.Errorf("seed %d, %v: blamed %s, and left\n%s", seed, mistakes[i], found.Culprit.Text, text)
			}
			if sizes = append(sizes, found.Statements); found.Statements > 15 {
				t.Logf("seed %d, %v: blamed %s, and left\n%s", seed, mistakes[i], found.Culprit.Text, text)
			}
		}
	}
	slices.Sort(sizes)
	t.Logf("%d mistakes in %d trials: median %d statements, most %d", len(sizes), trials, sizes[len(sizes)/2], sizes[len(sizes)-1])
	if long := sizes[len(sizes)*9/10]; long > 15 {
		t.Errorf("a tenth of the programs kept %d statements or more", long)
	}
}
