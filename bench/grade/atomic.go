package grade

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/uirjit/uirjit/native"
)

// writeAtomically replaces a file, so that whenever the process dies, a reader finds all the old or all the new.
func writeAtomically(file string, contents []byte) error {
	write := replaceFile
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		write = os.WriteFile // a rename would destroy a link, or /dev/stdout
	}
	if err := write(file, contents, 0o666); err != nil {
		return &native.EnvironmentError{Err: fmt.Errorf("cannot write %q: %w", file, err)}
	}
	return nil
}

// removePartials removes the temporary files that killed writers left in a submission's folder of results.
func removePartials(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "."+recordFile) || strings.HasPrefix(name, "."+resultsFile) {
			os.Remove(filepath.Join(dir, name))
		}
	}
}
