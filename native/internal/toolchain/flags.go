package toolchain

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Every flag here is one that both gcc and clang take, so nothing has to run the compiler to learn which it is.

// BaselineFlags returns the flags of plain C, which grades depend on.
func BaselineFlags() []string {
	return []string{"-std=c11", "-O2", "-ffp-contract=off"}
}

// TunedFlags returns the flags of tuned C that uses vectors of the given width on this CPU. That C is tiled, unrolled
// and vectorized already, so -O1 runs it as fast as -O2 in under half the time to compile. Its prelude adjusts GCC's passes.
func TunedFlags(vectorBytes int) []string {
	flags := []string{
		"-std=gnu11", "-O1", "-ffp-contract=off", "-fno-strict-aliasing", "-fno-stack-protector", "-fno-unroll-loops",
		"-fno-asynchronous-unwind-tables", "-pipe", "-fPIC", "-w",
	}
	return append(flags, CPUFlags(vectorBytes)...)
}

// ObjectFlags returns the flags that make a kernel a loadable object. Without the standard libraries the link is
// several times quicker, and -ffast-math cannot bring in the start-up code that turns on flush-to-zero for the whole
// process. The loader supplies memcpy, and libm if that was opened globally first.
func ObjectFlags() []string {
	if runtime.GOOS == "darwin" {
		return []string{"-pipe", "-fPIC", "-dynamiclib", "-Wl,-undefined,dynamic_lookup"}
	}
	// Without -Bsymbolic, a helper called nice would bind to libc's.
	return []string{"-pipe", "-fPIC", "-shared", "-nostdlib", "-Wl,-Bsymbolic", "-Wl,-z,noexecstack"}
}

// x86Extensions lists the instruction sets worth enabling, each with the least vector width that it is enabled for.
// Naming them one by one, unlike -march=native, works on a CPU that is newer than the compiler.
var x86Extensions = []struct {
	feature     cpuid.FeatureID
	flag        string
	vectorBytes int
}{
	{cpuid.SSE42, "-msse4.2", 16},
	{cpuid.AVX, "-mavx", 16},
	{cpuid.AVX2, "-mavx2", 16},
	{cpuid.FMA3, "-mfma", 16},
	{cpuid.BMI1, "-mbmi", 16},
	{cpuid.BMI2, "-mbmi2", 16},
	{cpuid.AVX512F, "-mavx512f", 64},
	{cpuid.AVX512VL, "-mavx512vl", 64},
	{cpuid.AVX512DQ, "-mavx512dq", 64},
	{cpuid.AVX512BW, "-mavx512bw", 64},
}

const zen4Family = 0x19

// CPUFlags returns the flags that enable this CPU's instructions, for vectors of the given width.
func CPUFlags(vectorBytes int) []string {
	if runtime.GOARCH == "arm64" && runtime.GOOS == "linux" {
		return []string{"-mno-outline-atomics"} // or atomics call libgcc, which a kernel is linked without
	}
	if runtime.GOARCH != "amd64" {
		return nil // NEON is part of every arm64, and the compiler may be a cross compiler
	}
	var flags []string
	for _, extension := range x86Extensions {
		if vectorBytes >= extension.vectorBytes && cpuid.CPU.Has(extension.feature) {
			flags = append(flags, extension.flag)
		}
	}
	// On Zen 4 a broadcast from memory takes the turn of a multiply, unless it is that multiply's own operand.
	if cpuid.CPU.VendorID == cpuid.AMD && cpuid.CPU.Family == zen4Family && slices.Contains(flags, "-mavx512f") {
		flags = append(flags, "-DUIR_SLOW_BROADCAST")
	}
	// Left alone, compilers split 64-byte vectors in two.
	return append(flags, fmt.Sprintf("-mprefer-vector-width=%d", 8*vectorBytes))
}

// CPUIdentity names this CPU and its features, so that a cache shared between machines never serves one the code of
// another, even under a user's -march=native.
func CPUIdentity() string {
	cpu := &cpuid.CPU
	return fmt.Sprintf("%s/%s %s %d.%d %s",
		runtime.GOOS, runtime.GOARCH, cpu.VendorString, cpu.Family, cpu.Model, strings.Join(cpu.FeatureSet(), ","))
}
