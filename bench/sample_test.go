package bench

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
)

// imaginary is a variant that takes no real time. Each batch adds its name to the log.
func imaginary(t *testing.T, name string, perCall time.Duration, log *strings.Builder) *sampler {
	t.Helper()
	s, err := newSampler(func(calls int) (timed, spent time.Duration, err error) {
		log.WriteString(name)
		const overhead = 100 * time.Nanosecond
		timed = overhead + time.Duration(calls)*perCall
		return timed, timed, nil
	}, perCall)
	if err != nil {
		t.Fatal(err)
	}
	log.Reset()
	return s
}

func sample(t *testing.T, budget time.Duration, most int, samplers ...*sampler) {
	t.Helper()
	allot(samplers, budget, most)
	if err := interleave(t.Context(), samplers); err != nil {
		t.Fatal(err)
	}
}

func TestBatchesHideTheCostOfACall(t *testing.T) {
	s := imaginary(t, "a", 5*time.Nanosecond, new(strings.Builder))
	sample(t, time.Second, 10, s)
	if median := stats.Median(s.times); median.Samples != 10 || median.Value < 5 || median.Value > 5.01 {
		t.Errorf("a call of 5 ns measures %+v", median)
	}
}

func TestTurnsAlternateAndStartWarm(t *testing.T) {
	var log strings.Builder
	sample(t, time.Second, 3, imaginary(t, "a", time.Microsecond, &log), imaginary(t, "b", time.Millisecond, &log), imaginary(t, "c", time.Microsecond, &log))
	if want := "aabbcc" + "bbccaa" + "ccaabb"; log.String() != want {
		t.Errorf("batches ran as %s, want %s", &log, want)
	}
}

func TestASlowVariantGetsFewerSamplesSpreadOverTheRun(t *testing.T) {
	var log strings.Builder
	quick, slow := imaginary(t, "q", time.Microsecond, &log), imaginary(t, "S", 400*time.Millisecond, &log)
	sample(t, 2*time.Second, 100, quick, slow)
	if len(quick.times) != 100 || len(slow.times) != 3 {
		t.Fatalf("%d quick samples and %d slow, want 100 and the 3 that fit beside them", len(quick.times), len(slow.times))
	}
	for _, between := range strings.Split(log.String(), "S")[1:] {
		if len(between) < 30 {
			t.Errorf("slow turns are bunched: %s", &log)
		}
	}
}

func TestEachVariantGetsAnIntervalBeforeAnyGetsMore(t *testing.T) {
	var log strings.Builder
	quick, slow := imaginary(t, "q", time.Microsecond, &log), imaginary(t, "S", 300*time.Millisecond, &log)
	// A worker that is slow to start makes a turn long, though the call is short.
	confined := &sampler{calls: 1, cost: time.Hour, quick: true, take: func(bool) (float64, error) { return 1, nil }}
	sample(t, 2*time.Second, 100, quick, slow)
	sample(t, 0, 100, confined)
	if len(slow.times) != stats.MinSamples || len(quick.times) <= stats.MinSamples || len(confined.times) != stats.MinSamples {
		t.Errorf("%d quick samples, %d slow and %d confined", len(quick.times), len(slow.times), len(confined.times))
	}
}

func TestWithNoTimeLeftEveryVariantIsStillTimed(t *testing.T) {
	var log strings.Builder
	quick, slow, slowest := imaginary(t, "q", time.Microsecond, &log), imaginary(t, "s", 200*time.Millisecond, &log), imaginary(t, "X", 5*time.Second, &log)
	sample(t, -time.Second, 100, quick, slow, slowest)
	if got, want := []int{len(quick.times), len(slow.times), len(slowest.times)}, []int{stats.MinSamples, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("samples: %v, want %v", got, want)
	}
	if strings.Contains(log.String(), "X") {
		t.Error("a call of 5 s was made again, though its first call serves as a sample")
	}
}

func TestSamplingAllocatesNothing(t *testing.T) {
	s := &sampler{calls: 1, cost: 1, take: func(bool) (float64, error) { return 1, nil }}
	samplers, ctx := []*sampler{s}, t.Context()
	allot(samplers, time.Second, 100)
	allocations := testing.AllocsPerRun(5, func() {
		s.times = s.times[:0]
		_ = interleave(ctx, samplers)
	})
	if allocations != 0 || len(s.times) != 100 {
		t.Errorf("%v allocations for %d samples", allocations, len(s.times))
	}
}

func TestSamplingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := &sampler{calls: 1, wanted: 100, take: func(bool) (float64, error) { cancel(); return 1, nil }}
	if err := interleave(ctx, []*sampler{s}); !errors.Is(err, context.Canceled) || len(s.times) != 1 {
		t.Errorf("got %v after %d samples", err, len(s.times))
	}
}
