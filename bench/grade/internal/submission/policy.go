package submission

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// A Policy says how a submission is run. Its paths are resolved.
type Policy struct {
	Confined  bool
	AllowRead []string
	Private   []string // never readable, and left out of a submission's copy
	BuildTime time.Duration
	Form      Form
}

// systemFolder matches the folders that hold the system's programs, even if a submission was put among them.
var systemFolder = regexp.MustCompile(`^/(opt|snap|usr|usr/local)?$|^(/usr|/usr/local)?/(lib\w*|share|include)$|/s?bin$`)

// hidden lists what the submission must not read, even beneath a system folder or an allowed path. That takes in the
// folder around it or its archive, since classmates are there whether or not this run names them.
func (s Submission) hidden(policy Policy) []string {
	hidden := append(slices.DeleteFunc(slices.Clone(policy.Private), func(path string) bool { return path == s.Real }), s.scratch)
	if s.source != "" {
		hidden = append(hidden, s.source)
	}
	class := filepath.Dir(cmp.Or(s.source, s.Real))
	if systemFolder.MatchString(class) || slices.Contains(policy.AllowRead, class) {
		return hidden
	}
	// One path in the place of all the classmates', or each process would cost time in proportion to the class.
	covered := func(path string) bool { return filepath.Dir(path) == class && !slices.Contains(policy.AllowRead, path) }
	return append(slices.DeleteFunc(hidden, covered), class)
}

// Hidden lists the paths that the compiler cannot read, and so its kernels must not include.
func (c *Compiler) Hidden() []string { return c.command.Hide }
