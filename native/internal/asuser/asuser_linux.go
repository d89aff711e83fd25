package asuser

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

const nobody = 65534

// Rerun runs the tests that match pattern as an ordinary user, in an empty folder. Unless this process is root it
// skips, since they have then already run as one.
func Rerun(t *testing.T, pattern string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("the tests already run as an ordinary user")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home, err := os.MkdirTemp("", "uirjit-user-") // the parent of t.TempDir is closed to others
	check(err)
	defer os.RemoveAll(home)
	if err := os.Chown(home, nobody, nobody); err != nil {
		t.Skip("there is no other user here:", err)
	}
	self, err := os.ReadFile("/proc/self/exe")
	check(err)
	binary := filepath.Join(home, "tests")
	syscall.ForkLock.RLock() // a child that inherited the open file would make it too busy to execute
	err = os.WriteFile(binary, self, 0o755)
	syscall.ForkLock.RUnlock()
	check(err)

	cmd := exec.CommandContext(t.Context(), binary, "-test.v", "-test.run", pattern)
	cmd.Dir = home
	cmd.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "UIRJIT_CACHE="+filepath.Join(home, "cache"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Skip("an ordinary user cannot start the tests:", err)
	}
	if err != nil || !bytes.Contains(output, []byte("=== RUN")) {
		t.Errorf("as user %d: %v\n%s", nobody, err, output)
	}
}
