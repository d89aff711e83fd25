package pool_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

func TestAStoppedWorkerGetsTheCallersCPU(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("there is only one CPU")
	}
	lend := harness(t, "lend")
	for range 100 { // the caller may itself change CPUs, or the worker take both tasks
		if lend() == 1 {
			return
		}
	}
	t.Error("the worker never moved")
}

// The pool is built here as it is on other systems, with the headers, and the declarations that it would have made follow.
func TestOwnDeclarationsAgreeWithTheHeaders(t *testing.T) {
	text, err := os.ReadFile("c/system.h")
	if err != nil {
		t.Fatal(err)
	}
	own, _, _ := strings.Cut(string(text), "#else")
	source := strings.Replace(pool.Source(), "#if defined __linux__ &&", "#if 0 &&", 1)
	for _, constant := range regexp.MustCompile(`(\w+) = (\d+)`).FindAllStringSubmatch(own, -1) {
		source += fmt.Sprintf("_Static_assert(%s == %s, \"\");\n", constant[1], constant[2])
	}
	for _, declaration := range regexp.MustCompile(`(?m)^(int|long) .*;`).FindAllString(own, -1) {
		if strings.Contains(declaration, "affinity") {
			declaration = strings.Replace(declaration, "void", "cpu_set_t", 1)
		}
		source += declaration + "\n"
	}
	source += `_Static_assert(sizeof(pthread_attr_t) <= 128 && sizeof(sem_t) <= 128 && sizeof(sigset_t) <= 128, "");
_Static_assert(sizeof(pthread_t) == sizeof(long) && sizeof(clockid_t) == sizeof(int) && sizeof(struct timespec) == 2 * sizeof(long), "");`
	cc, err := toolchain.Find()
	if err == nil {
		err = cc.Build(t.Context(), source, pool.Flags(), filepath.Join(t.TempDir(), "pool.so"))
	}
	if err != nil {
		t.Error(err)
	}
}
