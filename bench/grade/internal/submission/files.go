// Package submission finds, hashes, builds and runs the compilers under test.
package submission

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
)

// The most that a submission may hold, since it is read once and copied once.
const (
	maxBytes = 2 << 30
	maxFiles = 200_000
)

// The files that a submission's folder may have.
const (
	compileScript = "compile"
	buildScript   = "build"
)

// A Submission is an executable or a folder on disk.
type Submission struct {
	Name string // the last element of Path
	Path string // as it was given
	Real string // absolute, with no symbolic link

	Sender Sender

	isFolder bool
}

// Find looks up the submission at path.
func Find(path string) (Submission, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Submission{}, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Submission{}, err
	}
	real, err := Resolve(path)
	return Submission{Name: filepath.Base(absolute), Path: path, Real: real, isFolder: info.IsDir()}, err
}

// Resolve gives the absolute path, with no symbolic link, of a file that exists.
func Resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// entry is the name, in the submission's copy, of the program to run.
func (s Submission) entry() string {
	if s.isFolder {
		return compileScript
	}
	return s.Name // some programs look at the name that they were run by
}

// A file is a regular file, a folder or a symbolic link of a submission.
type file struct {
	name string // within the submission
	path string
	fs.FileInfo
}

// walk visits the submission's files, less the private paths. It follows no link.
func (s Submission) walk(private []string, visit func(file) error) error {
	var bytes, files int64
	return filepath.Walk(s.Real, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(s.Real, path)
		switch {
		case err != nil:
			return err
		case !s.isFolder:
			name = s.entry()
		case name == ".":
			return nil
		case info.Name() == ".git" || slices.Contains(private, path):
			if info.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		if info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return nil // to read a pipe or a device would never end
		}
		if bytes, files = bytes+info.Size(), files+1; bytes > maxBytes || files > maxFiles {
			return fmt.Errorf("it has over %s or %s files", humanize.IBytes(maxBytes), humanize.Comma(maxFiles))
		}
		return visit(file{name, path, info})
	})
}

// Hash identifies the submission's contents: names, bytes, link targets and which files are executable. A submission
// that cannot be read has the empty hash, and fails its tests when it is opened.
func (s Submission) Hash(private []string) string {
	sum := sha256.New()
	err := s.walk(private, func(f file) error {
		fmt.Fprintf(sum, "\x00%q %v ", filepath.ToSlash(f.name), f.Mode()&(fs.ModeType|0o100))
		if f.IsDir() {
			return nil
		} else if !f.Mode().IsRegular() {
			target, err := os.Readlink(f.path)
			fmt.Fprintf(sum, "%q", target)
			return err
		}
		fmt.Fprintf(sum, "%d ", f.Size())
		return f.copyTo(sum)
	})
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (f file) copyTo(w io.Writer) error {
	source, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = io.Copy(w, source)
	return err
}

// copyInto copies the submission into the empty folder dir.
func (s Submission) copyInto(dir string, private []string) error {
	return s.walk(private, func(f file) error {
		path := filepath.Join(dir, f.name)
		if f.IsDir() {
			return os.Mkdir(path, 0o700)
		} else if !f.Mode().IsRegular() {
			target, err := os.Readlink(f.path)
			if err != nil {
				return err
			}
			if inner, ok := strings.CutPrefix(target, s.Real+string(filepath.Separator)); ok {
				target = filepath.Join(dir, inner)
			}
			return os.Symlink(target, path)
		}
		// A process forked now would inherit the open file, and running the file would fail with "text file busy".
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		copied, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|f.Mode()&0o100)
		if err != nil {
			return err
		}
		// The times stay, so that make and Python see which files are fresh.
		return errors.Join(f.copyTo(copied), copied.Close(), os.Chtimes(path, f.ModTime(), f.ModTime()))
	})
}
