//go:build !unix

package toolchain

import "os/exec"

// CancelChildrenToo does nothing where there are no process groups.
func CancelChildrenToo(*exec.Cmd) {}
