package cscan

import (
	"regexp"
	"strings"

	"github.com/uirjit/uirjit/native/internal/ctoken"
)

var (
	optimizingPragma = regexp.MustCompile(`^#\s*pragma\s+(GCC\s+(optimize|unroll|ivdep)|clang\s+(loop|optimize|fp)|unroll|omp\s+(declare\s+)?simd)`)
	targetPragma     = regexp.MustCompile(`^#\s*pragma\s+(GCC\s+target|clang\s+attribute.*target)`)
	// This one avoids a miscompilation, and uirjit's own plain C has it.
	safeguard = regexp.MustCompile(`^#\s*pragma\s+GCC\s+optimize\s*\(?\s*"no-predictive-commoning"\s*\)?\s*$`)

	// The headers of intrinsics choose targets of their own. With one of these, a kernel could pose as such a header.
	lineMarker = regexp.MustCompile(`(?m)^\s*(#|%:)\s*\d|system_header`)
)

func (f *findings) checkPragmas() {
	if !f.rules.NoOptimizePragmas && !f.rules.NoTargetAttributes {
		return
	}
	for _, pragma := range ctoken.Pragmas(f.Name, string(f.Preprocessed)) {
		if text := pragma.Text; !pragma.System || f.posesAsHeader {
			f.checkTuning(place{file: pragma.File, line: pragma.Line}, strings.TrimSpace(text),
				optimizingPragma.MatchString(text) && !safeguard.MatchString(text), targetPragma.MatchString(text))
		}
	}
}

func (f *findings) checkTuning(at place, text string, optimizes, targets bool) {
	switch {
	case optimizes && f.rules.NoOptimizePragmas:
		f.add(Tuning, at, "`%.60s` is not allowed: the rubric leaves the C compiler's optimizations as its flags set them", text)
	case targets && f.rules.NoTargetAttributes:
		f.add(Tuning, at, "`%.60s` is not allowed: the rubric leaves the instruction set as the C compiler's flags set it", text)
	}
}
