//go:build !windows

package atomicfile

import (
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replaceFile keeps its temporary file beside the target, since in TMPDIR other users could read about hidden tests.
func replaceFile(file string, contents []byte, mode fs.FileMode) error {
	return renameio.WriteFile(file, contents, mode, renameio.WithTempDir(filepath.Dir(file)))
}
