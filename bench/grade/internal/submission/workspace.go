package submission

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/language"
	"github.com/uirjit/uirjit/native/sandbox"
)

// A workspace is a submission's private copy while it is made ready. Its files are reached only through root, so that
// no link of the student's leads a read or a repair out of it. Their names have slashes, and start from the top.
type workspace struct {
	*Compiler
	root   *os.Root
	policy Policy
	tools  *language.Tools

	project   string   // the folder in which the compiler is built and run
	files     []string // the regular ones, before the build
	languages []*language.Language
}

// languageOf goes by a file's extension, or by a program's name.
var languageOf = map[string]*language.Language{
	".py": language.Python, "python": language.Python, "python3": language.Python,
	".js": language.Node, ".mjs": language.Node, ".cjs": language.Node, ".ts": language.Node, "node": language.Node, "npm": language.Node,
	".rs": language.Rust, ".go": language.Go,
}

// use gives the submission the language that a file or a program is of, if it is of one.
func (w *workspace) use(name string) {
	for _, l := range []*language.Language{languageOf[name], languageOf[path.Ext(name)]} {
		if l != nil && !slices.Contains(w.languages, l) {
			w.languages = append(w.languages, l)
			w.tools.Add(l)
		}
	}
}

func (w *workspace) walk(visit func(name string, info fs.FileInfo)) {
	_ = filepath.Walk(w.root.Name(), func(file string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			visit(filepath.ToSlash(file[len(w.root.Name())+1:]), info)
		}
		return nil
	})
}

func (w *workspace) listFiles() {
	w.files = nil
	w.walk(func(name string, _ fs.FileInfo) { w.files = append(w.files, name) })
}

// ownFiles are those that match, outside the hidden folders and the folders of tests and dependencies.
func (w *workspace) ownFiles(matches func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(w.files), func(name string) bool {
		return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return isHidden(part) || aside.MatchString(part) }) || !matches(name)
	})
}

func (w *workspace) inProject(name string) string { return path.Join(w.project, name) }
func (w *workspace) onDisk(name string) string    { return filepath.Join(w.root.Name(), name) }

// has reports whether the project has a file. It follows any link, as running the file would.
func (w *workspace) has(name string) bool {
	info, err := os.Stat(w.onDisk(w.inProject(name)))
	return err == nil && !info.IsDir()
}

// executables gives the time of each, to tell which ones a build has made.
func (w *workspace) executables() map[string]time.Time {
	found := map[string]time.Time{}
	w.walk(func(name string, info fs.FileInfo) {
		if isExecutable(info) && !library.MatchString(name) {
			found[name] = info.ModTime()
		}
	})
	return found
}

var library = regexp.MustCompile(`\.(so(\.\d+)*|o|a|dylib)$`)

// equip gives the compiler the tools of its languages.
func (w *workspace) equip() error {
	dir := filepath.Join(w.dir, "bin")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	aliases, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer aliases.Close()
	w.command.Dir, w.command.Read = w.onDisk(w.project), slices.Concat(w.command.Read, w.tools.Read, []string{dir})
	w.command.Env, err = w.tools.Env(aliases)
	w.otherPython = w.tools.OtherPython
	return err
}

// build runs a command in the project's folder, and lists the executables that it made.
func (w *workspace) build(ctx context.Context, words []string) (made []string, err error) {
	command := w.command
	command.Args, command.Write = words, []string{w.root.Name()}
	command.Limits = sandbox.Limits{Time: w.policy.BuildTime, Output: maxOutput}
	if w.policy.Confined && slices.Contains(w.languages, language.Go) {
		if err := language.ShareGoCache(ctx, &command, w.goImports(), filepath.Join(w.dir, "go-cache")); err != nil {
			return nil, err
		}
	}
	before := w.executables()
	result, err := sandbox.Run(ctx, command)
	if err != nil {
		return nil, err
	} else if !result.OK() {
		return nil, w.blameBuild(result)
	}
	for name, modified := range w.executables() {
		if !modified.Equal(before[name]) {
			made = append(made, name)
		}
	}
	slices.Sort(made)
	return made, nil
}

func isGoSource(name string) bool {
	return path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
}

func (w *workspace) goImports() (all []string) {
	for _, name := range w.files {
		if isGoSource(name) {
			_, imports := language.ReadGo(w.readText(name))
			all = append(all, imports...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (w *workspace) canRun(name string) bool {
	info, err := os.Stat(w.onDisk(name))
	return err == nil && isExecutable(info)
}

func (w *workspace) isForeign(name string) bool {
	return runtime.GOOS == "linux" && isForeign(readStart(w.root, name, headLength))
}

// hasSource is has, less what a build has made, here or elsewhere.
func (w *workspace) hasSource(name string) bool {
	return w.has(name) && !w.isBinary(w.inProject(name))
}

func (w *workspace) isBinary(name string) bool {
	head := readStart(w.root, name, headLength)
	return !library.MatchString(name) && (bytes.HasPrefix(head, []byte(elfMagic)) || isForeign(head))
}

func (w *workspace) startsAsScript(name string) bool {
	return path.Ext(name) != ".rs" && bytes.HasPrefix(readStart(w.root, name, headLength), []byte("#!"))
}
