package grade

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/uirjit/uirjit/bench/grade/internal/atomicfile"
)

// What a submission's folder of results holds.
const (
	recordFile     = "record.json"
	resultsFile    = "results.json"
	kernelsFolder  = "kernels"
	attemptsFolder = "attempts"
)

// A folder holds the results of one submission. Nothing in it is ever replaced without a copy being kept.
type folder string

func (f folder) file(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// previous gives the stored record, or an empty one.
func (f folder) previous() (*record, error) {
	old, err := readRecord(string(f))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) {
		return &record{}, nil
	}
	return old, err
}

// removePartials clears away what a killed run left.
func (f folder) removePartials() {
	atomicfile.RemovePartials(f.file(recordFile))
	atomicfile.RemovePartials(f.file(resultsFile))
}

// replace stores a record. The one that was there becomes an earlier attempt, unless this one only adds to it.
func (f folder) replace(r *record) error {
	switch old, err := readRecord(string(f)); {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, errDamaged), err == nil && len(old.Tests) > 0 && (old.Submission != r.Submission || r.supersedes(old)):
		if err := f.keepAttempt(); err != nil {
			return err
		}
	case err != nil:
		return err
	}
	return writeJSON(f.file(recordFile), r)
}

func attemptFile(number int) string { return fmt.Sprintf("%s/%d.json", attemptsFolder, number) }

// attempts lists the earlier records, oldest first.
func (f folder) attempts() (files []string) {
	for number := 1; ; number++ {
		if _, err := os.Lstat(f.file(attemptFile(number))); err != nil {
			return files
		}
		files = append(files, attemptFile(number))
	}
}

// hasAttemptOf reports whether an earlier record is of the submission with this hash.
func (f folder) hasAttemptOf(hash string) bool {
	return hash != "" && slices.ContainsFunc(f.attempts(), func(file string) bool {
		contents, _ := os.ReadFile(f.file(file))
		return bytes.Contains(contents, []byte(hash))
	})
}

func (f folder) keepAttempt() error {
	contents, err := os.ReadFile(f.file(recordFile))
	if err != nil {
		return err
	}
	count := len(f.attempts())
	if last, _ := os.ReadFile(f.file(attemptFile(count))); count > 0 && bytes.Equal(last, contents) { // a run was killed just after keeping it
		return nil
	}
	return atomicfile.Write(f.file(attemptFile(count+1)), contents)
}

var unsafeInName = regexp.MustCompile(`^\.|[^\pL\pN_.@=,-]`)

// keepKernel stores the C that was judged under a name that only the same C has, so that all attempts share one folder.
func (f folder) keepKernel(test string, c []byte) (name string, err error) {
	if len(c) == 0 {
		return "", nil
	}
	name = fmt.Sprintf("%s/%.50s.%.6x.c", kernelsFolder, unsafeInName.ReplaceAllString(path.Base(test), "_"), sha256.Sum256(c))
	return name, atomicfile.Write(f.file(name), c)
}
