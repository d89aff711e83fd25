//go:build linux || darwin

package jit

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// executable identifies the build of uirjit that is running, or is empty if that is unknown. A version would not tell
// two development builds apart, and hashing the file would take longer than a cache hit does. It is read at start-up,
// before an upgrade can replace the file.
var executable = func() string {
	if runtime.GOOS == "linux" {
		return fileIdentity("/proc/self/exe")
	}
	path, _ := os.Executable()
	return fileIdentity(path)
}()

// fileIdentity changes whenever the file does. Packaging tools set the time of modification, but none can set Ctim.
func fileIdentity(path string) string {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return ""
	}
	return fmt.Sprint(info.Dev, info.Ino, info.Size, info.Mtim, info.Ctim)
}
