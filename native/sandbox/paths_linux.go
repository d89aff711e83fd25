//go:build !portable

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemPaths lists what every command may read. /etc and /proc are not given whole: they hold keys, and the command
// lines of other processes.
func systemPaths(bare bool) []string {
	paths := strings.Fields("/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store /gnu/store /etc/ld.so.cache")
	paths = append(paths, settingsOf("clang")...) // Fedora's does not start without them
	if bare {
		return paths
	}
	paths = append(paths, strings.Fields(`/snap /dev/zero /dev/random /dev/urandom
		/proc/self /proc/cpuinfo /proc/meminfo /proc/stat /proc/filesystems /proc/sys/vm
		/sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage /sys/fs/cgroup
		/etc/alternatives /etc/localtime /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release /etc/locale.alias
		/etc/ssl/certs /etc/ssl/openssl.cnf /etc/mime.types /etc/ld.so.conf /etc/ld.so.conf.d`)...)
	return append(paths, settingsOf(strings.Fields("python pypy java perl ruby php lua ocaml racket julia mono dotnet")...)...)
}

// settingsOf lists what /etc has for any version of the programs.
func settingsOf(programs ...string) (paths []string) {
	entries, _ := os.ReadDir("/etc")
	for _, entry := range entries {
		if slices.ContainsFunc(programs, func(program string) bool { return strings.HasPrefix(entry.Name(), program) }) {
			paths = append(paths, filepath.Join("/etc", entry.Name()))
		}
	}
	return paths
}

// resolve returns the real names of those paths that exist.
func resolve(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil {
			resolved = append(resolved, path)
		}
	}
	return resolved
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// without takes the hidden paths out of the allowed ones. Landlock can only allow, so a folder that holds something
// hidden is replaced by its other entries. A path that is allowed by name inside a hidden folder stays allowed.
func without(allowed, hidden []string) []string {
	var kept []string
	for _, path := range allowed {
		if !slices.ContainsFunc(hidden, func(h string) bool { return within(h, path) }) {
			kept = append(kept, path)
			continue
		}
		if slices.Contains(hidden, path) {
			continue
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink == 0 { // a rule on a link would allow its target
				kept = append(kept, without([]string{filepath.Join(path, entry.Name())}, hidden)...)
			}
		}
	}
	return kept
}

// readablePath drops from PATH the folders that the command cannot read, so that a version manager's shim in the
// caller's home does not shadow the system's python3.
func readablePath(path string, readable []string) string {
	dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool {
		real := resolve([]string{dir})
		return len(real) == 0 || !slices.ContainsFunc(readable, func(r string) bool { return within(real[0], r) })
	})
	return strings.Join(append(dirs, "/usr/bin", "/bin"), ":")
}
