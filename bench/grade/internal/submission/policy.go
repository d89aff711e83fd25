package submission

import (
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/uirjit/uirjit/native/sandbox"
)

// A Policy says how a submission is run. Its paths are resolved.
type Policy struct {
	Confined  bool
	AllowRead []string
	Private   []string // never readable, and left out of a submission's copy
	BuildTime time.Duration
	Form      Form
}

// A Form is the course's own way to build and run a submission: two command lines, of which either may be empty.
type Form struct{ Build, Run string }

// systemFolder matches the folders that hold the system's programs, even if a submission was put among them.
var systemFolder = regexp.MustCompile(`^/(opt|snap|usr|usr/local)?$|^(/usr|/usr/local)?/(lib\w*|share|include)$|/s?bin$`)

// hidden lists what the submission must not read, even beneath a system folder or an allowed path. That takes in the
// folder around it, since classmates are there whether or not this run names them.
func (s Submission) hidden(policy Policy) []string {
	hidden := slices.DeleteFunc(slices.Clone(policy.Private), func(path string) bool { return path == s.Real })
	class := filepath.Dir(s.Real)
	if systemFolder.MatchString(class) || slices.Contains(policy.AllowRead, class) {
		return hidden
	}
	// One path in the place of all the classmates', or each process would cost time in proportion to the class.
	covered := func(path string) bool { return filepath.Dir(path) == class && !slices.Contains(policy.AllowRead, path) }
	return append(slices.DeleteFunc(hidden, covered), class)
}

// Hidden lists the paths that the compiler cannot read, and so its kernels must not include.
func (c *Compiler) Hidden() []string { return c.command.Hide }

// notFound matches how shells, Python, Node and the loader report something that they looked for and could not see.
var notFound = regexp.MustCompile(`(?m)(: |command )not found$|env: .*No such file|No module named|Cannot find module|cannot open shared object`)

// Blame makes a failure of what the compiler's process did.
func (c *Compiler) Blame(cause string, result *sandbox.Result) *Failure {
	return &Failure{Cause: cause + c.ConfinementNote(result), Detail: string(result.Stderr)}
}

// ConfinementNote is a clause to add to a failure's cause if confinement seems to be behind it, and otherwise empty.
func (c *Compiler) ConfinementNote(result *sandbox.Result) string {
	const rules = " (it may read only its own folder and the system's, write only to HOME and TMPDIR, " +
		"and use no network; --allow-read adds a path)"
	switch {
	case result.Denial() != "":
		return "; confinement refused it something" + rules
	case !c.command.Trusted && notFound.Match(result.Stderr):
		return "; confinement may hide what it did not find" + rules
	}
	return ""
}
