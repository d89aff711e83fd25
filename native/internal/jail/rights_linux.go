//go:build !portable

package jail

import (
	"os"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Confines is true on Linux, unless the build tag portable has it run as macOS does.
const Confines = true

// LandlockVersion returns the version of Landlock's ABI that RestrictThread uses, or 0 if the system has none. That
// may be below the system's own: the library knows no later one, and shuns version 6 where it has a known bug.
func LandlockVersion() int {
	const newestKnown = 11
	version, err := ll.LandlockGetABIVersion()
	switch {
	case err != nil || !isUsable(landlock.V1):
		return 0
	case version >= 6 && !isUsable(landlock.V6):
		return 5
	}
	return min(version, newestKnown)
}

func isUsable(config landlock.Config) bool {
	ruleset, _, err := config.NewRulesetFD()
	return err == nil && unix.Close(ruleset) == nil
}

// HasSubreaper reports whether a process can adopt the orphans among its descendants.
func HasSubreaper() bool {
	var adopts int32
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_GET_CHILD_SUBREAPER, uintptr(unsafe.Pointer(&adopts)), 0)
	return errno == 0
}

// StopsReliably reports whether a parent always learns that its child has stopped. gVisor, which gives itself this
// version, loses some stops of a process that has several threads.
func StopsReliably() bool {
	var system unix.Utsname
	unix.Uname(&system)
	return unix.ByteSliceToString(system.Version[:]) != "#1 SMP Sun Jan 10 15:06:54 PST 2016"
}

// RestrictThread takes from the calling thread, which must be locked, and from all that it starts: root's powers,
// every file that is not beneath read or write, TCP and UDP, and signals to other processes.
func RestrictThread(read, write []string) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if err := dropCapabilities(); err != nil {
		return err
	}
	var rules []landlock.Rule
	for _, path := range read {
		rules = appendRule(rules, path, landlock.RODirs(path), landlock.ROFiles(path))
	}
	for _, path := range write {
		dirs := landlock.RWDirs(path)
		if LandlockVersion() >= 2 { // asked of version 1, this would turn Landlock off altogether
			dirs = dirs.WithRefer()
		}
		rules = appendRule(rules, path, dirs, landlock.RWFiles(path))
	}
	ruleset, flags, err := landlock.V11.BestEffort().NewRulesetFD(rules...)
	if err != nil || ruleset < 0 {
		return err
	}
	defer unix.Close(ruleset)
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(ruleset, flags))
}

func appendRule(rules []landlock.Rule, path string, forDir, forFile landlock.FSRule) []landlock.Rule {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return rules // what is not there needs no rule
	case info.IsDir():
		return append(rules, forDir.IgnoreIfMissing())
	}
	return append(rules, forFile.IgnoreIfMissing())
}

// dropCapabilities keeps only root's power to ignore file modes, so that it can still use a folder that it was
// allowed but another user owns. Landlock binds that power.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	kept := sets[0].Effective & (1 << unix.CAP_DAC_OVERRIDE)
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return os.NewSyscallError("capset", unix.Capset(&header, &sets[0]))
}
