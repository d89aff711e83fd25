package cscan

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

var oneBuffer = []compiler.Buffer{{DType: compiler.F32, Len: 4}}

func cCompiler(t *testing.T, input string, args ...string) []byte {
	t.Helper()
	cc, err := toolchain.Find()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(cc.Path, cc.Argv(slices.Concat(toolchain.BaselineFlags(), args, []string{"-w", "-"})...)[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func preprocessed(t *testing.T, source string) Kernel {
	t.Helper()
	kernel := Kernel{Name: "<stdin>", Source: []byte(source), Preprocessed: []byte(source)}
	if strings.ContainsAny(source, "#\\") {
		kernel.Preprocessed = cCompiler(t, source, "-E", "-x", "c")
	}
	return kernel
}

func built(t *testing.T, source string) Kernel {
	t.Helper()
	kernel, path := preprocessed(t, source), filepath.Join(t.TempDir(), "k.so")
	cCompiler(t, source, append(toolchain.ObjectFlags(), "-o", path, "-x", "c")...)
	var err error
	if kernel.Object, err = os.ReadFile(path); err != nil {
		t.Fatal(err)
	}
	return kernel
}

// summary gives "rule@line" for each violation, then "?rule" for each rule that went unchecked.
func summary(t *testing.T, kernel Kernel, rules Rules) string {
	t.Helper()
	report, err := Check(t.Context(), kernel, rules)
	if err != nil {
		t.Fatal(err)
	}
	t.Log(report)
	var parts []string
	for _, v := range report.Violations {
		parts = append(parts, fmt.Sprintf("%v@%d", v.Rule, v.Line))
	}
	for _, rule := range report.Unchecked {
		parts = append(parts, "?"+rule.String())
	}
	return strings.Join(parts, ", ")
}

const head = "void kernel(float *x) {\n"

func TestRules(t *testing.T) {
	for name, test := range map[string]struct{ source, want string }{
		"words that trip nothing": {head + `// while, do, goto
			int format = 0, done = 'for', forx = sizeof "do \" while"; /* asm("") */ }`, ""},
		"for":              {head + "for (;;); }", "loop@2"},
		"while":            {head + "while (*x); }", "control flow@2"},
		"do":               {head + "do { }\nwhile (0); }", "control flow@2"},
		"goto":             {head + "a: goto a; }", "control flow@2"},
		"pasted keyword":   {"#define J(a, b) a##b\n" + head + "J(wh, ile) (*x); }", "control flow@3"},
		"pasted do":        {"#define J(a, b) a##b\n" + head + "J(d, o) {} J(wh, ile) (*x); }", "control flow@3"},
		"spliced keyword":  {head + "wh\\\nile (*x); }", "control flow@2"},
		"compiler's macro": {head + "#ifdef __GNUC__\nwhile (*x);\n#endif\n}", "control flow@3"},
		"dead text":        {head + "#if 0\nwhile (*x);\n#endif\n}", ""},
		"posing as a header": {"# 7 \"/usr/include/math.h\" 3\nstatic void f(float *x) { while (*x); }\n# 1 \"k.c\"\n" +
			head + "f(x); }", "control flow@7"},
		"headers": {`#include <math.h>
			#include <stdbool.h>
			#include <stddef.h>
			#include <stdint.h>
			#include <stdio.h>
			#include <stdlib.h>
			#include <string.h>
			struct s { uint32_t a; int64_t b; };
			` + head + `bool y1 = isnan(*x) || signbit(*x) || fpclassify(*x) == FP_NAN; size_t n = offsetof(struct s, b);
			memset(x, y1, n); memcpy(x, x + 2, 4); *x = fmaxf(INFINITY, NAN) + (float)sqrt(*x); }`, ""},
		"vectors": {"typedef float v __attribute__((vector_size(16), aligned(4)));\ntypedef int w __attribute__((vector_size(16)));\n" +
			head + "static v s[2]; *(v *)x = __builtin_convertvector((w)s[0] > 0, v) + ({ s[1]; }); }", ""},

		"recursion":            {head + "kernel(x); }", "recursion@2"},
		"mutual recursion":     {"void b(void);\nvoid a(void) { b(); }\nvoid b(void) { (a)(); }\n" + head + "}", "recursion@3"},
		"recursion by pointer": {"void (*p)(void);\nvoid a(void) { p(); }\n" + head + "p = a; a(); }", "recursion@4"},
		"recursion by the pool": {"void uir_parallel_for(int, void (*)(int, void *), void *);\n" +
			"void body(int i, void *c) { uir_parallel_for(i, body, c); }\n" + head + "}", "recursion@2"},
		"recursion before shadowing": {"void a(void) { a(); int a; }\n" + head + "}", "recursion@1"},
		"nested helper":              {head + "float one(void) { return 1; }\n*x = one(); }", ""},
		"nested recursion":           {head + "void a(void) { a(); }\na(); }", "recursion@2"},
		"shadowed helper":            {"int sum(int n) { int sum = n; return sum; }\n" + head + "*x = sum(1) + sum(2); }", ""},
		"helper as an argument": {"void uir_parallel_for(int, void (*)(int, void *), void *);\nint one(void) { return 1; }\n" +
			"int apply(int f(void)) { return f(); }\nvoid body(int i, void *c) { apply(one); }\n" + head + "uir_parallel_for(2, body, x); }", ""},

		"library call":    {"#include <stdio.h>\n" + head + "puts(\"\");\nputs(\"\"); }", "calls@3"},
		"undeclared call": {head + "rand(); }", "calls@2"},
		"address taken":   {"int rand(void);\nint (*p)(void) = rand;\n" + head + "p(); }", "calls@2"},
		"local prototype": {head + "extern int rand(void); int (*p)(void) = &rand; }", "calls@2"},
		"impure builtins": {head + "__builtin_printf(\"\");\n__builtin_ia32_rdtsc(); }", "calls@2, calls@3"},
		"pure builtins":   {head + "int r; __builtin_add_overflow(__builtin_clzll(1), __builtin_inff(), &r); }", ""},
		"own exit":        {"static void exit(int c) {}\n" + head + "exit(0); }", ""},
		"assembly":        {head + "__asm__ volatile(\"\"); }", "assembly@2"},
		"constructor":     {"__attribute__((cold, __constructor__(101))) void f(void) {}\n" + head + "}", "attributes@1"},

		"qualifiers":     {"typedef float real;\nvoid kernel(const real x[restrict 4]) {}", ""},
		"wrong type":     {"\nvoid kernel(double *x) {}", "signature@2"},
		"wrong count":    {"void kernel(float *x, float *y) {}", "signature@1"},
		"no parameters":  {"void kernel(void) {}", "signature@1"},
		"wrong result":   {"int kernel(float *x) { return 0; }", "signature@1"},
		"static":         {"static void kernel(float *x) {}", "signature@1"},
		"only prototype": {"void kernel(float *x);", "signature@1"},
		"too large":      {head + strings.Repeat("\n", 1000) + "}", "size@978"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rules := Rules{Buffers: oneBuffer, Loopless: true, MaxBytes: 1000}
			if got := summary(t, preprocessed(t, test.source), rules); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestLiftedRules(t *testing.T) {
	kernel := preprocessed(t, head+"for (;;)\nwhile (1); }")
	if got := summary(t, kernel, Rules{Buffers: oneBuffer}); got != "control flow@3" {
		t.Errorf("with for allowed: %q", got)
	}
	if got := summary(t, kernel, Rules{Buffers: oneBuffer, AnyLoop: true}); got != "" {
		t.Errorf("with any loop allowed: %q", got)
	}
}

func TestObject(t *testing.T) {
	// The parser takes typeof for a keyword, which in C11 it is not.
	const unparsable = "int typeof;\n"
	for name, test := range map[string]struct{ source, want string }{
		"unparsable": {unparsable + head + "}", "?signature, ?recursion"},
		"unparsable and wrong": {unparsable + "int rand(void);\n" + head + "while (rand());\n__builtin_return_address(0); }",
			"control flow@4, calls@4, calls@5, ?signature, ?recursion"},
		"init function":         {"void _init(void) {}\n" + head + "}", "attributes@2"},
		"inline":                {"inline " + head + "}", "signature@1"},
		"variable":              {"extern char **environ;\n" + head + "*x = !environ; }", "calls@3"},
		"made puts":             {"#include <stdio.h>\n" + head + "printf(\"a\\n\"); }", "calls@3"},
		"named by an attribute": {"#include <stdio.h>\n" + head + "*x = !fopen(\"a\", \"r\"); }", "calls@3"},
		"made memmove":          {head + "for (int i = 0; i < 9999; i++) x[i] = x[i + 1]; }", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := summary(t, built(t, test.source), Rules{Buffers: oneBuffer}); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

// Clang's header overloads functions, which the parser cannot read, so two rules go unchecked. None is broken.
func TestTypeGenericMath(t *testing.T) {
	kernel := built(t, "#include <tgmath.h>\n"+head+"*x = fabs(*x); }")
	want := ""
	if strings.Contains(string(kernel.Preprocessed), "__overloadable__") {
		want = "?signature, ?recursion"
	}
	if got := summary(t, kernel, Rules{Buffers: oneBuffer}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIntrinsics(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("these are x86's")
	}
	kernel := preprocessed(t, "#include <immintrin.h>\n__attribute__((target(\"avx2\")))\n"+head+`
		__m128 a = _mm_loadu_ps(x), b = a, c = a, d = a;
		_MM_TRANSPOSE4_PS(a, b, c, d);
		_mm256_storeu_ps(x, _mm256_add_ps(_mm256_set1_ps(1), _mm256_set_m128(a, b))); }`)
	if got := summary(t, kernel, Rules{Buffers: oneBuffer, Loopless: true}); got != "" {
		t.Errorf("got %q", got)
	}
	kernel = preprocessed(t, "#include <xmmintrin.h>\n"+head+"_mm_setcsr(0x9fc0); }")
	if got := summary(t, kernel, Rules{Buffers: oneBuffer}); got != "calls@3" {
		t.Errorf("an intrinsic that changes rounding: got %q", got)
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("# 1 \"a\" 3\nvoid f(float *")
	f.Add("do { __attribute__(( [[ 'x /* \\")
	f.Fuzz(func(t *testing.T, text string) {
		found := &findings{unit: newUnit(Kernel{Source: []byte(text), Preprocessed: []byte(text)})}
		found.checkTokens(Rules{Loopless: true})
		if found.count(ControlFlow) > 0 && !strings.Contains(text, "o") && !strings.Contains(text, "while") {
			t.Errorf("found %v", found.found)
		}
	})
}

func TestTuningThatARubricForbids(t *testing.T) {
	for name, test := range map[string]struct{ source, optimizing, targeting string }{
		"pragma":     {"#pragma GCC optimize(\"O3\")\n" + head + "}", "tuning@1", ""},
		"loop hint":  {head + "_Pragma(\"GCC unroll 4\") for (int i = 0; i < 4; i++) x[i] = 0; }\n#", "tuning@2", ""},
		"attribute":  {"__attribute__((__optimize__(3)))\n" + head + "}", "tuning@1", ""},
		"target":     {"\n__attribute__((noinline, target(\"avx2\")))\n" + head + "}", "", "tuning@2"},
		"GCC target": {"#pragma GCC target(\"avx2\")\n" + head + "}", "", "tuning@1"},
		"posing":     {"# 7 \"/usr/include/math.h\" 3\n__attribute__((target(\"avx2\"))) " + head + "}", "", "tuning@7"},
		"safeguard":  {"#pragma GCC optimize (\"no-predictive-commoning\")\n" + head + "int target, optimize; /* #pragma GCC target */ }", "", ""},
		"intrinsics": {"#ifdef __SSE2__\n#include <immintrin.h>\n#endif\n" + head + "}", "", ""},
	} {
		kernel := preprocessed(t, test.source)
		optimizing := summary(t, kernel, Rules{Buffers: oneBuffer, NoOptimizePragmas: true})
		targeting := summary(t, kernel, Rules{Buffers: oneBuffer, NoTargetAttributes: true})
		if optimizing != test.optimizing || targeting != test.targeting {
			t.Errorf("%s: got %q and %q, want %q and %q", name, optimizing, targeting, test.optimizing, test.targeting)
		}
	}
}
