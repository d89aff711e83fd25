package bench

import (
	"context"
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

// A Roofline is the most that the machine was measured to do on the run's threads.
type Roofline struct {
	PeakGFLOPS float64 `json:"peak_gflop_per_s"` // half multiplies and half adds, never fused
	MemoryGBPS float64 `json:"memory_gb_per_s"`
	CacheGBPS  float64 `json:"cache_gb_per_s"` // on a quarter of the last-level cache
}

//go:embed probes/roofline.c
var probeSource string

const probeSteps = 100_000

func measureRoofline(ctx context.Context, threads int) (*Roofline, error) {
	target := native.HostTarget(threads)
	peak, _, err := probe(ctx, target, "arithmetic", 0)
	if err != nil {
		return nil, err
	}
	flops := 2 * probeChains(target) * probeSteps * target.VectorBytes / 4 * target.Threads
	roofline := &Roofline{PeakGFLOPS: float64(flops) / peak}
	for rate, size := range map[*float64]int{
		&roofline.MemoryGBPS: min(max(8*target.L3Bytes, 128<<20), 512<<20),
		&roofline.CacheGBPS:  min(target.L3Bytes/4, 16<<20),
	} {
		for _, loop := range []string{"reading", "streaming"} {
			ns, bytes, err := probe(ctx, target, loop, size)
			if err != nil {
				return nil, err
			}
			*rate = max(*rate, float64(bytes)/ns)
		}
	}
	return roofline, nil
}

// probeChains is how many products, and how many sums, stay in registers beside their operand.
func probeChains(target compiler.Target) int {
	return min(target.VectorRegisters/2-1, 12)
}

// probe runs a loop over a buffer of about the size given, and returns its best time and the exact size.
func probe(ctx context.Context, target compiler.Target, loop string, size int) (ns float64, bytes int, err error) {
	// An odd number of kilobytes in each quarter keeps the streams out of each other's cache sets.
	floats := (size/target.Threads/4096 | 1) * 1024
	program, err := compiler.Parse(ctx, "roofline.uir", fmt.Appendf(nil, "%%b = buffer %d dtype=f32 slot=0", floats*target.Threads))
	if err != nil {
		return 0, 0, err
	}
	flags := []string{
		"-DPROBE=" + loop, fmt.Sprint("-DTHREADS=", target.Threads), fmt.Sprint("-DVECTOR_BYTES=", target.VectorBytes),
		fmt.Sprint("-DCHAINS=", probeChains(target)), fmt.Sprint("-DSTEPS=", probeSteps), fmt.Sprint("-DFLOATS=", floats),
	}
	if runtime.GOARCH == "amd64" {
		flags = append(flags, "-march=native", fmt.Sprint("-mprefer-vector-width=", 8*target.VectorBytes))
	}
	kernel, err := native.CompileC(ctx, program, probeSource, flags...)
	if err != nil {
		return 0, 0, err
	}
	defer kernel.Close()
	buffers, err := native.NewBuffers(program)
	if err != nil {
		return 0, 0, err
	}
	defer buffers.Close()
	ones := buffers.Data()[0].F32()
	for i := range ones {
		ones[i] = 1
	}
	s, err := newSampler(repeating(kernel, buffers), 0)
	if err != nil {
		return 0, 0, err
	}
	allot([]*sampler{s}, 400*time.Millisecond, DefaultSamples)
	if err := interleave(ctx, []*sampler{s}); err != nil {
		return 0, 0, err
	}
	return slices.Min(s.times), 4 * len(ones), nil
}
