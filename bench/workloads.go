package bench

import (
	"embed"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/uirjit/uirjit/compiler"
)

//go:embed workloads/*.uir
var workloadFiles embed.FS

// A Workload is the text of a program to be timed, or of a template.
type Workload struct {
	Path   string // for messages, and for finding its url= files
	Source []byte
}

// Workloads returns the embedded workloads at their default sizes, sorted by name.
func Workloads() []Workload {
	workloads := Templates()
	for i, w := range workloads {
		workloads[i].Source = w.atDefaults()
	}
	return workloads
}

// Templates is like [Workloads], but leaves the sizes as parameters.
func Templates() []Workload {
	entries, _ := fs.ReadDir(workloadFiles, "workloads") // reading embedded files cannot fail
	workloads := make([]Workload, len(entries))
	for i, entry := range entries {
		source, _ := workloadFiles.ReadFile("workloads/" + entry.Name())
		workloads[i] = Workload{Path: entry.Name(), Source: source}
	}
	return workloads
}

// atDefaults fills in a template. A broken one is for [Run] to report.
func (w Workload) atDefaults() []byte {
	if template, err := compiler.ParseTemplate(w.Path, w.Source); err == nil {
		if source, err := template.Fill(nil); err == nil {
			return source
		}
	}
	return w.Source
}

// Name is the file's name without .uir.
func (w Workload) Name() string {
	return strings.TrimSuffix(filepath.Base(w.Path), ".uir")
}

// Description is the last of the comment lines that open the file, where the
// embedded workloads say what they compute.
func (w Workload) Description() string {
	var description string
	for line := range strings.Lines(string(w.atDefaults())) {
		comment, ok := strings.CutPrefix(line, "#")
		if !ok {
			break
		}
		description = strings.TrimSpace(comment)
	}
	return description
}
