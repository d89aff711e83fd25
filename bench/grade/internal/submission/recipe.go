package submission

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/language"
)

// The files that show how a compiler is built and run, besides "compile" and "build".
var (
	makefiles   = []string{"GNUmakefile", "makefile", "Makefile"}
	mainScripts = []string{"compile.py", "main.py", "__main__.py", "compile.js", "main.js", "compile.sh"}
	manifests   = []string{"go.mod", "main.go", "Cargo.toml", "package.json"}
)

func isMarker(name string) bool {
	return name == compileScript || name == buildScript ||
		slices.Contains(makefiles, name) || slices.Contains(mainScripts, name) || slices.Contains(manifests, name)
}

// A recipe is a way to get a compiler from a project's files.
type recipe struct {
	marker string   // the file that shows it
	build  []string // nil if there is nothing to build
	script string   // what to run; if empty, the program that the build makes
	output string   // the folder of that program, if the build makes others elsewhere
}

// recipes lists the ways that the project's files show. There should be one.
func (w *workspace) recipes() (found []recipe) {
	node, isNode := w.nodeRecipe()
	if isNode {
		found = append(found, node)
	}
	for _, name := range mainScripts {
		if w.has(name) && !(isNode && path.Ext(name) == ".js") {
			found = append(found, recipe{marker: name, script: name})
		}
	}
	if w.has("go.mod") || w.has("main.go") {
		found = append(found, w.goRecipe())
	}
	if w.has("Cargo.toml") {
		found = append(found, recipe{marker: "Cargo.toml", build: []string{"cargo", "build", "--release", "--target-dir", "target"}, output: "target/release"})
	}
	i := slices.IndexFunc(makefiles, w.has)
	if i < 0 {
		return found
	}
	// Everything is made again, since the objects that came with it may be stale, or for another system.
	make := recipe{marker: makefiles[i], build: []string{"make", "-B"}}
	switch {
	case len(found) > 0 && len(w.ownFiles(w.needsCompiling)) == 0:
		return found // the Makefile only holds the student's shortcuts
	case compileRule.Match(w.readText(w.inProject(make.marker))) && !phonyCompile.Match(w.readText(w.inProject(make.marker))):
		make.build = append(make.build, compileScript)
		return []recipe{make}
	}
	return append(found, make)
}

var (
	compileRule  = regexp.MustCompile(`(?m)^compile\s*:($|[^=])`)
	phonyCompile = regexp.MustCompile(`(?m)^\.PHONY\s*:(.*\s)?compile(\s|$)`)
	otherSource  = regexp.MustCompile(`\.(cc|cpp|cxx|ml|hs|zig|java|kt|scala|swift)$`)
	mainFunction = regexp.MustCompile(`(?m)^[^"\n]*\bmain\s*\(`)
)

// needsCompiling tells the source of a program that only a Makefile would build.
func (w *workspace) needsCompiling(name string) bool {
	return otherSource.MatchString(name) || path.Ext(name) == ".c" && mainFunction.Match(w.readText(name))
}

func (w *workspace) goRecipe() recipe {
	r := recipe{marker: "go.mod", output: ".uirjit"}
	if w.policy.Form.Run != "" || w.has(compileScript) { // which expect the name and the place that Go gives a program
		r.output = "."
	}
	r.build = []string{"go", "build", "-buildvcs=false", "-o", r.output + "/"}
	mains := w.ownFiles(func(name string) bool {
		if path.Dir(name) != w.project || !isGoSource(name) {
			return false
		}
		pkg, _ := language.ReadGo(w.readText(name))
		return pkg == "main"
	})
	switch {
	case !w.has("go.mod"):
		r.marker = "main.go"
		for _, name := range mains {
			r.build = append(r.build, "./"+path.Base(name))
		}
	case len(mains) > 0:
		r.build = append(r.build, ".")
	default:
		r.build = append(r.build, "./...")
	}
	return r
}

var startsNode = regexp.MustCompile(`^node\s+([^-\s]\S*)$`)

// nodeRecipe is false if there is no package.json, or it names no program, as when it only lists a formatter.
func (w *workspace) nodeRecipe() (recipe, bool) {
	var manifest struct {
		Bin     json.RawMessage
		Main    string
		Scripts struct{ Start, Build string }
	}
	if json.Unmarshal(w.readText(w.inProject("package.json")), &manifest) != nil {
		return recipe{}, false
	}
	var bin string
	var bins map[string]string
	if json.Unmarshal(manifest.Bin, &bins) != nil {
		_ = json.Unmarshal(manifest.Bin, &bin)
	} else if bin = bins[compileScript]; len(bins) == 1 {
		bin = slices.Collect(maps.Values(bins))[0]
	}
	named := []string{bin, "", manifest.Main}
	if start := startsNode.FindStringSubmatch(strings.TrimSpace(manifest.Scripts.Start)); start != nil {
		named[1] = start[1]
	}
	r := recipe{marker: "package.json"}
	// "npm init" names index.js whether or not there is one, so a missing file is the build's only if there is a build.
	for _, name := range append(named, "index.js", "compile.js", "main.js") {
		if r.script = name; name != "" && w.has(name) {
			return r, true
		} else if name != "" && manifest.Scripts.Build != "" && slices.Contains(named, name) {
			r.build = []string{"npm", "run", "build"}
			return r, true
		}
	}
	return recipe{}, false
}
