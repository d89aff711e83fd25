package grade

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// A condition is something that must be the same for two grades to be comparable. Its value is its name in a warning.
type condition string

const baselines condition = "baselines"

// conditions gives, for each value that each condition had, the submissions graded under it.
type conditions map[condition]map[string][]string

func (c conditions) add(submission string, r *record) {
	note := func(what condition, value string) {
		if c[what] == nil {
			c[what] = map[string][]string{}
		}
		if names := c[what][value]; len(names) == 0 || names[len(names)-1] != submission {
			c[what][value] = append(names, submission)
		}
	}
	note("suites", fmt.Sprintf("%.12s", r.Suite.SHA256))
	for _, e := range r.Tests {
		if e.Status == Skipped {
			continue
		}
		under := r.Runs[e.Run]
		note("CPUs", under.Machine.CPU)
		note("C compilers", under.Machine.CC)
		note("thread counts", strconv.Itoa(under.Threads))
		if e.Timed {
			note(baselines, under.Baseline.String())
		}
		if e.Speed != nil {
			note("methods of timing", fmt.Sprint("version ", max(1, under.Timing)))
		}
		if e.Speed != nil && e.Speed.CPUs > 0 {
			note("numbers of CPUs", strconv.Itoa(e.Speed.CPUs))
		}
	}
}

// differences has a warning for each condition that had several values.
func (c conditions) differences() (warnings []string) {
	for _, what := range slices.Sorted(maps.Keys(c)) {
		var values []string
		for _, value := range slices.Sorted(maps.Keys(c[what])) {
			names := c[what][value]
			values = append(values, value+" for "+names[0])
			if len(names) > 1 {
				values[len(values)-1] += fmt.Sprintf(" and %d more", len(names)-1)
			}
		}
		if len(values) > 1 {
			warnings = append(warnings, fmt.Sprintf("the records' %s differ, so their grades may not be comparable: %s", what, strings.Join(values, "; ")))
		}
	}
	return warnings
}

func (c conditions) baselines() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c[baselines])) {
		names = append(names, text.Line(name))
	}
	return names
}
