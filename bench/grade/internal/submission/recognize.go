package submission

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
	"github.com/uirjit/uirjit/native/sandbox"
)

const sayWhich = `: a script named "compile", or --run, says which`

// prepare finds the compiler among the copied files, mends them, and builds it.
func (w *workspace) prepare(ctx context.Context, s Submission) error {
	if !s.isFolder && !w.policy.Form.fits(place{dir: w.copy}) {
		w.policy.Form = Form{} // it is for folders
	}
	w.listFiles()
	if err := w.locate(ctx); err != nil && !errors.As(err, &w.broken) {
		return err
	}
	// Whoever made "compile" executable and not "build" has built it already.
	build, compile := w.inProject(buildScript), w.inProject(compileScript)
	hasBuild := s.isFolder && w.has(buildScript) && (w.canRun(build) || !w.canRun(compile) || w.isForeign(compile))
	// Ready kernels often come with a Makefile or a script that is no compiler, so they answer if that does not.
	isExplicit := w.policy.Form != Form{} || w.has(compileScript) || hasBuild && w.canRun(build)
	if !isExplicit && w.hasKernels() {
		if w.kernels = []string{w.copy}; s.isFolder {
			w.kernels = []string{s.Real, w.copy} // as they were before any build
		}
	}
	if w.broken != nil {
		return w.broken
	}
	w.use("python3") // any script may call it
	for _, name := range slices.Concat(w.files, wordsOf(w.policy.Form.Build), wordsOf(w.policy.Form.Run)) {
		w.use(name)
	}
	for _, name := range w.files {
		if err := w.mend(name, name == compile || hasBuild && name == build); err != nil {
			return err
		}
	}
	if err := w.equip(); err != nil {
		return err
	} else if !s.isFolder && w.policy.Form == (Form{}) && (w.startsAsScript(s.Name) || w.isBinary(s.Name)) {
		w.how = []string{"a lone program"}
		return w.runFile(s.Name)
	}
	return w.follow(ctx, hasBuild)
}

// locate finds the project beneath any wrapping folders, and if need be inside archives.
func (w *workspace) locate(ctx context.Context) error {
	top := place{dir: w.copy}
	var budget archive.Budget
	for depth := 0; ; depth++ {
		found := top.search(w.policy.Form.fits, maxWrapping)
		if len(found) == 0 {
			found = top.search(place.isProject, maxWrapping)
		}
		var names []string
		for _, in := range found {
			names = append(names, w.nameOf(in))
		}
		archives := w.ownFiles(func(name string) bool { return isArchive(item{name: name}) })
		switch {
		case len(found) > 1:
			return neverStarted("the submission has a compiler in each of several folders: it must have only one", strings.Join(names, "\n"))
		case len(found) == 1:
			w.project = names[0]
			return nil
		case len(archives) == 0 || depth == maxNesting || w.hasKernels():
			w.project = w.nameOf(top.unwrap())
			return nil
		}
		for _, name := range archives {
			if err := unpackInPlace(ctx, w.onDisk(name), &budget); err != nil {
				return blameArchive(ctx, err)
			}
		}
		w.listFiles()
	}
}

func (w *workspace) nameOf(in place) string {
	name, _ := filepath.Rel(w.copy, in.dir)
	return filepath.ToSlash(name)
}

// follow builds the project as the course, its "build" or its other files say, and settles what to run.
func (w *workspace) follow(ctx context.Context, hasBuild bool) error {
	form := w.policy.Form
	var r recipe
	switch {
	case form.Build != "":
		r = recipe{marker: "the course's build", build: []string{"sh", "-c", form.Build}}
	case hasBuild:
		r = recipe{marker: buildScript, build: []string{w.onDisk(w.inProject(buildScript))}}
	case form.Run != "" && slices.ContainsFunc(namedFiles(form.Run, w.command.Dir), w.hasSource):
	case form.Run == "" && w.has(compileScript) && !w.isForeign(w.inProject(compileScript)):
		var err error
		if r, err = w.recipeBehindScript(ctx); err != nil {
			return err
		}
	default:
		var err error
		if r, err = w.onlyRecipe(func(r recipe) bool { return form.Run == "" || r.build != nil }); err != nil {
			return err
		}
	}
	var made []string
	if r.marker != "" {
		w.how = append(w.how, r.marker)
	}
	if r.build != nil {
		var err error
		if r.marker == "Cargo.toml" { // or it may take a program that came with it for fresh
			err = w.root.RemoveAll(w.inProject("target"))
		}
		if err == nil {
			made, err = w.build(ctx, r.build)
		}
		if err != nil {
			return err
		}
	}
	if form.Run != "" {
		w.how, w.command.Args = append(w.how, "the course's command"), commandOf(form.Run)
		return nil
	}
	return w.choose(r, made)
}

