//go:build !portable

package jail

import (
	"math"
	"os"
	"runtime"
	"unsafe"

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

// A policy answers every system call. The first rule that matches wins.
type policy struct {
	rules     []rule
	otherwise action
}

type rule struct {
	calls  string // their names on amd64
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
	_, known := callTables[runtime.GOARCH]
	return known && takesFlags(unix.SECCOMP_FILTER_FLAG_TSYNC)
}

// takesFlags offers the system no filter at all, which it finds out only once it has accepted the flags.
func takesFlags(flags uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, 0)
	return errno == unix.EFAULT
}

func (p policy) assemble(table callTable) ([]bpf.Instruction, error) {
	loadNumber := bpf.LoadAbsolute{Off: numberOffset, Size: 4}
	// The 32-bit and x32 conventions number their calls differently, and would pass every rule by.
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: uint32(table.ID), SkipTrue: 2},
		loadNumber,
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: uint32(arch.X32.SeccompMask), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(absent)},
	}
	for _, r := range p.rules {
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
		numbers, err := table.numbers(r.calls)
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			program = append(program, bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: number, SkipTrue: uint8(len(body))})
			program = append(program, body...)
		}
	}
	return append(program, bpf.RetConstant{Val: uint32(p.otherwise)}), nil
}

// install adds a filter to every thread of this process. RestrictThread must have run on the calling thread.
func (p policy) install() error {
	if !HasSeccomp() {
		return nil
	}
	instructions, err := p.assemble(callTables[runtime.GOARCH])
	if err != nil {
		return err
	}
	code, err := bpf.Assemble(instructions)
	if err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_TSYNC)
	// Some systems otherwise turn off store forwarding speculation under a filter, which would skew times.
	if takesFlags(unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW) {
		flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	}
	failedThread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno == 0 && failedThread != 0 {
		errno = unix.ESRCH
	}
	if errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
