//go:build !unix

package toolchain

import "os/exec"

func cancelChildrenToo(*exec.Cmd) {}
