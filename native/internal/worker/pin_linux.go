//go:build !portable

package worker

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pinning keeps a timed worker and the thread that times it on the same CPUs. A kernel then cannot use more than it
// was given, and handing over costs a context switch, where waking an idle CPU would cost much more and vary.
type pinning struct {
	before  unix.CPUSet
	cpus    []int
	initial []int // the worker's threads before the kernel ran
}

// pinThread pins the calling thread, which must be locked, to count CPUs starting with the one that it is on.
func pinThread(count int) (*pinning, error) {
	p := new(pinning)
	if err := unix.SchedGetaffinity(0, &p.before); err != nil {
		return nil, os.NewSyscallError("sched_getaffinity", err)
	}
	var current uint32
	unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&current)), 0, 0)
	setSize := 8 * int(unsafe.Sizeof(p.before))
	for i := 0; i < setSize && len(p.cpus) < max(1, count); i++ {
		if cpu := (int(current) + i) % setSize; p.before.IsSet(cpu) {
			p.cpus = append(p.cpus, cpu)
		}
	}
	return p, os.NewSyscallError("sched_setaffinity", pin(0, p.cpus...))
}

func pin(thread int, cpus ...int) error {
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	return unix.SchedSetaffinity(thread, &set)
}

func (p *pinning) release() { unix.SchedSetaffinity(0, &p.before) }

func threadsOf(pid int) []int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	var threads []int
	for _, entry := range entries {
		if thread, err := strconv.Atoi(entry.Name()); err == nil {
			threads = append(threads, thread)
		}
	}
	return threads
}

func (p *pinning) started(pid int) {
	if p != nil && len(p.cpus) > 1 {
		p.initial = threadsOf(pid)
	}
}

// spread keeps the first CPU for the threads that were there from the start, and deals the rest out to the pool's.
func (p *pinning) spread(pid int) {
	if p == nil || len(p.cpus) < 2 {
		return
	}
	pin(0, p.cpus[0])
	next := 1
	for _, thread := range threadsOf(pid) {
		if slices.Contains(p.initial, thread) {
			pin(thread, p.cpus[0])
		} else {
			pin(thread, p.cpus[next%len(p.cpus)])
			next++
		}
	}
}
