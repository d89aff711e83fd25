package bench

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

// steady is a sampler whose times come from a function.
func steady(ns func() float64) *sampler {
	return &sampler{cost: time.Millisecond, take: func(bool) (float64, error) { return ns(), nil }}
}

func TestADuelTellsAGainFromNoise(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	noisy := func(ns float64) *sampler { return steady(func() float64 { return ns * (1 + 0.03*r.ExpFloat64()) }) }
	for _, c := range []struct {
		ns          float64
		least, most int // wins in 200
	}{{100, 0, 10}, {105, 0, 0}, {90, 195, 200}} {
		wins := 0
		for range 200 {
			if speed, _ := duel(t.Context(), noisy(100), noisy(c.ns), time.Now().Add(time.Hour)); speed > 0 {
				wins++
			}
		}
		if wins < c.least || wins > c.most {
			t.Errorf("%v ns beat 100 ns %d times, want %d to %d", c.ns, wins, c.least, c.most)
		}
	}
}

func TestTuneKeepsOnlyAWinnerThatHolds(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("UIRJIT_CACHE", folder)
	program, err := compiler.Parse(t.Context(), "squares.uir", []byte(strings.ReplaceAll(string(squares.Source), " 64 ", " 65536 ")))
	if err != nil {
		t.Fatal(err)
	}
	two := native.Options{Threads: 2}
	searched := func(options native.Options) bool {
		t.Helper()
		kernel, err := native.Compile(t.Context(), program, options)
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		return kernel.Code().Searched
	}
	// The default takes 100 ns, and a candidate as long as given in the races and in the rounds of the confirmation.
	// With no budget there is one race.
	tune := func(interruptAt string, racing float64, confirming ...float64) (*Tuning, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		times := []float64{racing}
		tuner := newTuner(program, TuneOptions{Threads: 2, Budget: 1, Progress: func(_ int, _ float64, next string) {
			if next == "confirming" {
				times = confirming
			}
			if next == interruptAt {
				cancel()
			}
		}})
		tuner.sample = func(_ context.Context, kernel *native.Kernel, _ time.Duration) (*sampler, error) {
			if kernel.Code().Searched {
				ns := times[0]
				times = append(times[1:], ns)
				return steady(func() float64 { return ns }), nil
			}
			return steady(func() float64 { return 100 }), nil
		}
		return tuner.run(ctx)
	}

	if got, err := tune("", 50, 101); err != nil || got.Changes != "" || got.Speedup != 1 || len(got.Notes) != 1 || searched(two) {
		t.Fatalf("a lucky candidate: %+v, %v", got, err)
	}
	if got, err := tune("", 50, 50, 50, 110, 50); err != nil || got.Changes != "" || searched(two) {
		t.Fatalf("a candidate that loses one round: %+v, %v", got, err)
	}
	if _, err := tune("verifying", 50, 50); !errors.Is(err, context.Canceled) || searched(two) {
		t.Fatalf("interrupted: %v", err)
	}
	won, err := tune("", 50, 80)
	if err != nil || won.Changes == "" || won.Default != 100 || won.Best != 80 || won.Speedup != 1.25 || won.Faults != nil || !searched(two) {
		t.Fatalf("a winner: %+v, %v", won, err)
	}
	for _, options := range []native.Options{{Threads: 2, DefaultSchedules: true}, {Threads: 3}, {Threads: 2, Plain: true}, {Threads: 2, Plan: compiler.Fused}} {
		if searched(options) {
			t.Errorf("%+v takes the winner", options)
		}
	}
	if again, err := tune("", 50, 50); err != nil || again.Changes != won.Changes {
		t.Errorf("a second search lost the winner: %+v, %v", again, err)
	}
	if _, err := tune("", 120, 120); err != nil || searched(two) {
		t.Errorf("a winner that is now slower stays: %v", err)
	}

	if _, err := tune("", 50, 50); err != nil || !searched(two) {
		t.Fatal(err)
	}
	records, _ := filepath.Glob(filepath.Join(folder, "objects", "*.record"))
	for _, record := range records {
		if err := os.Truncate(record, 60); err != nil {
			t.Fatal(err)
		}
	}
	if searched(two) {
		t.Error("a damaged record is used")
	}
}

func TestAWrongCandidateIsReportedAndNeverTimed(t *testing.T) {
	program, err := compiler.Parse(t.Context(), squares.Path, squares.Source)
	if err != nil {
		t.Fatal(err)
	}
	tuner := newTuner(program, TuneOptions{})
	if tuner.trial, err = (job{program: program}).newTrial(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer tuner.trial.buffers.Close()
	var kernels [3]*native.Kernel
	defer func() { closeAll(kernels[:]) }()
	for i, value := range []string{"s * s", "s < 2 ? s * s : 0", "s"} {
		source := "void kernel(float *x, float *y) { for (int i = 0; i < 64; i++) { float s = x[i] * x[i]; y[i] = " + value + "; } }"
		if kernels[i], err = native.CompileC(t.Context(), program, source); err != nil {
			t.Fatal(err)
		}
	}
	s, err := tuner.enter(t.Context(), kernels[2])
	if s != nil || tuner.excuse(t.Context(), compiler.Candidate{}, err) != nil || len(tuner.result.Faults) != 1 {
		t.Errorf("wrong on the timed inputs: %v, with the faults %q", err, tuner.result.Faults)
	}
	if _, err := tuner.compareOnEdges(t.Context(), [2]*native.Kernel(kernels[:2])); err == nil || !strings.Contains(err.Error(), "wide range") {
		t.Errorf("wrong on large inputs: %v", err)
	}
}
