package sandbox

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

type process struct {
	pid, parent, group int
	residentBytes      int64
}

// descendants lists the processes beneath this one.
func descendants() []process {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		if p, ok := readProcess(entry.Name()); ok {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	family := children[os.Getpid()]
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i].pid]...)
		delete(children, family[i].pid)
	}
	return family
}

func readProcess(name string) (process, bool) {
	pid, err := strconv.Atoi(name)
	if err != nil {
		return process{}, false
	}
	stat, err := os.ReadFile("/proc/" + name + "/stat")
	if err != nil {
		return process{}, false
	}
	// Fields are numbered as in proc(5). The second is the command's name, which may hold anything.
	const firstAfterName, parent, group, residentPages = 3, 4, 5, 24
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= residentPages-firstAfterName {
		return process{}, false
	}
	field := func(number int) int {
		value, _ := strconv.Atoi(fields[number-firstAfterName])
		return value
	}
	return process{pid, field(parent), field(group), int64(field(residentPages)) * int64(os.Getpagesize())}, true
}
