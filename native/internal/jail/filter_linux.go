package jail

import (
	"math"
	"os"
	"strings"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Filters are assembled here, over go-seccomp-bpf's tables of system calls, because its own assembler cannot answer
// with success, and goes on to compare an argument with call numbers once a condition has failed.

type action uint32

const (
	allow   action = unix.SECCOMP_RET_ALLOW
	trap    action = unix.SECCOMP_RET_TRAP
	pretend action = unix.SECCOMP_RET_ERRNO // do nothing, and report success
	refuse         = pretend | action(unix.EACCES)
	absent         = pretend | action(unix.ENOSYS) // libraries fall back to an older call
)

// A rule answers some system calls. The first rule that matches wins.
type rule struct {
	calls  string // names; those that this architecture lacks are skipped
	when   condition
	answer action
}

// A condition holds when the low half of an argument, masked, has a value. The zero condition always holds.
type condition struct{ argument, mask, value uint32 }

func equals(argument, value uint32) condition { return condition{argument, math.MaxUint32, value} }

// Offsets in struct seccomp_data.
const (
	numberOffset    = 0
	archOffset      = 4
	argumentsOffset = 16
)

// HasSeccomp reports whether filters can be installed.
func HasSeccomp() bool {
	_, err := arch.GetInfo("")
	return err == nil && seccomp.Supported()
}

// SyscallName returns the name of a system call of this architecture, or "".
func SyscallName(number int) string {
	info, err := arch.GetInfo("")
	if err != nil {
		return ""
	}
	return info.SyscallNumbers[number]
}

func assemble(rules []rule, otherwise action) ([]bpf.RawInstruction, error) {
	info, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	loadNumber := bpf.LoadAbsolute{Off: numberOffset, Size: 4}
	// The 32-bit and x32 conventions number their calls differently, and would pass every rule by.
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: uint32(info.ID), SkipTrue: 2},
		loadNumber,
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: uint32(arch.X32.SeccompMask), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(absent)},
	}
	for _, r := range rules {
		body := []bpf.Instruction{bpf.RetConstant{Val: uint32(r.answer)}}
		if r.when != (condition{}) {
			body = []bpf.Instruction{
				bpf.LoadAbsolute{Off: argumentsOffset + 8*r.when.argument, Size: 4},
				bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: r.when.mask},
				bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: r.when.value, SkipTrue: 1},
				body[0],
				loadNumber,
			}
		}
		for name := range strings.FieldsSeq(r.calls) {
			if number, ok := info.SyscallNames[name]; ok {
				program = append(program, bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: uint32(number), SkipTrue: uint8(len(body))})
				program = append(program, body...)
			}
		}
	}
	return bpf.Assemble(append(program, bpf.RetConstant{Val: uint32(otherwise)}))
}

// install adds a filter to every thread of this process. RestrictThread must have run on the calling thread.
func install(rules []rule, otherwise action) error {
	if !HasSeccomp() {
		return nil
	}
	code, err := assemble(rules, otherwise)
	if err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	// SPEC_ALLOW: some systems otherwise turn off store forwarding speculation under a filter, which would skew times.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	failedThread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno == 0 && failedThread != 0 {
		errno = unix.ESRCH
	}
	if errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
