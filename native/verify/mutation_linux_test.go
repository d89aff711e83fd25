package verify

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

var (
	mutate       = flag.Bool("mutate", false, "measure the input sets on mutants of our own plain C")
	mutationSeed = flag.Uint64("mutation-seed", 1, "the seed of those sets")
)

// A mutant is a source with one change.
type mutant struct {
	source string
	helper string // the function that is changed, unless it is the kernel
	label  string // the changed line, with «old→new» at the change and no numbers on its names
}

var (
	// Renderings put spaces around operators, except in an index.
	mutableToken  = regexp.MustCompile(`-?INFINITY|NAN|-?\b\d+\.\d*(e[-+]?\d+)?f|-?\b\d+e[-+]?\d+f|\b0x[0-9a-f]+\b|\b\d+\b| (<<|>>|<=|>=|==|!=|&&|\|\||\*=|[-+*/<>&|]) |!\(|\b[A-Za-z_]\w*`)
	operatorSwaps = map[string][]string{
		"<": {"<=", ">"}, ">": {">=", "<"}, "<=": {"<", ">"}, ">=": {">", "<"}, "==": {"!="}, "!=": {"=="}, "&&": {"||"}, "||": {"&&"},
		"+": {"-", "*"}, "-": {"+"}, "*": {"+", "/"}, "/": {"*"}, "*=": {"/="}, "<<": {">>"}, ">>": {"<<"}, "&": {"|"}, "|": {"&"},
	}
	nameNumber = regexp.MustCompile(`([a-z]\w*?)_\d+\b`)
	ownName    = regexp.MustCompile(`\b(uir_\w+|kernel)\b`)
)

func literal(x float32) string {
	return Value{DType: compiler.F32, Bits: math.Float32bits(x)}.Literal() + "f"
}

// replacements lists the wrong things to write for a token, given the text on each side of it.
func replacements(before, token, after string) (others []string) {
	if swaps := operatorSwaps[strings.TrimSpace(token)]; swaps != nil {
		for _, swap := range swaps {
			others = append(others, " "+swap+" ")
		}
		return others
	}
	if number, err := strconv.ParseInt(token, 0, 64); err == nil {
		others = []string{fmt.Sprint(number - 1), fmt.Sprint(number + 1)}
		const vector = 16
		if isBound := strings.HasPrefix(after, "; ") && strings.HasSuffix(before, "< "); isBound && number > vector {
			others = append(others, fmt.Sprint((number-1)/vector*vector)) // a dropped tail
		} else if isLength := strings.HasPrefix(after, "];") && !strings.Contains(before, "="); isLength {
			others = others[:1] // a longer array is no fault
		}
		return others
	}
	if number, err := strconv.ParseFloat(strings.TrimSuffix(token, "f"), 32); err == nil && strings.HasSuffix(token, "f") {
		for _, other := range []float32{float32(number + 1), float32(number - 1), float32(number * 2), float32(-number), 0} {
			if text := literal(other); text != literal(float32(number)) && !slices.Contains(others, text) {
				others = append(others, text)
			}
		}
		return others
	}
	return map[string][]string{
		"-INFINITY": {"0.0f", "-1.0f", "-1000.0f", "-3.4028235e38f", "INFINITY"}, "INFINITY": {"1000.0f", "3.4028235e38f"}, "NAN": {"0.0f"}, "!(": {"("},
	}[token]
}

func mutantsOf(source string) (mutants []mutant) {
	start, helper := 0, ""
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "static") || strings.HasPrefix(line, "void") {
			helper = strings.TrimPrefix(ownName.FindString(line), "kernel")
		}
		for _, at := range mutableToken.FindAllStringIndex(line, -1) {
			before, token, after := line[:at[0]], line[at[0]:at[1]], line[at[1]:]
			for _, other := range replacements(before, token, after) {
				label := before + "«" + strings.TrimSpace(token) + "→" + strings.TrimSpace(other) + "»" + after
				mutants = append(mutants, mutant{
					source[:start+at[0]] + " " + other + source[start+at[1]:], helper, nameNumber.ReplaceAllString(strings.TrimSpace(label), "$1"),
				})
			}
		}
		start += len(line)
	}
	return mutants
}

