//go:build unix

package toolchain

import (
	"os/exec"
	"syscall"
)

// CancelChildrenToo makes cancelling reach cc1, as and ld, which outlive a driver that is killed alone.
func CancelChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
