package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

// The most that one student's archives may unpack to.
const (
	maxBytes = 1 << 30
	maxFiles = 100_000
)

// A Budget counts what has been unpacked for one student. The zero value is ready to use.
type Budget struct{ bytes, files int64 }

// spend counts a file before it is written. The readers give no more than the size that an entry declares.
func (b *Budget) spend(size int64) error {
	if size > maxBytes-b.bytes || b.files == maxFiles {
		return &Refusal{Reason: fmt.Sprintf("unpacks to over %s or %s files", humanize.IBytes(maxBytes), humanize.Comma(maxFiles))}
	}
	b.bytes, b.files = b.bytes+size, b.files+1
	return nil
}

// A Folder receives entries, and writes nothing outside itself.
type Folder struct {
	dir     string
	budget  *Budget
	folders map[string]bool
	files   map[string]string // from an entry's name to its name here
	links   []link
}

type link struct{ name, target string }

// NewFolder unpacks into dir, which must exist.
func NewFolder(dir string, budget *Budget) *Folder {
	return &Folder{dir: dir, budget: budget, folders: map[string]bool{".": true}, files: map[string]string{}}
}

// Unpack writes a whole archive into dir.
func Unpack(ctx context.Context, file, dir string, budget *Budget) error {
	folder := NewFolder(dir, budget)
	if err := Walk(ctx, file, func(e Entry) error { return folder.Add(e.Name, e) }); err != nil {
		return err
	}
	return folder.Finish()
}

var litter = regexp.MustCompile(`(?i)(^|/)(__MACOSX|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.git)(/|$)`)

// IsLitter reports whether a name is, or is beneath, something that an operating system or git leaves in folders.
func IsLitter(name string) bool { return litter.MatchString(name) }

// Add writes an entry under a name. It leaves out litter, devices and pipes, and of the mode keeps only the run bit.
func (f *Folder) Add(name string, e Entry) error {
	if name = path.Clean(name); !filepath.IsLocal(name) {
		return &Refusal{"has a path that leads outside its folder", e.Name}
	} else if IsLitter(name) || e.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if e.Mode.IsDir() {
		return f.makeFolder(root, name)
	}
	if e.sameAs != "" {
		earlier, ok := f.files[e.sameAs]
		info, err := root.Stat(earlier)
		if !ok || err != nil {
			return &Refusal{linkLeadsOutside, e.Name}
		} else if earlier == name {
			return nil
		}
		e.Size, e.Open = info.Size(), func() (io.ReadCloser, error) { return root.Open(earlier) }
	}
	if err := f.makeFolder(root, path.Dir(name)); err != nil {
		return err
	} else if err := f.budget.spend(e.Size); err != nil {
		return err
	}
	contents, err := e.Open()
	if err != nil {
		return err
	}
	defer contents.Close()
	if e.Mode&fs.ModeSymlink != 0 {
		const maxPath = 4096
		target, err := io.ReadAll(io.LimitReader(contents, maxPath))
		f.links = append(f.links, link{name, string(target)})
		return err
	}
	f.files[e.Name] = name
	return WriteFile(root, name, contents, e.Mode, e.Time)
}

func (f *Folder) makeFolder(root *os.Root, name string) error {
	const maxName = 1024
	if f.folders[name] {
		return nil
	} else if len(name) > maxName {
		return &Refusal{"has a path that is too long", name}
	} else if err := f.makeFolder(root, path.Dir(name)); err != nil {
		return err
	} else if err := f.budget.spend(0); err != nil {
		return err
	}
	f.folders[name] = true
	return root.Mkdir(name, 0o700)
}

// WriteFile writes a file that may be run next. It keeps the time, so that make and Python see which files are fresh.
func WriteFile(root *os.Root, name string, contents io.Reader, mode fs.FileMode, modified time.Time) error {
	// A process forked now would inherit the open file, and running the file would fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600|mode&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Close(), root.Chtimes(name, modified, modified))
}

const linkLeadsOutside = "has a link that leads outside its folder"

// Students often pack their virtual environment, which links to the Python of their own machine.
var virtualEnvironment = regexp.MustCompile(`(^|/)\.?v?env/`)

// Finish makes the symbolic links. They come last so that no file is written through one, and are checked when all are
// there, since one can lead out by way of another.
func (f *Folder) Finish() error {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, l := range f.links {
		if err := root.Symlink(l.target, l.name); err != nil {
			return err
		}
	}
	for _, l := range f.links {
		if _, err := root.Stat(l.name); err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		} else if !virtualEnvironment.MatchString(l.name) {
			return &Refusal{linkLeadsOutside, l.name}
		} else if err := root.Remove(l.name); err != nil {
			return err
		}
	}
	return nil
}
