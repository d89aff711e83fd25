//go:build linux || darwin

package toolchain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/cpuid/v2"
)

func writeScript(t *testing.T, name, body string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindReadsCC(t *testing.T) {
	plain, spaced := writeScript(t, "clang", ""), writeScript(t, "my cc", "")
	t.Setenv("PATH", filepath.Dir(plain))
	for setting, want := range map[string][]string{
		"":             {plain},
		"clang":        {plain},
		" clang  -m64": {plain, "-m64"},
		spaced:         {spaced},
	} {
		t.Setenv("CC", setting)
		if cc, err := Find(); err != nil || !slices.Equal(cc.Argv(), want) {
			t.Errorf("CC=%q: got %v, %v; want %q", setting, cc, err, want)
		}
	}
}

func TestAMissingCompilerSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, setting := range []string{"", "gcc", "/nowhere/cc -O1"} {
		t.Setenv("CC", setting)
		_, err := Find()
		if _, ok := errors.AsType[*EnvironmentError](err); !ok || !strings.Contains(err.Error(), "install gcc or clang") {
			t.Errorf("CC=%q: got %v", setting, err)
		}
	}
}

func TestIdentityFollowsTheCompilerBehindALauncher(t *testing.T) {
	behind := writeScript(t, "gcc", "")
	cc := &Compiler{Path: writeScript(t, "ccache", ""), Args: []string{behind}}
	before := cc.Identity()
	if cc.Identity() != before {
		t.Error("the identity is not stable")
	}
	if err := os.WriteFile(behind, []byte("#!/bin/sh\n# upgraded\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if cc.Identity() == before {
		t.Error("an upgrade left the identity as it was")
	}
}

func TestCancellingABuildEndsTheCompilersChildren(t *testing.T) {
	dir := t.TempDir()
	fifo := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	cc := &Compiler{Path: writeScript(t, "cc", `sleep 3600 > "$TMPDIR/alive" & wait`)}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() { result <- cc.Build(ctx, "", nil, filepath.Join(dir, "out")) }()
	alive, err := os.Open(fifo) // returns once the child has the other end
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	if n, _ := alive.Read(make([]byte, 1)); n != 0 { // returns once the child is dead
		t.Error("the child wrote something")
	}
}

func TestTunedFlagsUseTheWholeVectorWidth(t *testing.T) {
	if !cpuid.CPU.Has(cpuid.SSE2) {
		t.Skip("only x86 has flags for its vector width")
	}
	actual := cpuid.CPU
	t.Cleanup(func() { cpuid.CPU = actual })
	cpuid.CPU.Enable(cpuid.AVX2, cpuid.AVX512F)
	if flags := TunedFlags(64); !slices.Contains(flags, "-mavx512f") || !slices.Contains(flags, "-mprefer-vector-width=512") {
		t.Errorf("64 bytes: %q", flags)
	}
	if flags := TunedFlags(32); slices.Contains(flags, "-mavx512f") || !slices.Contains(flags, "-mavx2") {
		t.Errorf("32 bytes: %q", flags)
	}
	cpuid.CPU.Disable(cpuid.AVX512F)
	if flags := TunedFlags(64); slices.Contains(flags, "-mavx512f") {
		t.Errorf("64 bytes on a CPU without them: %q", flags)
	}
}
