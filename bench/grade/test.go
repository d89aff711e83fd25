package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/sandbox"
)

// Options are the settings that [Test] and [Class] share. The zero value is ready to use.
type Options struct {
	// Seed picks the random inputs. With 0 each call draws its own, which no submission can have prepared for, and
	// Class keeps earlier results whatever their seed.
	Seed uint64
	// Jobs is how many tests run at once; 0 means GOMAXPROCS. Nothing else runs while a kernel is timed.
	Jobs int
	// Threads is how many threads uir_parallel_for gives a kernel. With 0, a "# speed" test that has a thread loop gets
	// all CPUs, as in the course, and every other test gets one thread.
	Threads int
	// Baseline is the command line of a trusted compiler whose kernels speed is measured against. If it is empty, the
	// baseline is uirjit's own frozen one.
	Baseline string
	// AllowRead lists paths that a confined compiler may read besides its own and the system's. The suite, the results
	// and other submissions stay unreadable even beneath these.
	AllowRead []string
	// Trust goes ahead where a compiler is to be confined and the system cannot do it. Otherwise that is an error.
	Trust bool
	// BuildTime bounds a submission's "build"; 0 means DefaultBuildTime.
	BuildTime time.Duration
	// Build and Run are the course's own command lines for a submission's folder, such as "make" and "python3 main.py".
	// If one is empty the rubric may give it, or else the submission's files show it.
	Build, Run string
	// Notice, if not nil, is told in a sentence each choice of edition that was made for the caller, and what
	// confinement the system lacks.
	Notice func(string)
}

// DefaultBuildTime is how long a submission's "build" may run, unless [Options] says otherwise.
const DefaultBuildTime = 2 * time.Minute

func (o Options) buildTime() time.Duration { return cmp.Or(o.BuildTime, DefaultBuildTime) }

// BaselineName says what speed is measured against.
func (o Options) BaselineName() string {
	return cmp.Or(o.Baseline, fmt.Sprintf("uirjit's baseline, version %d", compiler.BaselineVersion))
}

// TestOptions adjust [Test].
type TestOptions struct {
	Options
	// Confine runs the compiler as [Class] does. It must then be a submission's path, not a command line.
	Confine bool
	// IsUirjit says that the compiler is uirjit, which alone is told the edition and the week of each test.
	IsUirjit bool
	// Report, if not nil, gets each result as soon as it and all before it are known.
	Report func(Result)
	// NoTiming only checks the kernels of timed tests. Those tests then have no points, won or to be won.
	NoTiming bool
	// Budget, if not 0, is about how long all timing may take. However short that is, each kernel gets the fewest
	// samples that give an interval.
	Budget time.Duration
	// Diagnose has each wrong kernel, and each denial of asserts that hold, diagnosed, and saved in Keep or else in a new temporary folder.
	Diagnose bool
	// Keep, if not empty, is a folder that gets a folder for each test, with the files that the compiler got and its C.
	Keep string
}

// Test runs a compiler on every test of the suite, and returns the results in the suite's order. command is a
// submission's path, or a command line, split as a shell would, to which "run FILE" and the like are added.
//
// A failed test is a result, not an error. With an error come the results that were known by then.
func Test(ctx context.Context, s *Suite, command string, options TestOptions) ([]Result, error) {
	j, err := newJudge(ctx, s, options.Options, options.Confine)
	if err != nil {
		return nil, err
	}
	policy, err := newPolicy(s, options.Options)
	if err != nil {
		return nil, err
	}
	policy.Confined = policy.Confined && options.Confine
	opened, err := submission.OpenAny(ctx, command, policy)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if opened.IsUirjit = options.IsUirjit; options.IsUirjit {
		j.edition = cmp.Or(j.edition, compiler.FirstEdition) // it reads both
	}
	candidate, err := j.admit(ctx, "the compiler", opened)
	if err != nil {
		return nil, err
	}

	results := make([]Result, len(j.tests))
	reported := 0
	report := func(f *finding) {
		results[f.test.index] = f.Result
		for ; reported < len(results) && results[reported].Status != ""; reported++ {
			if options.Report != nil {
				options.Report(results[reported])
			}
		}
	}
	j.last, j.quick = true, quickLoop{options.NoTiming, options.Budget, options.Diagnose, options.Keep}
	var right []*finding
	err = j.checkAll(ctx, candidate, j.tests, func(f *finding) error {
		if f.kernel != nil {
			right = append(right, f)
		} else {
			report(f)
		}
		return nil
	})
	if err == nil {
		err = j.timeAll(ctx, right, func(timed []*finding) error {
			for _, f := range timed {
				report(f)
			}
			return nil
		})
	}
	return slices.DeleteFunc(results, func(r Result) bool { return r.Status == "" }), err
}

// newPolicy keeps a compiler from the suite and from the other private paths.
func newPolicy(s *Suite, options Options, private ...string) (submission.Policy, error) {
	private = slices.Concat(private, s.paths)
	if s.rubric != "" {
		private = append(private, s.rubric)
	}
	policy := submission.Policy{
		Confined:  sandbox.Probe() != sandbox.Support{}, // with Trust, whatever the system has still applies
		BuildTime: options.buildTime(),
		Form:      submission.Form{Build: cmp.Or(options.Build, s.loaded.Build), Run: cmp.Or(options.Run, s.loaded.Run)},
	}
	for _, path := range private {
		if real, err := submission.Resolve(path); err == nil { // a pipe has no path to hide
			policy.Private = append(policy.Private, real)
		}
	}
	for _, path := range options.AllowRead {
		real, err := submission.Resolve(path)
		if err != nil {
			return policy, fmt.Errorf("cannot allow reading %q: %w", path, err)
		}
		policy.AllowRead = append(policy.AllowRead, real)
	}
	return policy, nil
}
