package grade

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/uirjit/uirjit/bench"
	"github.com/uirjit/uirjit/compiler"
)

// The files of an output folder: gradesFile at its top, and the others in a folder for each submission.
const (
	gradesFile  = "grades.csv"
	recordFile  = "record.json"
	resultsFile = "results.json"
)

// recordVersion goes up only when an older uirjit would misread a record. A new field does not need that.
const recordVersion = 1

// A record is all that is known about one submission. It needs no other file, so it can move between machines.
type record struct {
	Version    int      `json:"version"`
	Submission identity `json:"submission"`
	Suite      identity `json:"suite"`
	Complete   bool     `json:"complete"`
	Runs       []run    `json:"runs"`
	Tests      []entry  `json:"tests"`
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
}

func (r run) edition() compiler.Edition {
	return max(compiler.Edition(r.Edition), compiler.FirstEdition)
}

type entry struct {
	Result
	SHA256 string `json:"sha256"` // of the test and its data files
	Run    int    `json:"run"`    // an index into the record's runs
}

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
	return &r, nil
}

func (r *record) add(t *test, result Result, under run) {
	index := slices.IndexFunc(r.Runs, func(known run) bool { return reflect.DeepEqual(known, under) })
	if index < 0 {
		index, r.Runs = len(r.Runs), append(r.Runs, under)
	}
	r.Tests = append(r.Tests, entry{result, t.SHA256, index})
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

// writeJSON leaves a file alone if it would not change, so its time says when its results were last new.
func writeJSON[T *record | *gradescopeResults](file string, value T) error {
	encoded, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	encoded = append(encoded, '\n')
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, encoded) {
		return nil
	}
	return writeAtomically(file, encoded)
}
