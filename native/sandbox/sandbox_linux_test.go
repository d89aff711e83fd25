//go:build !portable

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/native/internal/asuser"
)

func needConfinement(t *testing.T) {
	t.Helper()
	if support := Probe(); len(support.Missing()) > 0 {
		t.Skip(support)
	}
}

func shell(t *testing.T, command Command, script string, args ...string) *Result {
	t.Helper()
	command.Args = append([]string{"bash", "-c", script, "bash"}, args...)
	if command.Limits.Time == 0 {
		command.Limits.Time = time.Minute
	}
	result, err := Run(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEndings(t *testing.T) {
	for _, test := range []struct {
		name, script string
		limits       Limits
		want         string
	}{
		{"exit", "exit 7", Limits{}, "exited with status 7"},
		{"crash", "kill -SEGV $$", Limits{}, "crashed (segmentation fault)"},
		{"hang", "sleep 100", Limits{Time: 100 * time.Millisecond}, "ran past the time limit of 100ms"},
		{"flood", "yes", Limits{Output: 1000}, "printed more than the output limit of 1000 bytes"},
		{"flood stderr", "yes >&2", Limits{Output: 1000}, "printed more than the output limit of 1000 bytes"},
		{"memory", "(head -c 64M /dev/zero; sleep 100) | tail -n 1", Limits{Memory: 32 << 20}, "went past the memory limit of 32 MiB"},
		{"processes", "for i in {1..9}; do sleep 100 & done; wait", Limits{Processes: 5}, "went past the limit of 5 processes"},
		{"file", "exec head -c 5000 /dev/zero >$TMPDIR/f", Limits{FileSize: 4096}, "crashed (file size limit exceeded)"},
	} {
		for _, trusted := range []bool{false, true} {
			t.Run(fmt.Sprint(test.name, " trusted=", trusted), func(t *testing.T) {
				t.Parallel()
				result := shell(t, Command{Limits: test.limits, Trusted: trusted}, test.script)
				if result.String() != test.want || result.OK() || len(result.Stdout) > 1000 {
					t.Errorf("%v with %d bytes of output, want %q\n%s", result, len(result.Stdout), test.want, result.Stderr)
				}
			})
		}
	}
}

func TestNotStarted(t *testing.T) {
	dir := t.TempDir()
	for program, want := range map[string]string{
		"no-such-program": "not found",
		write(t, filepath.Join(dir, "crlf"), "#!/bin/sh\r\n"): "CRLF",
		write(t, filepath.Join(dir, "bare"), "echo\n"):        "needs a #! line",
	} {
		result, err := Run(t.Context(), Command{Args: []string{program}, Read: []string{dir}})
		if err != nil || result.Ending != NotStarted || !strings.Contains(result.String(), want) {
			t.Errorf("%s: %v, %v; want %q", program, result, err, want)
		}
	}
}

func TestPrivateEnvironment(t *testing.T) {
	t.Setenv("TOKEN", "secret")
	const script = `cat >$TMPDIR/a && cp $TMPDIR/a b && cat $PWD/b && echo "$TOKEN $EXTRA" && echo $TMPDIR >&2`
	for trusted, want := range map[bool]string{false: "in: 1\n", true: "in:secret 1\n"} {
		result := shell(t, Command{Stdin: []byte("in:"), Env: []string{"EXTRA=1"}, Trusted: trusted}, script)
		if !result.OK() || string(result.Stdout) != want {
			t.Fatalf("%v: %q %s, want %q", result, result.Stdout, result.Stderr, want)
		}
		if _, err := os.Stat(strings.TrimSpace(string(result.Stderr))); err == nil {
			t.Errorf("%s was left behind", result.Stderr)
		}
	}
}

func TestFiles(t *testing.T) {
	needConfinement(t)
	dir := t.TempDir()
	for _, name := range []string{"read/f", "read/hidden/f", "read/hidden/mine/f", "write/f", "other/f"} {
		write(t, filepath.Join(dir, name), "text")
	}
	if err := os.Symlink("hidden", dir+"/read/link"); err != nil {
		t.Fatal(err)
	}
	command := Command{
		Dir: dir, Read: []string{dir + "/read", dir + "/read/hidden/mine"},
		Write: []string{dir + "/write"}, Hide: []string{dir + "/read/hidden"},
	}
	for script, allowed := range map[string]bool{
		"cat read/f read/hidden/mine/f write/f":                         true,
		"echo true >write/s && chmod +x write/s && write/s":             true,
		"mkdir write/d && ln write/f write/d/f && mv write/d/f write/g": true,
		"cat other/f": false, "ls other": false, "cat read/hidden/f": false, "cat read/link/f": false,
		"echo >read/f": false, "rm other/f": false, "touch other/new": false,
		"ln -s ../other/f write/l && cat write/l": false,
	} {
		result := shell(t, command, script)
		if result.OK() != allowed || (result.Denial() == "") != allowed {
			t.Errorf("%s: %v: %s", script, result, result.Stderr)
		}
	}
	before, _ := os.Stat(dir + "/other/f")
	shell(t, command, "chmod 0 other/f; chmod 4777 other/f")
	if after, _ := os.Stat(dir + "/other/f"); after.Mode() != before.Mode() {
		t.Errorf("the mode of a file outside went from %v to %v", before.Mode(), after.Mode())
	}
}

func TestNetwork(t *testing.T) {
	needConfinement(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	for _, trusted := range []bool{false, true} {
		if result := shell(t, Command{Trusted: trusted}, ": >/dev/tcp/127.0.0.1/$1", port); result.OK() != trusted {
			t.Errorf("trusted=%v: %v: %s", trusted, result, result.Stderr)
		}
	}
}

func TestSignalsStayInside(t *testing.T) {
	if Probe().Landlock < 6 {
		t.Skip(Probe())
	}
	bystander := exec.Command("sleep", "100")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	defer bystander.Wait()
	defer bystander.Process.Kill()
	if result := shell(t, Command{}, "kill $1", strconv.Itoa(bystander.Process.Pid)); result.OK() {
		t.Error("the command signalled a process outside")
	}
}

func alive(pid string) bool {
	p, ok := readProcess(strings.TrimSpace(pid))
	return ok && !p.dead
}

// daemon leaves an orphan in a session of its own, whose id it writes to the file $1.
const daemon = `(setsid bash -c 'echo $$ >$0.new; mv $0.new $0; exec sleep 100' $1 &); until [ -e $1 ]; do sleep 0.01; done`

func awaitFile(path string) string {
	for {
		if text, err := os.ReadFile(path); err == nil {
			return string(text)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestNoProcessIsLeft(t *testing.T) {
	for _, trusted := range []bool{false, true} {
		dir := t.TempDir()
		if result := shell(t, Command{Write: []string{dir}, Trusted: trusted}, daemon, dir+"/pid"); !result.OK() {
			t.Fatalf("%v: %s", result, result.Stderr)
		}
		if alive(awaitFile(dir + "/pid")) {
			t.Errorf("trusted=%v: the daemon is still running", trusted)
		}
	}
}

func lingering(dir string) Command {
	return Command{
		Args:  []string{"bash", "-c", daemon + "; sleep 100", "bash", dir + "/pid"},
		Write: []string{dir}, Limits: Limits{Time: time.Minute},
	}
}

func TestCancel(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		awaitFile(dir + "/pid")
		cancel()
	}()
	if _, err := Run(ctx, lingering(dir)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the context's error", err)
	}
	if alive(awaitFile(dir + "/pid")) {
		t.Error("the daemon is still running")
	}
}

func TestCallerIsKilled(t *testing.T) {
	if dir := os.Getenv("SANDBOX_TEST_CALLER"); dir != "" {
		Run(t.Context(), lingering(dir))
		return
	}
	dir, temp := t.TempDir(), t.TempDir()
	caller := exec.Command("/proc/self/exe", "-test.run=^TestCallerIsKilled$")
	caller.Env = append(os.Environ(), "SANDBOX_TEST_CALLER="+dir, "TMPDIR="+temp)
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	pid := awaitFile(dir + "/pid")
	caller.Process.Kill()
	caller.Wait()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		left, _ := filepath.Glob(temp + "/uirjit-*")
		if !alive(pid) && len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("daemon alive: %v; files left: %v", alive(pid), left)
		}
	}
}

func TestGuardsHoldForAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	asuser.Rerun(t, "^Test(Endings|PrivateEnvironment|Files|Network|SignalsStayInside|NoProcessIsLeft)$")
}

func TestSupportNamesWhatIsMissing(t *testing.T) {
	for support, want := range map[Support]string{
		{Landlock: 0, Seccomp: true}:  "missing Landlock",
		{Landlock: 6, Seccomp: false}: "missing seccomp",
		{Landlock: 4, Seccomp: true}:  "can signal",
	} {
		if !strings.Contains(support.String(), want) {
			t.Errorf("%q does not say %q", support, want)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if _, err := Run(b.Context(), Command{Args: []string{"true"}}); err != nil {
			b.Fatal(err)
		}
	}
}
