// Package atomicfile writes files so that whenever the process dies or the disk fills, a reader finds all the old or all the new.
package atomicfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/uirjit/uirjit/native"
)

// Write makes a file's folder, and replaces the file. It leaves one alone that would not change, so a file's time says
// when it was last new.
func Write(file string, contents []byte) error {
	write := replaceFile
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		write = os.WriteFile // a rename would destroy a link, or /dev/stdout
	} else if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, contents) {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(file), 0o777)
	if err == nil {
		err = write(file, contents, 0o666)
	}
	if err != nil {
		return &native.EnvironmentError{Err: fmt.Errorf("cannot write %q: %w", file, err)}
	}
	return nil
}

// RemovePartials removes the temporary files that killed writers of a file left beside it.
func RemovePartials(file string) {
	entries, _ := os.ReadDir(filepath.Dir(file))
	for _, entry := range entries {
		if partial, _ := filepath.Match("."+filepath.Base(file)+"[0-9]*", entry.Name()); partial {
			os.Remove(filepath.Join(filepath.Dir(file), entry.Name()))
		}
	}
}