// screen returns the mutants that give the right bits on every set, and counts the others by the set that showed them.
// All share one unoptimized object, and a last buffer says which to call.
func screen(t *testing.T, reference *Reference, mutants []mutant, killers map[string]int) (survivors []mutant) {
	buffers := reference.program.Buffers()
	var source, cases, parameters strings.Builder
	for i := range buffers {
		fmt.Fprintf(&parameters, ", void *b%d", i)
	}
	arguments := strings.ReplaceAll(parameters.String()[2:], "void *", "")
	for i, m := range mutants {
		source.WriteString(ownName.ReplaceAllString(m.source, fmt.Sprintf("${1}_%d", i)))
		fmt.Fprintf(&cases, "case %d: kernel_%[1]d(%s); break;\n", i, arguments)
	}
	fmt.Fprintf(&source, "void kernel(%s, int *which) { switch (*which) {\n%s} }\n", parameters.String()[2:], &cases)
	cc, err := toolchain.Find()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "mutants.so")
	err = cc.Build(t.Context(), source.String(), slices.Concat(toolchain.BaselineFlags(), toolchain.ObjectFlags(), []string{"-O0", "-w"}), path)
	object, readErr := os.ReadFile(path)
	runtime, runtimeErr := worker.NewRuntime(t.Context(), cc)
	if err := errors.Join(err, readErr, runtimeErr); err != nil {
		t.Fatal(err)
	}
	config := worker.Config{Object: worker.Object{ELF: object}, Buffers: append(buffers, compiler.Buffer{DType: compiler.I32, Len: 1}), Budget: time.Hour}
	for next := 0; next < len(mutants); {
		err := worker.With(t.Context(), runtime, config, func(w *worker.Worker) error {
			for ; next < len(mutants); next++ {
				killer := ""
				for i, c := range reference.cases {
					w.Place([]worker.Placement{worker.AtStart, worker.AtEnd}[i%2])
					frame := w.Frame(0)
					got := frame[:len(buffers)]
					inputs.Copy(got, c.Set)
					frame[len(buffers)].I32()[0] = int32(next)
					if _, err := w.Call(t.Context(), 1, worker.Forward, time.Minute); err != nil {
						return err
					}
					if Compare(reference.program, got, c.Want) != nil {
						killer = c.Name
						break
					}
				}
				if killer == "" {
					survivors = append(survivors, mutants[next])
				} else {
					killers[strings.TrimRight(killer, " #0123456789")]++
				}
			}
			return nil
		})
		if fault, ok := errors.AsType[*worker.Fault](err); ok && fault.Kind != worker.NotLoaded && fault.Kind != worker.TimedOut {
			killers["a crash"]++
			next++
		} else if err != nil {
			t.Fatal(err)
		}
	}
	return survivors
}

// An excuse is a line of surviving-mutants.md, whose pattern matches "program or helper: label".
type excuse struct {
	heading string
	pattern *regexp.Regexp
}

func readExcuses(t *testing.T) (excuses []excuse) {
	text, err := os.ReadFile(filepath.Join(kernelData, "surviving-mutants.md"))
	if err != nil {
		t.Fatal(err)
	}
	var heading string
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, "## "); ok {
			heading = strings.TrimSpace(rest)
		} else if owners, fragment, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && strings.HasPrefix(line, "    ") {
			pattern := "^(" + strings.ReplaceAll(owners, " ", "|") + "): .*" + strings.ReplaceAll(regexp.QuoteMeta(fragment), "…", ".*")
			excuses = append(excuses, excuse{heading, regexp.MustCompile(pattern)})
		}
	}
	return excuses
}

// TestMutants fails on a mutant that is verified with no excuse, and on one that is called equivalent but is wrong.
func TestMutants(t *testing.T) {
	if !*mutate {
		t.Skip("a measurement: see make help")
	}
	paths, _ := filepath.Glob("../../bench/grade/internal/suite/week6/*.uir")
	// A compiler has one helper for all programs. So each is tried once, where no later op can hide its result.
	paths = append([]string{kernelData + "/programs/math.uir", kernelData + "/programs/max_long.uir"}, paths...)
	excuses, killers, tried := readExcuses(t), map[string]int{}, map[string]bool{}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".uir"), func(t *testing.T) {
			program, err := compiler.Load(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			code, err := program.Render(compiler.Fused)
			if err != nil {
				t.Fatal(err)
			}
			reference, err := NewReference(t.Context(), program, ReferenceOptions{Seed: *mutationSeed})
			if err != nil {
				t.Fatal(err)
			}
			mutants := slices.DeleteFunc(mutantsOf(code.Source), func(m mutant) bool { return tried[m.helper] })
			survivors := screen(t, reference, mutants, killers)
			for _, m := range mutants {
				tried[m.helper] = m.helper != ""
				name := cmp.Or(m.helper, program.Name()) + ": " + m.label
				at := slices.IndexFunc(excuses, func(e excuse) bool { return e.pattern.MatchString(name) })
				switch survives := slices.Contains(survivors, m); {
				case at >= 0 && !survives && excuses[at].heading == "Equivalent":
					t.Errorf("said to be equivalent, but wrong: %s", name)
				case at >= 0 && survives:
					killers["survive: "+excuses[at].heading]++
				case survives:
					// It may have the right bits by luck, as undefined behaviour can.
					s := specimen{source: []byte(m.source), program: program, options: COptions{Reference: reference, Timed: true, Headers: compiler.Headers{Time: time.Minute}}}
					if report := s.check(t); report.OK() {
						t.Errorf("verified: %s", name)
					} else {
						killers[report.Verdict().String()]++
					}
				}
			}
		})
	}
	total := 0
	for _, name := range slices.Sorted(maps.Keys(killers)) {
		t.Logf("%5d %s", killers[name], name)
		total += killers[name]
	}
	t.Logf("%5d mutants of %d programs", total, len(paths))
}
