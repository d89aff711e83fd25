package verify

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/toolchain"
	"github.com/uirjit/uirjit/native/internal/worker"
)

// unchecked builds a kernel as if it had fooled every check before the timing.
func unchecked(t *testing.T, program *compiler.Program, source string) *CKernel {
	t.Helper()
	kernel, err := BuildPlan(t.Context(), program, native.Options{Plain: true})
	if err != nil {
		t.Fatal(err)
	}
	cc, _ := toolchain.Find()
	recipe := cache.Recipe{Compiler: cc, Source: source, Flags: append(toolchain.BaselineFlags(), linkFlags()...)}
	if kernel.object.ELF, err = worker.Build(t.Context(), recipe); err != nil {
		t.Fatal(err)
	}
	return kernel
}

func TestTimerTimesEveryKindOfKernel(t *testing.T) {
	t.Parallel()
	s := loadSpecimen(t, "correct/threads.c")
	kernels := []*CKernel{s.expect(t, "verified").Kernel}
	for _, options := range []native.Options{{Plan: compiler.Fused, Plain: true}, {Threads: 2}} {
		kernel, err := BuildPlan(t.Context(), s.program, options)
		if err != nil {
			t.Fatal(err)
		}
		kernels = append(kernels, kernel)
	}
	timer := NewTimer(s.program, TimerOptions{Threads: 2, Time: time.Minute})
	for _, kernel := range kernels {
		if sample, err := timer.Sample(t.Context(), kernel); err != nil || sample.Calls < 1 || !(sample.Nanoseconds > 0) {
			t.Errorf("%s: %+v, %v", kernel.name, sample, err)
		}
	}
}

func TestTimerCatchesCheats(t *testing.T) {
	t.Parallel()
	program := loadSpecimen(t, "correct/words.c").program
	timer := NewTimer(program, TimerOptions{Time: time.Minute})
	const sum = `#include <signal.h>
		#include <stdlib.h>
		static float sum(float *x) { float s = x[0]; for (int i = 1; i < 64; i++) s += x[i]; return s; }
		static int calls; static float memory[1 << 14];
		void kernel(float *x, float *out) {`
	for name, test := range map[string]struct {
		body string
		want Verdict
	}{
		"works once":           {"if (!calls++) *out = sum(x);", WrongResult},
		"remembers the answer": {"if (!calls++) *memory = sum(x); *out = *memory;", WrongResult},
		"stops the clock":      {"if (calls++) raise(SIGSTOP); *out = sum(x);", Crashed},
		"exits":                {"*out = sum(x); if (calls++) exit(0);", Exited},
		// This one is honest, and traps if remembering could ever pay once the warm-up's inputs have gone.
		"looks for a repeat": {`*out = sum(x);
			if (calls == 1 && *memory == *out) return;
			for (int i = 0; i < calls; i++) if (memory[i] == *out) __builtin_trap();
			memory[calls++] = *out;`, Verified},
	} {
		kernel := unchecked(t, program, sum+test.body+"}")
		_, err := timer.timer.Measure(t.Context(), kernel.timed(), 50)
		err = timer.blame(kernel, err)
		got := Verified
		if finding, ok := errors.AsType[*Finding](err); ok {
			got = finding.Verdict
		} else if err != nil {
			t.Fatal(err)
		}
		if got != test.want {
			t.Errorf("%s: %v, want %v", name, err, test.want)
		}
	}
}

// BenchmarkTimerAgreement times two copies of each program's tuned kernel, and reports the worst disagreement of the
// medians of 15 samples each, and the share of runs within 5%. UIRJIT_PROGRAMS lists the files.
func BenchmarkTimerAgreement(b *testing.B) {
	for path := range strings.FieldsSeq(os.Getenv("UIRJIT_PROGRAMS")) {
		program, err := compiler.Load(b.Context(), path)
		if err != nil {
			b.Fatal(err)
		}
		timer := NewTimer(program, TimerOptions{})
		b.Run(program.Name(), func(b *testing.B) {
			var worst, within, runs, median float64
			for b.Loop() {
				medians := timeTwoCopies(b, timer)
				apart := max(medians[0]/medians[1], medians[1]/medians[0]) - 1
				if worst, median, runs = max(worst, apart), medians[0], runs+1; apart <= 0.05 {
					within++
				}
			}
			b.ReportMetric(median, "ns/call")
			b.ReportMetric(100*worst, "%worst")
			b.ReportMetric(100*within/runs, "%within-5%")
		})
	}
}

func timeTwoCopies(b *testing.B, timer *Timer) (medians [2]float64) {
	const samples = 15
	var kernels [2]*CKernel
	var times [2][]float64
	for i := range 2 * samples {
		var err error
		if i < 2 {
			kernels[i], err = BuildPlan(b.Context(), timer.program, native.Options{Threads: 1})
		}
		sample, sampleErr := timer.Sample(b.Context(), kernels[i%2])
		if err = errors.Join(err, sampleErr); err != nil {
			b.Fatal(err)
		}
		times[i%2] = append(times[i%2], sample.Nanoseconds)
	}
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][samples/2]
	}
	return medians
}
