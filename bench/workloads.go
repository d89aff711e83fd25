package bench

import (
	"embed"
	"io/fs"
	"path/filepath"
	"strings"
)

//go:embed workloads/*.uir
var workloadFiles embed.FS

// A Workload is the text of a program to be timed.
type Workload struct {
	Path   string // for messages, and for finding its url= files
	Source []byte
}

// Workloads returns the embedded workloads, sorted by name.
func Workloads() []Workload {
	entries, _ := fs.ReadDir(workloadFiles, "workloads") // reading embedded files cannot fail
	workloads := make([]Workload, len(entries))
	for i, entry := range entries {
		source, _ := workloadFiles.ReadFile("workloads/" + entry.Name())
		workloads[i] = Workload{Path: entry.Name(), Source: source}
	}
	return workloads
}

// Name is the file's name without .uir.
func (w Workload) Name() string {
	return strings.TrimSuffix(filepath.Base(w.Path), ".uir")
}

// Description is the last of the comment lines that open the file, where the
// embedded workloads say what they compute.
func (w Workload) Description() string {
	var description string
	for line := range strings.Lines(string(w.Source)) {
		comment, ok := strings.CutPrefix(line, "#")
		if !ok {
			break
		}
		description = strings.TrimSpace(comment)
	}
	return description
}
