//go:build !portable

package sandbox

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// inside reports whether this is the run of the test beneath the wrapper. If not, it makes that run.
func inside(t *testing.T, wrapper func() []string) bool {
	t.Helper()
	const marker = "SANDBOX_TEST_INSIDE"
	if os.Getenv(marker) != "" {
		return true
	}
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args := append(wrapper(), self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append(os.Environ(), marker+"=1")
	if output, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS")) {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

// lacking is inside, on a system without the parts that lacking.c names.
func lacking(t *testing.T, parts string) bool {
	t.Helper()
	return inside(t, func() []string {
		needConfinement(t)
		cc, err := toolchain.Find()
		if err != nil {
			t.Fatal(err)
		}
		program := filepath.Join(t.TempDir(), "lacking")
		if output, err := exec.Command(cc.Path, cc.Argv("../../testdata/systems/lacking.c", "-o", program)[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return []string{program, parts}
	})
}

func TestWithWhatGVisorHas(t *testing.T) {
	if !lacking(t, "landlock spec-allow subreaper") {
		return
	}
	if support := Probe(); !support.Seccomp || len(support.Missing()) != 1 || !strings.Contains(support.String(), "no subreaper") {
		t.Errorf("the support is: %v", support)
	}
	dir := t.TempDir()
	if result := shell(t, Command{}, daemon, dir+"/pid"); !result.OK() {
		t.Fatalf("%v: %s", result, result.Stderr)
	}
	if alive(awaitFile(dir + "/pid")) {
		t.Error("the daemon is still running")
	}
	orphans := Command{Limits: Limits{Processes: 5}}
	if result := shell(t, orphans, "for i in {1..9}; do (setsid sleep 100 &); done; sleep 100"); result.Ending != TooManyProcesses {
		t.Errorf("with many orphans, the command %v", result)
	}
}

func TestLandlockWithAKnownBugIsVersion5(t *testing.T) {
	if Probe().Landlock < 5 {
		t.Skip(Probe())
	}
	if lacking(t, "errata") && Probe().Landlock != 5 {
		t.Errorf("the support is: %v", Probe())
	}
}

func TestFailingToConfineIsNotTheCommandsFault(t *testing.T) {
	if !lacking(t, "capset") {
		return
	}
	result, err := Run(t.Context(), Command{Args: []string{"true"}})
	if !errors.As(err, new(*toolchain.EnvironmentError)) || !strings.Contains(err.Error(), "capset") {
		t.Errorf("got %v and %v, want an environment error", result, err)
	}
}

func TestABareCommandReadsClangsSettings(t *testing.T) {
	if !inside(t, func() []string {
		needConfinement(t)
		ownEtc := []string{"unshare", "-rm", "sh", "-c", `mount -t tmpfs tmpfs /etc && exec "$@"`, "sh"}
		if err := exec.Command(ownEtc[0], append(ownEtc[1:], "true")...).Run(); err != nil {
			t.Skip("a private /etc cannot be mounted:", err)
		}
		return ownEtc
	}) {
		return
	}
	for path, allowed := range map[string]bool{"/etc/clang/target.cfg": true, "/etc/clang19/target.cfg": true, "/etc/python3/site.py": false} {
		if result := shell(t, Command{Bare: true}, "cat $1", write(t, path, "text")); result.OK() != allowed {
			t.Errorf("%s: %v: %s", path, result, result.Stderr)
		}
	}
}
