package verify

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/internal/cache"
	"github.com/uirjit/uirjit/native/internal/jail"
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
		if strings.Contains(test.body, "SIGSTOP") && !jail.Confines {
			continue // that does not stop the portable worker's clock, which runs to the time limit
		}
		kernel := unchecked(t, program, sum+test.body+"}")
		_, err := timer.timer.Measure(t.Context(), kernel.timed(), 50, 3)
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

func TestFingerprintIsOfTheMachineCode(t *testing.T) {
	t.Parallel()
	program := loadSpecimen(t, "correct/words.c").program
	const sum = "void kernel(float *x, float *out) { float s = x[0]; for (int i = 1; i < 64; i++) s += x[i]; *out = s * 1.0f; }"
	of := func(source string) string { return unchecked(t, program, source).Fingerprint() }
	if of(sum) != of("/* a copy */\n\n"+strings.ReplaceAll(sum, "out", "total")) {
		t.Error("a comment and a name changed the fingerprint")
	}
	if of(strings.Replace(sum, "1.0f", "3.0f", 1)) == of(strings.Replace(sum, "1.0f", "5.0f", 1)) {
		t.Error("another constant left the fingerprint as it was")
	}
}
