package verify

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/internal/asuser"
	"github.com/uirjit/uirjit/native/sandbox"
)

const kernelData = "../../testdata/verify"

// A specimen is a kernel of kernelData, whose README explains the comments.
type specimen struct {
	source   []byte
	comments map[string][]string
	program  *compiler.Program
	options  COptions
}

func loadSpecimen(t testing.TB, name string) specimen {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(kernelData, name))
	if err != nil {
		t.Fatal(err)
	}
	s := specimen{source: source, comments: map[string][]string{}, options: COptions{Name: filepath.Base(name), Threads: 2}}
	for line := range strings.Lines(string(source)) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && strings.HasPrefix(key, "// ") {
			s.comments[key[3:]] = append(s.comments[key[3:]], value)
		}
	}
	text, err := os.ReadFile(filepath.Join(kernelData, "programs", s.comments["program"][0]+".uir"))
	if err != nil {
		t.Fatal(err)
	}
	s.program = parseForC(t, string(text))
	if s.options.Headers, err = compiler.ReadHeaders(text); err != nil {
		t.Fatal(err)
	}
	for _, flag := range s.comments["flag"] {
		if flag == "--no-rules" {
			s.options.NoRules = true
		} else {
			s.options.Flags = append(s.options.Flags, flag)
		}
	}
	if arch := s.comments["only on"]; arch != nil && arch[0] != runtime.GOARCH {
		t.Skip("it is for", arch[0])
	}
	s.options.Headers.Time = time.Minute // so that a busy machine fails nothing
	return s
}

func parseForC(t testing.TB, text string) *compiler.Program {
	t.Helper()
	options := compiler.ParseOptions{Edition: compiler.FirstEdition}
	if strings.Contains(text, "of the second edition") {
		options.Edition = compiler.SecondEdition
	}
	program, err := options.Parse(t.Context(), "test.uir", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func (s specimen) with(source string) specimen {
	s.source = []byte(source)
	return s
}

func (s specimen) check(t testing.TB) *CReport {
	t.Helper()
	report, err := C(t.Context(), s.program, s.source, s.options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (s specimen) expect(t testing.TB, verdict string, says ...string) *CReport {
	t.Helper()
	report := s.check(t)
	if report.Verdict().String() != verdict || report.OK() != (report.Kernel != nil) {
		t.Errorf("want the verdict %q, got\n%v", verdict, report)
	}
	for _, text := range says {
		if !strings.Contains(report.String(), text) {
			t.Errorf("the report does not say %q:\n%v", text, report)
		}
	}
	return report
}

func eachSpecimen(t *testing.T, folder string, test func(*testing.T, specimen)) {
	t.Parallel()
	entries, err := os.ReadDir(filepath.Join(kernelData, folder))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, loadSpecimen(t, filepath.Join(folder, entry.Name())))
		})
	}
}

func needConfinement(t *testing.T) {
	t.Helper()
	if support := sandbox.Probe(); len(support.Missing()) > 0 {
		t.Skip(support)
	}
}

func TestFaultyKernels(t *testing.T) {
	eachSpecimen(t, "faulty", func(t *testing.T, s specimen) {
		switch s.options.Name {
		case "hang.c":
			s.options.Headers.Time = 3 * time.Second
		case "fork.c":
			needConfinement(t)
		case "uninitialized_alloc.c":
			if strings.Contains(s.check(t).String(), lacksPattern) {
				t.Skip(lacksPattern)
			}
		}
		s.expectComments(t, s.comments["verdict"][0])
	})
}

// lacksPattern is in every report under gcc 11.
const lacksPattern = "not checked: uninitialized locals: the C compiler has no -ftrivial-auto-var-init"

// systemLacks matches what a report says of the system, whatever the kernel.
var systemLacks = regexp.MustCompile("not checked: confinement: .*|" + lacksPattern)

func (s specimen) expectComments(t *testing.T, verdict string) *CReport {
	t.Helper()
	report := s.expect(t, verdict, s.comments["says"]...)
	for _, text := range s.comments["never says"] {
		if strings.Contains(systemLacks.ReplaceAllString(report.String(), ""), text) {
			t.Errorf("the report says %q:\n%v", text, report)
		}
	}
	return report
}

func TestCorrectKernels(t *testing.T) {
	eachSpecimen(t, "correct", func(t *testing.T, s specimen) {
		report := s.expectComments(t, "verified")
		if strings.Contains(report.String(), "rules") != (s.options.Name == "beyond_the_parser.c") {
			t.Errorf("unchecked: %q", report.Unchecked)
		}
	})
}

func TestAFaultInAnIntrinsicIsPlacedInTheKernel(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the intrinsic is x86's")
	}
	t.Parallel()
	loadSpecimen(t, "faulty/fold_from_zero.c").with(`#include <xmmintrin.h>
		void kernel(float *x, float *out) {
			*out = _mm_load_ps(x)[0];
			for (int i = 1; i < 64; i++) *out += x[i];
		}`).expect(t, NeedsAlignment.String(), "fold_from_zero.c:3: ")
}

