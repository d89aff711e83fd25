package verify

import (
	"regexp"
	"slices"
)

// threadsByPragma matches the OpenMP directives that ask for threads.
var threadsByPragma = regexp.MustCompile(`#pragma omp (parallel|teams|taskloop)\b`)

var lacksInstructions = regexp.MustCompile(`target specific option mismatch|(requires|needs) target feature|needs isa option`)

// compileHints are for the refusals of GCC and Clang whose cure their messages do not give.
var compileHints = []struct {
	messages *regexp.Regexp
	hint     string
}{
	{lacksInstructions, "these intrinsics need instructions that the baseline's flags leave out: pass --cflags=-march=native. " +
		`Grading adds no flags, so there give each function that uses them __attribute__((target("avx2"))), or the like`},
	{regexp.MustCompile(`\b(arm_neon|arm_sve|\w+intrin)\.h(: No such file|' file not found)|only meant to be used on x86|NEON (support|intrinsics)`),
		"these intrinsics are another CPU's: __attribute__((vector_size(16))) gives vectors on any"},
	{regexp.MustCompile(`(unknown type name|undeclared identifier) '__m(128|256|512)`), "intrinsics need #include <immintrin.h>, and may need --cflags=-march=native"},
	{regexp.MustCompile(`'omp\.h' file not found`), "OpenMP is not supported: run a loop on threads with uir_parallel_for"},
	{regexp.MustCompile(`'(M_[A-Z0-9_]+|asm|CLOCK_\w+)' undeclared|undeclared identifier '(M_[A-Z0-9_]+|asm|CLOCK_\w+)'`),
		"that name is not in standard C11, which grading compiles: --cflags=-std=gnu11 has it"},
}

// compileHint returns the cure for what the C compiler said under the user's flags, or "".
func compileHint(messages string, flags []string) string {
	if slices.Contains(flags, "-march=native") && lacksInstructions.MatchString(messages) {
		return "this CPU lacks the instructions that these intrinsics need, or a target attribute turns them off"
	}
	for _, known := range compileHints {
		if known.messages.MatchString(messages) {
			return known.hint
		}
	}
	return ""
}
