package compiler

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden C")

// samplePrograms loads the workloads and the lessons' valid programs, by name.
func samplePrograms(t *testing.T) map[string]*Program {
	t.Helper()
	workloads, _ := filepath.Glob("../bench/workloads/*.uir")
	lessons, _ := filepath.Glob("../testdata/lessons/*/*.uir")
	programs := map[string]*Program{}
	for _, path := range append(workloads, lessons...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(text), "# expect: invalid") {
			programs[strings.TrimSuffix(filepath.Base(path), ".uir")] = mustParse(t, string(text))
		}
	}
	if len(workloads) == 0 || len(lessons) == 0 {
		t.Fatal("the sample programs are missing")
	}
	return programs
}

func mustRender(t *testing.T, p *Program, plan Plan, target *Target) *Code {
	t.Helper()
	code, _, err := p.render(plan, target)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// The baseline's files are frozen: a change to them takes a new BaselineVersion, and so a new folder. The others show
// a change of code generation in the diff.
func TestGoldenC(t *testing.T) {
	golden := func(folder, source string, plan Plan, target *Target) {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join("../testdata/golden", folder, strings.TrimSuffix(filepath.Base(source), ".uir")+".c")
		got := mustRender(t, mustParse(t, string(text)), plan, target).Source
		want, err := os.ReadFile(path)
		if *update && (plan != Fused || err != nil) {
			if want, err = []byte(got), os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
				err = os.WriteFile(path, want, 0o644)
			}
		}
		if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got)\n%s", path, err, diff)
		}
	}
	for folder, programs := range map[string]string{".": "../bench/workloads", "week6": "../bench/grade/internal/suite/week6"} {
		sources, _ := filepath.Glob(programs + "/*.uir")
		if len(sources) == 0 {
			t.Fatalf("no programs in %s", programs)
		}
		for _, source := range sources {
			golden(filepath.Join(fmt.Sprint("baseline-", BaselineVersion), folder), source, Fused, nil)
		}
	}
	for _, name := range []string{"matmul_256", "softmax_1024", "transpose_2048"} {
		source := "../bench/workloads/" + name + ".uir"
		golden("auto", source, Auto, nil)
		golden("tuned", source, Auto, &Target{VectorBytes: 32, Threads: 2})
	}
}

func TestPlainCDoesNotGrowWithTheData(t *testing.T) {
	for _, n := range []int{1, 7, 4096, 1 << 26} {
		p := mustParse(t, fmt.Sprintf(`
			%%xs = buffer %[1]d dtype=f32 slot=0
			%%ys = buffer %[1]d dtype=f32 slot=1
			%%x = load %%xs
			%%total = reduce %%x op=add
			%%totals = expand %%total shape=[%[1]d]
			%%y = fdiv %%x %%totals
			%%store = store %%ys %%y
			%%done = after %%ys %%store`, n))
		for _, plan := range Plans() {
			if source := mustRender(t, p, plan, nil).Source; len(source) >= 1000 || strings.Contains(source, "uir_") {
				t.Errorf("%d elements, %v: want under 1000 bytes and no helper:\n%s", n, plan, source)
			}
		}
	}
}

func TestContiguousReshapesLeaveNoDivision(t *testing.T) {
	division := regexp.MustCompile(`[/%] \d`)
	for _, chain := range [][]string{
		{"reshape shape=[6 20]", "reshape shape=[2 3 4 5]", "reshape shape=[24 5]"},
		{"reshape shape=[8 15]", "reshape shape=[10 12]"},
		{"reshape shape=[6 20]", "permute order=[1 0]", "reshape shape=[4 5 6]"},
		{"reshape shape=[2 3 20]", "permute order=[2 0 1]", "reshape shape=[20 6]", "permute order=[1 0]"},
	} {
		text := "%xs = buffer 120 dtype=f32 slot=0\n%ys = buffer 120 dtype=f32 slot=1\n%v0 = load %xs\n"
		for i, step := range append(chain, "neg ", "reshape shape=[120]") {
			op, attribute, _ := strings.Cut(step, " ")
			text += fmt.Sprintf("%%v%d = %s %%v%d %s\n", i+1, op, i, attribute)
		}
		p := mustParse(t, text+fmt.Sprintf("%%store = store %%ys %%v%d\n%%done = after %%ys %%store", len(chain)+2))
		for _, plan := range Plans() {
			if source := mustRender(t, p, plan, nil).Source; division.MatchString(source) {
				t.Errorf("%v, %v:\n%s", chain, plan, source)
			}
		}
	}
}

func TestWhatEachPlanKeeps(t *testing.T) {
	programs := samplePrograms(t)
	for _, c := range []struct {
		name        string
		plan        Plan
		temporaries string
	}{
		{"chain_4m", Fused, ""},
		{"chain_4m", Auto, ""},
		{"matmul_1024", Materialized, ""},
		{"softmax_1024", Fused, "top total"},
		{"softmax_1024", Auto, "top e scale"},
		{"challenge2_traffic", Fused, ""},
		{"challenge2_traffic_staged", Fused, "kept"},
		{"challenge2_traffic", Materialized, "shifted shifted squares"},
	} {
		l, err := programs[c.name].newLowering(c.plan, nil)
		if err != nil {
			t.Fatal(err)
		}
		l.run(nil)
		var names []string
		for _, a := range l.loops.Memory.Temporaries {
			names = append(names, a.Name)
		}
		if got := strings.Join(names, " "); got != c.temporaries {
			t.Errorf("%s, %v: keeps %q, want %q", c.name, c.plan, got, c.temporaries)
		}
	}
}

