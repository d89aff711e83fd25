package grade

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/compiler"
)

// recordVersion goes up only when an older uirjit would misread a record. A new field does not need that.
const recordVersion = 1

// A record is all that is known about one submission. Its scores need no other file, so it can move between machines.
type record struct {
	Version    int      `json:"version"`
	Submission identity `json:"submission"`
	Suite      identity `json:"suite"`
	Complete   bool     `json:"complete"`
	Runs       []run    `json:"runs"`
	Tests      []entry  `json:"tests"`

	Sender submission.Sender `json:"sender,omitzero"`
	Origin *origin           `json:"suite_origin,omitempty"`
}

type identity struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256,omitempty"`
}

func (i identity) String() string {
	if i.SHA256 == "" {
		return i.Name
	}
	return fmt.Sprintf("%s (%.12s)", i.Name, i.SHA256)
}

// A run is the conditions under which some of a record's results were found. Resuming adds one.
type run struct {
	Seed      uint64        `json:"seed"`
	Uirjit    string        `json:"uirjit"`
	Baseline  identity      `json:"baseline"`
	Machine   bench.Machine `json:"machine"`
	CFlags    []string      `json:"cflags"`
	Threads   int           `json:"threads"`
	Confined  bool          `json:"confined"`
	AllowRead []string      `json:"allow_read,omitempty"`

	BuildSeconds float64 `json:"build_seconds,omitempty"` // the limit on a submission's build

	Edition int  `json:"edition,omitempty"`  // in which the submission got the tests; records without it are of the first
	AllCPUs bool `json:"all_cpus,omitempty"` // speed tests with a thread loop got all CPUs, whatever Threads says

	Started time.Time `json:"started,omitzero"`
	Timing  int       `json:"timing,omitempty"` // the method
	Build   string    `json:"build,omitempty"`  // the course's own commands
	Run     string    `json:"run,omitempty"`
}

func (r run) edition() compiler.Edition {
	return max(compiler.Edition(r.Edition), compiler.FirstEdition)
}

type entry struct {
	Result
	SHA256 string `json:"sha256"` // of the test and its data files
	Run    int    `json:"run"`    // an index into the record's runs

	Date       time.Time     `json:"date,omitzero"`
	Kernel     string        `json:"kernel,omitempty"`      // the file with the C that was judged, from the record's folder
	Replay     string        `json:"replay,omitempty"`      // the command that repeats the test
	SpeedShare *float64      `json:"speed_share,omitempty"` // nil for the usual one
	Reveal     rubric.Reveal `json:"reveal,omitempty"`
}

// under returns the entry as a test's present terms score it.
func (e entry) under(t *test) entry {
	if e.Result, e.Reveal, e.SpeedShare = t.score(e.Result), t.Reveal, nil; t.SpeedShare != rubric.Usual.SpeedShare {
		e.SpeedShare = &t.SpeedShare
	}
	return e
}

// now has no zone and no fraction, so that it reads back from JSON as it was.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// The first release had only these causes for a compiler that never started.
var unstartedAtFirst = regexp.MustCompile(`^the (submission (cannot be read|has neither)|build |compiler is not executable|compiler's [a-z ]+ could not be started)`)

// errDamaged marks a record that is worth nothing. One from a later uirjit is not, and must not be overwritten.
var errDamaged = errors.New("the record is damaged")

func readRecord(dir string) (*record, error) {
	file := filepath.Join(dir, recordFile)
	encoded, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var r record
	err = json.Unmarshal(encoded, &r) // fills in the version even if another field has changed its type
	switch {
	case r.Version > recordVersion:
		return nil, fmt.Errorf("%q is a version %d record, and this uirjit reads up to version %d: upgrade it",
			file, r.Version, recordVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: %w: %v", file, errDamaged, err)
	case r.Version < 1 || slices.ContainsFunc(r.Tests, func(e entry) bool { return e.Run < 0 || e.Run >= len(r.Runs) }):
		return nil, fmt.Errorf("%s: %w", file, errDamaged)
	}
	for i, e := range r.Tests {
		if r.Runs[e.Run].Timing == 0 {
			r.Tests[i].NeverStarted = unstartedAtFirst.MatchString(e.Cause)
		}
	}
	return &r, nil
}

// rejudged returns the record with each speed scored as this release does, since the first gave marks for noise.
func (r *record) rejudged() *record {
	judged := *r
	judged.Tests = slices.Clone(r.Tests)
	for i, e := range r.Tests {
		judged.Tests[i].Result = e.scored(e.MaxScore, *cmp.Or(e.SpeedShare, &rubric.Usual.SpeedShare))
	}
	return &judged
}

func (r *record) add(e entry, under run) {
	if e.Run = slices.IndexFunc(r.Runs, func(known run) bool { return reflect.DeepEqual(known, under) }); e.Run < 0 {
		e.Run, r.Runs = len(r.Runs), append(r.Runs, under)
	}
	r.Tests = append(r.Tests, e)
}

// supersedes reports whether r lacks a result of an earlier record, or gives it other points.
func (r *record) supersedes(earlier *record) bool {
	byTest := map[string]entry{}
	for _, e := range r.Tests {
		byTest[e.Test] = e
	}
	return slices.ContainsFunc(earlier.Tests, func(was entry) bool {
		is, kept := byTest[was.Test]
		return !kept || is.Score != was.Score || is.MaxScore != was.MaxScore || !reflect.DeepEqual(r.Runs[is.Run], earlier.Runs[was.Run])
	})
}

// provenEdition is an edition in which the submission has answered a test rightly, or 0.
func (r *record) provenEdition() compiler.Edition {
	for _, e := range r.Tests {
		if e.right() {
			return r.Runs[e.Run].edition()
		}
	}
	return 0
}

func (r *record) results() []Result {
	results := make([]Result, len(r.Tests))
	for i, e := range r.Tests {
		results[i] = e.Result
	}
	return results
}

func writeJSON[T *record | *gradescopeResults](file string, value T) error {
	encoded, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(file, append(encoded, '\n'))
}
