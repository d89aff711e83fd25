package submission

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
)

// An item is a file or a folder in a place.
type item struct {
	name       string
	isDir      bool
	executable bool
	given      string // its path on the command line, if it is there
}

// A place is a folder on disk or in an archive, so that a download can be sorted out before any of it is unpacked.
type place struct {
	dir     string                     // on disk, or else within the archive
	archive string                     // as it was given
	index   map[string]map[string]bool // of the archive: for each folder, its items and whether they are folders
}

// openPlace lists an archive. A folder needs no opening.
func openPlace(ctx context.Context, file string, isDir bool) (place, error) {
	if isDir {
		return place{dir: file}, nil
	}
	const maxDepth = 12 // nothing deeper tells a class from a student
	in := place{dir: ".", archive: file, index: map[string]map[string]bool{}}
	return in, archive.Walk(ctx, file, func(e archive.Entry) error {
		dir, names := ".", strings.SplitN(e.Name, "/", maxDepth+1)
		for depth, name := range names[:min(len(names), maxDepth)] {
			if name == "" || name == "." || name == ".." {
				break
			} else if in.index[dir] == nil {
				in.index[dir] = map[string]bool{}
			}
			in.index[dir][name] = in.index[dir][name] || e.Mode.IsDir() || depth < len(names)-1
			dir = path.Join(dir, name)
		}
		return nil
	})
}

func (in place) child(name string) place {
	in.dir = path.Join(filepath.ToSlash(in.dir), name)
	return in
}

// items lists the place in order of name, without litter and hidden files.
func (in place) items() (items []item) {
	if in.archive != "" {
		for _, name := range slices.Sorted(maps.Keys(in.index[in.dir])) {
			items = append(items, item{name: name, isDir: in.index[in.dir][name]})
		}
	} else {
		entries, _ := os.ReadDir(in.dir) // a folder that cannot be read is a submission that says so
		for _, entry := range entries {
			info, err := os.Stat(filepath.Join(in.dir, entry.Name()))
			if err == nil {
				items = append(items, item{name: entry.Name(), isDir: info.IsDir(), executable: isExecutable(info)})
			}
		}
	}
	return slices.DeleteFunc(items, func(i item) bool { return isHidden(i.name) })
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || archive.IsLitter(name) }

func (in place) has(folder, name string) bool {
	if in.archive != "" {
		_, ok := in.index[in.child(folder).dir][name]
		return ok
	}
	_, err := os.Lstat(filepath.Join(in.dir, folder, name))
	return err == nil
}

func (in place) read(ctx context.Context, name string) (contents []byte, err error) {
	if in.archive == "" {
		return os.ReadFile(filepath.Join(in.dir, name))
	}
	const maxBytes = 256 << 20
	err = archive.Walk(ctx, in.archive, func(e archive.Entry) error {
		if e.Name != in.child(name).dir {
			return nil
		}
		file, err := e.Open()
		if err == nil {
			defer file.Close()
			contents, err = io.ReadAll(io.LimitReader(file, maxBytes))
		}
		return err
	})
	if contents == nil {
		err = cmp.Or(err, fs.ErrNotExist)
	}
	return contents, err
}

func (in place) name() string {
	if in.archive != "" && in.dir == "." {
		stem, _ := archive.Stem(filepath.Base(in.archive))
		return stem
	}
	absolute, _ := filepath.Abs(in.dir)
	return filepath.Base(absolute)
}

// show gives an item's path, for a message or, on disk, to open it.
func (in place) show(i item) string {
	return cmp.Or(i.given, filepath.Join(in.archive, in.dir, i.name))
}

var (
	// listing matches the files that come with a download or that a teacher keeps beside it.
	listing = regexp.MustCompile(`(?i)\.(csv|tsv|xlsx?|ods|ya?ml|json|toml|html?|md|txt|log)$|^(readme|license)$`)
	// report matches the other files that a student sends beside the code.
	report = regexp.MustCompile(`(?i)\.(pdf|docx?|odt|rtf|png|jpe?g|svg)$`)
)

func isPaperwork(i item) bool {
	return !i.isDir && (listing.MatchString(i.name) || report.MatchString(i.name)) && !isMarker(i.name)
}

func isArchive(i item) bool {
	_, packed := archive.Stem(i.name)
	return packed && !i.isDir
}

// layers lists the place, and each folder beneath it that has nothing beside it but paperwork.
func (in place) layers() []place {
	layers := []place{in}
	for range maxWrapping {
		work := slices.DeleteFunc(in.items(), isPaperwork)
		if len(work) != 1 || !work[0].isDir || in.isLink(work[0]) {
			break
		}
		in = in.child(work[0].name)
		layers = append(layers, in)
	}
	return layers
}

func (in place) unwrap() place {
	layers := in.layers()
	return layers[len(layers)-1]
}

// maxWrapping is how many folders deep a student's work is looked for.
const maxWrapping = 8

func (in place) isLink(i item) bool {
	info, err := os.Lstat(in.show(i))
	return in.archive == "" && (err != nil || info.Mode()&fs.ModeSymlink != 0)
}

// aside matches the folders of a project that do not hold its compiler, though they may hold programs.
var aside = regexp.MustCompile(`(?i)^(tests?|testdata|examples?|docs?|scripts|tools|bench(marks?)?|node_modules|vendor|v?env|target|__pycache__)$`)

// search lists the topmost folders that match. It follows no link.
func (in place) search(matches func(place) bool, depth int) (found []place) {
	if matches(in) {
		return []place{in}
	}
	for _, i := range in.items() {
		if depth > 0 && i.isDir && !aside.MatchString(i.name) && !in.isLink(i) {
			found = append(found, in.child(i.name).search(matches, depth-1)...)
		}
	}
	return found
}

// isProject reports whether the place has a file that shows how to run a compiler.
func (in place) isProject() bool {
	return slices.ContainsFunc(in.items(), func(i item) bool { return !i.isDir && isMarker(i.name) })
}
