package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/uirjit/uirjit/"

// layers are the top-level folders. Each may import those after it.
var layers = []string{"docs", "cmd", "bench", "native", "compiler"}

// packages parses the imports and doc comments of the module's packages, by
// folder. Unlike go list it sees the files of every platform. Tests are left out.
func packages(t *testing.T) map[string][]*ast.File {
	t.Helper()
	const root = "../.."
	found := make(map[string][]*ast.File)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly|parser.ParseComments)
		folder := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), root+"/")
		found[folder] = append(found[folder], file)
		return err
	})
	if err != nil || len(found) < len(layers) {
		t.Fatalf("found %d packages: %v", len(found), err)
	}
	return found
}

func layerOf(folder string) int {
	top, _, _ := strings.Cut(folder, "/")
	return slices.Index(layers, top)
}

func importsOf(files []*ast.File) []string {
	var paths []string
	for _, file := range files {
		for _, spec := range file.Imports {
			paths = append(paths, strings.Trim(spec.Path.Value, `"`))
		}
	}
	return paths
}

func TestImportsPointOneWay(t *testing.T) {
	for folder, files := range packages(t) {
		if layerOf(folder) < 0 {
			t.Errorf("%s is in none of %v", folder, layers)
		}
		for _, path := range importsOf(files) {
			if imported, ours := strings.CutPrefix(path, module); ours && layerOf(imported) < layerOf(folder) {
				t.Errorf("%s imports %s, against the order %v", folder, imported, layers)
			}
			if strings.HasPrefix(folder, "compiler") && (path == "os/exec" || path == "C") {
				t.Errorf("%s imports %s, but the compiler is pure Go and starts no process", folder, path)
			}
		}
	}
}

// The interpreter can only catch the code generator's mistakes if it cannot share them.
func TestInterpreterSharesNothingWithTheCodeGenerator(t *testing.T) {
	all := packages(t)
	generator := []string{"affine", "plan", "loops", "rangeify", "looppass", "schedule", "tune", "cgen"}
	var visit func(folder string)
	visit = func(folder string) {
		if len(all[folder]) == 0 {
			t.Fatalf("there is no package %s", folder)
		}
		if slices.Contains(generator, strings.TrimPrefix(folder, "compiler/internal/")) {
			t.Errorf("the interpreter depends on %s", folder)
		}
		for _, path := range importsOf(all[folder]) {
			if imported, ours := strings.CutPrefix(path, module); ours {
				visit(imported)
			}
		}
	}
	visit("compiler/internal/interp")
}

func TestEveryPackageHasADocComment(t *testing.T) {
	for folder, files := range packages(t) {
		if !slices.ContainsFunc(files, func(file *ast.File) bool { return file.Doc != nil }) {
			t.Errorf("%s has no doc comment", folder)
		}
	}
}
