//go:build linux || darwin

package ccprobe

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// wrapped returns a script that runs the compiler with more flags, after all of ours.
func wrapped(t *testing.T, compiler, flags string) *toolchain.Compiler {
	path := filepath.Join(t.TempDir(), "cc")
	if err := os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\" %s\n", compiler, flags), 0o700); err != nil {
		t.Fatal(err)
	}
	return &toolchain.Compiler{Path: path}
}

func TestCheck(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	const notIEEE, tooOld = "IEEE 754", "need gcc 11 or clang 14"
	for _, c := range []struct {
		compiler, flags string
		hidden          bool // in a wrapper
		want            string
	}{
		{"gcc", "-O3 -g -Wall -Werror -fno-math-errno -fno-trapping-math -fwrapv", true, ""},
		{"gcc", "-ffp-contract=fast", false, ""}, // ours comes later
		{"gcc", "-ffast-math", false, notIEEE},
		{"gcc", "-Ofast", false, notIEEE},
		{"gcc", "-Ofast", true, notIEEE},
		{"gcc", "-fsingle-precision-constant", false, notIEEE},
		{"gcc", "-fsingle-precision-constant -U__GCC_IEC_559", true, "double constants"},
		{"gcc", "-mfpmath=387", false, "wider type"},
		{"gcc", "-U__GNUC__ -D__GNUC__=10", true, tooOld},
		{"clang", "-O3 -g -Wall -Werror -fno-math-errno -fno-trapping-math -fwrapv", true, ""},
		{"clang", "-ffast-math", false, notIEEE},
		{"clang", "-fassociative-math -fno-signed-zeros -fno-trapping-math", true, "reorders"},
		{"clang", "-ffp-contract=fast", true, "fuses"},
		{"clang", "-freciprocal-math", false, "reciprocal"},
		{"clang", "-fno-signed-zeros", true, "sign of zero"},
		{"clang", "-fno-honor-nans", true, "NaNs"},
		{"clang", "-U__clang_major__ -D__clang_major__=13", true, tooOld},
	} {
		t.Run(c.compiler+" "+c.flags, func(t *testing.T) {
			path, err := exec.LookPath(c.compiler)
			switch x86 := runtime.GOARCH == "amd64"; {
			case err != nil || c.compiler == "gcc" && runtime.GOOS == "darwin":
				t.Skip("needs", c.compiler)
			case !x86 && strings.HasPrefix(c.flags, "-m"), x86 && c.want == "fuses" && !slices.Contains(toolchain.CPUFlags(16), "-mfma"):
				t.Skip("needs another CPU")
			}
			cc := &toolchain.Compiler{Path: path, Args: strings.Fields(c.flags)}
			if c.hidden {
				cc = wrapped(t, path, c.flags)
			}
			err = Check(t.Context(), cc)
			_, refused := errors.AsType[*toolchain.EnvironmentError](err)
			if c.want == "" && err != nil || c.want != "" && !(refused && strings.Contains(err.Error(), c.want)) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
