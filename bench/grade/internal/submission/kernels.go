package submission

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/uirjit/uirjit/bench/grade/internal/archive"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/sandbox"
)

// A ready kernel names its function, where the source of a compiler has that name only in a string.
var (
	kernelName  = regexp.MustCompile(`\bkernel\b`)
	namesKernel = regexp.MustCompile(`(?m)^([^"\n]|"[^"\n]*")*\bkernel\s*\(|^\s*#\s*define\b.*\bkernel\b`)
)

func (w *workspace) hasKernels() bool {
	return slices.ContainsFunc(w.files, func(name string) bool {
		return path.Ext(name) == ".c" && !archive.IsLitter(name) && namesKernel.Match(w.readText(name))
	})
}

// findKernel gives a test's file, or nil: a/b.c or else b.c for the test a/b, at the top or beneath wrapping folders.
func (c *Compiler) findKernel(test string) []byte {
	for _, dir := range c.kernels {
		root, err := os.OpenRoot(dir) // no link leads out of it, to a classmate's kernel
		if err != nil {
			continue
		}
		defer root.Close()
		names := []string{test + ".c", path.Base(test) + ".c"}
		if restored, ok := c.uploaded[names[1]]; ok {
			names = append(names, restored)
		}
		top := place{dir: dir}
		folders := top.layers()
		if c.broken == nil && c.command.Args == nil { // beside a compiler, what lies deeper is its old output
			if deeper := top.search(func(in place) bool { return in.has(".", names[1]) }, maxWrapping); len(deeper) == 1 {
				folders = append(folders, deeper[0])
			}
		}
		for _, in := range folders {
			folder, _ := filepath.Rel(dir, in.dir)
			for _, name := range names {
				if source := readStart(root, filepath.Join(folder, name), maxOutput+1); source != nil {
					return source
				}
			}
		}
	}
	return nil
}

// HasKernel reports whether a ready kernel can answer a render test.
func (c *Compiler) HasKernel(test string) bool {
	source, _ := compiler.DecodeText(c.findKernel(test))
	return namesKernel.Match(source)
}

func (c *Compiler) readyKernel(verb Verb, test string) (Answer, error) {
	if verb != Render {
		kind := "a " + string(verb)
		if verb == Outcome {
			kind = "an outcome"
		}
		return Answer{}, &Failure{Cause: fmt.Sprintf(`ready kernels cannot answer %s test: that needs an executable "compile"`, kind)}
	}
	source := c.findKernel(test)
	if source == nil {
		return Answer{}, &Failure{Cause: "the submission has no kernel for this test",
			Detail: path.Base(test) + `.c must be a file inside the submission's folder, unless that has an executable "compile"`}
	} else if len(source) > maxOutput {
		return Answer{}, &Failure{Cause: "the kernel is over " + humanize.IBytes(maxOutput)}
	}
	return Answer{Result: &sandbox.Result{Stdout: source}}, nil
}
