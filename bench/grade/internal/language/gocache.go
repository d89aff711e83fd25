package language

import (
	"context"
	"errors"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/sandbox"
)

// ReadGo gives the package that a Go file is of, and the paths that it imports.
func ReadGo(source []byte) (pkg string, imports []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly) // the build reports any error
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		imports = append(imports, path)
	}
	return file.Name.Name, imports
}

// seeding keeps two builds that start together from compiling the same packages.
var seeding sync.Mutex

// ShareGoCache lets a confined build use the standard library as it was compiled for earlier ones.
//
// The shared cache is written only by a "go build" of standard packages, which no submission's file takes part in. The
// build gets a cache of its own in the new folder view, with links to the shared files, which it can only read. If
// there is no shared cache to be had, the build compiles what it needs.
func ShareGoCache(ctx context.Context, build *sandbox.Command, imports []string, view string) error {
	cache, err := native.InspectCache()
	if err != nil || Go.home() == "" {
		return nil
	}
	shared := filepath.Join(cache.Dir, "go")
	if os.MkdirAll(shared, 0o700) != nil {
		return nil
	}
	packages := slices.DeleteFunc(slices.Clone(imports), func(path string) bool { return !isStandard(path) })
	seeding.Lock()
	defer seeding.Unlock()
	_, err = sandbox.Run(ctx, sandbox.Command{
		Args:   append([]string{"go", "build", "runtime"}, packages...),
		Env:    slices.Concat(build.Env, []string{"PATH=" + filepath.Join(Go.home(), "bin") + ":/usr/bin:/bin", "GOCACHE=" + shared}),
		Read:   []string{Go.home()},
		Write:  []string{shared},
		Limits: sandbox.Limits{Time: 10 * time.Minute},
	})
	if err != nil {
		return err
	}
	build.Env = slices.Concat(build.Env, []string{"GOCACHE=" + view})
	build.Read, build.Write = slices.Concat(build.Read, []string{shared}), slices.Concat(build.Write, []string{view})
	if err := linkFiles(shared, view); err != nil {
		return &native.EnvironmentError{Err: err}
	}
	return nil
}

func linkFiles(shared, view string) error {
	return filepath.WalkDir(shared, func(path string, entry fs.DirEntry, err error) error {
		switch mirror := view + path[len(shared):]; {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(mirror, 0o700)
		case filepath.Dir(path) != shared: // Go writes to the files at the top
			return os.Symlink(path, mirror)
		}
		return nil
	})
}

var (
	standardPath = regexp.MustCompile(`^[a-z][a-z0-9]*(/[a-z0-9]+)*$`)
	toolPath     = regexp.MustCompile(`^(cmd|builtin)\b`)
)

// isStandard is false for the toolchain's own packages, and for "std" and "all", which stand for many.
func isStandard(path string) bool {
	if !standardPath.MatchString(path) || toolPath.MatchString(path) {
		return false
	}
	sources, _ := fs.Glob(os.DirFS(filepath.Join(Go.home(), "src")), path+"/*.go")
	return len(sources) > 0
}
