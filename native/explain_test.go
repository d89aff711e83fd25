//go:build linux || darwin

package native_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

var (
	assignment = regexp.MustCompile(`^\s+(float \w+|\w+|\w+\[.*?\]) = (.*);$`)
	element    = regexp.MustCompile(`\w+\[[^\]]*\]`)
	arithmetic = regexp.MustCompile(` [-+*/] |uir_\w+\(`)
)

// counting makes each statement of a plain f32 kernel count its reads, writes and arithmetic as it runs.
func counting(source string) string {
	helpers, kernel, _ := strings.Cut(source, "void kernel")
	var text strings.Builder
	for line := range strings.SplitSeq(kernel, "\n") {
		if match := assignment.FindStringSubmatch(line); match != nil {
			for _, read := range element.FindAllString(match[2], -1) {
				fmt.Fprintf(&text, "count_read(&%s); ", read)
			}
			flops := len(arithmetic.FindAllString(element.ReplaceAllString(match[2], "x"), -1))
			fmt.Fprintf(&text, "flops += %d, bytes += %d;", flops, 4*strings.Count(match[1], "["))
		}
		text.WriteString(line + "\n")
	}
	return helpers + "void kernel" + text.String()
}

const countingHost = `#include <stdio.h>
enum { N = %d };
static float memory[%d][N];
static long flops, bytes, reads[sizeof memory / 4];
static void count_read(const float *p) {
  unsigned long at = ((unsigned long)p - (unsigned long)memory) / 4;
  bytes += 4;
  if (at < sizeof memory / 4) reads[at]++;
}
static void report(const char *name, int buffer, int n) {
  long fewest = reads[buffer * N], most = 0;
  for (long *r = &reads[buffer * N]; n--; r++) fewest = *r < fewest ? *r : fewest, most = *r > most ? *r : most;
  if (most) printf(fewest == most ? "reads of each element of %%%%%%s %%ld\n" : "reads of each element of %%%%%%s %%ld to %%ld\n", name, fewest, most);
}
%s
int main(void) { kernel(%s); %s printf("FLOPs %%ld\nbytes moved %%ld\n", flops, bytes); }
`

func TestExplainAgreesWithCountedExecution(t *testing.T) {
	overlapping := family{name: "overlapping windows", dtype: "f32", write: func(p *tensors, a, b, _ int) {
		x := p.input(a + b)
		p.output(p.apply("add", p.op([]int{a}, "shrink %v 0 shape=[%d]", x, a), p.op([]int{a}, "shrink %v %d shape=[%d]", x, b, a)))
	}}
	for _, f := range append(slices.Clone(families), overlapping) {
		if !slices.Contains([]string{"matmul", "matmul in place", "attention", "transpose", "dot product", overlapping.name}, f.name) {
			continue
		}
		program := parseFamily(t, f, [3]int{37, 18, 33})
		for _, plan := range compiler.Plans() {
			explained, err := program.Explain(compiler.Target{}, plan)
			if err != nil {
				t.Fatal(err)
			}
			table := regexp.MustCompile(` +`).ReplaceAllString(explained, " ")
			if counted := countedRun(t, program, plan); !strings.Contains(table, counted) {
				t.Errorf("%s, %v: running it counts\n%sbut explain says\n%s", f.name, plan, counted, explained)
			}
		}
	}
}

func countedRun(t *testing.T, program *compiler.Program, plan compiler.Plan) string {
	code, err := program.Render(plan)
	if err != nil {
		t.Fatal(err)
	}
	var arguments []string
	longest, reports := 0, ""
	for i, buffer := range program.Buffers() {
		longest, arguments = max(longest, buffer.Len), append(arguments, fmt.Sprintf("memory[%d]", i))
		reports += fmt.Sprintf("report(%q, %d, %d);", buffer.Name, i, buffer.Len)
	}
	binary := filepath.Join(t.TempDir(), "counted")
	build := exec.CommandContext(t.Context(), "sh", "-c", cmp.Or(os.Getenv("CC"), "cc")+` -w -xc - -o "$0" && "$0"`, binary)
	build.Stdin = strings.NewReader(fmt.Sprintf(countingHost, longest, len(arguments), counting(code.Source), strings.Join(arguments, ", "), reports))
	output, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}
