//go:build !portable

package jail

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/elastic/go-seccomp-bpf/arch"
)

// A callTable numbers the system calls of an architecture. The policies name calls as amd64 does.
type callTable struct {
	*arch.Info
	renamed map[string]string // the table's own names, where they differ
	lacking []string          // those in a policy that the architecture never had
}

// callTables has the architectures that the policies are written for. Another would need calls that they forbid.
var callTables = map[string]callTable{
	"amd64": {Info: arch.X86_64},
	"arm64": {
		Info:    arch.AARCH64,
		renamed: map[string]string{"newfstatat": "fstatat"},
		lacking: strings.Fields("open creat fork vfork unlink rename mkdir rmdir link symlink chmod chown lchown epoll_wait"),
	},
}

// numbers refuses a name that it cannot account for, since leaving a call out would change what a policy allows.
func (t callTable) numbers(names string) ([]uint32, error) {
	var numbers []uint32
	for name := range strings.FieldsSeq(names) {
		if own, ok := t.renamed[name]; ok {
			name = own
		}
		if number, ok := t.SyscallNames[name]; ok {
			numbers = append(numbers, uint32(number))
		} else if !slices.Contains(t.lacking, name) {
			return nil, fmt.Errorf("seccomp: %s has no system call %s", t.Name, name)
		}
	}
	return numbers, nil
}

// SyscallName returns the name of a system call of this architecture, or "".
func SyscallName(number int) string {
	if table, ok := callTables[runtime.GOARCH]; ok {
		return table.SyscallNumbers[number]
	}
	return ""
}
