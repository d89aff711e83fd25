package bufferio

import (
	"bytes"
	"os"
	"path/filepath"
)

// Windows has no atomic rename, so there a draft waits in memory and then overwrites the file.
type memoryDraft struct {
	bytes.Buffer
	path string
}

func newFileDraft(path string) (draft, error) {
	_, err := os.Stat(filepath.Dir(path))
	return &memoryDraft{path: path}, err
}

func (d *memoryDraft) CloseAtomicallyReplace() error { return os.WriteFile(d.path, d.Bytes(), 0o666) }
func (d *memoryDraft) Cleanup() error                { return nil }