func TestTemporariesShareSpaceByLiveness(t *testing.T) {
	const n, stages = 1 << 16, 12
	text := fmt.Sprintf("%%xs = buffer %[1]d dtype=f32 slot=0\n%%ys = buffer %[1]d dtype=f32 slot=1\n%%v0 = load %%xs\n", n)
	for i := range stages {
		text += fmt.Sprintf("%%w%[1]d = mul %%v%[1]d %%v%[1]d\n%%v%[2]d = stage %%w%[1]d\n", i, i+1)
	}
	p := mustParse(t, text+fmt.Sprintf("%%store = store %%ys %%v%d\n%%done = after %%ys %%store", stages))
	if bytes := mustRender(t, p, Auto, &Target{}).ArenaBytes; bytes < 2*4*n || bytes >= 3*4*n {
		t.Errorf("%d stages take %d bytes, want room for two of %d", stages, bytes, 4*n)
	}
}

func TestEveryPassCanBeDumped(t *testing.T) {
	p := samplePrograms(t)["softmax_1024"]
	for _, pass := range Passes() {
		for _, target := range []*Target{nil, {Threads: 2}} {
			if text, err := p.Dump(pass, Auto, target); err != nil || !strings.Contains(text, "top") {
				t.Errorf("%s, %v: %v\n%s", pass, target, err, text)
			}
		}
	}
	if _, err := p.Dump("tile", Auto, nil); err == nil || !strings.Contains(err.Error(), "rangeify") {
		t.Errorf("an unknown pass gives %v, want the list of passes", err)
	}
}

func TestExplainCountsThreadLoopsAndNamesAnEmptyKernel(t *testing.T) {
	loop := func(axis string) string {
		return "%ys = buffer 4 dtype=i32 slot=0\n%i = range 4 axis=" + axis + `
			%cell = shrink %ys %i shape=[]
			%store = store %cell %i
			%loop = end %store %i
			%done = after %ys %loop`
	}
	for program, want := range map[string]string{
		loop("loop"):   `\nloops +1\n`,
		loop("thread"): `\nloops +1\n`,
		loop("upcast"): `\nloops +0\n`,
		`%xs = buffer 4 dtype=i32 slot=0
		%i = range 4 axis=upcast
		%cell = shrink %xs %i shape=[]
		%x = load %cell
		%y = neg %x
		%store = store %cell %y
		%loop = end %store %i
		%done = after %xs %loop`: `\nreads of each element of %xs +1\n`,
		"%ok = assert 1 1": `its kernel is empty`,
	} {
		if text, err := mustParse(t, program).Explain(Target{}, Auto); err != nil || !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("%s\nwant %s, got %v\n%s", program, want, err, text)
		}
	}
}

func TestWhereL3IsSlowAResultIsStreamedOncePastL2(t *testing.T) {
	program := mustParse(t, `
		%xs = buffer 700000 dtype=f32 slot=0
		%x = load %xs
		%y = neg %x
		%ys = buffer 700000 dtype=f32 slot=1
		%stored = store %ys %y
		%done = after %ys %stored`)
	for streamBytes, want := range map[int]bool{10 << 20: true, 0: false} {
		target := Target{VectorBytes: 64, Threads: 2, L2Bytes: 2 << 20, L3Bytes: 100 << 20, StreamBytes: streamBytes}
		code, err := program.RenderTuned(Auto, target)
		if err != nil || strings.Contains(code.Source, "uir_stream") != want {
			t.Errorf("StreamBytes %d: streaming should be %v: %v", streamBytes, want, err)
		}
	}
}

func TestAnAllocThatIsStreamedToIsAligned(t *testing.T) {
	p := mustParse(t, `
		%xs = buffer 8388608 dtype=f32 slot=0
		%ys = buffer 1 dtype=f32 slot=1
		%scratch = alloc 256 dtype=f32
		%x = load %xs
		%rows = reshape %x shape=[256 32768]
		%columns = permute %rows order=[1 0]
		%sums = reduce %columns op=add
		%kept = stage %sums
		%squares = mul %kept %kept
		%fill = store %scratch %squares
		%filled = after %scratch %fill
		%all = load %filled
		%first = index %all 0
		%y = stack %first
		%store = store %ys %y
		%done = after %ys %store`)
	source := mustRender(t, p, Auto, &Target{VectorBytes: 64}).Source
	for _, want := range []string{"uir_stream_x16(&scratch_", "_Alignas(64) float scratch_"} {
		if !strings.Contains(source, want) {
			t.Errorf("no %q in\n%s", want, source)
		}
	}
}
