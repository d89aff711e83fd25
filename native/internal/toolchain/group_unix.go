//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// cancelChildrenToo makes cancelling reach cc1, as and ld, which outlive a driver that is killed alone.
func cancelChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
