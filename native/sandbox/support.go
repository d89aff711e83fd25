package sandbox

import (
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/native/internal/jail"
)

// Support is the confinement that a system offers.
type Support struct {
	Landlock int // the ABI version in use, or 0
	Seccomp  bool

	noSubreaper, noStops bool
}

// Missing names each mechanism that the system lacks, with what is left open. It is empty where commands and kernels
// are confined.
func (s Support) Missing() []string {
	if !jail.Confines {
		return []string{"Linux's Landlock and seccomp: compilers and kernels run in processes of their own, " +
			"but can use your files, the network, every CPU and any amount of memory"}
	}
	var missing []string
	if s.Landlock == 0 {
		missing = append(missing, "Landlock (Linux 5.13 or later, enabled at boot): compilers can read and write your files")
	}
	if !s.Seccomp {
		missing = append(missing, "seccomp: kernels can start processes, and kernels and compilers can use the network")
	}
	return missing
}

// String describes the support in a line.
func (s Support) String() string {
	text := fmt.Sprintf("Landlock ABI %d and seccomp", s.Landlock)
	if missing := s.Missing(); len(missing) > 0 {
		text = "missing " + strings.Join(missing, "; missing ")
	} else if s.Landlock < 6 {
		text += " (before ABI 6, in Linux 6.12, a compiler can signal your other processes)"
	}
	if s.noSubreaper {
		text += "; no subreaper: a daemon that an unconfined compiler starts may outlive it"
	}
	if s.noStops {
		text += "; no reliable SIGSTOP: a kernel's threads could work off the clock"
	}
	return text
}