func TestInProcess(t *testing.T) {
	t.Parallel()
	for name, verdict := range map[string]Verdict{
		"correct/large_local.c": Verified, "correct/threads.c": Verified, "faulty/exit.c": BrokenRule,
		"faulty/signed_overflow.c": Undefined, "faulty/writes_input.c": WroteInput, "faulty/static_alloc.c": SecondCall,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := loadSpecimen(t, name)
			s.options.InProcess = true
			s.expect(t, verdict.String())
		})
	}
}

func TestRulesThatAreLifted(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name    string
		speed   float64
		noRules bool
		want    Verdict
	}{
		{"rule_loop.c", 2, false, Verified}, {"unrolled_copy.c", 2, false, Verified}, {"rule_while.c", 2, false, BrokenRule},
		{"rule_while.c", 0, true, Verified}, {"rule_recursion.c", 0, true, BrokenRule}, {"rule_constructor.c", 0, true, BrokenRule},
		{"fork.c", 0, true, BrokenRule}, {"exit.c", 0, true, Exited},
	} {
		s := loadSpecimen(t, "faulty/"+test.name)
		s.options.Headers.Speed, s.options.NoRules = test.speed, test.noRules
		s.expect(t, test.want.String())
	}
}

func TestLiftedRulesAreListedAndBindOtherwise(t *testing.T) {
	t.Parallel()
	s := loadSpecimen(t, "correct/unreached_main.c")
	var lifted []string
	for _, finding := range s.expect(t, "verified").LiftedRules {
		lifted = append(lifted, finding.Error())
	}
	for _, want := range []string{"`printf`", "`while`", "recursion"} {
		if !strings.Contains(strings.Join(lifted, "\n"), want) {
			t.Errorf("%s is not among %q", want, lifted)
		}
	}
	s = loadSpecimen(t, "correct/malloc.c")
	s.options.InProcess = true // where its exit would end uirjit
	s.expect(t, BrokenRule.String(), "`exit`")
}

func TestTheMathInTheDocsIsTheLanguages(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	_, source, _ := strings.Cut(string(page), "```c\n")
	source, _, _ = strings.Cut(source, "```")
	source += `void kernel(float *x, float *y) {
		for (int i = 0; i < 4096; i++) y[i] = uir_exp2(x[i]), y[4096 + i] = uir_log2(x[i]), y[8192 + i] = uir_sqrt(x[i]), y[12288 + i] = uir_sin(x[i]);
	}`
	text, err := os.ReadFile(filepath.Join(kernelData, "programs/math.uir"))
	if err != nil {
		t.Fatal(err)
	}
	specimen{source: []byte(source), program: parseForC(t, string(text))}.expect(t, "verified")
}

func TestATimedKernelMayUseFor(t *testing.T) {
	t.Parallel()
	s := loadSpecimen(t, "faulty/rule_loop.c")
	s.options.Timed = true
	s.expect(t, "verified")
}

func TestKernelsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := loadSpecimen(t, "faulty/signed_overflow.c")
	clean := string(s.source) + "// déjà vu"
	s.options.Headers.MaxBytes = len(clean)
	want := s.with(clean).expect(t, Undefined.String()).String()
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	big, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune(windows)))
	for _, source := range []string{windows, string(little), string(big)} {
		if got := s.with(source).check(t).String(); got != want {
			t.Errorf("from %.20q:\n%s\nwant\n%s", source, got, want)
		}
	}
	s.with("").expect(t, BrokenRule.String(), "no function `kernel`")
}

func TestRenderCheck(t *testing.T) {
	t.Parallel()
	s := loadSpecimen(t, "faulty/precomputed.c")
	s.options.Headers.Checks = []compiler.RenderCheck{{Slot: 2, AtLeast: 11}}
	if report := s.expect(t, "verified"); !slices.Equal(report.Run, []string{"declared"}) {
		t.Errorf("ran %q", report.Run)
	}
	s.options.Headers.Checks[0].AtLeast = 11.5
	s.expect(t, "wrong result", "slot 2 index 0 is 11, short of the threshold 11.5")
}

func TestNoSetToRun(t *testing.T) {
	t.Parallel()
	s := specimen{source: []byte("void kernel(int *out) {}"), program: parseForC(t, `
		%out = buffer 1 dtype=i32 slot=0
		%at = shrink %out 0 shape=[]
		%y = div 1 0
		%put = store %at %y
		%done = after %out %put`)}
	s.expect(t, "unverified", "0 input sets run")
}

func TestHugeBuffersGetFewerSets(t *testing.T) {
	t.Parallel()
	s := loadSpecimen(t, "correct/plain.c")
	var err error
	if s.options.Reference, err = newReference(t.Context(), s.program, ReferenceOptions{}, 1); err != nil {
		t.Fatal(err)
	}
	s.expect(t, "verified", "not checked: some edge values", "3 input sets run")
}

