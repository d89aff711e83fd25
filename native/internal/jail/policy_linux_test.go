//go:build !portable

package jail

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const self = 1234

func everyPolicy() []policy {
	return []policy{commandPolicy(0, false), commandPolicy(6, true), loadingPolicy(self), loadedPolicy()}
}

func TestEveryNameIsInEveryTable(t *testing.T) {
	for name, table := range callTables {
		var named []string
		for _, p := range everyPolicy() {
			if _, err := p.assemble(table); err != nil {
				t.Error(err)
			}
			for _, r := range p.rules {
				named = append(named, strings.Fields(r.calls)...)
			}
		}
		for _, call := range table.lacking {
			if _, has := table.SyscallNames[call]; has || !slices.Contains(named, call) {
				t.Errorf("%s is said to lack %s, but has it, or no policy names it", name, call)
			}
		}
		if _, err := table.numbers("read no_such_call"); err == nil {
			t.Errorf("%s skips a name that it does not know", name)
		}
	}
}

// answer runs a policy's filter. The machine reads big-endian words, where Linux reads its own.
func answer(t *testing.T, p policy, table callTable, caller callTable, number, firstArgument uint32) action {
	t.Helper()
	program, err := p.assemble(table)
	if err != nil {
		t.Fatal(err)
	}
	machine, err := bpf.NewVM(program)
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[numberOffset:], number)
	binary.BigEndian.PutUint32(data[archOffset:], uint32(caller.ID))
	binary.BigEndian.PutUint32(data[argumentsOffset:], firstArgument)
	result, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return action(result)
}

// The numbers are those of Linux's headers, so that the tables are checked too.
func TestAnswersOnEachArchitecture(t *testing.T) {
	loading, loaded, command := loadingPolicy(self), loadedPolicy(), commandPolicy(6, true)
	for _, test := range []struct {
		call         string
		amd64, arm64 uint32
		argument     uint32
		policy       policy
		want         action
	}{
		{"openat", 257, 56, 0, loading, allow},
		{"newfstatat", 262, 79, 0, loading, allow},
		{"fstat", 5, 80, 0, loading, allow},
		{"mmap", 9, 222, 0, loading, allow},
		{"clone of a thread", 56, 220, unix.CLONE_THREAD, loading, allow},
		{"clone of a process", 56, 220, 0, loading, trap},
		{"clone3", 435, 435, 0, loading, absent},
		{"tgkill of itself", 234, 131, self, loading, allow},
		{"tgkill of another", 234, 131, 1, loading, trap},
		{"openat once loaded", 257, 56, 0, loaded, trap},
		{"newfstatat once loaded", 262, 79, 0, loaded, absent},
		{"socket", 41, 198, 0, command, refuse},
		{"fchmodat2", 452, 452, 0, command, pretend},
		{"setsid", 112, 157, 0, command, allow},
		{"setsid with no subreaper", 112, 157, 0, commandPolicy(6, false), pretend},
	} {
		for name, number := range map[string]uint32{"amd64": test.amd64, "arm64": test.arm64} {
			if got := answer(t, test.policy, callTables[name], callTables[name], number, test.argument); got != test.want {
				t.Errorf("%s on %s: %#x, want %#x", test.call, name, got, test.want)
			}
		}
	}
	if got := answer(t, command, callTables["amd64"], callTables["arm64"], 0, 0); got != absent {
		t.Errorf("a call of another architecture: %#x, want %#x", got, absent)
	}
}
