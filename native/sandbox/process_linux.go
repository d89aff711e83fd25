//go:build !portable

package sandbox

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

type process struct {
	pid, parent, group, session int
	residentBytes               int64
	dead                        bool // and not yet reaped
}

// family lists the processes of the command that leads a session: those beneath this process, and, for want of a
// subreaper, those of the session that another has adopted, which may never reap them.
func family(session int) []process {
	entries, _ := os.ReadDir("/proc")
	var members []process
	children, self := map[int][]process{}, os.Getpid()
	for _, entry := range entries {
		switch p, ok := readProcess(entry.Name()); {
		case !ok:
		case p.parent == self || p.session == session && !p.dead:
			members = append(members, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
		delete(children, members[i].pid)
	}
	return members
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
	const state, parent, group, session, threads, residentPages = 3, 4, 5, 6, 20, 24
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= residentPages-state {
		return process{}, false
	}
	field := func(number int) int {
		value, _ := strconv.Atoi(fields[number-state])
		return value
	}
	return process{
		pid: pid, parent: field(parent), group: field(group), session: field(session),
		residentBytes: int64(field(residentPages)) * int64(os.Getpagesize()), dead: fields[0] == "Z" && field(threads) <= 1,
	}, true
}
