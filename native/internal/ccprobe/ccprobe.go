// Package ccprobe refuses a C compiler that is too old, or that would change the bits of results. Flags can hide in a
// wrapper or a configuration file, so it builds and runs a probe, which the cache keeps like any other object.
package ccprobe

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/loader"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

const oldestGCC, oldestClang = 11, 14

//go:embed c/probe.c
var source string

// shortcuts has what each result of the probe means.
var shortcuts = [...]string{
	1: "reorders additions",
	2: "fuses a multiply with an add",
	3: "divides by multiplying with a reciprocal",
	4: "ignores the sign of zero",
	5: "assumes that there are no NaNs or no infinities",
	6: "rounds double constants to float",
}

// passed has the key of each probe that has run well in this process.
var passed sync.Map

// Check returns a *toolchain.EnvironmentError if the compiler is unfit. One that cannot build or load the probe at all
// is left for the caller's own build to report.
func Check(ctx context.Context, cc *toolchain.Compiler) error {
	recipe := cache.Recipe{Compiler: cc, Source: source, Flags: flags(cc), LinkFlags: toolchain.ObjectFlags()}
	key := recipe.Key()
	if _, ok := passed.Load(key); ok {
		return nil
	}
	library, err := loader.Open(ctx, recipe)
	if refusal, ok := errors.AsType[*toolchain.CompileError](err); ok {
		return admitted(ctx, cc, refusal.Output)
	} else if err != nil {
		return ctx.Err()
	}
	defer library.Close()
	probe, err := library.Symbol("uir_probe")
	if err != nil {
		return toolchain.Errorf("cannot use what the C compiler %s built: %w", cc, err)
	}
	if taken := loader.Call(probe, nil); taken != 0 {
		return changesBits(cc, shortcuts[taken])
	}
	passed.Store(key, true)
	return nil
}

func flags(cc *toolchain.Compiler) []string {
	flags := append(toolchain.CPUFlags(16), "-std=c11", "-ffp-contract=off", "-w",
		fmt.Sprint("-DOLDEST_GCC=", oldestGCC), fmt.Sprint("-DOLDEST_CLANG=", oldestClang))
	// A later level would hide -Ofast from the probe, but not from a linker, which then adds flush-to-zero.
	if !slices.Contains(cc.Args, "-Ofast") {
		flags = append(flags, "-O1")
	}
	return flags
}

// admitted explains an #error of the probe.
func admitted(ctx context.Context, cc *toolchain.Compiler, messages string) error {
	switch {
	case strings.Contains(messages, "UIR_TOO_OLD"):
		version, err := cc.Version(ctx)
		if err != nil {
			return err
		}
		return toolchain.Errorf("the C compiler %s is too old: it is %s, and kernels need gcc %d or clang %d, or later. "+
			"Install one, and set CC to it", cc, version, oldestGCC, oldestClang)
	case strings.Contains(messages, "UIR_EXCESS_PRECISION"):
		return changesBits(cc, "computes floats in a wider type")
	case strings.Contains(messages, "UIR_NOT_IEEE"):
		return changesBits(cc, "does not keep to IEEE 754 arithmetic")
	}
	return nil
}

func changesBits(cc *toolchain.Compiler, how string) error {
	return toolchain.Errorf("the C compiler %s would change the bits of results: it %s. Set CC to a compiler without flags "+
		"such as -ffast-math, -Ofast, -ffp-contract=fast, -mfpmath=387 or -fsingle-precision-constant, which a wrapper script may add too", cc, how)
}
