// Package profile says where a C kernel's time goes, and what to change. It writes the instrumented forms of the
// kernel, and reads what they and the C compiler report. It builds and runs nothing.
//
// Time comes from samples of the code that grading would time. Counts and strides come from a second build, whose
// every access to memory is traced.
package profile

import (
	"fmt"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
)

// Budget is about the longest that a probe goes on, unless one call of the kernel takes longer.
const Budget = 10 * time.Second

// A Probe is C that is linked with a kernel. Its uir_entry takes the program's buffers, and then one for its results.
type Probe struct {
	Source      string
	ResultBytes int
}

// prelude gives a probe what it knows of the program.
func prelude(buffers []compiler.Buffer, constants map[string]int) string {
	var text strings.Builder
	text.WriteString("#define _GNU_SOURCE\n#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n")
	constants["BUFFERS"] = len(buffers)
	for name, value := range constants {
		fmt.Fprintf(&text, "#define %s %d\n", name, value)
	}
	var bytes, sizes, updated string
	var parameters, arguments []string
	for i, buffer := range buffers {
		bytes += fmt.Sprintf("%d, ", buffer.Len*buffer.DType.Size())
		sizes += fmt.Sprintf("%d, ", buffer.DType.Size())
		updated += map[bool]string{false: "0, ", true: "1, "}[buffer.Read && buffer.Written]
		parameters, arguments = append(parameters, "void *"), append(arguments, fmt.Sprintf("b[%d]", i))
	}
	fmt.Fprintf(&text, `static const size_t buffer_bytes[] = {%s0}, element_bytes[] = {%s0}, is_updated[] = {%s0};
void kernel(%s);
static void call_kernel(void **b) { kernel(%s); }
static double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}
`, bytes, sizes, updated, strings.Join(parameters, ", "), strings.Join(arguments, ", "))
	return text.String()
}
