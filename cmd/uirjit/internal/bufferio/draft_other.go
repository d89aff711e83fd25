//go:build !windows

package bufferio

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

func newFileDraft(path string) (draft, error) {
	return renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
}