// recipeBehindScript gives the build that a "compile" relies on, if it cannot start without one.
func (w *workspace) recipeBehindScript(ctx context.Context) (recipe, error) {
	r, err := w.onlyRecipe(func(r recipe) bool { return r.build != nil })
	if err != nil || r.build == nil {
		return recipe{}, nil
	}
	command := w.command
	command.Args, command.Limits = []string{w.onDisk(w.inProject(compileScript))}, sandbox.Limits{Time: StartTime}
	result, err := sandbox.Run(ctx, command)
	if err != nil || w.failureToStart(result) == nil {
		return recipe{}, err
	}
	return r, nil
}

// onlyRecipe gives the one recipe that is wanted, or an empty one if there is none.
func (w *workspace) onlyRecipe(wanted func(recipe) bool) (recipe, error) {
	recipes := slices.DeleteFunc(w.recipes(), func(r recipe) bool { return !wanted(r) })
	if len(recipes) > 1 {
		var markers []string // all from our own lists
		for _, r := range recipes {
			markers = append(markers, r.marker)
		}
		return recipe{}, neverStarted("the submission has "+strings.Join(markers, " and ")+", and either may be its compiler"+sayWhich, "")
	}
	return append(recipes, recipe{})[0], nil
}

// choose settles what to run once the build is done.
func (w *workspace) choose(r recipe, made []string) error {
	if w.has(compileScript) && (!w.isForeign(w.inProject(compileScript)) || r.marker == "") {
		w.how = append(w.how, compileScript)
		return w.runFile(w.inProject(compileScript))
	}
	if r.output != "" {
		made = slices.DeleteFunc(made, func(name string) bool { return path.Dir(name) != w.inProject(r.output) })
	}
	if i := slices.IndexFunc(made, func(name string) bool { return path.Base(name) == compileScript }); i >= 0 {
		made = made[i : i+1]
	}
	w.listFiles()
	hasKernels := w.hasKernels()
	if hasKernels && (r.marker == buildScript || w.kernels == nil && r.build != nil && r.output == "") { // the build may have made them
		w.kernels = append([]string{w.copy}, w.kernels...)
	}
	if r.marker == buildScript || w.policy.Form.Build != "" { // which may only prepare for a script
		script, err := w.onlyRecipe(func(r recipe) bool { return r.build == nil })
		if r.script = script.script; err != nil {
			return err
		}
	}
	scripts := w.ownFiles(func(name string) bool { return interpreters[path.Ext(name)] != "" || w.startsAsScript(name) })
	switch {
	case r.script != "":
		return w.runFile(w.inProject(r.script))
	case len(made) == 1:
		return w.runFile(made[0])
	case len(made) > 1:
		return neverStarted("the build made several programs"+sayWhich, strings.Join(made, "\n"))
	case len(scripts) == 1 && r.marker != buildScript:
		w.how = append(w.how, "a lone script")
		return w.runFile(scripts[0])
	case hasKernels:
		w.kernels = append(w.kernels, w.copy)
		return nil
	case r.build != nil:
		return neverStarted(`the build made no program: it should make one named "compile"`, "")
	}
	if programs := w.ownFiles(w.isBinary); len(programs) == 1 {
		w.how = append(w.how, "a lone program")
		return w.runFile(programs[0])
	}
	if err := json.Unmarshal(w.readText(w.inProject("package.json")), new(struct{})); err != nil && w.has("package.json") {
		return neverStarted("the submission's package.json is not valid JSON", err.Error())
	}
	return nothingToRun(w.files)
}

func nothingToRun(files []string) *Failure {
	detail := "it has no files"
	if len(files) > 0 {
		detail = "it has:\n" + strings.Join(files, "\n")
	}
	return neverStarted(`the submission has nothing to run: it has neither an executable "compile" nor a NAME.c kernel, `+
		"and no compile.py, main.py, Makefile, go.mod, Cargo.toml or package.json that shows a compiler", detail)
}

// runFile makes a file the compiler.
func (w *workspace) runFile(name string) error {
	if w.isForeign(name) {
		return neverStarted("the compiler was built for macOS or Windows: send its source, with a Makefile or a \"build\"", "")
	}
	if interpreter := interpreters[path.Ext(name)]; interpreter != "" && !w.startsAsScript(name) {
		w.command.Args = []string{interpreter, w.onDisk(name)} // a #! line would shift the numbers in its errors
		return nil
	}
	w.command.Args = []string{w.onDisk(name)}
	return w.mend(name, true)
}
