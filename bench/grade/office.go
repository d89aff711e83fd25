package grade

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/uirjit/uirjit/bench/grade/internal/adjust"
	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
	"github.com/uirjit/uirjit/bench/grade/internal/roster"
)

// The files at the top of an output folder. The last three are read, and the others are written by every gathering.
const (
	gradesFile      = "grades.csv"
	gradebookFile   = "gradebook.csv"
	canvasFile      = "canvas.csv"
	moodleFile      = "moodle.csv"
	classPage       = "class.html"
	leaderboardPage = "leaderboard.html"
	adjustmentsFile = "adjustments.toml"
	rosterFile      = "last-roster.csv"
	aliasKeyFile    = ".alias-key"
)

var officeFiles = []string{gradesFile, gradebookFile, canvasFile, moodleFile, classPage, leaderboardPage, adjustmentsFile, rosterFile, aliasKeyFile}

// An office is an output folder, with what the teacher has said of the class.
type office struct {
	dir         string
	adjustments adjust.File
	roster      *roster.Roster // nil if there is none
	aliasKey    []byte
}

// openOffice makes the folder if need be. A roster is kept in it, so that a later run that names none still has it.
func openOffice(dir, rosterPath string) (*office, error) {
	o := &office{dir: dir}
	if err := o.readRoster(rosterPath); err != nil {
		return nil, err
	}
	source, err := o.readOrStart(adjustmentsFile, adjust.Template)
	if err == nil {
		o.adjustments, err = adjust.Parse(o.file(adjustmentsFile), source)
	}
	if err == nil {
		o.aliasKey, err = o.readOrStart(aliasKeyFile, rand.Text())
	}
	return o, err
}

func (o *office) file(name string) string { return filepath.Join(o.dir, name) }

func (o *office) folderOf(submission string) folder { return folder(o.file(submission)) }

func (o *office) readOrStart(name, initial string) ([]byte, error) {
	contents, err := os.ReadFile(o.file(name))
	if errors.Is(err, fs.ErrNotExist) {
		return []byte(initial), atomicfile.Write(o.file(name), []byte(initial))
	}
	return contents, err
}

func (o *office) readRoster(path string) error {
	named := path != ""
	if !named {
		path = o.file(rosterFile)
	}
	source, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && !named {
		return nil
	} else if err != nil {
		return err
	}
	if o.roster, err = roster.Parse(path, source); err != nil {
		return err
	}
	for _, name := range []string{gradesFile, gradebookFile, canvasFile, moodleFile} {
		if absolute(path) == absolute(o.file(name)) {
			return fmt.Errorf("the roster %q would be overwritten by the grades: give it another name", path)
		}
	}
	return atomicfile.Write(o.file(rosterFile), source)
}

// alias is a student's name on the leaderboard. It stays the same, and without the key nobody can tell whose it is.
func (o *office) alias(submission string) string {
	sum := hmac.New(sha256.New, o.aliasKey)
	sum.Write([]byte(submission))
	return fmt.Sprintf("kernel-%.3x", sum.Sum(nil))
}
