// Package submission finds, unpacks, hashes, builds and runs the compilers under test.
package submission

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
	"github.com/uirjit/uirjit/native"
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

// A Submission is a program or a folder on disk.
type Submission struct {
	Name string // one element of a path, unique in the class, and the same each time that the student sends one
	Path string // as it was given, or CLASS/NAME; [OpenAny] and [Collect] take it
	Real string // absolute, with no symbolic link; temporary, if it was unpacked

	Sender Sender

	isFolder bool
	scratch  string // its intake's

	// Only for one that was unpacked or put together:
	source   string            // the file that it came from
	core     string            // the folder beneath any that only wrap it
	uploaded map[string]string // from Canvas's name for a file to the student's own
	broken   *Failure          // why it has no files
}

// Resolve gives the absolute path, with no symbolic link, of a file that exists.
func Resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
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
			name = s.Name // some programs look at the name that they were run by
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
// that cannot be read has the empty hash, and fails its tests when it is opened. How it was packed makes no difference.
func (s Submission) Hash(private []string) string {
	if s.broken != nil {
		return ""
	}
	s.Real = cmp.Or(s.core, s.Real)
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

// copyInto copies the submission into an empty folder.
func (s Submission) copyInto(root *os.Root, private []string) error {
	return s.walk(private, func(f file) error {
		if f.IsDir() {
			return root.Mkdir(f.name, 0o700)
		} else if !f.Mode().IsRegular() {
			target, err := os.Readlink(f.path)
			if err != nil {
				return err
			}
			if inner, ok := strings.CutPrefix(target, s.Real+string(filepath.Separator)); ok {
				target = filepath.Join(root.Name(), inner)
			}
			return root.Symlink(target, f.name)
		}
		source, err := os.Open(f.path)
		if err != nil {
			return err
		}
		defer source.Close()
		return archive.WriteFile(root, f.name, source, f.Mode(), f.ModTime())
	})
}

func isExecutable(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Mode()&0o100 != 0 }

// tempDir makes a folder in parent, or if that is empty among the temporary files.
func tempDir(parent, prefix string) (string, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err == nil {
		dir, err = Resolve(dir)
	}
	if err != nil {
		return "", &native.EnvironmentError{Err: fmt.Errorf("%w (TMPDIR names the folder for temporary files)", err)}
	}
	return dir, nil
}

// removeAll also removes the read-only folders that a build may leave, as Go's module cache does.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	os.RemoveAll(dir)
}