func TestLongLoopsAreCheckedAgainstKernels(t *testing.T) {
	t.Parallel()
	s := specimen{program: parseForC(t, `
		%out = buffer 1 dtype=i32 slot=0
		%i = range 270000000
		%twice = add %i %i
		%odd = add %twice 1
		%at = shrink %out 0 shape=[]
		%put = store %at %odd
		%loop = end %put %i
		%done = after %out %loop`)}
	var err error
	if s.options.Reference, err = NewReference(t.Context(), s.program, ReferenceOptions{}); err != nil {
		t.Fatal(err)
	}
	const note = "note: the loops are too long to interpret"
	s.with("void kernel(int *out) { *out = 539999999; }").expect(t, "verified", note)
	s.with("void kernel(int *out) { *out = 540000001; }").expect(t, "wrong result", "want 539999999", note)
}

func TestManyBuffers(t *testing.T) {
	t.Parallel()
	const last = 299
	var text, parameters strings.Builder
	for slot := range last + 1 {
		fmt.Fprintf(&text, "%%b%d = buffer 1 dtype=i32 slot=%d\n", slot, slot)
		fmt.Fprintf(&parameters, ", int *b%d", slot)
	}
	fmt.Fprintf(&text, "%%x = load %%b7\n%%put = store %%b%d %%x\n%%done = after %%b%[1]d %%put", last)
	source := fmt.Sprintf("void kernel(%s) { *b%d = *b7; }", parameters.String()[2:], last)
	specimen{source: []byte(source), program: parseForC(t, text.String())}.expect(t, "verified")
}

func TestSavedInputsReplay(t *testing.T) {
	t.Parallel()
	s, dir := loadSpecimen(t, "faulty/fold_from_zero.c"), t.TempDir()
	before := s.check(t)
	if err := SaveInputs(dir, s.program, *before.FailingInputs()); err != nil {
		t.Fatal(err)
	}
	saved, err := LoadInputs(dir, s.program)
	if err != nil {
		t.Fatal(err)
	}
	if s.options.Reference, err = NewReference(t.Context(), s.program, ReferenceOptions{Replay: &saved}); err != nil {
		t.Fatal(err)
	}
	s.expect(t, "wrong result", before.Findings[0].Message, "a fold from zero", "2 input sets run")
	if _, err := LoadInputs(dir, loadSpecimen(t, "correct/plain.c").program); err == nil {
		t.Error("loaded the inputs of another program")
	}
}

func TestKernelIsConfined(t *testing.T) {
	needConfinement(t)
	t.Parallel()
	dir := t.TempDir()
	secret := filepath.Join(dir, "secret")
	if err := os.WriteFile(secret, []byte("the_answers"), 0o644); err != nil {
		t.Fatal(err)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := fmt.Sprintf(`struct sockaddr_in to = {AF_INET, htons(%d), {htonl(INADDR_LOOPBACK)}};
		connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to)`, listener.Addr().(*net.TCPAddr).Port)

	s := specimen{program: parseForC(t, "%x = buffer 1 dtype=f32 slot=0\n%out = buffer 1 dtype=f32 slot=1")}
	for body, call := range map[string]string{
		fmt.Sprintf(`fopen(%q, "r")`, secret):     "openat",
		fmt.Sprintf(`fopen(%q, "w")`, dir+"/new"): "openat",
		fmt.Sprintf(`remove(%q)`, secret):         "unlink",
		connect:                                   "socket",
		"int fork(void); fork()":                  "clone",
	} {
		s.with("#include <arpa/inet.h>\n#include <stdio.h>\nvoid kernel(float *x, float *out) {"+body+";}").
			expect(t, BrokenRule.String(), "forbidden system call: "+call)
	}
	report := s.with(fmt.Sprintf("#include %q\n#error \x1b[2J", secret)).expect(t, CompileFailed.String(), "confined")
	if strings.Contains(report.String(), "the_answers") {
		t.Errorf("the C compiler read the file:\n%v", report)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
	listener.SetDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := listener.Accept(); err == nil {
		t.Error("the kernel connected")
	}
}

func TestGuardsHoldForAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	asuser.Rerun(t, "^TestKernelIsConfined$")
}

func TestReportHasNoControlCodes(t *testing.T) {
	finding := Finding{Message: "a\x1b[2J\r\u202eb"}
	if text := finding.Error(); strings.ContainsAny(text, "\x1b\r\u202e") {
		t.Errorf("%q", text)
	}
}

func TestCancelLeavesNothing(t *testing.T) {
	s, temp := loadSpecimen(t, "faulty/hang.c"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if _, err := C(ctx, s.program, s.source, s.options); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
	if left, _ := filepath.Glob(temp + "/uirjit-[br]u*"); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestBrokenCompilerIsNotTheKernelsFault(t *testing.T) {
	s := loadSpecimen(t, "correct/plain.c")
	t.Setenv("CC", "false")
	_, err := C(t.Context(), s.program, s.source, s.options)
	if _, ok := errors.AsType[*native.EnvironmentError](err); !ok {
		t.Errorf("got %v, want an environment error", err)
	}
}

func BenchmarkC(b *testing.B) {
	s := loadSpecimen(b, "correct/plain.c")
	for b.Loop() {
		s.expect(b, "verified")
	}
}
