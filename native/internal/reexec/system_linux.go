//go:build !portable

package reexec

import (
	"os"

	"golang.org/x/sys/unix"
)

// inherited is all that a role gets of this environment.
var inherited = []string{"LD_LIBRARY_PATH"}

// executable holds even if the binary has been replaced since it started.
func executable() (string, error) { return "/proc/self/exe", nil }

// anonymousFile returns a file in memory. Its size is sealed, or one process could shrink it under the other.
func anonymousFile(readOnly bool, fill func(*os.File) error) (*os.File, error) {
	fd, err := unix.MemfdCreate("uirjit", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	seals := unix.F_SEAL_GROW | unix.F_SEAL_SHRINK | unix.F_SEAL_SEAL
	if readOnly {
		seals |= unix.F_SEAL_WRITE
	}
	f := os.NewFile(uintptr(fd), "memory")
	if err = fill(f); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, seals)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
