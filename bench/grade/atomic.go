package grade

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/uirjit/uirjit/native"
)

const partialPrefix = ".partial-"

// writeAtomically replaces a file, so that whenever the process dies, a reader finds all the old or all the new.
func writeAtomically(file string, write func(io.Writer) error) error {
	path, flags := filepath.Join(filepath.Dir(file), partialPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		path, flags = file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC // a rename would destroy a link, or /dev/stdout
	}
	f, err := os.OpenFile(path, flags, 0o666)
	if err == nil {
		buffered := bufio.NewWriter(f)
		err = errors.Join(write(buffered), buffered.Flush(), f.Close())
		if path != file {
			defer os.Remove(path)
			if err == nil {
				err = os.Rename(path, file)
			}
		}
	}
	if err != nil {
		return &native.EnvironmentError{Err: fmt.Errorf("cannot write %q: %w", file, err)}
	}
	return nil
}

// removePartials removes what killed writers left in a folder that nobody else is writing to.
func removePartials(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partialPrefix) {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
