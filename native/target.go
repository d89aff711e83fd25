package native

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/jit"
	"github.com/uirjit/uirjit/native/internal/pool"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// MaxThreads is the most threads that one kernel can use.
const MaxThreads = pool.MaxThreads

const (
	vectorSetting = "UIRJIT_VECTOR_BYTES"
	cachesSetting = "UIRJIT_CPU_CACHES"
)

// HostTarget describes this machine to [compiler.Program.RenderTuned]. Zero threads means GOMAXPROCS. The environment
// variable UIRJIT_VECTOR_BYTES, if it is 16, 32 or 64, replaces the CPU's own vector width; any of them runs anywhere.
// UIRJIT_CPU_CACHES, three sizes in bytes with commas between, replaces the sizes of its data caches.
func HostTarget(threads int) compiler.Target {
	forced, _ := forcedVectorBytes() // Compile reports a bad setting
	return targetFor(threads, forced)
}

func targetFor(threads, vectorBytes int) compiler.Target {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	// Where the CPU does not tell the sizes of its caches, as on arm64, the compiler's defaults stand in.
	usual := compiler.Target{L1Bytes: cpuid.CPU.Cache.L1D, L2Bytes: cpuid.CPU.Cache.L2, L3Bytes: cpuid.CPU.Cache.L3}.WithDefaults()
	target := compiler.Target{
		VectorBytes: cmp.Or(vectorBytes, cpuVectorBytes()), VectorRegisters: usual.VectorRegisters,
		L1Bytes: usual.L1Bytes, L2Bytes: usual.L2Bytes, L3Bytes: usual.L3Bytes,
		Threads: min(threads, MaxThreads),
	}
	if caches, _ := forcedCaches(); caches != nil {
		target.L1Bytes, target.L2Bytes, target.L3Bytes = caches[0], caches[1], caches[2]
	}
	if runtime.GOARCH == "arm64" || min(target.VectorBytes, cpuVectorBytes()) == 64 {
		target.VectorRegisters = 32
	}
	if cpuid.CPU.VendorID == cpuid.Intel && cpuVectorBytes() == 64 {
		// On these, one core writes to L3 more slowly than it streams to memory.
		target.StreamBytes = min(5*target.Threads*target.L2Bytes/2, target.L3Bytes/4*3)
	}
	return target
}

func cpuVectorBytes() int {
	switch {
	case cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512VL, cpuid.AVX512DQ, cpuid.AVX512BW):
		return 64
	case cpuid.CPU.Has(cpuid.AVX2):
		return 32
	}
	return 16
}

func isVectorWidth(bytes int) bool { return bytes == 16 || bytes == 32 || bytes == 64 }

// forcedVectorBytes returns the width that the environment asks for, or 0.
func forcedVectorBytes() (int, error) {
	text := os.Getenv(vectorSetting)
	if bytes, _ := strconv.Atoi(text); text == "" || isVectorWidth(bytes) {
		return bytes, nil
	}
	return 0, toolchain.Errorf("%s=%q: want 16, 32 or 64", vectorSetting, text)
}

// forcedCaches returns the three cache sizes that the environment gives, or nil.
func forcedCaches() ([]int, error) {
	text := os.Getenv(cachesSetting)
	if text == "" {
		return nil, nil
	}
	var sizes []int
	for field := range strings.SplitSeq(text, ",") {
		size, _ := strconv.ParseInt(strings.TrimSpace(field), 10, 32)
		sizes = append(sizes, int(size))
	}
	if len(sizes) != 3 || slices.Min(sizes) <= 0 {
		return nil, toolchain.Errorf("%s=%q: want three sizes in bytes, such as 32768,1048576,33554432", cachesSetting, text)
	}
	return sizes, nil
}

// Target returns the machine that tuned C is rendered for under these options, with its winners.
func (o Options) Target() (compiler.Target, error) {
	target, err := o.machine()
	if err == nil && !o.Plain && !o.DefaultSchedules {
		if o.Winners == "" {
			o.Winners = jit.Winners(target)
		}
		target.Winners = o.Winners
	}
	return target, err
}

func (o Options) machine() (compiler.Target, error) {
	if o.Threads < 0 || o.Threads > MaxThreads {
		return compiler.Target{}, fmt.Errorf("%d threads: want 1 to %d, or 0 for GOMAXPROCS", o.Threads, MaxThreads)
	}
	if _, err := forcedCaches(); err != nil {
		return compiler.Target{}, err
	}
	if o.VectorBytes == 0 {
		forced, err := forcedVectorBytes()
		return targetFor(o.Threads, forced), err
	}
	if !isVectorWidth(o.VectorBytes) {
		return compiler.Target{}, fmt.Errorf("vectors of %d bytes: want 16, 32 or 64, or 0 for the CPU's", o.VectorBytes)
	}
	return targetFor(o.Threads, o.VectorBytes), nil
}
